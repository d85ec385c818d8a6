"""Short moves of an empty hand against something: which arm makes one, and how its hand is turned."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import Performer
from robotrial.sim.skills.poses import angle_rad, length
from robotrial.sim.skills.reach import home, stretch
from robotrial.sim.skills.routes import GRAZE_M, LOOSE, Waypoint, solved
from robotrial.sim.skills.skill import Motion, SkillError

if TYPE_CHECKING:
    from robotrial.sim.world import World

JUMP_RAD = 0.9
"""Neighbouring poses whose joints differ by more are reached in different ways."""
_PER_LEAN_RAD, _PER_CLEAR_M, _PER_SPARE_RAD, _SPARE_RAD = 1.0, 80.0, 6.0, 0.25
_COMPARED = 6


class Way(NamedTuple):
    """One way to make a stroke: hand poses, from clear of the thing to the end, and a probe for each.

    The first pose is solved from `near_rad`, or else from where the arm is.
    """

    poses: Sequence[Pose]
    probes: Sequence[Probe]
    near_rad: np.ndarray | None = None


class Stroke(NamedTuple):
    arm: Arm
    waypoints: list[Waypoint]

    def begin(self, performer: Performer, grip: float) -> Motion:
        """Take the hand to the first waypoint. The fingers move only once they are clear of things."""
        world, start = performer.world, self.waypoints[0]
        if world.held_by(performer.arm):
            yield from performer.free_hand()
        yield from performer.take_arm(self.arm)
        if Probe(world, self.arm).clearance_m(start.joints_rad) < GRAZE_M:
            yield from performer.go(home(world, self.arm))
            yield from performer.grip(grip)
        yield from performer.go(start)
        yield from performer.grip(grip)


def easiest_first(
    world: "World", arm: Arm, rots: Iterable[np.ndarray], heading: np.ndarray
) -> list[np.ndarray]:
    """Those that point along `heading`, and that the ready hand has least far to turn to."""
    ready = home(world, arm).hand.rot
    return sorted(
        rots, key=lambda rot: round(angle_rad(rot, ready) + _PER_LEAN_RAD * angle_rad(rot[:, 2], heading), 6)
    )


def plan(
    world: "World", what: str, near_m: np.ndarray, ways: Callable[[Arm], Iterable[Way]], slack_rad: float
) -> Stroke:
    """The easiest of the first few `ways` that an arm can follow. The arm nearest `near_m` is asked first.

    If none can be followed exactly, the hand may be turned by `slack_rad` from its poses.
    """
    arms = sorted(world.robot.arms.values(), key=lambda arm: float(stretch(arm, near_m)))
    why, furthest = f"{what} is out of reach", -1
    for allowed_rad, arm in product((0, slack_rad), arms):
        found: list[tuple[float, Stroke]] = []
        for poses, probes, near_rad in ways(arm) if stretch(arm, near_m) < 1 else ():
            if len(waypoints := [*_followed(arm, poses, near_rad, allowed_rad)]) < len(poses):
                continue
            clearances_m = []
            for probe, at in zip(probes, waypoints, strict=True):
                clearances_m.append(probe.clearance_m(at.joints_rad))
                if clearances_m[-1] < GRAZE_M:
                    break
            if clearances_m[-1] < GRAZE_M:
                if len(clearances_m) > furthest:  # The way that got furthest has the most telling reason.
                    why, furthest = f"there is no room at {what}, for {probe.nearest}", len(clearances_m)
                continue
            found.append((_effort(arm, waypoints) - _PER_CLEAR_M * clearances_m[0], Stroke(arm, waypoints)))
            if len(found) == _COMPARED:
                break
        if found:
            return min(found, key=lambda each: each[0])[1]
    raise SkillError(why)


def _effort(arm: Arm, waypoints: Sequence[Waypoint]) -> float:
    """How far the joints travel, and more if one comes near its limit, where the hand cannot be steered."""
    path_rad = np.array([arm.commanded.joints_rad, *(each.joints_rad for each in waypoints)])
    spare_rad = abs(path_rad[1:, :, None] - arm.limits_rad).min()
    return np.linalg.norm(np.diff(path_rad, axis=0), axis=1).sum() - _PER_SPARE_RAD * min(
        spare_rad, _SPARE_RAD
    )


def _followed(
    arm: Arm, poses: Sequence[Pose], near_rad: np.ndarray | None, slack_rad: float
) -> Iterator[Waypoint]:
    """For as long as it can, each from the last."""
    joints_rad = arm.commanded.joints_rad if near_rad is None else near_rad
    for index, pose in enumerate(poses):
        at = solved(arm, pose, joints_rad, LOOSE if slack_rad else None)
        if at is None or (slack_rad and angle_rad(at.hand.rot, pose.rot) > slack_rad):
            return
        if index and length(at.joints_rad - joints_rad) > JUMP_RAD:
            return
        yield at
        joints_rad = at.joints_rad
