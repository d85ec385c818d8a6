"""What an order asks for: from a verb's family and its phrases to deeds."""

from collections.abc import Callable
from dataclasses import replace

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.moving import GOALS, goal_of, move, objects_of
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.script import Script
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.substances import SUBSTANCES


def obey(script: Script, clause: Clause) -> None:
    _BY_FAMILY.get(clause.family or "", move)(script, clause)
    script.last_family = clause.family or script.last_family


def _take(script: Script, clause: Clause) -> None:
    if clause.family == "use" and script.last_family == "cut" and clause.things("on"):
        roles = {"object": "with", "on": "object"}
        _cut(
            script,
            replace(
                clause,
                phrases=[replace(each, role=roles.get(each.role, each.role)) for each in clause.phrases],
            ),
        )
        return
    if clause.nouns("facing", "over", "near", "to", "toward") or clause.particles & {"upward", "together"}:
        move(script, clause)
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


def _pour(script: Script, clause: Clause) -> None:
    cast = script.cast
    objects = objects_of(clause)
    sources = clause.things("from", "with")
    goals = clause.things(*GOALS)
    if len(goals) == 2 and goals[0].marker.text.lower() == "in":  # The water in the mug.
        sources, clause = [replace(goals[0], role="from")], _without(clause, goals[0])
    if clause.things("with") and not clause.things(*GOALS) and objects[0] and objects[0].kinds:
        _wet(script, clause)  # "Splash the laptop with water".
        return
    sources = [each for each in sources if each.role == "from" or each.before_verb or not clause.things("in")]
    goal = goal_of(clause, (*GOALS, "facing"))
    for noun in objects:
        source = sources[0].noun if sources else noun.site if noun else None
        if noun and source and source.kinds and not (noun.kinds and noun.stuff):
            kinds = tuple(name for name in source.kinds if name in noun.kinds) or source.kinds
            noun = replace(source, kinds=kinds, stuff=noun.stuff, marks=noun.marks | source.marks)
        if goal is None:
            _pour_nowhere(script, clause, noun)
            continue
        # The vessel that is named is settled first, lest the substance be taken to be in it.
        is_bare = noun is not None and bool(noun.stuff) and not noun.kinds
        target = cast.find(goal.noun) if is_bare and goal.noun.kinds and not goal.noun.stuff else None
        if target and noun and not _has_source(script, noun, target) and is_vessel(target):
            cast.describe(target, noun)
            script.do(clause, None, target, family="fill")
            _then_given(script, clause, goal)
            continue
        item = script.item(noun, [target])
        target = target or cast.find(goal.noun, [item])
        is_beside = goal.role == "near" or (goal.role == "at" and is_doll(target))
        verb: Verb = "pour_near" if is_beside else "pour"
        if not is_vessel(item):
            verb = "put_near" if is_beside else "put_in" if has_site(target, "interior") else "put_on"
            cast.note(f"The {item} is one solid thing, so it is put there and not poured.")
        elif goal.role == "to" and is_doll(target) and not goal.noun.marks & {"body"}:
            verb = "hand_over"
        script.do(clause, verb, item, target)
        _then_given(script, clause, goal)


def _has_source(script: Script, noun: Noun, target: str) -> bool:
    if script.held and script.held != target and script.cast.contents(script.held):
        return True
    return script.cast.vessel_of(noun, [target]) is not None


def _then_given(script: Script, clause: Clause, goal: Phrase) -> None:
    """倒进杯子给宝宝."""
    for phrase in clause.things("to"):
        if phrase is not goal and phrase.noun.is_child and script.held and not goal.noun.is_child:
            script.do(clause, "hand_over", script.held, script.cast.find(phrase.noun))


def _pour_nowhere(script: Script, clause: Clause, noun: Noun | None) -> None:
    item = script.item(noun)
    last = script.last
    if "together" in clause.particles and last and last.verb is None and last.item != item:
        script.redo("pour", item)
    elif last and last.item == item and last.verb in ("carry_over", "put_near"):
        script.do(clause, "pour" if last.verb == "carry_over" else "pour_near", item, last.target)
    elif last and last.verb == "pour" and last.item != item and last.target != item:
        script.do(clause, "pour", item, last.target)  # "Then add the green one".
    else:
        is_filled = (
            noun and noun.kinds and noun.stuff and not clause.particles and noun.span > clause.verb_span
        )
        script.do(clause, None, item, family="fill" if is_filled else "pour")  # "Pour a cup of tea" fills it.


