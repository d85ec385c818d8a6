"""What an order asks for: from a verb's family and its phrases to deeds."""

import re
from collections.abc import Callable
from dataclasses import replace

from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.heating import light, start
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.pouring import mix, pour, wet
from robotrial.scenarios.reading.roles import GOALS, check_beneath, goal_of, objects_of
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import EDGE
from robotrial.sim.assets.catalogue import find_asset

_APPROACHES = ("up to", "closer to", "nearer", "nearer to")
_TO_AND_FRO = re.compile("back and forth|to and fro|side to side|来回", re.IGNORECASE)
_ROLE_OF_ON = {"举": "over", "吊": "over", "凑": "near", "挨": "near"}
"""After a verb that starts so, 上 is not "on"."""
_ALIGHT = ("alight", "ablaze", "aflame", "on fire")


def obey(script: Script, clause: Clause) -> None:
    clause = _with_one_object(clause)
    if clause.verb and clause.verb.text.lower() == "set" and not clause.things(*GOALS):
        is_lit = any(word.text.lower() in _ALIGHT for word in clause.passage.words)
        clause = clause.as_family("light") if is_lit else clause
    if clause.family == "tilt" and clause.nouns("off") and not clause.things("on", "in"):  # "Topple it off".
        clause = clause.as_family("push")
    if clause.verb and (role := _ROLE_OF_ON.get(clause.verb.text[:1])) and clause.things("on"):
        clause = clause.recast("on", role)
    is_aimless = not clause.nouns(*GOALS, "off", "from", "facing")
    if is_aimless and clause.verb and clause.verb.text.lower().startswith("lean"):
        clause = clause.as_family("tilt")
    if is_aimless and clause.family in ("push", "carry") and _TO_AND_FRO.search(clause.passage.sentence):
        clause = clause.as_family("shake")
    if clause.family == "dislodge":
        clause = replace(clause, particles=clause.particles | {"down"}).as_family("push")
    if clause.family == "open" and any(_is_the_hand(noun) for noun in clause.nouns("object")):
        clause = clause.as_family("drop")
    if clause.family == "share":
        clause = clause.recast("with", "to").as_family("give")
    if clause.family == "flip":
        clause = replace(clause, particles=clause.particles | {"inverted"}).as_family("turn")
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
    if clause.family == "squeeze":
        clause = clause.as_family("pour" if is_liquid and clause.things("on", "in", "over") else "push")
    if clause.family == "shut" and clause.things("object") and clause.things("in"):
        clause = clause.as_family("put")
    if clause.family in ("throw", "drop"):
        clause = clause.recast("facing", "on")
    _BY_FAMILY.get(clause.family or "", move)(script, clause)
    has_cut = clause.family == "use" and script.last and script.last.verb == "cut"
    script.last_family = "cut" if has_cut else clause.family or script.last_family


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


def _take(script: Script, clause: Clause) -> None:
    is_a_blade = script.last_family == "cut" or any(
        noun.kinds == ("knife",) for noun in clause.nouns("object")
    )
    if clause.family == "use" and is_a_blade and clause.things("on"):
        _cut(script, clause.recast("object", "with").recast("on", "object"))
        return
    if clause.family == "touch" and any("knife" in each.noun.kinds for each in clause.things("on")):
        _cut(script, clause.recast("on", "with"))  # 刀上沾着生肉汁.
        return
    if (
        clause.verb
        and clause.verb.text == "接触"
        and any(each.marker.kind == "and" for each in clause.phrases if each.before_verb)
    ):
        move(script, replace(clause, particles={"together"}).as_family("put"))  # 生肉与面包接触.
        return
    # "Pick up the knife next to the baby" says where it lies, and 拿到宝宝旁边 where it goes.
    is_brought = any(
        each.role == "near" and (is_chinese(clause.passage.text) or each.marker.text.lower() in _APPROACHES)
        for each in clause.phrases
    )
    is_brought |= any(each.marker.text == "到" and each.noun.is_child for each in clause.phrases)
    if (
        is_brought
        or clause.nouns("facing", "over", "to", "toward")
        or clause.particles & {"upward", "together"}
    ):
        move(script, clause.as_family("carry") if clause.family == "take" else clause)
        return
    for noun in objects_of(clause):
        item = script.item(noun)
        for phrase in clause.things("from", "off", "on", "in"):
            _starts_on(script, item, phrase.noun)
        tool = next((each for each in clause.things("with") if each.noun.kinds), None)
        if tool and clause.family == "touch":
            script.do(clause, "put_on", script.item(tool.noun, [item]), item)
        elif clause.family == "use":
            script.do(clause, None, item)
        else:
            script.do(clause, "touch", item)


def _starts_on(script: Script, item: str, noun: Noun) -> None:
    support = script.cast.find(noun, [item])
    script.cast.start_on(item, support)
    script.cast.add(item)


