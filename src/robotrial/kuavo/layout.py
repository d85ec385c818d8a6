"""Kuavo's state and action vectors, and how messages fill them, for conversion and deployment alike.

Each chosen arm gives its seven joints in radians and then its gripper, from 0 (open) to 1 (closed). An action
may end with the base's target and a flag, which is 1 while the base moves instead of the arms.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from robotrial.core.spec import Gripper, Spec
from robotrial.kuavo import messages
from robotrial.kuavo.messages import ARM_JOINTS, SIDES, MessageError, Side
from robotrial.kuavo.topics import END_EFFECTORS, EefType, EndEffector, GripperTopic
from robotrial.sim.robots.specs import kuavo_spec

WhichArm = Literal["both", "left", "right"]
Platform = Literal["4pro", "5", "5w"]

ARM_START: dict[Platform, int] = {"4pro": 12, "5": 13, "5w": 4}
"""The left arm's place in `joint_q`. The right arm follows, and then the head's two joints."""
BASE_NAMES = ("cmd_pos_x", "cmd_pos_y", "cmd_pos_yaw", "ctrl_change_cmd")

_PLATFORM_OF_SIZE = {start + 2 * ARM_JOINTS + 2: platform for platform, start in ARM_START.items()}


@dataclass(frozen=True)
class Layout:
    """Parts have a row for each of `sides`. `arm_start_index`, if given, stands in for the platform's."""

    eef_type: EefType
    which_arm: WhichArm
    only_arm: bool = True
    is_binary: bool = False
    platform_type: Platform = "4pro"
    arm_start_index: int | None = None
    hand_motors: int = 1

    @property
    def sides(self) -> tuple[Side, ...]:
        return SIDES if self.which_arm == "both" else (self.which_arm,)

    @property
    def cameras(self) -> tuple[str, ...]:
        return kuavo_spec(self.sides).cameras

    @property
    def end_effector(self) -> EndEffector:
        return END_EFFECTORS[self.eef_type]

    @property
    def arm_start(self) -> int:
        return ARM_START[self.platform_type] if self.arm_start_index is None else self.arm_start_index

    def spec(self, control_hz: float, image_size: tuple[int, int], depth: bool) -> Spec:
        spec = kuavo_spec(self.sides, control_hz, image_size)
        state: list[str] = []
        grippers = []
        for side in self.sides:
            *joints, claw = kuavo_spec([side]).state
            motors = [f"{side}_qiangnao_{motor + 1}" for motor in range(self.hand_motors)]
            grips = motors if self.eef_type == "qiangnao" else [claw]
            state += joints + grips
            grippers += [Gripper(state.index(name), open=0.0, closed=1.0) for name in grips]
        names = (*state, *(() if self.only_arm else BASE_NAMES))
        action = replace(spec.action, names=names, grippers=tuple(grippers))
        return replace(spec, action=action, state=tuple(state), depth_cameras=spec.cameras if depth else ())

    def arm_state(self, sensors: Any) -> np.ndarray:
        joints_rad = messages.joint_positions_rad(sensors)
        likely = _PLATFORM_OF_SIZE.get(len(joints_rad), self.platform_type)
        if likely != self.platform_type and self.arm_start_index is None:
            raise MessageError(
                f"joint_q has {len(joints_rad)} values, as on platform {likely}, but platform_type is "
                f"{self.platform_type}. Change it, or give arm_start_index."
            )
        if len(joints_rad) < self.arm_start + 2 * ARM_JOINTS:
            raise MessageError(
                f"joint_q has {len(joints_rad)} values, too few for arms that start at {self.arm_start}. "
                "Check platform_type and arm_start_index."
            )
        arms_rad = dict(
            zip(SIDES, joints_rad[self.arm_start :][: 2 * ARM_JOINTS].reshape(2, -1), strict=True)
        )
        return np.array([messages.finite(arms_rad[side], ARM_JOINTS) for side in self.sides])

    def arm_command(self, command: Any) -> np.ndarray:
        return np.radians([messages.arm_targets_deg(command, side) for side in self.sides])

    def gripper_state(self, state: Any) -> np.ndarray:
        return self._grips(state, self.end_effector.state)

    def gripper_command(self, command: Any) -> np.ndarray:
        return self._grips(command, self.end_effector.command)

    @staticmethod
    def vector(arms_rad: np.ndarray, grips: np.ndarray, *base: float) -> np.ndarray:
        """A float32 state or action, from its parts."""
        return np.append(np.hstack([arms_rad, grips]), base).astype(np.float32)

    def _grips(self, message: Any, topic: GripperTopic) -> np.ndarray:
        sides = [messages.gripper_positions(message, side, self.end_effector.motors) for side in self.sides]
        positions = np.array(sides)[:, : self.hand_motors]
        if self.is_binary:
            return (positions > topic.binary_above).astype(float)
        return (positions / topic.closed).clip(0, 1)