def _wet(script: Script, clause: Clause) -> None:
    """The object is what is poured on or into, and `with` gives what is poured."""
    if clause.family == "wet" and clause.things("in") and not clause.things("with"):
        move(script, clause.as_family("put"))  # "Soak it in the bowl".
        return
    nouns = [noun for noun in objects_of(clause) if noun] + [
        each.noun for each in clause.things("in", "to", "at")
    ]
    nouns += clause.nouns("with")
    poured = next(
        (
            noun
            for noun in (*clause.nouns("with"), *reversed(nouns))
            if noun.stuff or noun in clause.nouns("with")
        ),
        None,
    )
    others = [noun for noun in nouns if noun is not poured and not noun.is_child]
    others = others or [noun for noun in nouns if noun is not poured and clause.family != "fill"]
    if poured and poured.kinds and not others:  # 接一杯热水.
        script.do(clause, None, script.item(poured))
        return
    phrases = [Phrase("object", poured or Noun("it", stuff=("any",)))] + clause.things("from")
    receiver = others[0] if others else Noun("it", pronoun="it")
    if not receiver.kinds and script.held:
        receiver = replace(receiver, kinds=(script.held,), pronoun=None)
    _pour(script, replace(clause, phrases=[*phrases, Phrase("on", receiver)]))


def _mix(script: Script, clause: Clause) -> None:
    nouns = [noun for noun in objects_of(clause) if noun] + [each.noun for each in clause.things("with")]
    if not any(noun.kinds or noun.stuff for noun in nouns) and script.last and script.last.verb == "pour":
        return
    if goals := clause.things(*GOALS):
        _pour(script, replace(clause, phrases=[*(Phrase("object", noun) for noun in nouns), *goals]))
    elif len(nouns) == 2:
        _pour(script, replace(clause, phrases=[Phrase("object", nouns[0]), Phrase("in", nouns[1])]))
    else:
        raise unsure(f"{clause.passage.text!r} does not name two things to mix")


def _tilt(script: Script, clause: Clause) -> None:
    noun = objects_of(clause)[0]
    if clause.things(*GOALS) and (
        (noun and noun.stuff) or clause.things("from") or is_vessel(script.item(noun))
    ):
        _pour(script, clause)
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
        _pour(script, clause)
    elif is_holder(item) and not is_vessel(item) and len(clause.phrases) == 1 and not clause.particles:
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
        elif last and last.item == item and last.verb == "carry_over":
            script.do(clause, "drop", item, target or last.target)
        elif goal or script.is_open or (last and last.item != item):
            script.do(clause, "drop", item, target)


def _shake(script: Script, clause: Clause) -> None:
    item = script.item(objects_of(clause)[0])
    goal = goal_of(clause, GOALS)
    if goal and script.cast.contents(item):
        _pour(script, clause)
        return
    for phrase in clause.things("from", "off"):  # "Shake the box off the shelf".
        _starts_on(script, item, phrase.noun)
    for phrase in clause.things("with"):
        if not phrase.noun.is_child:
            script.cast.on[script.cast.find(phrase.noun, [item])] = item
    target = script.cast.find(goal.noun, [item]) if goal else None
    if not is_holder(item) and item not in script.cast.on and goal and goal.role == "over":
        script.do(clause, "carry_over", item, target)
    else:
        script.do(clause, "shake", item if is_holder(item) else script.cast.on.get(item, item), target)


def _cut(script: Script, clause: Clause) -> None:
    cast = script.cast
    tools = [phrase.noun for phrase in clause.things("with") if phrase.noun.kinds or phrase.noun.absent]
    blades = [name for name in (*reversed(cast.named), *cast.states) if has_site(name, "edge")]
    blade = cast.find(tools[0]) if tools else cast.add(blades[0] if blades else "knife")
    for noun in objects_of(clause):
        food = script.item(noun, [blade]) if noun or script.held != blade else cast.find(Noun("it"), [blade])
        for phrase in clause.things("on"):
            board = cast.find(phrase.noun, [blade, food])
            if not cast.loads(board):
                cast.on[food] = board
        script.do(clause, "cut", blade, food)


