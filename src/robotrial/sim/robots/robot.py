"""What the world needs of a robot.

A robot's MJCF is given in the world's frame and keeps its own names. All of its controller's state lives in
`MjData`, so that a snapshot needs nothing more.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import mujoco
import numpy as np

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.spec import Spec
from robotrial.sim.mjcf import Mjcf
from robotrial.sim.robots.arm import Arm, ArmCommand
from robotrial.sim.robots.design import BASE, ArmDesign

__all__ = ["Arm", "ArmCommand", "Robot", "RobotModel"]


@dataclass(frozen=True)
class RobotModel:
    """A robot and its way of being controlled. `spare_cameras` are for people, and no policy sees them.

    Actions move the `arms`. The `idle_arms` keep their ready pose, and the `held_rad` joints those angles.
    """

    name: str
    spec: Spec
    build: Callable[[], Mjcf]
    control: type["Robot"]
    arms: tuple[ArmDesign, ...]
    idle_arms: tuple[ArmDesign, ...] = ()
    held_rad: Mapping[str, float] = field(default_factory=dict)
    spare_cameras: tuple[str, ...] = ()

    @property
    def arm_names(self) -> tuple[str, ...]:
        """The idle ones too."""
        return tuple(arm.name for arm in self.arms + self.idle_arms)

    @property
    def all_cameras(self) -> tuple[str, ...]:
        return self.spec.cameras + self.spare_cameras

    @property
    def action_bounds(self) -> np.ndarray:
        """(2, A) float32, lowest and highest."""
        return self.control.action_bounds(self.arms)

    def check_ready(self, ready_rad: Mapping[str, Sequence[float]]) -> None:
        """Refuse a task's `ready_deg` unless the arms can stand so."""
        arms = {arm.name: arm for arm in self.arms + self.idle_arms}
        for name, joints_rad in ready_rad.items():
            if name not in arms:
                raise unknown_name("arm for ready_deg", name, arms)
            links = arms[name].links
            if len(joints_rad) != len(links):
                raise ConfigError(f"ready_deg.{name} has {len(joints_rad)} angles. Give {len(links)}.")
            for link, angle_deg in zip(links, np.degrees(joints_rad), strict=True):
                low_deg, high_deg = np.degrees(link.range_rad)
                if not low_deg <= angle_deg <= high_deg:
                    raise ConfigError(
                        f"ready_deg.{name} has {angle_deg:g} for {link.joint}. "
                        f"Give an angle from {low_deg:g} to {high_deg:g}."
                    )

    def bind(self, model: mujoco.MjModel, data: mujoco.MjData) -> "Robot":
        return self.control(self, model, data)


class Robot(ABC):
    """A robot in one `MjData`. `arms` are those that actions move, and `all_arms` has the idle ones too."""

    is_led_by_hand: ClassVar[bool] = False
    """Actions say where the hand goes, and leave the elbow to the arm."""

    def __init__(self, robot: RobotModel, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        step_s = 1 / robot.spec.action.control_hz
        self.all_arms = {
            design.name: Arm(design, index, step_s, self.is_led_by_hand, model, data)
            for index, design in enumerate(robot.arms + robot.idle_arms)
        }
        self.arms: Mapping[str, Arm] = {design.name: self.all_arms[design.name] for design in robot.arms}
        self.bodies = frozenset(np.flatnonzero(model.body_rootid == model.body(BASE).id).tolist())
        self._held_rad, self._model, self._data = robot.held_rad, model, data

    def reset(self, ready_rad: Mapping[str, Sequence[float]]) -> None:
        """Stand at rest, hands open. An arm that is not named takes the robot's own ready pose."""
        for name, arm in self.all_arms.items():
            arm.reset(ready_rad.get(name, arm.design.ready_rad))
        for joint, angle_rad in self._held_rad.items():
            self._data.joint(joint).qpos = self._data.act[self._model.actuator(joint).actadr] = angle_rad

    @staticmethod
    @abstractmethod
    def action_bounds(arms: Sequence[ArmDesign]) -> np.ndarray: ...

    @abstractmethod
    def command(self, action: np.ndarray) -> None:
        """Set the controls for the next control step, which is then one call of `mj_step`."""

    @abstractmethod
    def state(self) -> np.ndarray:
        """(S,) float32, as the spec names it."""

    @abstractmethod
    def action_for(self, commands: Mapping[str, ArmCommand]) -> np.ndarray:
        """The action that comes nearest to `commands`. An arm that is not named keeps its last command."""
