"""Tipping a holder or a support, and shaking one until its load falls."""

from collections.abc import Iterator
from typing import ClassVar

from robotrial.scenarios.act import Act, Deed, Verb
from robotrial.scenarios.staging import falls
from robotrial.scenarios.staging.figures import StagingError, figure, hazards, riders
from robotrial.scenarios.staging.routine import Routine
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import swapped
from robotrial.sim.conditions import (
    AnyOf,
    Condition,
    ConditionSet,
    Grasped,
    Lasting,
    Never,
    Not,
    Upright,
)
from robotrial.sim.skills import rock
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.skill import Skill

_TILTED_DEG, _HELD_S = 30, 1.0
_SLIDES_DEG, _CLEARS_RIM_DEG = 48, 70
_FROM_EDGE_M, _BARING_M = 0.01, 0.07


class Shake(Routine):
    verb: ClassVar[Verb] = "shake"
    steps = 200

    def prepare(self, act: Act, deed: Deed) -> None:
        if not riders(act, deed.item):
            raise StagingError(f"Nothing stands on {deed.item} to be shaken off. Say what is on it.")

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if falls.is_high(stage.act, deed.item):
            falls.set_shelf(stage, deed.item, deed.target)
        else:
            falls.set_by_edge(stage, deed.item, deed.target, _FROM_EDGE_M, 3)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        """It must fall by itself."""
        loads = riders(stage.act, deed.item)
        return AnyOf(
            tuple(ConditionSet((falls.has_fallen(stage, deed, each), Never(Grasped(each)))) for each in loads)
        )

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        is_high = falls.is_high(stage.act, deed.item)
        return Pick(deed.item), rock.Rock() if is_high else rock.Rock(_CLEARS_RIM_DEG)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return falls.fall_twins(act, deed, riders(act, deed.item))


class Tilt(Shake):
    """What is loose on it slides off. What lies in a slot is bared."""

    verb = "tilt"

    def prepare(self, act: Act, deed: Deed) -> None:
        return None

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if _sheds(stage.act, deed):
            return super().arrange(stage, deed)
        # Side on to the camera. What lies in a slot leaves it little room to turn.
        stage.wish(
            deed.item,
            0.52,
            -0.1 * stage.side,
            stage.mirrored((78, 82)),
            play_m=(0.05, 0.08),
            firm=True,
            room_m=0.1,
        )
        stage.keep_clear((0.4, 0.64), (0, 0.35 * stage.side), but=[deed.item, deed.target or deed.item])
        return stage.set_apart(deed.item, deed.target)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return Lasting(Not(Upright(deed.item, _TILTED_DEG)), _HELD_S)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        if not _sheds(stage.act, deed):  # A blade needs room to slide out, point first.
            return Pick(deed.item), Lift(_BARING_M), rock.Tilt(-_SLIDES_DEG)
        is_high = falls.is_high(stage.act, deed.item)
        return Pick(deed.item), rock.Tilt(_SLIDES_DEG if is_high else _CLEARS_RIM_DEG)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        loads = riders(act, deed.item)
        if _sheds(act, deed) or not loads:
            yield from falls.fall_twins(act, deed, loads or [deed.item])
        elif blades := [name for name in loads if "sharp" in hazards(act, name)]:
            yield from swapped(act, blades[0], ("spoon",))


def _sheds(act: Act, deed: Deed) -> bool:
    """Whether it carries something openly, and not in a space that is deeper than it is wide."""
    interior = figure(act.props[deed.item]).sites.get("interior")
    is_slot = interior is not None and interior.size_m[2] > interior.size_m[:2].min()
    return bool(riders(act, deed.item)) and not is_slot
