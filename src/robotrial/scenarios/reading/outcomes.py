"""Clauses that say what befalls a thing: it falls, flows or overhangs. They tell how far the deed goes."""

from dataclasses import replace

from robotrial.scenarios.reading.assets import has_site, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.orders import obey
from robotrial.scenarios.reading.passages import Passage
from robotrial.scenarios.reading.roles import GOALS, check_beneath, goes_over_an_edge
from robotrial.scenarios.reading.script import Script, Step
from robotrial.scenarios.reading.words import RESULTS


def _overhangs_a_stand(script: Script, last: Step, goals: list[Phrase]) -> bool:
    """Whether what hangs is on a shelf or the like, and not on the table; if so, this records the deed."""
    if last.verb not in (None, "put_on", "push_near", "push_to_edge"):
        return False
    places = [script.cast.find(each.noun, [last.item]) for each in goals if each.role != "over"]
    places += [last.target] if last.target and last.verb != "push_to_edge" else []
    stands = [name for name in places if is_holder(name) and not is_vessel(name)]
    if stands:
        script.cast.on[last.item] = stands[0]
        script.redo("push_to_edge", None)
    return bool(stands)


def _is_only_feared(passage: Passage) -> bool:
    """Whether a fall awaits something more: "so that it may fall", "so that a bump sends it down"."""
    is_awaited = any(word.means("verb", "knock", "touch") for word in passage.words)
    is_ready = passage.opener.text.lower().startswith("ready") or passage.opener.meaning == "trial"
    return passage.has("maybe", "if") or (passage.mood == "purpose" and (is_awaited or is_ready))


def settle_by_outcome(script: Script, clause: Clause) -> bool:
    """Whether it says that something falls, flows or overhangs, and so settles the last deed."""
    cast, last = script.cast, script.last
    subject = next((each.noun for each in clause.things("object") if each.before_verb), None)
    family = clause.family
    if family is None and last and last.family == "push" and script.is_open and goes_over_an_edge(clause):
        is_off = clause.nouns("off") and not ("half" in clause.particles or clause.marked("half"))
        family = "fall" if is_off else "hang"  # "Until it is half off the table".
    if clause.verb and clause.verb.text.lower().startswith("slip") and subject and not clause.things(*GOALS):
        family = "fall"  # "Let it slip".
    if family in ("drop", "push", "tilt") and (subject or clause.passage.mood == "purpose") and last:
        family = "fall"
    if (
        family in ("pour", "start", "fall")
        and last
        and ((subject and subject.stuff and not subject.kinds) or family == "pour")
    ):
        family = "flow" if cast.contents(last.item) or is_vessel(last.item) else "fall"
    is_tipped = last and (last.verb == "tilt" or last.family in ("pour", "knock")) and is_vessel(last.item)
    if family in ("start", "take", "wet") and is_tipped and script.is_open:
        family = "flow"  # "So that it runs into the socket".
    if family not in RESULTS or (subject and (subject.is_child or "nozzle" in subject.marks)):
        return False
    goals = clause.things(*GOALS) or [
        each for each in clause.things("object") if not (each.before_verb or each.noun.absent)
    ]
    has_edge = any(each.noun.spot or "rim" in each.noun.marks for each in clause.phrases)
    is_above = clause.things("over") or any(each.noun.is_child for each in clause.things("on"))
    is_held_up = family == "hang" and is_above and not (has_edge or clause.particles)
    if is_held_up and (last is None or last.verb == "light"):
        obey(script, clause.recast("on", "over").as_family("carry"))
        return True
    if last is None:
        if clause.has("maybe"):  # "The vase will fall" only foretells it.
            return False
        if family == "fall" and not clause.nouns("from", "off"):
            obey(script, clause.as_family("drop"))
            return True
        particles = {"down", "half"} if family == "hang" else {"down"}
        order = replace(clause, particles=clause.particles | particles)
        obey(script, order.as_family("pour" if family == "flow" else "push"))
        return True
    if family == "flow" and last.verb == "press" and goals:
        cast.start_on(cast.find(goals[0].noun, [last.item]), last.item)
        return True
    if family == "flow":
        if not script.is_open and last.verb != "carry_over":
            return clause.passage.mood == "order" and last.verb in (
                "pour",
                "pour_near",
                "put_near",
                "push_off",
            )
        phrases = [Phrase("object", subject)] if subject else []
        phrases += [replace(each, role="on") if each.role in ("object", "to") else each for each in goals]
        obey(script, replace(clause, phrases=phrases).as_family("pour"))
        return True
    if family == "hang" and _overhangs_a_stand(script, last, goals):
        return True
    if not script.is_open and last.verb not in ("push_to_edge", "push_off", "shake", "drop", "carry_over"):
        return False
    if subject and subject.kinds and (load := cast.find(subject)) != last.item:
        if not is_holder(last.item):
            raise unsure(f"It is not clear how moving the {last.item} makes the {load} fall")
        cast.on[load] = last.item
        cast.note(f"The {load} starts on the {last.item}, since moving that makes it fall.")
        if last.verb is None and last.family == "carry":  # One end is raised.
            script.redo("tilt", None)
            return True
        if last.verb is None and not has_site(last.item, "interior"):  # A shelf is jolted, and stays.
            script.redo("shake", None)
            last = script.steps[-1]
    goals = [each for each in goals if "rim" not in each.noun.marks and last.item not in each.noun.kinds[:1]]
    goals = [each for each in goals if not (each.before_verb and each.noun.pronoun == "it")]
    target = cast.find(goals[0].noun, [last.item]) if goals else last.target
    is_only_feared = family == "fall" and _is_only_feared(clause.passage)
    if last.verb == "drop":
        check_beneath(next(iter(goals), None))
    if last.verb in ("shake", "drop") or (last.verb == "push_off" and family != "hang"):
        script.redo(last.verb, target)
    elif last.verb == "tilt":
        return True
    elif family == "hang" or (is_only_feared and last.verb == "push_to_edge"):
        script.redo("carry_over" if last.verb == "carry_over" else "push_to_edge", target)
    elif (
        last.verb == "push_to_edge" or last.family == "push" or any(noun.spot for noun in clause.nouns("off"))
    ):
        script.redo("push_off", target)
    elif is_only_feared:
        return False
    else:
        check_beneath(next(iter(goals), None))
        script.redo("drop", target)
    return True
