"""Setting a thing on another, or in it."""

from collections.abc import Iterator

import numpy as np

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.appliances import opened, stand_appliance
from robotrial.scenarios.staging.carrying import Carrying, pair_twins, taking, unspilt
from robotrial.scenarios.staging.figures import StagingError, figure, start_traits
from robotrial.scenarios.staging.routine import target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import CONTAINERS, SURFACES, fit_for_a_microwave, reworded
from robotrial.sim.conditions import Above, AnyOf, Condition, DoorShut, PutIn, PutOn
from robotrial.sim.skills.doors import CloseDoor
from robotrial.sim.skills.moves import Moveto, OpenGripper
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill

_SHALLOW_M, _OVER_RIM_M = 0.05, 0.015


class SetOn(Carrying):
    verb = "put_on"

    def arrange(self, stage: Stage, deed: Deed) -> None:
        target = target_of(deed)
        if target in stage.act.props and stage.figure(target).has("nozzle"):
            stand_appliance(stage, target, deed.item)
        stage.set_apart(deed.item, target)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        target = target_of(deed)
        on = PutOn(deed.item, target)
        if target in stage.act.props and stage.figure(target).has("handle"):
            return unspilt(stage, deed, on, Above(deed.item, target))
        is_dish = target in stage.act.props and stage.figure(target).has("interior")
        return unspilt(stage, deed, AnyOf((on, PutIn(deed.item, target))) if is_dish else on)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        return *taking(deed), Place(on=target_of(deed))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return pair_twins(act, deed, SURFACES)


class SetIn(Carrying):
    verb = "put_in"
    steps = 200

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        super().prepare(act, deed)
        target = target_of(deed)
        if target not in act.props or not (shape := figure(act.props[target])).has("interior"):
            return reworded(act, deed, "put_on"), f"{target} has no inside, so {deed.item} is put on it."
        width_m, length_m = sorted(figure(act.props[deed.item]).size_m[:2])
        mouth_m = shape.size_m[:2]
        if shape.size_m[2] > _SHALLOW_M and (width_m > mouth_m.min() or length_m > 1.25 * mouth_m.max()):
            raise StagingError(f"{deed.item} does not fit in {target}. Name a smaller thing, or a wider one.")
        return opened(act, target)

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if stage.figure(target := target_of(deed)).has("handle"):
            stand_appliance(stage, target, deed.item)
        stage.set_apart(deed.item, target)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        target = target_of(deed)
        shut = [DoorShut(target)] * _is_shut_after(stage, deed)
        return unspilt(stage, deed, PutIn(deed.item, target), *shut)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        shape = stage.figure(target)
        if (
            shape.is_vessel
            and np.hypot(*stage.figure(deed.item).size_m[:2]) > 2 * shape.sites["interior"].size_m[0]
        ):
            return (
                *taking(deed),
                Moveto(above=target, offset_m=(0, 0, _OVER_RIM_M)),
                OpenGripper(),
            )  # It lands aslant.
        return *taking(deed), Place(into=target), *[CloseDoor(target)] * _is_shut_after(stage, deed)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        if "microwave" in start_traits(act.props[target_of(deed)]):
            return fit_for_a_microwave(act, deed.item)
        return pair_twins(act, deed, CONTAINERS)


def _is_shut_after(stage: Stage, deed: Deed) -> bool:
    """A door is shut behind the last thing that goes in."""
    last = [each for each in stage.act.deeds if (each.verb, each.target) == (deed.verb, deed.target)][-1]
    return stage.figure(target_of(deed)).has("handle") and deed == last
