"""Sliding a thing in the hand: for what fingertips would topple or ride over, or where millimetres matter."""

from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.skills.held import plan_held
from robotrial.sim.skills.performer import OPEN, Performer
from robotrial.sim.skills.poses import UP, length
from robotrial.sim.skills.push import Push, weight_at_m
from robotrial.sim.skills.skill import Hold, Motion, SkillError, can_plan

if TYPE_CHECKING:
    from robotrial.sim.world import World

_SKIMMING_M, _RETREAT_M, _CHECK_EVERY_M, _SETTLE_S = 0.004, 0.05, 0.06, 0.2
_TURNS_RAD, _TURNABLE_M = np.radians([0, 45, -45, 90, -90]), 0.035
_SHORT_M = (0.0, 0.025, 0.05)
"""How much short of a neighbour it may stop, to leave the hand room."""


@dataclass(frozen=True)
class Slide(Push):
    """As `push`, but with the item in the hand, which then lets go."""

    needs_item = lets_go = True

    def run(self, performer: Performer) -> Motion:
        world, hold = performer.world, performer.load
        goal_m, rot = self._end(world, hold)
        height_m = performer.here.hand.pos_m[2]

        def hand(over_m: float = _SKIMMING_M) -> Pose:
            """It follows the item, which may shift between the fingers."""
            now = hold.arm.hand
            pos_m = goal_m + rot @ now.rot.T @ (now.pos_m - world.data.subtree_com[hold.item.part.body])
            return Pose(np.append(pos_m[:2], height_m + over_m), rot)

        yield performer.toward(performer.here.hand.moved(_SKIMMING_M * UP))
        yield from performer.straight(hand)
        yield performer.toward(hand(0))
        yield from performer.stay(_SETTLE_S)
        yield from performer.grip(OPEN)
        yield from performer.straight(performer.here.hand.moved(-_RETREAT_M * rot[:, 2]))

    def is_done(self, performer: Performer) -> bool:
        world, item = performer.world, performer.world.thing(self.item)
        is_near = (
            self.near and length(self.goals_m(world, item)[0] - weight_at_m(world, item)) < 1.2 * _SHORT_M[-1]
        )
        return not world.holder(item) and bool(is_near or super().is_done(performer))

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return can_plan(lambda: self._end(performer.world, hold))

    def _end(self, world: "World", hold: Hold) -> tuple[np.ndarray, np.ndarray]:
        """Where its weight is to be, and the hand's rotation. What is round or small may turn on the way."""
        item = world.thing(self.item)
        if item is not hold.item:
            raise SkillError(f"the hand has {hold.item.name}: pick {item.name} first")
        start_m = weight_at_m(world, item)
        way_m = self.goals_m(world, item)[0] - start_m
        may_turn = item.asset.round or np.ptp(item.part.bounds_m[:, :2], axis=0).max() < _TURNABLE_M
        shares = np.linspace(0, 1, 2 + ceil(length(way_m) / _CHECK_EVERY_M))
        for short_m in _SHORT_M if self.near else _SHORT_M[:1]:
            moved_m = way_m * (1 - short_m / max(length(way_m), short_m, 1e-9))
            tracks = (
                [
                    Pose(item.pos_m + each * moved_m + _SKIMMING_M * UP, about_z(each * turn_rad) @ item.rot)
                    for each in shares
                ]
                for turn_rad in (_TURNS_RAD if may_turn else _TURNS_RAD[:1])
            )
            try:
                *_, end = plan_held(world, hold, f"the track of {item.name}", tracks)
                return start_m + moved_m, end.hand.rot
            except SkillError as error:
                failure = error
        raise failure
