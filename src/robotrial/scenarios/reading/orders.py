"""What an order asks for: from a verb's family and its phrases to deeds."""

from collections.abc import Callable
from dataclasses import replace

from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.families import as_meant
from robotrial.scenarios.reading.heating import light, start
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.pouring import mix, pour, wet
from robotrial.scenarios.reading.roles import GOALS, check_beneath, goal_of, objects_of
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.sim.assets.catalogue import find_asset

_APPROACHES = ("up to", "closer to", "nearer", "nearer to")


def obey(script: Script, clause: Clause) -> None:
    clause = as_meant(script, clause)
    _BY_FAMILY.get(clause.family or "", move)(script, clause)
    has_cut = clause.family == "use" and script.last and script.last.verb == "cut"
    script.last_family = "cut" if has_cut else clause.family or script.last_family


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
        if clause.things("toward") and not has_site(item, "tip", "nozzle"):
            raise unsure(f"The arm has no skill for tilting the {item}")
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
        if not is_holder(support := script.cast.find(phrase.noun, [item])):
            raise unsure(f"The {support} bears nothing that could be shaken off it")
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
    hinted = sorted(cast.states, key=lambda name: name != "knife")  # Whatever the order of the hints.
    blades = [name for name in (*reversed(cast.named), *hinted) if has_site(name, "edge")]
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