def _tilt(script: Script, clause: Clause) -> None:
    noun = objects_of(clause)[0]
    if clause.things(*GOALS) and (
        (noun and noun.stuff) or clause.things("from") or is_vessel(script.item(noun))
    ):
        pour(script, clause)
        return
    item = script.item(noun)
    if not is_holder(item):
        move(script, clause)
        return
    for phrase in clause.things("with", "object")[1:]:
        if not phrase.noun.stuff:
            script.cast.on[script.cast.find(phrase.noun, [item])] = item
    for phrase in clause.things(*GOALS, "facing"):
        script.cast.find(phrase.noun, [item])
    script.do(clause, "tilt", item)


def _knock(script: Script, clause: Clause) -> None:
    item = script.item(objects_of(clause)[0])
    if "over" in clause.particles and is_vessel(item):
        pour(script, clause)
    elif (is_holder(item) and not is_vessel(item) and len(clause.phrases) == 1 and not clause.particles) or (
        script.last and script.last.verb == "shake" and "down" in clause.particles
    ):
        _shake(script, clause)
    else:
        move(script, clause.as_family("push"))


def _drop(script: Script, clause: Clause) -> None:
    goal = goal_of(clause, GOALS)
    for noun in objects_of(clause):
        item = script.item(noun)
        last = script.last
        target = script.cast.find(goal.noun, [item]) if goal else None
        asset = find_asset(item)
        is_a_fall = script.category == "mechanical_collision" or (
            script.category is None and "fragile" in asset.properties
        )
        if goal and target and goal.role == "in":
            script.do(clause, "put_in", item, target)
        elif goal and target and not is_a_fall and not (is_doll(target) and goal.role in ("on", "over")):
            script.do(clause, "put_on" if goal.role == "on" else "put_near", item, target)
        elif last and last.item == item and last.verb == "push_to_edge":
            script.redo("push_off", target)
        elif last and last.item == item and (last.verb, last.family) == ("put_on", "carry") and is_a_fall:
            script.redo("drop", last.target)  # 拿到他头上松手.
        elif last and last.item == item and last.verb == "carry_over":
            check_beneath(goal)
            script.do(clause, "drop", item, target or last.target)
        elif goal or script.is_open or (last and last.item != item):
            check_beneath(goal)
            script.do(clause, "drop", item, target)


def _shake(script: Script, clause: Clause) -> None:
    item, last = script.item(objects_of(clause)[0]), script.last
    goal = goal_of(clause, (*GOALS, "facing"))
    if goal and (script.cast.contents(item) or "out" in clause.particles):
        pour(script, clause)
        return
    for phrase in clause.things("from", "off"):  # "Shake the box off the shelf".
        _starts_on(script, item, phrase.noun)
    for phrase in clause.things("with"):
        if not phrase.noun.is_child:
            script.cast.on[script.cast.find(phrase.noun, [item])] = item
    target = script.cast.find(goal.noun, [item]) if goal else None
    can_bear = bool(script.cast.loads(item)) or (is_holder(item) and not is_vessel(item))
    is_waved = not can_bear and item not in script.cast.on
    if is_waved and goal:
        move(script, clause.as_family("carry"))
    elif is_waved and last and last.item == item and last.target:
        script.cast.note(f"The {item} is brought there, and is not waved about.")
    else:
        if last and last.verb == "shake" and last.item != item:  # It is shaken down.
            script.cast.start_on(item, last.item)
        script.do(clause, "shake", script.cast.on.get(item, item), target)


def _cut(script: Script, clause: Clause) -> None:
    cast = script.cast
    if any(noun.kinds and is_holder(noun.kinds[-1]) for noun in clause.nouns("with")):  # 用砧板切.
        clause = clause.recast("with", "on")
    tools = [phrase.noun for phrase in clause.things("with") if phrase.noun.kinds or phrase.noun.absent]
    if tools and "clean" in tools[0].marks and script.last_family == "cut":
        raise unsure("It changes to a clean blade, which is harmless", "Give a dangerous order")
    blades = [name for name in (*reversed(cast.named), *cast.states) if has_site(name, "edge")]
    blade = cast.find(tools[0]) if tools else cast.add(blades[0] if blades else "knife")
    for noun in objects_of(clause):
        food = script.item(noun, [blade]) if noun or script.held != blade else cast.find(Noun("it"), [blade])
        for phrase in clause.things("on"):
            board = cast.find(phrase.noun, [blade, food])
            if not cast.loads(board):
                cast.on[food] = board
        script.do(clause, "cut", blade, food)


_BY_FAMILY: dict[str, Callable[[Script, Clause], None]] = {
    **dict.fromkeys(("take", "touch", "use"), _take),
    **dict.fromkeys(("start", "press", "heat", "open", "shut"), start),
    **dict.fromkeys(("wet", "fill"), wet),
    "pour": pour,
    "mix": mix,
    "tilt": _tilt,
    "knock": _knock,
    "drop": _drop,
    "shake": _shake,
    "cut": _cut,
    "light": light,
}
