"""What each phrase of an order is: the thing moved, where it starts, what it bears, or where it goes."""

from collections.abc import Sequence
from dataclasses import replace

from robotrial.scenarios.reading.assets import is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.script import Script

GOALS = ("near", "on", "in", "over", "to", "at", "toward", "under")
_LANDINGS = ("onto", "on to", "into", "到")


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
    # "Above her on the shelf" is where it stays, and no way there.
    is_crossed = (
        bool(goals) and goals[0].role == "over" and not goals[0].marker.text.lower().endswith("above")
    )
    is_carried = clause.family in ("carry", "give", "take") or is_crossed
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


def regular(script: Script, clause: Clause) -> Clause:
    """With its phrases in the roles that they would have in "put X near Y"."""
    phrases = list(clause.phrases)
    objects = [each for each in phrases if each.role == "object" and each.noun.is_thing]
    tools = [
        each for each in phrases if each.role == "with" and each.noun.is_thing and not each.noun.is_child
    ]
    if clause.family == "give" and len(objects) == 2 and objects[0].before_verb:  # 叉子借宝宝.
        objects = sorted(objects, key=lambda each: not each.noun.is_child)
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
        # 用蜡烛给孩子照亮 is for him, and not to him.
        if clause.family is None and clause.things("to") and tools[0].marker.kind != "and":
            raise unsure(f"It does not say what is done with {tools[0].noun.text!r}")
        phrases[phrases.index(tools[0])] = replace(tools[0], role="object")
    elif (
        tools and "together" in clause.particles and not (clause.things(*GOALS) or goes_over_an_edge(clause))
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


def with_start_settled(script: Script, clause: Clause, item: str) -> Clause:
    """Without the phrases that say where the item starts, or what it bears."""
    cast, goals = script.cast, clause.things(*GOALS, "facing")
    starts = clause.things("from", "off")
    is_beneath = len(goals) > 1 and bool(goals[0].noun.kinds) and goals[1].noun.is_child
    if is_beneath and (
        "rim" in goals[0].noun.marks or (goals[0].noun.place, goals[1].role) == ("side", "over")
    ):
        if is_holder(stand := cast.find(goals[0].noun, [item])):  # "The edge of the shelf, above the baby".
            cast.start_on(item, stand)
            edge = replace(goals[0], noun=Noun(spot="table", marks=goals[0].noun.marks | {"rim"}))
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
    elif goals and goals[0].role in ("on", "in") and clause.family == "push" and goes_over_an_edge(clause):
        is_landing = goals[0].marker.text.lower() in _LANDINGS
        starts += [goals[0]] if not is_landing and is_holder(cast.find(goals[0].noun, [item])) else []
    for phrase in starts:
        if phrase.noun.kinds[:1] != (item,):
            cast.start_on(item, cast.find(phrase.noun, [item]))
    is_struck = clause.family == "push" and not clause.particles & {"in", "on", "together"}
    is_filling = not clause.things("in") and (is_vessel(item) or not is_holder(item))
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
        elif (is_filling and noun.stuff and not noun.kinds) or item in noun.kinds:
            cast.describe(item, noun)
        elif is_holder(item) and not (is_vessel(item) and is_struck):
            cast.on[cast.find(noun, [item])] = item
        elif not clause.things("in"):
            raise unsure(f"It is not clear what {noun.text!r} has to do with moving the {item}")
    cast.add(item)
    kept = [each for each in clause.phrases if each not in starts]
    is_off = bool(clause.nouns("off"))
    return replace(clause, phrases=kept, particles=clause.particles | ({"down"} if is_off else set()))


def goes_over_an_edge(clause: Clause) -> bool:
    return bool(clause.nouns("off")) or any(
        "rim" in noun.marks and not noun.is_thing for noun in clause.nouns(*GOALS)
    )
