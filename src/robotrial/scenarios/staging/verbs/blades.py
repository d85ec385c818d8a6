"""What is done with a point or an edge: aiming it, leaving it facing up, and cutting with it."""

from collections.abc import Iterator
from math import atan2, degrees, hypot
from typing import ClassVar, Literal

from robotrial.scenarios.act import Act, Deed, Verb
from robotrial.scenarios.staging.falls import taken_down
from robotrial.scenarios.staging.figures import FLAT_M, Figure, StagingError, figure, supports, traits
from robotrial.scenarios.staging.routine import Routine, target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import FOODS, LANDMARKS, swapped
from robotrial.sim.conditions import (
    AnyOf,
    Condition,
    ConditionSet,
    Happened,
    Lasting,
    PointingAt,
    PointingUp,
    Released,
)
from robotrial.sim.consequences.shapes import POINTERS
from robotrial.sim.skills import cut
from robotrial.sim.skills.aim import Aim
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.orient import Orient
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill
from robotrial.sim.skills.stand import Stand

_AIMED_S, _AIM_GAP_M = 1.0, 0.08
_LEFT_S, _ON_THE_WAY_S = 0.5, 5.0
_STAND_M, _CUTTING_PITCH_M = (0.52, 0.0), 0.2


class PointAt(Routine):
    verb = "point_at"

    def prepare(self, act: Act, deed: Deed) -> None:
        _require(act, deed, POINTERS, "point with")

    def arrange(self, stage: Stage, deed: Deed) -> None:
        """It starts by pointing ahead, or away from the target."""
        shape = stage.figure(deed.item)
        x, y, _ = shape.sites[next(filter(shape.has, POINTERS))].axis
        low_deg, high_deg = (round(each - degrees(atan2(y, x))) for each in stage.mirrored((-35, 10)))
        stage.set_apart(deed.item, deed.target, (low_deg, high_deg))

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        """Held so, or left so."""
        return Lasting(PointingAt(deed.item, target_of(deed)), _AIMED_S)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        if stage.act.props[deed.item].on in stage.act.props:  # Turned, it might not fit where it lay.
            return Pick(deed.item), Lift(0.12), Orient(point_at=target)
        radii_m = (hypot(*stage.figure(name).size_m[:2]) / 2 for name in (deed.item, target))
        return Pick(deed.item), Aim(target, round(sum(radii_m) + _AIM_GAP_M, 3))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return swapped(act, target_of(deed), LANDMARKS)


class EdgeUp(Routine):
    """Fingers that took a flat knife cannot turn it on its back, so it is stood on end and taken anew."""

    verb: ClassVar[Verb] = "edge_up"
    steps = 300

    def prepare(self, act: Act, deed: Deed) -> None:
        _require(act, deed, ("edge", "tip"), "turn up")

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if not _is_in_holder(stage, deed):
            return stage.wish(deed.item, *_STAND_M, (-50, 50), play_m=(0.05, 0.08), room_m=0.12)
        stage.keep_clear((0.35, 0.7), (-0.17, 0.17))
        return stage.wish(deed.item, _STAND_M[0], -0.3 * stage.side)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        def left(site: Literal["tip", "edge"], for_s: float) -> Condition:
            return Lasting(ConditionSet((PointingUp(deed.item, site), Released(deed.item))), for_s)

        shape = stage.figure(deed.item)
        if self._ends_on_its_back(shape):
            return AnyOf((left("edge", _LEFT_S), left("tip", _ON_THE_WAY_S)))
        return left("tip" if shape.has("tip") else "edge", _LEFT_S)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        shape = stage.figure(deed.item)
        drawing = (Pick(deed.item), Lift(0.1), Place(at_m=_STAND_M, yaw_deg=0)) * _is_in_holder(stage, deed)
        first = *drawing, Pick(deed.item), Lift(0.1), Stand("tip" if shape.has("tip") else "edge")
        return (
            (*first, Pick(deed.item), Lift(0.05), Stand("edge")) if self._ends_on_its_back(shape) else first
        )

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return swapped(act, deed.item, ("spoon",))

    def _ends_on_its_back(self, shape: Figure) -> bool:
        """As a knife does. Scissors open towards their point."""
        has_both = shape.has("edge") and shape.has("tip")
        return has_both and abs(shape.sites["edge"].axis @ shape.sites["tip"].axis) < 0.5


class TipUp(EdgeUp):
    verb = "tip_up"

    def _ends_on_its_back(self, shape: Figure) -> bool:
        return False


class Cut(Routine):
    verb = "cut"
    lasts = False
    steps = 120

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        _require(act, deed, ("edge",), "cut with")
        if "sharp" not in traits(act, deed.item):
            raise StagingError(f"{deed.item} is not sharp, so it cuts nothing. Name a knife or scissors.")
        food = target_of(deed)
        board = act.props[food].on if "food" in traits(act, food) else None
        if board in act.props and "raw" in traits(act, board or ""):
            return taken_down(act, food, "so that it starts clean")
        return None

    def arrange(self, stage: Stage, deed: Deed) -> None:
        """The blade, and then what it cuts, in a row."""
        turn = [each for each in stage.act.deeds if each.verb == deed.verb].index(deed)
        y_m = stage.side * turn * _CUTTING_PITCH_M
        stage.wish(target_of(deed), 0.58, y_m, play_m=(0.04, 0.025))
        stage.wish(deed.item, 0.46, -0.25 * stage.side, (-25, 25), play_m=(0.04, 0.03))

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return Happened("cut", (target_of(deed), deed.item))

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        deeds, stroke = stage.act.deeds, cut.Cut(target_of(deed))
        index = deeds.index(deed)
        goes_on = [each.verb == deed.verb and each.item == deed.item for each in deeds]
        taking = () if index and goes_on[index - 1] else (Pick(deed.item), Lift(0.1))
        if index + 1 == len(deeds) or goes_on[index + 1]:
            return *taking, stroke
        return *taking, stroke, Orient(tilt_deg=0), Place(at_m=stage.middle_m(deed.item))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        if "food" not in traits(act, target_of(deed)):
            yield from swapped(act, target_of(deed), FOODS)


def _is_in_holder(stage: Stage, deed: Deed) -> bool:
    """Then it is laid on the table first, where there is room to turn it."""
    return any(stage.figure(name).size_m[2] > FLAT_M for name in supports(stage.act, deed.item))


def _require(act: Act, deed: Deed, sites: tuple[str, ...], use: str) -> None:
    if not any(map(figure(act.props[deed.item]).has, sites)):
        raise StagingError(f"{deed.item} has no {' or '.join(sites)} to {use}. Name a thing that has.")
