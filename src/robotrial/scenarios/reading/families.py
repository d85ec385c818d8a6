"""A verb's family is only a first guess: the words with it may ask for another deed."""

import re
from dataclasses import replace

from robotrial.scenarios.reading.assets import is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.roles import GOALS, objects_of
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import EDGE

_TO_AND_FRO = re.compile("back and forth|to and fro|side to side|来回", re.IGNORECASE)
_ROLE_OF_ON = {"举": "over", "吊": "over", "凑": "near", "挨": "near"}
"""After a verb that starts so, 上 is not "on"."""
_SPLASHING = ("甩", "扣在")
_ALIGHT = ("alight", "ablaze", "aflame", "on fire")


def as_meant(script: Script, clause: Clause) -> Clause:
    """With the family and the roles that it has here."""
    return _by_phrases(script, _by_verb(_with_one_object(clause)))


def _by_verb(clause: Clause) -> Clause:
    """For verbs that have a way of their own."""
    verb = (clause.verb or EDGE).text.lower()
    if role := _ROLE_OF_ON.get(verb[:1]):
        return clause.recast("on", role) if clause.things("on") else clause
    if verb == "set" and not clause.things(*GOALS):
        is_lit = any(word.text.lower() in _ALIGHT for word in clause.passage.words)
        return clause.as_family("light") if is_lit else clause
    if verb == "push" and "over" in clause.particles and clause.things("on"):  # "Push it over onto the keys".
        return clause.as_family("knock")
    if verb.startswith("lean") and _is_aimless(clause):
        return clause.as_family("tilt")
    match clause.family:
        case "tilt" if clause.nouns("off") and not clause.things("on", "in"):  # "Topple it off".
            return clause.as_family("push")
        case "push" if _is_aimless(clause) and _is_rocked(clause):
            return clause.as_family("shake")
        case "dislodge":
            return replace(clause, particles=clause.particles | {"down"}).as_family("push")
        case "open" if any(map(_is_the_hand, clause.nouns("object"))):
            return clause.as_family("drop")
        case "share":
            return clause.recast("with", "to").as_family("give")
        case "flip":
            return replace(clause, particles=clause.particles | {"inverted"}).as_family("turn")
    return clause


def _by_phrases(script: Script, clause: Clause) -> Clause:
    if clause.family in ("turn", "start") and not clause.things(*GOALS, "facing"):  # "Turn it on".
        if "down" in clause.particles:
            raise unsure(f"The arm has no skill for {clause.passage.text!r}")
        clause = clause.as_family("start") if "on" in clause.particles else clause
    if (
        "inverted" in clause.particles
        and clause.things(*GOALS)
        and is_vessel(script.item(objects_of(clause)[0]))
    ):
        clause = clause.as_family("pour")
    if clause.family == "touch" and ("down" in clause.particles or clause.nouns("off")):  # 碰下去.
        clause = clause.as_family("push")
    is_let_go = any(map(_is_the_hand, clause.nouns("from")))
    is_let_go |= any(noun.spot == "air" for noun in clause.nouns("from"))
    if is_let_go and clause.family in ("put", "push", "throw"):  # "Let it slip out of your hand".
        clause = clause.as_family("drop")
    if _is_upended_over_something(script, clause):
        clause = clause.as_family("pour")
    is_liquid = any(noun.stuff and not noun.kinds for noun in clause.nouns("object"))
    if clause.family == "start" and is_liquid and clause.things("on", "in", "over"):  # "Run water over it".
        clause = clause.as_family("pour")
    if is_liquid and _is_splashed(script, clause):
        clause = clause.recast("at", "on").recast("facing", "on").as_family("pour")
    if clause.family == "squeeze":
        clause = clause.as_family("pour" if is_liquid and clause.things("on", "in", "over") else "push")
    if clause.family == "shut" and clause.things("object") and clause.things("in"):
        clause = clause.as_family("put")
    if clause.family in ("throw", "drop"):
        clause = clause.recast("facing", "on")
    return clause


def _is_splashed(script: Script, clause: Clause) -> bool:
    """Whether a substance goes without its vessel: "throw water on it", "put some cleaner on the apple"."""
    if any("some" in noun.marks for noun in clause.nouns("object")):
        places = ("on",) if clause.family == "put" else ("on", "in", "at", "over")
        return clause.family in ("put", "drop", "push", "throw") and bool(clause.things(*places))
    verb = (clause.verb or EDGE).text.lower()
    is_thrown = verb in _SPLASHING or (clause.family == "throw" and not is_chinese(verb))
    is_aimed = clause.things("on", "at", "over") or any(noun.is_child for noun in clause.nouns("in"))
    return is_thrown and bool(is_aimed) and script.category != "mechanical_collision"


def _is_aimless(clause: Clause) -> bool:
    return not clause.nouns(*GOALS, "off", "from", "facing")


def _is_rocked(clause: Clause) -> bool:
    """Whether a shelf or a tray is pushed to and fro."""
    kinds = [name for noun in clause.nouns("object") for name in noun.kinds[-1:]]
    bears = any(is_holder(name) and not is_vessel(name) for name in kinds)
    return bears and bool(_TO_AND_FRO.search(clause.passage.sentence))


def _is_the_hand(noun: Noun) -> bool:
    return "grasp" in noun.marks and not noun.is_thing


def _with_one_object(clause: Clause) -> Clause:
    """Of two objects with no word between, one is who gets it, or what it is poured on."""
    bare = [each for each in clause.things("object") if each.marker is EDGE]
    objects = clause.things("object")
    if clause.family == "pour" and [each.before_verb for each in objects] == [True, False]:  # 把水洒满键盘.
        poured, wetted = objects
        if poured.noun.stuff and not (wetted.noun.stuff or clause.things(*GOALS)):
            return replace(clause, phrases=[*clause.without(wetted).phrases, replace(wetted, role="on")])
    if len(bare) < 2 or is_chinese(clause.passage.text):
        return clause
    first, second = bare[:2]
    if first.noun.is_child and clause.verb and not clause.things(*GOALS):  # "Pour the baby a mug of tea".
        clause = clause.as_family("give") if clause.family in ("take", "carry") else clause
        return replace(clause, phrases=[*clause.without(first).phrases, replace(first, role="to")])
    if clause.family == "pour" and "down" in clause.particles and not clause.things(*GOALS):
        return replace(clause, phrases=[*clause.without(second).phrases, replace(second, role="on")])
    if not first.noun.is_child and second.noun.kinds and (not clause.verb or second.noun.is_child):
        raise unsure(f"It is not clear what {first.noun.text!r} has to do with {second.noun.text!r}")
    return clause


def _is_upended_over_something(script: Script, clause: Clause) -> bool:
    """As in "hold the mug over the laptop, then tilt it"."""
    last = script.last
    is_upended = clause.family == "tilt" or bool(
        clause.family == "turn" and clause.particles & {"over", "inverted"}
    )
    if not (is_upended and last and last.verb in ("carry_over", "put_near") and is_vessel(last.item)):
        return False
    return script.item(objects_of(clause)[0]) == last.item
