"""What one side sends and expects. Both sides' specs are compared before the first step."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, isfinite
from numbers import Integral
from typing import Literal, get_args

from robotrial.core.errors import ConfigError, unknown_name

MAX_IMAGE_SIDE = 4096

Orientation = Literal["upright", "mirrored", "upside_down", "turned"]
"""Against the camera's true view: as seen, with columns reversed, with rows reversed, or with both."""

RotationFormat = Literal["axis_angle", "euler_xyz", "quat_xyzw", "quat_wxyz", "6d_columns", "6d_rows"]
"""Euler angles are about the fixed x, y and z in turn. 6D is a matrix's first two columns, or rows."""


@dataclass(frozen=True)
class Gripper:
    """Which action column drives a gripper, and the values that open and close it."""

    column: int
    open: float
    closed: float

    def __post_init__(self) -> None:
        if self.open == self.closed or not isfinite(self.open - self.closed):
            raise ConfigError(
                f"A gripper has open={self.open} and closed={self.closed}. Give two different numbers."
            )


@dataclass(frozen=True)
class ActionSpec:
    """The meaning of an (A,) action. Columns in `except_for` have the other mode; a velocity is a delta."""

    names: tuple[str, ...]
    mode: Literal["delta", "absolute"]
    units: str
    control_hz: float
    rotation: RotationFormat | None = None
    grippers: tuple[Gripper, ...] = ()
    except_for: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _make_tuples(self, "names", "grippers", "except_for")
        if not self.names:
            raise ConfigError("action.names is empty. Name each column of an action.")
        if not 0 < self.control_hz < inf:
            raise ConfigError(f"action.control_hz is {self.control_hz}. Give the steps per second, above 0.")
        columns = [gripper.column for gripper in self.grippers]
        if len(set(columns) & set(range(len(self.names)))) < len(columns):
            raise ConfigError(
                f"action.grippers are in columns {columns}. Give each one of 0 to {len(self.names) - 1}."
            )
        if unknown := [name for name in self.except_for if name not in self.names]:
            raise unknown_name("column for action.except_for", unknown[0], self.names)

    def is_change(self, name: str) -> bool:
        """Whether the column moves the robot again each time that it is played. Not for a gripper."""
        return (self.mode == "delta") != (name in self.except_for)


@dataclass(frozen=True)
class Spec:
    """Cameras in order, their (H, W) size and orientation, a name for each state value, and the actions.

    `depth_cameras` are those of `cameras` that give distances too, in the same size and orientation.
    """

    action: ActionSpec
    cameras: tuple[str, ...] = ()
    image_size: tuple[int, int] | None = None
    image_orientation: Orientation = "upright"
    state: tuple[str, ...] = ()
    depth_cameras: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _make_tuples(self, "cameras", "state", "depth_cameras")
        if unknown := [name for name in self.depth_cameras if name not in self.cameras]:
            raise unknown_name("camera for depth_cameras", unknown[0], self.cameras)
        if self.image_orientation not in get_args(Orientation):
            raise unknown_name("image orientation", self.image_orientation, get_args(Orientation))
        if self.image_size is not None:
            sides = tuple(self.image_size) if isinstance(self.image_size, Iterable) else ()
            if len(sides) != 2 or not all(
                isinstance(it, Integral) and 1 <= it <= MAX_IMAGE_SIDE for it in sides
            ):
                raise ConfigError(
                    f"image_size is {self.image_size}. Give a height and a width from 1 to {MAX_IMAGE_SIDE}."
                )
            object.__setattr__(self, "image_size", tuple(map(int, sides)))


def _make_tuples(spec: object, *fields: str) -> None:
    """Lists become tuples, so that specs compare by content. Sides are matched by name: none may repeat."""
    for field in fields:
        values = getattr(spec, field)
        if isinstance(values, str) or len(set(values)) < len(values):
            raise ConfigError(f"{field} is {values!r}. Give a list in which nothing is repeated.")
        object.__setattr__(spec, field, tuple(values))