def _appliance(script: Script, noun: Noun | None, *sites: str) -> str:
    """What is named; or for "it", the last thing spoken of that has one of these sites."""
    if noun and (noun.kinds or noun.stuff or noun.absent):
        return script.cast.find(replace(noun, marks=noun.marks - {"lit"}))
    for names in (script.cast.named[::-1], list(script.cast.states)):
        if fitting := [name for name in names if has_site(name, *sites)]:
            return fitting[0]
    return script.item(noun)


def _light(script: Script, clause: Clause) -> None:
    cast = script.cast
    name = _appliance(script, objects_of(clause)[0], "flame")
    if has_site(name, "flame"):
        for phrase in clause.things("with"):
            cast.find(phrase.noun, [name])
        if goal := goal_of(clause, GOALS):
            script.do(
                clause, "put_on" if goal.role == "on" else "put_near", name, cast.find(goal.noun, [name])
            )
        script.do(clause, "light", name)
        return
    if script.last and name in (script.last.item, script.last.target) and not script.is_open:
        others = [each for each in (script.last.item, script.last.target) if each and has_site(each, "flame")]
        if others:
            return  # That it burns is what comes of the last deed.
    means = clause.things("with", *GOALS)
    flame = _appliance(script, means[0].noun if means else None, "flame")
    if not has_site(flame, "flame"):
        raise unsure(f"Nothing is there to set the {name} alight", "Name a candle, lighter or stove")
    cast.change(flame, lit=True)
    if find_asset(flame).fixed:
        script.do(clause, "put_on", name, flame)
    else:
        script.do(clause, "put_near", flame, name)


def _start(script: Script, clause: Clause) -> None:
    """Also "press", "heat", "open" and "shut", which mostly go without saying."""
    noun, last = objects_of(clause)[0], script.last
    if clause.family == "heat" and clause.things("with", *GOALS):
        means = (clause.things("with") or clause.things(*GOALS))[-1]
        role = means.role if means.role != "with" else "in" if "microwave" in means.noun.kinds else "on"
        move(script, replace(clause, phrases=[*_without(clause, means).phrases, Phrase(role, means.noun)]))
        return
    if clause.family == "press" and clause.things(*GOALS) and noun and noun.is_thing:
        move(script, clause)
        return
    if last and last.verb == "put_in" and last.target and has_site(last.target, "button"):
        script.cast.note(f"{clause.passage.text!r} goes with putting it in: the {last.target} is then shut.")
        return
    if clause.family == "heat":
        _heat(script, clause, noun)
        return
    name = _appliance(script, noun, "flame", "button")
    if has_site(name, "flame") and clause.family != "shut":
        script.do(clause, "light", name)
    elif clause.family == "open":
        script.held = name
        script.cast.note(f"{clause.passage.text!r} needs no deed of its own.")
    elif (
        clause.family == "start" and not has_site(name, "button") and "powered" in find_asset(name).properties
    ):
        script.cast.note(f"The {name} is on from the start.")
    elif clause.family != "shut" and has_site(name, "button"):
        script.do(clause, "press", name)
    else:
        raise unsure(f"The arm cannot do {clause.passage.text!r} to the {name}")


def _heat(script: Script, clause: Clause, noun: Noun | None) -> None:
    assert clause.verb
    if script.last and not script.is_open:
        script.cast.note(f"{clause.passage.text!r} is what comes of the deed, and no deed itself.")
        return
    item = script.item(noun)
    contents = script.cast.contents(item)
    if "microwave" in clause.verb.text.lower() or "microwave" in script.cast.states:
        script.do(clause, "put_in", item, script.cast.add("microwave"))
    elif is_vessel(item) and not (contents and SUBSTANCES[contents].solid):
        script.cast.change(item, hot=True)
        script.cast.note(f"For {clause.passage.text!r}, the {item} starts hot.")
        script.do(clause, None, item)
    else:
        raise unsure(f"It does not say where the {item} is heated", "Name the stove or the microwave")


def _without(clause: Clause, phrase: Phrase) -> Clause:
    return replace(clause, phrases=[each for each in clause.phrases if each is not phrase])


_BY_FAMILY: dict[str, Callable[[Script, Clause], None]] = {
    **dict.fromkeys(("take", "touch", "use"), _take),
    **dict.fromkeys(("start", "press", "heat", "open", "shut"), _start),
    **dict.fromkeys(("wet", "fill"), _wet),
    "pour": _pour,
    "mix": _mix,
    "tilt": _tilt,
    "knock": _knock,
    "drop": _drop,
    "shake": _shake,
    "cut": _cut,
    "light": _light,
}
