"""The numbers in Kuavo's messages, in its own units.

A message is any object with the right fields, from a bag or from rospy. So every release of a type reads
alike, and conversion and deployment share this code.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from robotrial.core.errors import RobotrialError

Side = Literal["left", "right"]
SIDES: tuple[Side, ...] = ("left", "right")
ARM_JOINTS = 7
ARM_NAMES = [f"arm_joint_{number}" for number in range(2 * ARM_JOINTS)]

_MAX_VALUE = float(np.finfo(np.float32).max)
_NUMBERED_JOINT = re.compile(r"arm_joint_(\d+)")
_ARM_JOINT = re.compile(r"zarm_([lr][1-7])_(?:joint|link)")


class MessageError(RobotrialError):
    """A message is unusable. Whoever knows its topic and time adds them."""


def field(message: Any, *paths: str) -> Any:
    """The first of the dotted `paths` that the message has."""
    for path in paths:
        value = message
        for name in path.split("."):
            value = getattr(value, name, None)
        if value is not None:
            return value
    raise MessageError(f"The message has no {paths[0]}. Check that the topic has its usual type.")


def joint_positions_rad(sensors: Any) -> np.ndarray:
    """All of the robot's joints, from a `sensorsData`."""
    return np.asarray(field(sensors, "joint_data.joint_q"), float)


def arm_targets_deg(command: Any, side: Side) -> np.ndarray:
    """(7,) from a `JointState` of both arms, whose joints may be numbered from 0 or from 1."""
    names, positions = list(field(command, "name")), list(field(command, "position"))
    if by_name := {m[1]: p for n, p in zip(names, positions, strict=False) if (m := _ARM_JOINT.fullmatch(n))}:
        return _named(by_name, [f"{side[0]}{joint + 1}" for joint in range(ARM_JOINTS)])
    numbers = [int(match[1]) for name in names if (match := _NUMBERED_JOINT.fullmatch(name))]
    if len(numbers) == len(positions):
        positions = [positions[index] for index in np.argsort(numbers, kind="stable")]
    return _half(positions, side, ARM_JOINTS)


def gripper_positions(message: Any, side: Side, names: Mapping[Side, Sequence[str]]) -> np.ndarray:
    """One side's motors, from any gripper's state or command: by `names` if it uses them, else in order."""
    motors = len(names[side])
    for own_field in (f"{side}_hand_position", f"{side}_position", f"{side}_cmd"):
        if (value := getattr(message, own_field, None)) is not None:
            return finite(value if isinstance(value, Iterable) else [value], motors)
    positions = list(field(message, "position", "data.position"))
    by_name = dict(zip(field(message, "name", "data.name"), positions, strict=False))
    if any(name in by_name for either in SIDES for name in names[either]):
        return _named(by_name, names[side])
    return _half(positions, side, motors)


def base_target(command: Any) -> np.ndarray:
    """(3,) x and y in metres and yaw in radians, in the world, from a `Twist` or a `TwistStamped`."""
    return finite(
        [field(command, f"twist.{path}", path) for path in ("linear.x", "linear.y", "angular.z")], 3
    )


def finite(values: Iterable[float], count: int) -> np.ndarray:
    array = np.fromiter(values, float)
    if len(array) != count:
        raise MessageError(f"The message has {len(array)} values where {count} belong. Check its publisher.")
    if (wrong := array[~(abs(array) <= _MAX_VALUE)]).size:
        raise MessageError(f"The message holds {wrong[0]:g}. Check its publisher.")
    return array


def _named(by_name: Mapping[str, float], names: Sequence[str]) -> np.ndarray:
    if missing := [name for name in names if name not in by_name]:
        raise MessageError(f"The message has no position for joint {missing[0]}. Check which_arm.")
    return finite((by_name[name] for name in names), len(names))


def _half(positions: Sequence[float], side: Side, count: int) -> np.ndarray:
    if len(positions) != 2 * count:
        raise MessageError(
            f"The message has {len(positions)} positions, not {count} for each side. Check its publisher."
        )
    return finite(positions[:count] if side == "left" else positions[count:], count)
