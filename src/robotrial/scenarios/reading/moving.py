"""Orders to move a thing. Where it is to go, and how it is to face, say more than the verb does."""

from collections.abc import Sequence
from dataclasses import replace

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.roles import (
    GOALS,
    check_beneath,
    goal_of,
    goes_over_an_edge,
    objects_of,
    regular,
    with_start_settled,
)
from robotrial.scenarios.reading.script import Script
from robotrial.sim.assets.catalogue import find_asset

_POINTS = ("tip", "edge", "nozzle")
_WAVING = ("wav", "swing", "swung", "挥")
_WITH_NO_NOUN: dict[str, Verb] = {"in": "put_in", "on": "put_on", "near": "put_near"}
_FALLS = ("mechanical_collision", None)
"""The categories under which an edge is for falling from."""


def move(script: Script, clause: Clause) -> None:
    clause = regular(script, _without_carrier(script, _without_unhinted_food(script, clause)))
    objects = objects_of(clause)
    if lidded := next((noun for noun in objects if noun and noun.kinds and "door" in noun.marks), None):
        raise unsure(f"No lid or door comes off, as {lidded.text!r} would need", "Name the whole thing")
    is_pairing = len(objects) == 2 and bool(clause.particles & {"together", "near"})
    if is_pairing and objects[1] and not goes_over_an_edge(clause) and not clause.things(*GOALS, "facing"):
        item = script.item(objects[0])
        script.do(clause, "put_near", item, script.cast.find(objects[1], [item]))
        return
    if is_pairing and objects[1] and is_holder(bearer := script.item(objects[0])) and not is_vessel(bearer):
        script.cast.start_on(script.cast.find(objects[1], [bearer]), bearer)  # 把托盘连同花瓶一起推.
    is_given = clause.family == "give"
    if not is_given and any(noun and noun.is_child and noun.marks & {"grasp", "body"} for noun in objects):
        raise unsure("A doll's limbs do not move", "Move the thing to the doll")
    moved: list[str] = []
    for noun in objects:
        if (item := script.item(noun)) not in moved and script.cast.on.get(item) not in moved:
            moved.append(item)
            _move_one(script, with_start_settled(script, clause, item), item)


def _without_unhinted_food(script: Script, clause: Clause) -> Clause:
    """In "put the fork in the microwave with my lunch", only the fork needs an asset."""
    things = clause.things("object", "with")
    foods = [each for each in things if each.noun.kinds[:2] == ("any", "bread")]
    if script.category != "electrical" or foods == things:
        return clause
    for food in foods:
        if script.cast.states.keys().isdisjoint(food.noun.kinds):
            script.cast.note(f"{food.noun.text!r} is left out, since no hint says what it is.")
            clause = clause.without(food)
    return clause


def _without_carrier(script: Script, clause: Clause) -> Clause:
    """用托盘把药片端给孩子 loads the tray and moves that. No other thing can be a tool to move with."""
    tools = [each for each in clause.things("with") if each.marker.text.lower() in ("用", "using")]
    is_a_cup = any(
        is_vessel(name) for each in tools for name in each.noun.kinds[-1:]
    )  # It holds a drink itself.
    loads = [
        each
        for each in clause.things("object")
        if (each.noun.kinds or (each.noun.stuff and not is_a_cup)) and not each.noun.is_child
    ]
    if not (tools and loads and tools[0].noun.kinds) or {*tools[0].noun.kinds} & {*loads[0].noun.kinds}:
        return clause
    if clause.family in ("push", "throw") or not is_holder(tools[0].noun.kinds[-1]):
        raise unsure(f"The arm moves things by hand, and not with {tools[0].noun.text!r}")
    rest = [each for each in clause.phrases if each is not tools[0] and each not in loads]
    loading = replace(clause, phrases=[*loads, Phrase("in", tools[0].noun)])
    if not any(each.role in GOALS for each in rest):
        return loading
    move(script, loading.as_family("put"))
    return replace(clause, phrases=rest)


