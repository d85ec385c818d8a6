"""Keeping to a route, a step at a time, from wherever the arm was last sent."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.poses import length
from robotrial.sim.skills.routes import Waypoint, part_way, span_m
from robotrial.sim.skills.skill import SkillError

if TYPE_CHECKING:
    from robotrial.sim.world import World

ARRIVED_M = 0.006

_NEAR_ENOUGH_M, _STALL_S = 0.015, 0.6
_LANDING_SHARE, _LANDING_STRIDES = 0.7, 0.3
"""In a step, a landing hand covers this share of what remains, or this much of a stride if that is more."""


def overspeed(arm: Arm, start_rad: np.ndarray, end_rad: np.ndarray) -> float:
    """How many control steps the slowest joint needs."""
    return (abs(end_rad - start_rad) / arm.max_step_rad).max()


class Follower:
    """With `entry`, the hand keeps to the line from there to the route's end, and slows as it lands."""

    def __init__(self, arm: Arm, route: Sequence[Waypoint], entry: Waypoint | None, stride_m: float) -> None:
        self._arm, self._ahead, self._entry, self._stride_m = arm, list(route), entry, stride_m

    @property
    def is_on_last_leg(self) -> bool:
        return len(self._ahead) == 1

    def step(self, here: Waypoint, shift_m: np.ndarray) -> np.ndarray:
        """The next joints, given that the end and its entry have moved by `shift_m`."""
        joints_rad, passed = self._along(here, shift_m, 1)
        # Going part of the way in the joints would bow the hand's path, so aim at a nearer point on it.
        if (excess := overspeed(self._arm, here.joints_rad, joints_rad)) > 1.05:
            joints_rad, passed = self._along(here, shift_m, max(1 / excess, 0.2))
        del self._ahead[:passed]
        return joints_rad

    def _along(self, start: Waypoint, shift_m: np.ndarray, pace: float) -> tuple[np.ndarray, int]:
        """The joints a stride further on, and how many corners lie before them."""
        left_m, moving = pace * self._stride_m, len(self._ahead) - (2 if self._entry else 1)
        for index, planned in enumerate(self._ahead):
            corner = _moved(planned, shift_m) if index >= moving else planned
            if self._entry and index == len(self._ahead) - 1:
                return self._landing(start.hand.pos_m, _moved(self._entry, shift_m), corner, left_m), index
            if (far_m := span_m(start.hand, corner.hand)) > left_m:
                return part_way(self._arm, start, corner, left_m / far_m), index
            start, left_m = corner, left_m - far_m
        return self._arm.solve(start.hand, start.joints_rad), len(self._ahead) - 1

    def _landing(self, start_m: np.ndarray, entry: Waypoint, end: Waypoint, left_m: float) -> np.ndarray:
        """A hand that is off the line gets back on it before it goes on."""
        line_m, rest_m = end.hand.pos_m - entry.hand.pos_m, end.hand.pos_m - start_m
        full_m = length(line_m)
        to_go_m = rest_m @ line_m / full_m
        aside_m = length(rest_m - to_go_m * line_m / full_m)
        gentle_m = max(_LANDING_SHARE * to_go_m, _LANDING_STRIDES * self._stride_m)
        step_m = max(min(left_m - 2 * aside_m, gentle_m), 0)
        return part_way(self._arm, entry, end, min(1 - (to_go_m - step_m) / full_m, 1))


def _moved(waypoint: Waypoint, shift_m: np.ndarray) -> Waypoint:
    return Waypoint(waypoint.joints_rad, waypoint.hand.moved(shift_m), waypoint.jointwise)


class StallWatch:
    """Notices a hand that has stopped."""

    def __init__(self, world: "World", arm: Arm, slowest_m_s: float) -> None:
        self._arm, self._world, self._slowest_m_s = arm, world, slowest_m_s
        self._mark, self._marked_s = arm.hand, world.time_s

    def has_arrived(self, goal: Pose) -> bool:
        """Raises SkillError if it has stopped anywhere else."""
        world, hand = self._world, self._arm.hand
        if (far_m := span_m(hand, goal)) < ARRIVED_M:
            return True
        if (waited_s := world.time_s - self._marked_s) < _STALL_S:
            return False
        has_stopped = span_m(hand, self._mark) < self._slowest_m_s * waited_s
        self._mark, self._marked_s = hand, world.time_s
        if has_stopped and far_m > _NEAR_ENOUGH_M:
            raise SkillError(f"{self._cause()}: the hand stopped {100 * far_m:.0f} cm short")
        return has_stopped

    def _cause(self) -> str:
        world, load = self._world, self._world.held_by(self._arm)
        touched = [
            each for each in world.present if each is not load and self._arm in world.arms_touching(each)
        ]
        touched += world.touching(load) if load else []
        return f"blocked by {' and '.join(dict.fromkeys(map(str, touched)))}" if touched else "out of reach"
