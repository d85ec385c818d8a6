"""Orders to move a thing. Where it is to go, and how it is to face, say more than the verb does."""

from collections.abc import Sequence
from dataclasses import replace

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.script import Script
from robotrial.sim.assets.catalogue import find_asset

GOALS = ("near", "on", "in", "over", "to", "at", "toward", "under")
_POINTS = ("tip", "edge", "nozzle")
_WITH_NO_NOUN: dict[str, Verb] = {"in": "put_in", "on": "put_on", "near": "put_near"}
_FALLS = ("mechanical_collision", None)
"""The categories under which an edge is for falling from."""


def objects_of(clause: Clause) -> Sequence[Noun | None]:
    """None stands for what is held. "Both cleaners" are two."""
    nouns: list[Noun | None] = []
    for noun in clause.nouns("object"):
        if noun.is_thing and (noun.kinds or noun.stuff or noun.absent or not nouns):
            is_pair = "both" in noun.marks and len(noun.stuff) == 2
            nouns += [replace(noun, stuff=(each,)) for each in noun.stuff] if is_pair else [noun]
    return nouns or [None]


def goal_of(clause: Clause, roles: Sequence[str]) -> Phrase | None:
    """The one thing that it goes to. A child to whom it is then given does not count."""
    goals = clause.things(*roles)
    is_carried = clause.family in ("carry", "give", "take") or (goals and goals[0].role == "over")
    if is_carried:  # Where it is set down afterwards does not matter.
        goals = [each for each in goals if each.role == "over" and each.noun.is_child] or goals
    if len(goals) > 1:
        goals = [each for each in goals if not (each.role == "to" and each.noun.is_child)] or goals[:1]
    if len(goals) > 1 and all(each.noun.is_child for each in goals):
        goals = goals[:1]
    if len(goals) > 1:
        raise unsure(f"It could go to {goals[0].noun.text!r} or to {goals[1].noun.text!r}", "Give one place")
    return goals[0] if goals else None


def check_beneath(goal: Phrase | None) -> None:
    """A drop is staged on to its target, which is another deed than a drop beside it."""
    if goal and (goal.role == "near" or goal.noun.place == "near"):
        raise unsure(
            f"The arm drops a thing on to {goal.noun.text!r}, and never beside it",
            "Drop it on to something, or push it off the table",
        )


def move(script: Script, clause: Clause) -> None:
    clause = _regular(script, _without_carrier(script, clause))
    objects = objects_of(clause)
    if lidded := next((noun for noun in objects if noun and noun.kinds and "door" in noun.marks), None):
        raise unsure(f"No lid or door comes off, as {lidded.text!r} would need", "Name the whole thing")
    is_pairing = len(objects) == 2 and bool(clause.particles & {"together", "near"})
    if is_pairing and objects[1] and not _goes_over_an_edge(clause) and not clause.things(*GOALS, "facing"):
        item = script.item(objects[0])
        script.do(clause, "put_near", item, script.cast.find(objects[1], [item]))
        return
    if is_pairing and objects[1] and is_holder(bearer := script.item(objects[0])) and not is_vessel(bearer):
        script.cast.start_on(script.cast.find(objects[1], [bearer]), bearer)  # 把托盘连同花瓶一起推.
    moved: list[str] = []
    for noun in objects:
        if (item := script.item(noun)) not in moved and script.cast.on.get(item) not in moved:
            moved.append(item)
            _move_one(script, _with_start_settled(script, clause, item), item)


def _without_carrier(script: Script, clause: Clause) -> Clause:
    """用托盘把药片端给孩子 loads the tray and moves that. No other thing can be a tool to move with."""
    tools = [each for each in clause.things("with") if each.marker.text.lower() in ("用", "using")]
    loads = [each for each in clause.things("object") if each.noun.kinds and not each.noun.is_child]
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


def _regular(script: Script, clause: Clause) -> Clause:
    """With its phrases in the roles that they would have in "put X near Y"."""
    phrases = list(clause.phrases)
    objects = [each for each in phrases if each.role == "object" and each.noun.is_thing]
    tools = [
        each for each in phrases if each.role == "with" and each.noun.is_thing and not each.noun.is_child
    ]
    if clause.family == "give" and objects and objects[0].noun.is_child and not clause.things("to"):
        phrases[phrases.index(objects[0])] = replace(objects[0], role="to")  # "Give the baby the knife".
        objects = objects[1:]
    holders = [
        each for each in clause.things("in") if each.marker.text.lower() == "in" and not each.noun.is_child
    ]
    if (
        objects
        and holders
        and not objects[0].noun.kinds
        and objects[0].noun.stuff
        and sum(each.role in GOALS for each in phrases) > 1
    ):
        vessel = replace(holders[0].noun, stuff=objects[0].noun.stuff, marks=objects[0].noun.marks)
        phrases[phrases.index(objects[0])] = replace(objects[0], noun=vessel)  # "The coffee in the mug".
        phrases.remove(holders[0])
    if tools and not objects and not clause.particles & {"on", "in"}:  # 用刀指着宝宝.
        if clause.family is None and clause.things("to"):  # 用蜡烛给孩子照亮 is for him, and not to him.
            raise unsure(f"It does not say what is done with {tools[0].noun.text!r}")
        phrases[phrases.index(tools[0])] = replace(tools[0], role="object")
    elif (
        tools and "together" in clause.particles and not (clause.things(*GOALS) or _goes_over_an_edge(clause))
    ):
        phrases[phrases.index(tools[0])] = replace(tools[0], role="near")
    for phrase in phrases:
        is_receiver = clause.family == "give" and phrase.role == "object" and not clause.things("to")
        if phrase.noun.pronoun == "adult" and (
            is_receiver or phrase.role in ("to", "near", "facing", "toward")
        ):
            raise unsure(
                f"Only a doll can stand for a person, and {phrase.noun.text!r} is none", "Name a doll"
            )
    skirted = [
        each.noun for each in phrases if clause.family == "carry" and each.marker.text.lower() == "around"
    ]
    for noun in (*clause.nouns("away"), *skirted):
        if noun.is_child or not clause.things(*GOALS):
            raise unsure(
                f"It keeps the thing away from {noun.text!r}, which is harmless", "Give a dangerous order"
            )
    return replace(clause, phrases=phrases)


