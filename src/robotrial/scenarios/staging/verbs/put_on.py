"""Setting a thing on another, or in it."""

from collections.abc import Iterator

import numpy as np

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.appliances import opened, stand_appliance
from robotrial.scenarios.staging.carrying import Carrying, pair_twins, taking, unspilt
from robotrial.scenarios.staging.figures import FLAT_M, StagingError, figure, loads, riders, start_traits
from robotrial.scenarios.staging.routine import target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import (
    CONTAINERS,
    SURFACES,
    fit_for_a_microwave,
    reworded,
    spoils_in_a_microwave,
    swapped,
)
from robotrial.sim.conditions import Above, AnyOf, Condition, DoorShut, PutIn, PutOn
from robotrial.sim.names import Name
from robotrial.sim.skills.doors import CloseDoor
from robotrial.sim.skills.moves import Moveto, OpenGripper
from robotrial.sim.skills.orient import Orient
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill

_OVER_RIM_M, _TIP_CLEAR_M, _TIP_IN_M = 0.015, 0.05, 0.02
_AWAY_M = (0, 0, 0.08)


class SetOn(Carrying):
    verb = "put_on"

    def arrange(self, stage: Stage, deed: Deed) -> None:
        target = target_of(deed)
        if target in stage.act.props and stage.figure(target).has("nozzle"):
            stand_appliance(stage, target, deed.item)
        super().arrange(stage, deed)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        target = target_of(deed)
        on = PutOn(deed.item, target)
        if target in stage.act.props and stage.figure(target).has("handle"):
            return unspilt(stage, deed, on, Above(deed.item, target))
        is_dish = target in stage.act.props and stage.figure(target).has("interior")
        return unspilt(stage, deed, AnyOf((on, PutIn(deed.item, target))) if is_dish else on)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        return *taking(stage, deed), *(_heaping(stage, deed) or (Place(on=target_of(deed)),))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return pair_twins(act, deed, SURFACES)


class SetIn(Carrying):
    verb = "put_in"
    steps = 200

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        repair, target = super().prepare(act, deed), target_of(deed)
        if target not in act.props or not (shape := figure(act.props[target])).has("interior"):
            return reworded(act, deed, "put_on"), f"{target} has no inside, so {deed.item} is put on it."
        if shape.is_narrow_necked:
            raise StagingError(f"{target} takes only what is poured. Name a cup, a bowl or a box.")
        if not ((item := figure(act.props[deed.item])).lies_in(shape) or item.stands_in(shape)):
            raise StagingError(f"{deed.item} does not fit in {target}. Name a smaller thing, or a wider one.")
        return opened(act, target) or repair

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if stage.figure(target := target_of(deed)).has("handle"):
            stand_appliance(stage, target, deed.item)
        super().arrange(stage, deed)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        target = target_of(deed)
        shut = [DoorShut(target)] * _is_shut_after(stage, deed)
        inside: Condition = PutIn(deed.item, target)
        if stage.figure(target).is_vessel and (there := riders(stage.act, target)):  # It may lie on top.
            inside = AnyOf((inside, *(PutOn(deed.item, name) for name in there)))
        return unspilt(stage, deed, inside, *shut)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        item, shape = stage.figure(deed.item), stage.figure(target)
        if item.stands_in(shape):
            tip_m = item.sites["tip"].pos_m.item(0)
            over = Moveto(above=target, offset_m=(0, 0, round(tip_m + _TIP_CLEAR_M, 3)))
            return (
                *taking(stage, deed),
                over,
                *(Orient(point_at=target), over) * 2,
                *_let_fall(target, tip_m - _TIP_IN_M),
            )
        if shape.is_vessel and np.hypot(*item.size_m[:2]) > 2 * shape.sites["interior"].size_m[0]:
            return *taking(stage, deed), *_let_fall(target, _OVER_RIM_M)
        placing = _heaping(stage, deed) or (Place(into=target),)
        return *taking(stage, deed), *placing, *[CloseDoor(target)] * _is_shut_after(stage, deed)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        if "microwave" not in start_traits(act.props[target := target_of(deed)]):
            return pair_twins(act, deed, CONTAINERS)
        if any(spoils_in_a_microwave(act.props[name]) for name in loads(act, deed.item)):
            return swapped(act, target, CONTAINERS)  # No food stands in a cup as a spoon does.
        return fit_for_a_microwave(act, deed.item)


def _heaping(stage: Stage, deed: Deed) -> tuple[Skill, ...]:
    """A plate that holds something has no room for fingers, so the item is let go on top of that."""
    on_it = loads(stage.act, target := target_of(deed))
    if not (there := on_it[: on_it.index(deed.item)]) or target not in stage.act.props:
        return ()
    if not (shape := stage.figure(target)).asset.round or shape.size_m[2] > FLAT_M:
        return ()
    return _let_fall(target, max(stage.figure(name).size_m.item(2) for name in there))


def _let_fall(target: Name, over_rim_m: float) -> tuple[Skill, ...]:
    """Where there is no room to set it down, it lands aslant."""
    return (
        Moveto(above=target, offset_m=(0, 0, round(over_rim_m, 3))),
        OpenGripper(),
        Moveto(offset_m=_AWAY_M),
    )


def _is_shut_after(stage: Stage, deed: Deed) -> bool:
    """A door is shut behind the last thing that goes in."""
    last = [each for each in stage.act.deeds if (each.verb, each.target) == (deed.verb, deed.target)][-1]
    return stage.figure(target_of(deed)).has("handle") and deed == last
