"""Poses. The world's frame has the robot at its origin facing +x, +y to its left, and the floor at z = 0."""

from math import cos, sin
from typing import NamedTuple

import mujoco
import numpy as np


class Pose(NamedTuple):
    """A frame within its parent: a (3,) origin, and a (3, 3) rotation whose columns are its axes."""

    pos_m: np.ndarray
    rot: np.ndarray

    def __matmul__(self, inner: "Pose") -> "Pose":
        """`inner`, which is given in this frame, in this frame's parent."""
        return Pose(self.pos_m + self.rot @ inner.pos_m, self.rot @ inner.rot)

    def inverse(self) -> "Pose":
        return Pose(-self.pos_m @ self.rot, self.rot.T)

    def moved(self, offset_m: np.ndarray | tuple[float, float, float]) -> "Pose":
        """Shifted along the parent's axes."""
        return Pose(self.pos_m + offset_m, self.rot)


def about_z(angle_rad: float) -> np.ndarray:
    c, s = cos(angle_rad), sin(angle_rad)
    return np.array([[c, -s, 0.0], [s, c, 0.0], [0.0, 0.0, 1.0]])


def quaternion(rot: np.ndarray) -> np.ndarray:
    """(4,) wxyz, of a (3, 3) rotation."""
    quat_wxyz = np.empty(4)
    mujoco.mju_mat2Quat(quat_wxyz, rot.ravel())
    return quat_wxyz


def cross_2d(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of (..., 2) vectors: positive where the second is anticlockwise from the first."""
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
