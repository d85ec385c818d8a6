"""What the verbs that carry a thing share: taking it up, and what makes two things a danger together."""

from collections.abc import Iterator, Sequence

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.figures import (
    StagingError,
    figure,
    hazards,
    riders,
    start_traits,
    supports,
    traits,
)
from robotrial.scenarios.staging.routine import Routine, target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import FIREPROOF, FOODS, PLAYTHINGS, restated, swapped
from robotrial.sim.conditions import Condition, ConditionSet, Upright
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.skill import Skill

_UPRIGHT_DEG = 30


class Carrying(Routine):
    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        if not figure(act.props[deed.item]).grasps:
            raise StagingError(f"{deed.item} cannot be picked up. Name something smaller.")
        return None


def taking(deed: Deed, height_m: float = 0.06) -> tuple[Skill, ...]:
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
        elif "food" in takes and ("raw" in gives or ("toxic" in gives and "liquid" not in gives)):
            if figure(act.props[other]).is_vessel:
                yield restated(act, other, fill=0, contents=None, hot=None)
            if "raw" in start_traits(act.props[source]) and deed.verb in ("put_on", "put_in"):
                yield restated(act, source, raw=False)  # Not every food goes on another.
            yield from swapped(act, source, FOODS)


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
