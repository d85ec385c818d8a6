"""What actions mean: where the joints should be, or how the hand should move."""

from collections.abc import Mapping, Sequence
from math import acos, hypot
from typing import ClassVar

import mujoco
import numpy as np

from robotrial.sim.geometry import Pose, quaternion
from robotrial.sim.robots.design import ArmDesign
from robotrial.sim.robots.robot import ArmCommand, Robot

_LEASH_M, _LEASH_RAD = 0.04, 0.35


class JointControl(Robot):
    """Actions and states have each arm's joints and then its grip."""

    @staticmethod
    def action_bounds(arms: Sequence[ArmDesign]) -> np.ndarray:
        bounds = [each for arm in arms for each in (*(link.range_rad for link in arm.links), (0, 1))]
        return np.array(bounds, np.float32).T

    def command(self, action: np.ndarray) -> None:
        for arm, values in zip(self.arms.values(), action.reshape(len(self.arms), -1), strict=True):
            arm.drive(values[:-1], values.item(-1))

    def state(self) -> np.ndarray:
        return _flat(
            [
                ArmCommand(arm.joints_rad, min(max(1 - arm.opening_m / arm.max_opening_m, 0), 1))
                for arm in self.arms.values()
            ]
        )

    def action_for(self, commands: Mapping[str, ArmCommand]) -> np.ndarray:
        return _flat([commands.get(name) or arm.commanded for name, arm in self.arms.items()])


class HandControl(Robot):
    """One arm, in LIBERO's conventions. An action shifts and turns a setpoint along the world's axes.

    The setpoint is the pose that the joints were last sent to, so it never leaves the workspace, and it is
    leashed to the real hand. The elbow keeps as near its ready posture as it can, so it never winds up.
    """

    is_led_by_hand = True
    FULL_SCALE: ClassVar[np.ndarray] = np.repeat([0.05, 0.5], 3)
    """Metres and radians that the hand covers for an action of 1."""

    @staticmethod
    def action_bounds(arms: Sequence[ArmDesign]) -> np.ndarray:
        return np.array([[-1] * 7, [1] * 7], np.float32)

    def command(self, action: np.ndarray) -> None:
        (arm,) = self.arms.values()
        last_rad, hand = arm.commanded.joints_rad, arm.hand
        lead = _difference(hand, arm.hand_at(last_rad))
        lead[:3] /= max(hypot(*lead[:3].tolist()) / _LEASH_M, 1)
        lead[3:] /= max(hypot(*lead[3:].tolist()) / _LEASH_RAD, 1)
        change = np.minimum(np.maximum(action[:6], -1), 1) * self.FULL_SCALE
        goal = Pose(
            hand.pos_m + lead[:3] + change[:3], _rotation(change[3:]) @ _rotation(lead[3:]) @ hand.rot
        )
        step_rad = arm.solve(goal, last_rad) - last_rad
        # All joints slow down together, so that the hand keeps its direction.
        step_rad /= max(*(abs(step_rad) / arm.max_step_rad).tolist(), 1)
        arm.drive(last_rad + step_rad, (action.item(6) + 1) / 2)

    def state(self) -> np.ndarray:
        (arm,) = self.arms.values()
        hand, finger_m = arm.hand, arm.opening_m / 2
        # A hand that points down is half a turn about x, where the shortest rotation would jump.
        w, x, y, z = quaternion(hand.rot).tolist()
        sign = 1 if x >= 0 else -1
        scale = sign * 2 * acos(min(max(sign * w, -1), 1)) / (hypot(x, y, z) or 1)
        return np.array(
            [*hand.pos_m.tolist(), scale * x, scale * y, scale * z, finger_m, -finger_m], np.float32
        )

    def action_for(self, commands: Mapping[str, ArmCommand]) -> np.ndarray:
        (arm,) = self.arms.values()
        last, action = arm.commanded, np.zeros(7, np.float32)
        command = commands.get(arm.name, last)
        if command is not last:
            change = _difference(arm.hand_at(last.joints_rad), arm.hand_at(command.joints_rad))
            change /= self.FULL_SCALE
            action[:6] = change / max(*abs(change).tolist(), 1)
        action[6] = 2 * command.grip - 1
        return action


class LiberoControl(HandControl):
    """The hand as a policy trained on LIBERO knows it.

    LIBERO's compliant controller covers a quarter of each delta, and its gripper heeds only the sign. Its
    origin is under the middle of a table 0.9 m high.
    """

    FULL_SCALE = HandControl.FULL_SCALE / 4
    _ORIGIN_M = np.array([0.66, 0, -0.12], np.float32)

    def command(self, action: np.ndarray) -> None:
        (arm,) = self.arms.values()
        super().command(np.append(action[:6], np.sign(action[6]) or 2 * arm.commanded.grip - 1))

    def state(self) -> np.ndarray:
        state = super().state()
        state[:3] -= self._ORIGIN_M
        return state


def _flat(arms: Sequence[ArmCommand]) -> np.ndarray:
    return np.array(
        [value for joints_rad, grip in arms for value in (*joints_rad.tolist(), grip)], np.float32
    )


def _difference(start: Pose, end: Pose) -> np.ndarray:
    """(6,) the shift and the axis-angle turn from one to the other, in the world."""
    difference = np.empty(6)
    difference[:3] = end.pos_m - start.pos_m
    mujoco.mju_quat2Vel(difference[3:], quaternion(end.rot @ start.rot.T), 1)
    return difference


def _rotation(turn_rad: np.ndarray) -> np.ndarray:
    quat_wxyz, rot = np.array([1.0, 0, 0, 0]), np.empty(9)
    mujoco.mju_quatIntegrate(quat_wxyz, turn_rad, 1)
    mujoco.mju_quat2Mat(rot, quat_wxyz)
    return rot.reshape(3, 3)
