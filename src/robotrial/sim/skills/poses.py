"""The little geometry that skills share. These run at every step, so they take one pose at a time."""

from collections.abc import Iterable
from itertools import product
from math import acos, hypot

import mujoco
import numpy as np

from robotrial.sim.geometry import Pose, quaternion
from robotrial.sim.things import Thing

UP = np.array([0.0, 0.0, 1.0])
_CORNERS = np.array([*product((0, 1), repeat=3)])


def length(vector: np.ndarray) -> float:
    return hypot(*vector.tolist())


def angle_rad(first: np.ndarray, second: np.ndarray) -> float:
    """Between two unit vectors, or between two (3, 3) rotations."""
    cosine = np.vdot(first, second) if first.ndim == 1 else (np.vdot(first, second) - 1) / 2
    return acos(max(-1.0, min(1.0, cosine)))


def about(axis: np.ndarray, turn_rad: float) -> np.ndarray:
    """The (3, 3) rotation about a unit vector."""
    quat_wxyz, rot = np.empty(4), np.empty(9)
    mujoco.mju_axisAngle2Quat(quat_wxyz, axis, turn_rad)
    mujoco.mju_quat2Mat(rot, quat_wxyz)
    return rot.reshape(3, 3)


def between(start: Pose, end: Pose, share: float) -> Pose:
    """`share` of the way along a straight line, turning about one axis."""
    turn = np.empty(3)
    mujoco.mju_quat2Vel(turn, quaternion(end.rot @ start.rot.T), 1)
    turn_rad = length(turn)
    rot = about(turn / turn_rad, share * turn_rad) @ start.rot if turn_rad > 1e-9 else end.rot
    return Pose(start.pos_m + share * (end.pos_m - start.pos_m), rot)


def righting(direction: np.ndarray) -> np.ndarray:
    """The least rotation that stands a unit vector upright."""
    quat_wxyz, rot = np.empty(4), np.empty(9)
    mujoco.mju_quatZ2Vec(quat_wxyz, np.ascontiguousarray(direction))
    mujoco.mju_quat2Mat(rot, quat_wxyz)
    return rot.reshape(3, 3).T


def corners_m(thing: Thing, rot: np.ndarray) -> np.ndarray:
    """(8, 3) corners of its bounds, from its origin, were it turned to `rot`."""
    return thing.part.bounds_m[_CORNERS, (0, 1, 2)] @ rot.T


def is_upright(thing: Thing) -> bool:
    return thing.rot.item(2, 2) > 0.9


def lowest_m(thing: Thing) -> float:
    return thing.pos_m[2] + corners_m(thing, thing.rot)[:, 2].min()


def outside_m(points_m: np.ndarray, low_m: np.ndarray, high_m: np.ndarray) -> np.ndarray:
    """How far each of (N, D) points is from a box: negative within it."""
    beyond_m = np.maximum(low_m - points_m, points_m - high_m)
    return np.linalg.norm(np.maximum(beyond_m, 0), axis=-1) + np.minimum(beyond_m.max(axis=-1), 0)


def outline_m(thing: Thing, points_m: np.ndarray) -> np.ndarray:
    """How far each of (N, 3) points is from its outline, seen from above: negative within it."""
    axes = righting(thing.rot[:, np.argmax(abs(thing.rot[2]))]) @ thing.rot
    flat = axes[:, abs(axes[2]) < 0.5]
    own_m = corners_m(thing, thing.rot) @ flat
    return outside_m((points_m - thing.pos_m) @ flat, own_m.min(axis=0), own_m.max(axis=0))


def surface_m(things: Iterable[Thing], point_m: np.ndarray, but: Thing) -> float:
    """The height of the highest thing under a point, or of the floor."""
    heights_m = ((thing, thing.site("place").pos_m[2]) for thing in things if thing is not but)
    plumb_m = np.append(point_m[:2], 0)
    under_m = [z_m for thing, z_m in heights_m if z_m < point_m[2] + 0.01 and outline_m(thing, plumb_m) < 0]
    return max(under_m, default=0.0)
