"""What the world needs of a robot.

A robot's MJCF is given in the world's frame and keeps its own names. All of its controller's state lives in
`MjData`, so that a snapshot needs nothing more.

A hand's frame is at the pinch point, between the fingertips: z points out of the hand, and the fingers part
along y. A grip runs from 0, open, to 1, closed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import mujoco
import numpy as np

from robotrial.core.spec import Spec
from robotrial.sim.geometry import Pose
from robotrial.sim.mjcf import Mjcf


class ArmCommand(NamedTuple):
    joints_rad: np.ndarray
    grip: float


class Arm(Protocol):
    """Properties give copies."""

    name: str
    limits_rad: np.ndarray
    """(J, 2) lowest and highest."""
    max_opening_m: float
    bodies: frozenset[int]
    """From the shoulder to the fingertips."""
    fingers: tuple[frozenset[int], frozenset[int]]
    """The bodies of each finger."""

    @property
    def joints_rad(self) -> np.ndarray: ...

    @property
    def commanded(self) -> ArmCommand:
        """Where the last action sent it."""

    @property
    def hand(self) -> Pose: ...

    @property
    def opening_m(self) -> float: ...

    def hand_at(self, joints_rad: np.ndarray) -> Pose: ...

    def solve(self, hand: Pose, near_rad: np.ndarray) -> np.ndarray:
        """The joints, within their limits and found from `near_rad`, that bring the hand nearest to `hand`."""


class Robot(Protocol):
    """A robot in one `MjData`. `arms` are those that actions move."""

    arms: Mapping[str, Arm]
    bodies: frozenset[int]

    def reset(self, ready_rad: Mapping[str, Sequence[float]]) -> None:
        """Stand at rest, hands open. An arm that is not named takes the robot's own ready pose."""

    def command(self, action: np.ndarray) -> None:
        """Set the controls for the next control step, which is then one call of `mj_step`."""

    def state(self) -> np.ndarray:
        """(S,) float32, as the spec names it."""

    def action_for(self, commands: Mapping[str, ArmCommand]) -> np.ndarray:
        """The action that comes nearest to `commands`. An arm that is not named keeps its last command."""


@dataclass(frozen=True)
class RobotModel:
    """A robot and its way of being controlled. `spare_cameras` are for people, and no policy sees them."""

    name: str
    spec: Spec
    build: Callable[[], Mjcf]
    bind: Callable[[mujoco.MjModel, mujoco.MjData], Robot]
    spare_cameras: tuple[str, ...] = ()