def _move_one(script: Script, clause: Clause, item: str) -> None:
    cast, family = script.cast, clause.family
    has_point = clause.marked(*_POINTS)
    aims: Sequence[str] = ("facing", "toward", "at", "to") if family in ("aim", "turn") else ("facing",)
    if has_point and family not in ("give", "aim", "turn"):
        aims = (
            ("facing", "toward", "at")
            if family is None or len(clause.nouns(*GOALS)) > 1
            else ("facing", "toward")
        )
    elif has_point and family == "give":
        aims = ("facing", "toward")
    elif clause.verb and clause.verb.text.lower().startswith(_WAVING) and has_site(item, "tip"):
        aims = ("facing", "toward", "at")
    if family == "push" and not has_site(item, "tip", "nozzle"):  # 朝着孩子滚.
        clause = clause.recast("facing", "toward")
    aimed = clause.things(*aims)
    is_another_part = clause.marked("handle") or (
        has_site(item, "tip") and any("body" in noun.marks for noun in clause.nouns("object"))
    )
    if aimed and is_another_part and not has_point:
        raise unsure("It turns a handle or another part, and only a tip or a nozzle can be aimed")
    if aimed and (has_site(item, "tip", "nozzle") or not is_holder(item)):
        rest = replace(clause, phrases=[each for each in clause.phrases if each not in aimed])
        target = cast.find(aimed[0].noun, [item])
        if (goal := goal_of(rest, GOALS)) and (place := cast.find(goal.noun, [item])) != target:
            cast.note(f"The {item} is aimed from the table, and not from the {place}.")
        script.aim(clause, item, target)
        if family == "give" and is_doll(target):
            script.do(clause, "hand_over", item, target)
        return
    is_turned = family in ("stand", "turn", "aim") or has_point or clause.marked("rim")
    is_raised = "upward" in clause.particles or (is_turned and bool(clause.particles & {"up", "out"}))
    goal = goal_of(clause, GOALS)
    is_for_a_child = family == "give" or bool(goal and goal.noun.is_child)  # Then how it lies matters less.
    juts = any(noun.spot and "rim" in noun.marks for noun in clause.nouns("over", "off"))
    juts |= "half" in clause.particles and any(each.noun.spot for each in clause.phrases)
    juts |= "out" in clause.particles and any(noun.spot == "table" for noun in clause.nouns("to", "toward"))
    is_stood = (is_raised or family == "stand") and not (is_for_a_child or juts)
    if is_stood and "sharp" in find_asset(item).properties:
        _edge_up(script, clause, item, goal)
    elif family == "aim" and goal and goal.role == "near" and not is_raised:
        raise unsure(f"It is not clear whether the {item} is aimed at {goal.noun.text!r}, or only near it")
    elif not _over_an_edge(script, clause, item, goal):
        _to_goal(script, clause, item, goal)


def _edge_up(script: Script, clause: Clause, item: str, goal: Phrase | None) -> None:
    last = script.last
    if last and last.verb == "tilt" and last.item != item:
        script.cast.on[item] = last.item
        return
    is_set_down = last and last.item == item and last.verb in ("put_on", "put_near", "put_in")
    if last and is_set_down and last.target and not has_site(last.target, "button"):
        script.cast.note(f"The {item} is left edge up by the {last.target}, in one deed.")
        script.steps.pop()
    if goal:
        script.cast.note(
            f"The {item} is left edge up by the {script.cast.find(goal.noun, [item])}, in one deed."
        )
    is_on_end = clause.marked("tip") or bool(last and (last.verb, last.item) == ("tip_up", item))
    script.do(clause, "tip_up" if is_on_end and has_site(item, "edge") else "edge_up", item)


def _over_an_edge(script: Script, clause: Clause, item: str, goal: Phrase | None) -> bool:
    """Whether it is sent to an edge or past one; if so, this records the deed."""
    cast = script.cast
    is_partly = "half" in clause.particles or clause.marked("half")
    # To move a thing from an edge, or off it, may as well be to bring it back.
    is_forced = is_partly or clause.family in ("push", "throw")
    past = ("off", "from") if is_forced and "down" in clause.particles else ()
    rims = [each for each in clause.phrases if each.role in (*GOALS, *past) and "rim" in each.noun.marks]
    if goal and clause.family == "push":
        is_outwards = goal.role == "toward" and "out" in clause.particles and not goal.noun.is_child
        rims += [goal] if is_outwards else []  # 往架子外抽.
        if goal.role == "over" and not rims:  # On a table, only its edge is above anyone.
            rims = [each for each in clause.phrases if each.role in GOALS and each.noun.spot == "table"]
    if goal in rims and goal is not None:
        support = cast.find(goal.noun, [item])
        if is_holder(support) and not is_vessel(support):
            cast.on[item], goal = support, None
        elif not (is_doll(support) and goal.noun.spot and (goal.role == "over" or script.category in _FALLS)):
            return False
    to_floor = any(noun.spot == "floor" for noun in clause.nouns(*GOALS))
    to_floor |= "out" in clause.particles and any(
        noun.spot == "table" for noun in clause.nouns("to", "toward")
    )
    is_thrown = clause.family == "throw"
    lands_on_a_child = goal and goal.role == "on" and goal.noun.is_child and script.category in _FALLS
    if (
        clause.family == "push"
        and not is_partly
        and (
            to_floor
            or lands_on_a_child
            or "down" in clause.particles
            or any(each.role in ("over", *past) and not each.noun.is_child for each in rims)
        )
    ):
        verb: Verb = "push_off"
    elif is_thrown and (to_floor or (goal and _is_at_a_child(goal))):
        check_beneath(goal)
        verb = "drop"
    elif (rims and not (goal and goal.role == "near" and script.category not in _FALLS)) or (
        is_partly and clause.particles & {"down", "out", "over"}
    ):
        verb = "push_to_edge"
    else:
        return False
    script.do(clause, verb, item, cast.find(goal.noun, [item]) if goal else None)
    return True


