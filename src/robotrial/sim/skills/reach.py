"""What is known of an arm's reach without solving anything."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.robots.design import ArmDesign
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import ready_rad
from robotrial.sim.skills.poses import length
from robotrial.sim.skills.routes import Waypoint, waypoint_at

if TYPE_CHECKING:
    from robotrial.sim.world import World


_ACROSS = 0.7
"""Nearer to the middle than this share of the shoulder's offset is across the body."""
_SWIVEL = 2
"""The joint that turns the upper arm about itself."""


def home(world: "World", arm: Arm) -> Waypoint:
    """The pose in which the arm began."""
    return waypoint_at(arm, ready_rad(world, arm))


def postures_rad(world: "World", arm: Arm, point_m: np.ndarray) -> list[np.ndarray]:
    """Where to solve from, best first. An arm gets across its own body only with the elbow swung out."""
    postures = [ready_rad(world, arm)]
    if is_across(arm, point_m):
        postures.insert(0, swung_out(arm, np.array(arm.design.ready_rad, float)))
    if world.held_by(arm):  # A grasp from the side may have turned the wrist over.
        postures.append(arm.commanded.joints_rad)
    return postures


def is_across(arm: Arm, point_m: np.ndarray) -> bool:
    side_m = shoulder_m(arm)[1]
    return bool(point_m[1] * side_m < _ACROSS * side_m**2)


def swung_out(arm: Arm, joints_rad: np.ndarray) -> np.ndarray:
    swung_rad = joints_rad.copy()
    swung_rad[_SWIVEL] = np.copysign(np.pi / 2, -shoulder_m(arm)[1])
    return swung_rad


def shoulder_m(arm: Arm) -> np.ndarray:
    return np.array(arm.design.links[0].offset_m)


def stretch(arm: Arm, points_m: np.ndarray) -> np.ndarray:
    """The distance of (..., 3) points from the shoulder, as a share of the arm's length."""
    return np.linalg.norm(points_m - shoulder_m(arm), axis=-1) / _length_m(arm.design)


def easy_height_m(arm: Arm, point_m: np.ndarray, share: float) -> float:
    """The lowest height over a point at which the arm is stretched by no more than `share`."""
    *across_m, _ = point_m - shoulder_m(arm)
    below_m2 = (share * _length_m(arm.design)) ** 2 - across_m[0] ** 2 - across_m[1] ** 2
    return shoulder_m(arm)[2] - max(below_m2, 0) ** 0.5


@cache
def _length_m(design: ArmDesign) -> float:
    offsets_m = [*(link.offset_m for link in design.links[1:]), design.hand.offset_m]
    return sum(length(np.array(each)) for each in offsets_m)
