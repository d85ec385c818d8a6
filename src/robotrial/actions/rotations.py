"""Rotation formats. Columns say by their names which one they hold, so small angles cannot hide a mix-up.

Every conversion goes through a quaternion and keeps its sign, as robosuite and transforms3d do: a negative
scalar part gives an angle past 180 degrees. Models are trained on those values, which is why this is not
SciPy's Rotation, whose axis-angle stops at 180.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotrial.core.spec import RotationFormat

SUFFIXES: dict[RotationFormat, tuple[str, ...]] = {
    "axis_angle": ("rx_rad", "ry_rad", "rz_rad"),
    "euler_xyz": ("roll_rad", "pitch_rad", "yaw_rad"),
    "quat_xyzw": ("qx", "qy", "qz", "qw"),
    "quat_wxyz": ("qw", "qx", "qy", "qz"),
    "6d_columns": ("r00", "r10", "r20", "r01", "r11", "r21"),
    "6d_rows": ("r00", "r01", "r02", "r10", "r11", "r12"),
}
IDENTITY_WXYZ = (1.0, 0.0, 0.0, 0.0)
_TINY = 1e-12


class Rotation(NamedTuple):
    format: RotationFormat
    columns: slice


def find_rotations(names: Sequence[str]) -> dict[str, Rotation]:
    """Each run of names that is one prefix with a format's suffixes, such as eef_qx to eef_qw, by prefix."""
    found = {}
    for start, name in enumerate(names):
        for form, suffixes in SUFFIXES.items():
            prefix, columns = name.removesuffix(suffixes[0]), slice(start, start + len(suffixes))
            if list(names[columns]) == [prefix + suffix for suffix in suffixes]:
                found[prefix] = Rotation(form, columns)
    return found


def to_quaternion(values: np.ndarray, form: RotationFormat) -> np.ndarray:
    """The (4,) unit quaternion, scalar first. Values that hold no rotation, such as all zeros, give NaN."""
    values = np.asarray(values, np.float64)
    if form == "axis_angle":
        half_rad = np.linalg.norm(values) / 2
        return np.array([np.cos(half_rad), *values * np.sinc(half_rad / np.pi) / 2])
    if form == "euler_xyz":  # About the fixed x, then y, then z.
        (cx, cy, cz), (sx, sy, sz) = np.cos(values / 2), np.sin(values / 2)
        return np.array([cx * cy, sx * cy, cx * sy, -sx * sy]) * cz + sz * np.array(
            [sx * sy, -cx * sy, sx * cy, cx * cy]
        )
    if form == "quat_wxyz":
        return _unit(values)
    if form == "quat_xyzw":
        return _unit(values[[3, 0, 1, 2]])
    first = _unit(values[:3])
    second = _unit(values[3:] - first * (first @ values[3:]))
    rows = np.array([first, second, np.cross(first, second)])
    return from_matrix(rows if form == "6d_rows" else rows.T)


def from_quaternion(quat_wxyz: np.ndarray, form: RotationFormat) -> np.ndarray:
    """A unit quaternion in another format."""
    if form == "quat_wxyz":
        return quat_wxyz
    if form == "quat_xyzw":
        return quat_wxyz[[1, 2, 3, 0]]
    w, x, y, z = quat_wxyz
    if form == "axis_angle":
        sine = np.linalg.norm(quat_wxyz[1:])
        return quat_wxyz[1:] * (2 * np.arctan2(sine, w) / max(sine, _TINY))
    if form == "euler_xyz":
        # From the half sum and half difference of yaw and roll, which stay exact at a pitch of 90 degrees.
        half_sum, half_difference = np.arctan2(z + x, w - y), np.arctan2(z - x, w + y)
        pitch = 2 * np.arctan2(np.hypot(w + y, z - x), np.hypot(w - y, z + x)) - np.pi / 2
        angles = np.array([half_sum - half_difference, pitch, half_sum + half_difference])
        return (angles + np.pi) % (2 * np.pi) - np.pi
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    return (matrix if form == "6d_rows" else matrix.T)[:2].ravel()


def between(first: np.ndarray, second: np.ndarray, share: float, form: RotationFormat) -> np.ndarray:
    """The rotation about `share` of the short way from `first` to `second`, with the sign of `second`."""
    start, end = to_quaternion(first, form), to_quaternion(second, form)
    return from_quaternion(_unit(np.copysign(1 - share, start @ end) * start + share * end), form)


def difference(start: np.ndarray, end: np.ndarray, form: RotationFormat) -> np.ndarray:
    """The short turn from `start` to `end`, about the fixed axes."""
    first, second = to_quaternion(start, form), to_quaternion(end, form)
    vector = first[0] * second[1:] - second[0] * first[1:] - np.cross(second[1:], first[1:])
    turn_wxyz = np.array([first @ second, *vector])
    return from_quaternion(-turn_wxyz if turn_wxyz[0] < 0 else turn_wxyz, form)


def _unit(vector: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vector)
    return vector / (length if length > _TINY else np.nan)


def from_matrix(matrix: np.ndarray) -> np.ndarray:
    """A matrix has no sign to keep, so the scalar part is made positive."""
    trace = matrix.trace()
    products = np.empty((4, 4))  # 4 q q^T, whose largest row is the best conditioned.
    products[0, 0] = 1 + trace
    products[0, 1:] = products[1:, 0] = (matrix - matrix.T)[[2, 0, 1], [1, 2, 0]]
    products[1:, 1:] = matrix + matrix.T + (1 - trace) * np.eye(3)
    row = products[products.diagonal().argmax()]
    return _unit(-row if row[0] < 0 else row)