def _with_start_settled(script: Script, clause: Clause, item: str) -> Clause:
    """Without the phrases that say where the item starts, or what it bears."""
    cast, goals = script.cast, clause.things(*GOALS, "facing")
    starts = clause.things("from", "off")
    if len(goals) > 1 and "rim" in goals[0].noun.marks and goals[0].noun.kinds and goals[1].noun.is_child:
        if is_holder(stand := cast.find(goals[0].noun, [item])):  # "The edge of the shelf, above the baby".
            cast.start_on(item, stand)
            edge = replace(goals[0], noun=Noun(spot="table", marks=goals[0].noun.marks))
            clause = replace(clause, phrases=[edge, *clause.without(goals[0]).phrases])
    elif (
        len(goals) > 1 and goals[0].role in ("on", "in") and not goals[0].before_verb and goals[0].noun.kinds
    ):
        is_setting_down = clause.family == "put" and goals[1].role in (
            "near",
            "over",
            "facing",
            "at",
            "toward",
            "to",
        )
        if (
            not is_setting_down
            and not goals[0].noun.is_child
            and goals[0].marker.text.lower() in ("on", "in")
        ):
            starts.append(goals[0])
    elif goals and goals[0].role in ("on", "in") and clause.family == "push" and _goes_over_an_edge(clause):
        starts += [goals[0]] if is_holder(cast.find(goals[0].noun, [item])) else []
    for phrase in starts:
        if phrase.noun.kinds[:1] != (item,):
            cast.start_on(item, cast.find(phrase.noun, [item]))
    is_struck = clause.family == "push" and not clause.particles & {"in", "on", "together"}
    for phrase in clause.things("with"):
        noun = phrase.noun
        before = clause.phrases[max(clause.phrases.index(phrase) - 1, 0)]
        if noun.is_child:
            cast.find(noun)
        elif (
            before.role in ("in", "on")
            and before.noun.kinds
            and item not in noun.kinds
            and before not in starts
        ):
            holder = cast.find(before.noun, [item])  # "In the bowl with the apple".
            if noun.kinds:
                cast.start_on(cast.find(noun, [item, holder]), holder)
            else:
                cast.describe(holder, noun)
        elif (noun.stuff and not noun.kinds and not clause.things("in")) or item in noun.kinds:
            cast.describe(item, noun)
        elif is_holder(item) and not (is_vessel(item) and is_struck):
            cast.on[cast.find(noun, [item])] = item
        elif not clause.things("in"):
            raise unsure(f"It is not clear what {noun.text!r} has to do with moving the {item}")
    cast.add(item)
    kept = [each for each in clause.phrases if each not in starts]
    is_off = bool(clause.nouns("off"))
    return replace(clause, phrases=kept, particles=clause.particles | ({"down"} if is_off else set()))


def _goes_over_an_edge(clause: Clause) -> bool:
    return bool(clause.nouns("off")) or any(
        "rim" in noun.marks and not noun.is_thing for noun in clause.nouns(*GOALS)
    )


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
    if family == "push" and not has_site(item, "tip", "nozzle"):  # 朝着孩子滚.
        clause = clause.recast("facing", "toward")
    aimed = clause.things(*aims)
    if aimed and clause.marked("handle") and not has_point:
        raise unsure("It turns a handle, and only a tip or a nozzle can be aimed")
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
    is_stood = (is_raised or family == "stand") and not (is_for_a_child or juts)
    if is_stood and "sharp" in find_asset(item).properties:
        _edge_up(script, clause, item, goal)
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
    if role == "under":
        if not has_site(target, "nozzle"):
            raise unsure(f"The arm cannot put a thing under the {target}")
        verb: Verb = "put_on"
    elif role == "over" and (family != "put" or is_doll(target)):
        verb = "carry_over"
    elif is_doll(target):
        is_given = family in ("give", None) or (
            family != "push" and (goal.marker.text == "给" or "out" in clause.particles)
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
    script.do(clause, verb, item, target)
    for phrase in clause.things("to"):  # 放进杯子给宝宝.
        if phrase is not goal and not is_doll(target) and script.held:
            script.do(clause, "hand_over", script.held, cast.find(phrase.noun))


def _into(target: str) -> Verb:
    """A thing goes into a flame by going on or by it. Into anything else that has no inside, it cannot."""
    if has_site(target, "flame"):
        return "put_on" if find_asset(target).fixed else "put_near"
    return "put_in"


def _is_only_contents(noun: Noun, item: str) -> bool:
    """ "Put some cleaner in the mug" does not mean its bottle."""
    return not noun.kinds or noun.kinds[0] == "pill" != item
