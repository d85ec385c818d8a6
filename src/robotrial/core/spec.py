"""What one side sends and expects. Both sides' specs are compared before the first step."""

from dataclasses import dataclass
from typing import Literal

Orientation = Literal["upright", "mirrored", "upside_down", "turned"]
"""Against the camera's true view: as seen, with columns reversed, with rows reversed, or with both."""


@dataclass(frozen=True)
class Gripper:
    """Which action column drives a gripper, and the values that open and close it."""

    column: int
    open: float
    closed: float


@dataclass(frozen=True)
class ActionSpec:
    """The meaning of an (A,) action."""

    names: tuple[str, ...]
    mode: Literal["delta", "absolute"]
    units: str
    control_hz: float
    rotation: Literal["axis_angle", "euler_xyz", "quat_xyzw", "quat_wxyz"] | None = None
    grippers: tuple[Gripper, ...] = ()


@dataclass(frozen=True)
class Spec:
    """Cameras in order, their (H, W) size and orientation, a name for each state value, and the actions."""

    action: ActionSpec
    cameras: tuple[str, ...] = ()
    image_size: tuple[int, int] | None = None
    image_orientation: Orientation = "upright"
    state: tuple[str, ...] = ()
