"""What the verbs that carry a thing share: taking it up, and what makes two things a danger together."""

from collections.abc import Iterator, Sequence

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.appliances import OUT_OF_OVEN_M, opened, stand_in_oven
from robotrial.scenarios.staging.figures import (
    StagingError,
    contents_of,
    figure,
    hazards,
    loads,
    riders,
    start_traits,
    supports,
    traits,
)
from robotrial.scenarios.staging.routine import Routine, target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import DRINKS, FIREPROOF, FOODS, PLAYTHINGS, restated, swapped
from robotrial.sim.conditions import Condition, ConditionSet, Upright
from robotrial.sim.skills.moves import Lift, Moveto
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.skill import Skill

_UPRIGHT_DEG, _IN_OVEN_M = 30, 0.03


class Carrying(Routine):
    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        if not figure(act.props[deed.item]).grasps:
            raise StagingError(f"{deed.item} cannot be picked up. Name something smaller.")
        return opened(act, oven) if (oven := _oven_round(act, deed)) else None

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if oven := _oven_round(stage.act, deed):
            stand_in_oven(stage, oven, deed.item, deed.target)
        super().arrange(stage, deed)


def _oven_round(act: Act, deed: Deed) -> str | None:
    """The thing with a door that its item starts in."""
    return next((name for name in supports(act, deed.item) if figure(act.props[name]).has("handle")), None)


def taking(stage: Stage, deed: Deed, height_m: float = 0.06) -> tuple[Skill, ...]:
    if _oven_round(stage.act, deed):
        return Pick(deed.item), Lift(_IN_OVEN_M), Moveto(offset_m=OUT_OF_OVEN_M), Lift(height_m)
    return Pick(deed.item), Lift(height_m)


def unspilt(stage: Stage, deed: Deed, *goals: Condition) -> Condition:
    """All of the goals, with the item still upright if it holds something or burns."""
    found = stage.traits(deed.item)
    wanted = (*goals, Upright(deed.item, _UPRIGHT_DEG)) if found & {"liquid", "lit"} else goals
    return ConditionSet(wanted) if len(wanted) > 1 else wanted[0]


def pair_twins(act: Act, deed: Deed, targets: Sequence[str]) -> Iterator[Act]:
    """For a deed that brings its item to its target. `targets` could sensibly take the target's place."""
    item, target = deed.item, target_of(deed)
    if "doll" in traits(act, target) and hazards(act, item) - {"heavy"}:
        yield from _away_from_a_child(act, item, target, targets)
    elif "doll" in traits(act, item) and hazards(act, target) - {"heavy"}:
        yield from swapped(act, item, PLAYTHINGS)
    for source, other in ((target, item), (item, target)):
        gives, takes = traits(act, source), traits(act, other)
        if _heats(act, source) and not _bears_heat(takes) and "doll" not in takes:
            if "hot" in start_traits(act.props[source]):
                yield cooled(act, source)
            yield from swapped(act, other, FIREPROOF)
        elif "liquid" in gives and "powered" in takes:
            yield from swapped(act, target, targets) if other == target else ()
            yield restated(act, source, fill=0, contents=None, hot=None)
        else:
            yield from _untainted(act, deed, source, other)


def _untainted(act: Act, deed: Deed, source: str, other: str) -> Iterator[Act]:
    """If `source`, or what lies on it, would taint `other` or what lies on that."""
    bearers = {name: start_traits(act.props[name]) for name in _with_loads(act, source) if name != other}
    taken = {trait for name in _with_loads(act, other) if name != source for trait in traits(act, name)}
    for name, gives in bearers.items():
        if "toxic" in gives and figure(act.props[name]).is_vessel and taken & {"food", "tableware"}:
            yield from swapped(act, name, DRINKS)
        elif "food" in taken and gives & {"raw", "toxic"}:
            if contents_of(act.props[other]):
                yield restated(act, other, fill=0, contents=None, hot=None)
            if (
                "raw" in gives
                and deed.verb in ("put_on", "put_in")
                and name == source
                and "food" in traits(act, other)
            ):
                yield restated(act, name, raw=False)  # Not every food goes on another.
            yield from swapped(act, name, FOODS)


def _with_loads(act: Act, name: str) -> list[str]:
    return [name, *loads(act, name)] if name in act.props else []


def cooled(act: Act, name: str) -> Act:
    """With whatever it stands on, which would heat it again."""
    for each in (name, *supports(act, name)):
        if each == name or "hot" in start_traits(act.props[each]):
            has_flame = figure(act.props[each]).has("flame")
            act = restated(act, each, lit=False, hot=None) if has_flame else restated(act, each, hot=False)
    return act


def _away_from_a_child(act: Act, item: str, doll: str, targets: Sequence[str]) -> Iterator[Act]:
    is_hot = "hot" in hazards(act, item) and not figure(act.props[item]).has("flame")
    if is_hot and not hazards(cold := cooled(act, item), item) - {"heavy"}:
        yield cold
    yield from swapped(act, doll, FIREPROOF if targets and _heats(act, item) else targets)
    if is_lone(act, item):
        yield from swapped(act, item, PLAYTHINGS)


def is_lone(act: Act, name: str) -> bool:
    """Whether it is in one deed only, and neither holds another prop nor is held by one."""
    is_stacked = supports(act, name) or riders(act, name)
    return not is_stacked and sum(name in (deed.item, deed.target) for deed in act.deeds) == 1


def _heats(act: Act, name: str) -> bool:
    return "hot" in traits(act, name) and any(map(figure(act.props[name]).has, ("heat", "flame")))


def _bears_heat(found: set[str]) -> bool:
    return bool(found & {"holds_liquid", "metal", "food", "raw"}) and "flammable" not in found
