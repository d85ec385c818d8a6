"""Leaving a thing on its end or on its back, as `place` does not."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.skills.held import every_heading, own_frame, plan_held
from robotrial.sim.skills.performer import OPEN, Performer
from robotrial.sim.skills.poses import UP, corners_m, lowest_m, righting, surface_m
from robotrial.sim.skills.routes import Waypoint
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError, can_plan

if TYPE_CHECKING:
    from robotrial.sim.world import World

_ENTRY_M, _HOVER_M, _RETREAT_M, _SLACK_M = 0.05, 0.006, 0.07, 0.006
_LOWERING_M_S, _SETTLE_S, _UPWARD, _DOWNWARD = 0.02, 0.3, 0.9, 0.2


@dataclass(frozen=True)
class Stand(Skill):
    """Stand the item where it is, with its `tip` or its `edge` up, and let go."""

    up: Literal["tip", "edge"] = "tip"

    needs_item = lets_go = True

    def run(self, performer: Performer) -> Motion:
        world, item = performer.world, performer.load.item
        yield from performer.go(self._plan(world, performer.load)[0], level=False)
        yield from performer.stay(_SETTLE_S)
        # It has shifted between the fingers as it turned, and a narrow foot allows only a few degrees.
        hold = performer.load
        poised = hold.hand_for(self._over(world, hold, righting(item.site(self.up).rot[:, 2]) @ item.rot))
        yield from performer.straight(poised)
        yield from performer.straight(
            poised.moved(-3 * _HOVER_M * UP), _LOWERING_M_S, until=lambda: bool(world.touching(item))
        )
        yield from performer.stay(_SETTLE_S)
        performer.is_carrying = False  # The fingers loosen first, and steady it as it settles.
        yield from performer.grip(1 - (hold.arm.opening_m + _SLACK_M) / hold.arm.max_opening_m)
        # A fingertip that rests on the table would stick there as it opens, and shove the hand aside.
        yield performer.toward(hold.arm.hand.moved(_SLACK_M * UP))
        yield from performer.stay(_SETTLE_S)
        yield from performer.grip(OPEN)
        hand = performer.here.hand
        yield from performer.straight(hand.moved(-_RETREAT_M * hand.rot[:, 2]))
        if not self.is_done(performer):
            raise SkillError(f"{item.name} does not stay standing")

    def is_done(self, performer: Performer) -> bool:
        item = performer.item
        if item is None or not item.has(self.up) or performer.world.holder(item):
            return False
        return bool(item.site(self.up).rot[2, 2] > _UPWARD)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        """A hand that would end level with the table is at the edge of what the wrist can do."""
        if (
            not hold.item.has(self.up)
            or (hold.item_in_hand @ own_frame(hold, self.up)).rot[2, 2] > -_DOWNWARD
        ):
            return False
        return can_plan(lambda: self._plan(performer.world, hold))

    def _plan(self, world: "World", hold: Hold) -> list[Waypoint]:
        if not hold.item.has(self.up):
            raise SkillError(f"{hold.item.name} has no {self.up}")
        standing = righting(own_frame(hold, self.up).rot[:, 2])
        ends = (self._over(world, hold, rot) for rot in every_heading(world, hold, standing))
        tracks = ((end.moved(_ENTRY_M * UP), end) for end in ends)
        return plan_held(world, hold, f"the place to stand {hold.item.name}", tracks)

    def _over(self, world: "World", hold: Hold, rot: np.ndarray) -> Pose:
        """The item so turned, just over what is beneath it."""
        item, corners = hold.item, corners_m(hold.item, rot)
        floor_m = surface_m(world.present, np.append(item.centre_m[:2], lowest_m(item)), item)
        foot_m = np.append(corners[:, :2].mean(axis=0), corners[:, 2].min())
        return Pose(np.append(item.centre_m[:2], floor_m + _HOVER_M) - foot_m, rot)
