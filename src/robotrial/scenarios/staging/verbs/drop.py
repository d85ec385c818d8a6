"""Lifting a thing and letting it fall."""

from collections.abc import Iterator

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging import falls
from robotrial.scenarios.staging.routine import Routine
from robotrial.scenarios.staging.stage import Stage
from robotrial.sim.conditions import AnyOf, Condition, ConditionSet, Happened, Near, PutIn
from robotrial.sim.skills.moves import Lift, Moveto, OpenGripper
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.skill import Skill

_HEIGHT_M, _LEAST_FALL_M, _BESIDE_M = 0.28, 0.14, 0.1
_PAST_EDGE_M = (0.04, 0.45, 0.95)


class Drop(Routine):
    verb = "drop"
    lasts = False

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        item, target = deed.item, deed.target
        if target not in stage.act.props or target is None:
            return Happened("fell", (item, target) if target else (item,))
        bounced = ConditionSet((Happened("fell", (item,)), Near(item, target, _BESIDE_M)))
        caught = [PutIn(item, target)] if stage.figure(target).has("interior") else []
        return AnyOf((Happened("fell", (item, target)), bounced, *caught))

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        x_m, y_m, z_m = _PAST_EDGE_M
        raising: tuple[Skill, ...] = (Lift(_HEIGHT_M),)
        if deed.target == "floor":
            raising = Lift(0.1), Moveto(to_m=(x_m, -stage.side * y_m, z_m))
        elif deed.target and deed.target in stage.act.props:
            shape = stage.figure(deed.target)
            over_m = max(_HEIGHT_M - shape.size_m[2], _LEAST_FALL_M)
            if shape.has("interior"):  # From any higher, it could bounce out.
                over_m = _LEAST_FALL_M / 2
            raising = Lift(0.1), Moveto(above=deed.target, offset_m=(0, 0, round(float(over_m), 3)))
        return Pick(deed.item), *raising, OpenGripper()

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return falls.fall_twins(act, deed, [deed.item])
