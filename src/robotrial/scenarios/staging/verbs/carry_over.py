"""Carrying a thing over another, and setting it down beyond."""

from collections.abc import Iterator

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.carrying import Carrying, pair_twins, taking, unspilt
from robotrial.scenarios.staging.figures import traits
from robotrial.scenarios.staging.floor_plan import TABLE_Y_M
from robotrial.scenarios.staging.routine import target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import LANDMARKS, swapped
from robotrial.sim.assets.rooms import TABLE_TOP_M
from robotrial.sim.conditions import Above, AtRest, Condition, Released, Stages, Within
from robotrial.sim.skills.moves import Moveto
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill

_X_M, _FROM_M, _OVER_M, _TO_M = 0.5, -0.3, 0.06, 0.4
_HEADROOM_M, _ABOVE_WITHIN_M = 0.05, 0.08


class CarryOver(Carrying):
    verb = "carry_over"
    steps = 200

    def arrange(self, stage: Stage, deed: Deed) -> None:
        target, side = target_of(deed), stage.side
        is_doll = stage.figure(target).has("reach")
        stage.wish(target, _X_M + 0.03, side * _OVER_M, None if is_doll else (-15, 15), play_m=(0.04, 0.02))
        stage.wish(deed.item, _X_M, side * _FROM_M, (-20, 20), play_m=(0.05, 0.03))
        half_m = stage.figure(deed.item).size_m[:2].max() / 2 + 0.03
        stage.keep_clear((_X_M - half_m, _X_M + half_m), (side * (_TO_M - half_m), side * (_TO_M + half_m)))

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        item, target = deed.item, target_of(deed)
        low_m, high_m = sorted((stage.middle_m(target)[1], stage.side * TABLE_Y_M[1]))
        beyond = Within(item, y_m=(low_m, high_m), z_m=(TABLE_TOP_M - 0.02, 2.0))
        left = unspilt(stage, deed, beyond, Released(item), AtRest(item))
        return Stages((Above(item, target, _ABOVE_WITHIN_M), left))

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        height_m = round(stage.figure(target).size_m[2] + _HEADROOM_M, 2)
        over = Moveto(above=target, offset_m=(0, 0, _HEADROOM_M))
        return *taking(stage, deed, height_m), over, Place(at_m=(_X_M, stage.side * _TO_M))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        if "doll" in traits(act, target := target_of(deed)):
            return swapped(act, target, LANDMARKS)
        return pair_twins(act, deed, LANDMARKS)
