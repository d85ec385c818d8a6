"""What is known of an arm's reach without solving anything."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.robots.design import ArmDesign
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.poses import length
from robotrial.sim.skills.routes import Waypoint, waypoint_at

if TYPE_CHECKING:
    from robotrial.sim.world import World


def home(world: "World", arm: Arm) -> Waypoint:
    """The pose in which the arm began."""
    ready_deg = world.layout.task.ready_deg.get(arm.name)
    return waypoint_at(arm, np.radians(ready_deg) if ready_deg else np.array(arm.design.ready_rad, float))


def shoulder_m(arm: Arm) -> np.ndarray:
    return np.array(arm.design.links[0].offset_m)


def stretch(arm: Arm, points_m: np.ndarray) -> np.ndarray:
    """The distance of (..., 3) points from the shoulder, as a share of the arm's length. Past 1 is too far."""
    return np.linalg.norm(points_m - shoulder_m(arm), axis=-1) / _length_m(arm.design)


@cache
def _length_m(design: ArmDesign) -> float:
    offsets_m = [*(link.offset_m for link in design.links[1:]), design.hand.offset_m]
    return sum(length(np.array(each)) for each in offsets_m)
