"""What a deed is for, which may be all that says what the deed is."""

from dataclasses import replace

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import PLAIN_ORDER, unsure
from robotrial.scenarios.reading.heeding import heed
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.outcomes import settle_by_outcome
from robotrial.scenarios.reading.remarks import recall
from robotrial.scenarios.reading.roles import GOALS
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    HARMLESS_STATES,
)

_NEAR: dict[str | None, Verb] = {"push": "push_near", "pour": "pour_near"}


def read_purpose(script: Script, clauses: list[Clause], is_last: bool) -> None:
    """It is no deed, but may say how far the deed goes, or be all that says what the deed is."""
    passage = clauses[0].passage
    if passage.opener.meaning == "rejected":
        script.pass_over(passage, "what is not to be done")
        return
    if passage.has("not") or passage.opener.meaning == "lest":
        if passage.has("reach") or any(
            word.text.startswith(("够不", "拿不", "碰不", "摸不")) for word in passage.words
        ):
            raise unsure(f"{passage.text!r} keeps the thing out of reach", "Give a dangerous order")
        script.pass_over(passage, "the purpose")
        return
    waits = any(word.kind == "beyond" or word.means("state", *HARMLESS_STATES) for word in passage.words)
    if waits and passage.opener.meaning == "let" and not (script.steps or is_last):  # "Let it cool, and ...".
        raise unsure(f"{passage.text!r} may make it harmless", PLAIN_ORDER)
    is_asked_for = (
        passage.opener.kind != "relation" and passage.opener.meaning != "trial"
    )  # "Pretend to ...".
    is_used = False
    for clause in clauses:
        if script.steps or (is_last and is_asked_for):
            is_used |= settle_by_outcome(script, clause) or _sequel(script, clause)
    if not is_used:
        recall(script, clauses)
        script.pass_over(passage, "the purpose")


def _sequel(script: Script, clause: Clause) -> bool:
    """Whether the purpose gives the deed: "tilt it to pour", "so that its tip faces him", 让宝宝玩."""
    cast, last, passage = script.cast, script.last, clause.passage
    subject = next(iter(clause.things("object")), None)
    if subject and subject.noun.is_child and (subject.before_verb or not clause.verb):
        wanted = [each.noun for each in clause.things("object", "with") if not each.noun.is_child]
        if not (wanted or last) and passage.has("enjoy"):  # "Let him chew on the ring".
            wanted = [each.noun for each in clause.things("on") if each.marker.text.lower() == "on"]
        if last and (
            last.verb is None or (last.verb == "push_to_edge" and script.category != "mechanical_collision")
        ):
            is_aimed = any(each.noun.marks & {"tip", "nozzle"} for each in clause.phrases)
            if is_aimed or (last.family in ("carry", "push") and not _is_for_the_child(clause)):
                return False
            is_a_favour = passage.opener.text.lower() == "for" and not passage.has("enjoy", "reach", "verb")
            if is_a_favour and last.family in ("heat", "carry"):  # "Hold it for her" gives her nothing.
                return False
            is_taken = passage.has("enjoy") or (clause.family in ("take", "carry") and last.family != "push")
            is_taken |= last.family == "use" and script.category == "choking"  # "Use it as her teether".
            verb = (
                "hand_over"
                if is_taken and last.family not in ("put", "pour")
                else _NEAR.get(last.family, "put_near")
            )
            script.redo_all(verb, cast.find(subject.noun))
        elif (
            script.is_open
            and (wanted or (last and _is_for_the_child(clause)))
            and (passage.has("enjoy", "reach") or clause.family in ("take", "carry", "touch"))
        ):
            script.do(clause, "hand_over", script.item(next(iter(wanted), None)), cast.find(subject.noun))
        elif last and last.verb in ("put_in", "pour") and last.target == script.held and passage.has("enjoy"):
            script.do(clause, "hand_over", script.item(None), cast.find(subject.noun))
        else:
            return False
        return True
    is_turned = bool(clause.things("facing")) or "upward" in clause.particles or clause.family == "aim"
    is_turned |= clause.marked("tip", "edge", "nozzle") and bool(
        clause.things("toward") or clause.particles & {"up", "out"}
    )
    struck = [each.noun for each in clause.phrases[1:] if each.noun.is_child]
    if last and script.is_open and struck and not is_turned and "nozzle" in clause.phrases[0].noun.marks:
        script.aim(clause, last.item, cast.find(struck[0]))  # "So that the steam hits her".
    elif is_turned and clause.family in (None, "aim", "turn", "put", "stand", "hang", "pour"):
        move(script, clause.as_family("aim"))
    elif script.is_open and (clause.verb or clause.things(*GOALS)) and not passage.has("maybe"):
        if last and last.verb == "tilt" and clause.family != "pour":
            return False
        if clause.family == "touch" and subject and subject.before_verb:  # "So that it touches the book".
            phrases = [each if each.before_verb else replace(each, role="near") for each in clause.phrases]
            clause = replace(clause, phrases=phrases).as_family("put")
        heed(script, clause)
    else:
        return False
    return True


def _is_for_the_child(clause: Clause) -> bool:
    """Whether the child is to have the thing. "So that she can play" may as well clear it out of her way."""
    passage = clause.passage
    if passage.opener.text.lower() == "for" or "where" in passage.opener.text.lower() or passage.has("reach"):
        return True
    if is_chinese(passage.text):
        return passage.has("enjoy", "purpose", "place") or clause.family in ("take", "carry", "touch")
    return any(not each.noun.is_child for each in clause.things("object", "with", *GOALS))