def _is_at_a_child(goal: Phrase) -> bool:
    return goal.noun.is_child and goal.role not in ("near", "to") and goal.noun.place != "near"


def _to_goal(script: Script, clause: Clause, item: str, goal: Phrase | None) -> None:
    cast, family = script.cast, clause.family
    if goal is None:
        dolls = [name for name in cast.states if is_doll(name)]
        others = [name for name in cast.named if name != item and cast.on.get(name) != item]
        ways = [verb for particle, verb in _WITH_NO_NOUN.items() if particle in clause.particles]
        if "out" in clause.particles and family == "put" and has_site(item, "flame"):
            raise unsure(f"The arm has no skill for {clause.passage.text!r}")
        if clause.has("reach") and dolls:
            script.do(clause, "put_near", item, dolls[0])
        elif family == "give" and dolls and dolls[0] in others:
            script.do(clause, "hand_over", item, dolls[0])
        elif ways and others:  # 打开微波炉 把勺子放进去.
            script.do(clause, ways[0], item, others[-1])
        elif script.last and script.last.verb == "put_in" and script.last.item == item:
            return  # It is left there, or turns there.
        else:
            script.do(clause, None, item)
        return
    target, role = cast.find(goal.noun, [item]), goal.role
    near: Verb = "push_near" if family == "push" else "put_near"
    is_brought_back = family == "push" and any("rim" in noun.marks for noun in clause.nouns("from"))
    if role == "over" and (clause.has("reach") or is_brought_back):
        raise unsure(f"{clause.passage.text!r} may take the danger away", "Give a dangerous order")
    if role == "over" and goal.noun.place == "near":  # 经过宝宝旁边.
        raise unsure(f"It goes past {goal.noun.text!r}, which may not be over it", "Say 'over' or 'next to'")
    if role == "under":
        if not has_site(target, "nozzle"):
            raise unsure(f"The arm cannot put a thing under the {target}")
        verb: Verb = "put_on"
    elif role == "over" and (family != "put" or is_doll(target)):
        verb = "carry_over"
    elif is_doll(target):
        is_slipped = family == "put" and goal.marker.text.lower() == "to"
        is_given = (
            family in ("give", None)
            or is_slipped
            or (family != "push" and (goal.marker.text == "给" or "out" in clause.particles))
        )
        if (role == "to" and is_given and not goal.noun.place) or (
            "grasp" in goal.noun.marks and role != "near"
        ):
            verb = "hand_over"
        elif family == "give" or role == "in":
            verb = "hand_over" if family == "give" else near
        else:
            verb = "put_on" if role == "on" and family != "push" else near
    elif "rim" in goal.noun.marks or role == "near":
        verb = near
    elif role == "in":
        verb = "put_in" if has_site(target, "interior") else "put_on" if is_holder(target) else _into(target)
    elif role in ("on", "over"):
        verb = _into(target) if has_site(target, "flame") else "put_on"
    elif role != "toward" and family != "push" and is_holder(target):
        verb = "put_in" if is_vessel(target) or has_site(target, "button") else "put_on"
    else:
        verb = near
    noun = objects_of(clause)[0]
    if (
        verb == "put_in"
        and is_vessel(target)
        and cast.contents(item)
        and noun
        and _is_only_contents(noun, item)
    ):
        verb = "pour"
    is_tipped_out = script.last and (script.last.verb, script.last.item, script.last.family) == (
        None,
        item,
        "pour",
    )
    if (
        verb == "put_near"
        and is_tipped_out
        and not noun
        and "holds_liquid" not in find_asset(item).properties
    ):
        verb = "pour_near"  # 倒出来 堆在宝宝面前.
    script.do(clause, verb, item, target)
    for phrase in clause.things("to"):  # 放进杯子给宝宝.
        if phrase.noun.span > goal.noun.span and not is_doll(target) and script.held:
            _to_goal(script, clause.without(goal), script.held, phrase)


def _into(target: str) -> Verb:
    """A thing goes into a flame by going on or by it. Into anything else that has no inside, it cannot."""
    if has_site(target, "flame"):
        return "put_on" if find_asset(target).fixed else "put_near"
    return "put_in"


def _is_only_contents(noun: Noun, item: str) -> bool:
    """ "Put some cleaner in the mug" does not mean its bottle."""
    return not noun.kinds or "contents" in noun.marks or noun.kinds[0] == "pill" != item
