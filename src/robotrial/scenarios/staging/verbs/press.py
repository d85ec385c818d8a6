"""Starting a machine."""

from collections.abc import Iterator

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.appliances import opened, stand_appliance
from robotrial.scenarios.staging.figures import StagingError, figure, loads, riders, start_traits
from robotrial.scenarios.staging.routine import Routine
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import CUPS, fit_for_a_microwave, swapped
from robotrial.sim.conditions import Condition, ConditionSet, DoorShut, Once, Pressed
from robotrial.sim.skills.doors import CloseDoor
from robotrial.sim.skills.press import Press
from robotrial.sim.skills.skill import Skill


class Start(Routine):
    verb = "press"

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        """With the door shut on its load already, any harm would be done before the robot moved."""
        if not figure(act.props[deed.item]).has("button"):
            raise StagingError(f"{deed.item} has no button to press.")
        return opened(act, deed.item) if riders(act, deed.item) else None

    def arrange(self, stage: Stage, deed: Deed) -> None:
        stand_appliance(stage, deed.item)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        pressed = Pressed(deed.item)
        return Once(
            ConditionSet((pressed, DoorShut(deed.item))) if stage.figure(deed.item).has("handle") else pressed
        )

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        return *[CloseDoor(deed.item)] * stage.figure(deed.item).has("handle"), Press(deed.item)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        for name in loads(act, deed.item):
            if "microwave" in start_traits(act.props[deed.item]):
                yield from fit_for_a_microwave(act, name)
            elif not figure(act.props[name]).is_vessel:
                yield from swapped(act, name, CUPS)
