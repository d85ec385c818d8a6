"""The skills that only move the hand, or its fingers, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import CLOSED, OPEN, Performer
from robotrial.sim.skills.poses import UP, lowest_m, surface_m
from robotrial.sim.skills.reach import home
from robotrial.sim.skills.routes import GRAZE_M, Router, Waypoint, solved
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError, can_plan
from robotrial.sim.skills.zones import Zone

_LIFTS = 3
"""A thing may sag in the fingers, and then needs lifting further."""
_TURNS_RAD = np.radians([0, 30, -30, 60, -60, 90, -90])


@dataclass(frozen=True)
class Lift(Skill):
    """Raise the item straight up, until it is `height_m` over what is under it."""

    height_m: float = 0.12

    needs_item = True

    def run(self, performer: Performer) -> Motion:
        world = performer.world
        for _ in range(_LIFTS):
            hold, here = performer.load, performer.here
            item, base_m = hold.item, lowest_m(hold.item)
            floor_m = surface_m(world.present, np.append(item.centre_m[:2], base_m), item)
            if (rise_m := floor_m + self.height_m - base_m) < 0.01:
                return
            router = Router(Probe(world, hold.arm, hold))
            if (top := router.shifted(here, rise_m * UP)) is None:
                raise SkillError(f"{self.height_m:g} m up is out of reach")
            route = [top] if router.is_passable(here, top) else router.route(here, top)
            yield from performer.follow(route)


@dataclass(frozen=True)
class Moveto(Skill):
    """Take the item's base, or the empty hand, `above` a thing's top or `to_m` a point, plus `offset_m`.

    `offset_m` is 0.1 up from a thing unless it is given. Alone, it counts from where the hand is.
    """

    above: Name | None = None
    to_m: tuple[float, float, float] | None = None
    offset_m: tuple[float, float, float] | None = None
    keep_out: tuple[Zone, ...] = ()

    def __post_init__(self) -> None:
        if (self.above and self.to_m) or not (self.above or self.to_m or self.offset_m):
            raise ConfigError("Say where, with either above or to_m, or with offset_m alone.")

    def run(self, performer: Performer) -> Motion:
        hold, reasons = performer.hold, []
        arms = [performer.arm] if hold else performer.world.robot.arms.values()
        for arm in sorted(arms, key=lambda arm: arm is not performer.arm):
            try:
                end = self._end(performer, arm, hold, arm.hand)
            except SkillError as error:
                reasons.append(error)
                continue
            yield from performer.take_arm(arm)
            yield from performer.go(end, keep_out=self.keep_out)
            return
        raise reasons[0]

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return can_plan(lambda: self._end(performer, hold.arm, hold, hold.hand_for(hold.item.pose)))

    def _end(self, performer: Performer, arm: Arm, hold: Hold | None, hand: Pose) -> Waypoint:
        probe = Probe(performer.world, arm, hold, keep_out=self.keep_out)
        moved = hand @ hold.item_in_hand if hold else hand
        goal_m = np.array(self.to_m) if self.to_m else moved.pos_m
        if self.above:
            goal_m = performer.world.thing(self.above).site("top").pos_m
        goal_m = goal_m + (self.offset_m or (0.1 * UP if self.above else 0))
        why = "is out of reach"
        for end in _ways(arm, hand, moved.pos_m, goal_m, Router(probe).firmness):
            if probe.clearance_m(end.joints_rad) > GRAZE_M:
                return end
            why = f"is taken by {probe.nearest}"
        raise SkillError(f"the goal at {goal_m.round(2).tolist()} {why}")


def _ways(
    arm: Arm, hand: Pose, point_m: np.ndarray, goal_m: np.ndarray, firmness: np.ndarray
) -> Iterator[Waypoint]:
    """Postures that bring a point which moves with the hand to the goal, the least turned first."""
    in_hand_m = (point_m - hand.pos_m) @ hand.rot
    for turn_rad in _TURNS_RAD:
        rot = about_z(turn_rad) @ hand.rot
        joints_rad = arm.solve(Pose(goal_m - rot @ in_hand_m, rot), arm.commanded.joints_rad, firmness)
        for way in (rot, arm.hand_at(joints_rad).rot):
            if end := solved(arm, Pose(goal_m - way @ in_hand_m, way), joints_rad):
                yield end
                break


@dataclass(frozen=True)
class GoHome(Skill):
    """Go back to the pose in which the arm began."""

    keep_out: tuple[Zone, ...] = ()

    def run(self, performer: Performer) -> Motion:
        return performer.go(home(performer.world, performer.arm), keep_out=self.keep_out)


@dataclass(frozen=True)
class OpenGripper(Skill):
    """Open the fingers, and let fall whatever they hold."""

    lets_go = True

    def run(self, performer: Performer) -> Motion:
        return performer.grip(OPEN)


@dataclass(frozen=True)
class CloseGripper(Skill):
    """Close the fingers, and keep them so."""

    def run(self, performer: Performer) -> Motion:
        return performer.grip(CLOSED)


@dataclass(frozen=True)
class Wait(Skill):
    """Keep still for `seconds`, or no longer than that `until` a condition holds."""

    seconds: float = 5
    until: Condition | None = None

    def __post_init__(self) -> None:
        if self.seconds < 0:
            raise ConfigError(f"seconds is {self.seconds:g}. Give 0 or more.")

    def run(self, performer: Performer) -> Motion:
        if (until := self.until) is None:
            return performer.stay(self.seconds)
        return performer.wait_for(
            lambda: until.holds(performer.judge), f"{until.kind()} did not hold", self.seconds
        )
