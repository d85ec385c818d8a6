"""One arm and its hand, in one `MjData`.

A hand's frame is at the pinch point, between the fingertips: z points out of the hand, the fingers part along
y, and the wrist camera is on the side of +x. A grip runs from 0, open, to 1, closed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.robots.design import LAG_S, ArmDesign

_FIRM = np.eye(3)
_AT_LIMIT_RAD = 0.05
_UPPER_ARM, _SWIVEL_RAD = 2, 0.6
"""An arm that is led by its hand swings its elbow out only so far, so that a pose has one posture."""
_STRAINED_M, _SHUT_M = 0.001, 0.0001
_SQUEEZE_M, _SQUEEZE_FROM = 0.012, 0.9
"""The last of a grip aims past shut, so that a thin thing is held as firmly as a thick one."""


class ArmCommand(NamedTuple):
    joints_rad: np.ndarray
    grip: float


class Arm:
    """Properties give copies. `bodies` run from shoulder to fingertips, and `fingers` has each one's."""

    def __init__(
        self,
        design: ArmDesign,
        index: int,
        step_s: float,
        is_led_by_hand: bool,
        model: mujoco.MjModel,
        data: mujoco.MjData,
    ) -> None:
        from robotrial.sim.robots import kinematics  # Listing tasks should not wait for numba.

        self.name, self.design, self.max_opening_m = design.name, design, design.hand.opening_m
        self.limits_rad = np.array([link.range_rad for link in design.links])
        """(J, 2) lowest and highest."""
        self.max_speed_rad_s = np.array([link.speed_rad_s for link in design.links])
        self.max_step_rad = step_s * self.max_speed_rad_s
        count, shoulder = len(design.links), model.joint(design.links[0].joint)
        first, second = (model.body(name).id for name in design.fingers)
        self.bodies = frozenset(range(shoulder.bodyid[0], second + 1))
        self.fingers = frozenset({first}), frozenset({second})
        qpos, servo = shoulder.qposadr[0], model.actuator(design.links[0].joint)
        self.qpos = np.arange(qpos, qpos + count)
        """(J,) the addresses of its joints."""
        self.finger_qpos = np.arange(qpos + count, qpos + count + 2)
        """(2,) those of its fingers, each of which is half of the opening."""
        self._joints_rad, self._fingers_m = np.split(data.qpos[qpos:][: count + 2], [count])
        self._targets = data.act[servo.actadr[0] :][: count + 1]
        self._rates = data.ctrl[servo.id :][: count + 1]
        self._grip = data.userdata[index : index + 1]
        hand = model.body(f"{design.name}_hand").id
        self._hand = Pose(data.xpos[hand], data.xmat[hand].reshape(3, 3))
        self._low_rad, self._high_rad = self.limits_rad.T.copy()
        self._chain = design.chain.copy()
        if is_led_by_hand:
            self._chain[_UPPER_ARM, -2:] = -_SWIVEL_RAD, _SWIVEL_RAD
        self._max_lead_rad = self.max_step_rad * (1 + 3 * LAG_S / step_s)
        self._step_s, self._kinematics = step_s, kinematics
        self._rest_rad = np.array(design.ready_rad, float) if is_led_by_hand else None
        self._pose_work = np.zeros((7, 3))
        self._work = np.zeros((3 * count + 7, count + 2))

    @property
    def joints_rad(self) -> np.ndarray:
        return self._joints_rad.copy()

    @property
    def commanded(self) -> ArmCommand:
        """Where the last action sent it, within its limits of angle and speed."""
        return ArmCommand(self._targets[:-1].copy(), self._grip.item())

    @property
    def ordered(self) -> ArmCommand:
        """What `commanded` will be after the step for which `drive` has just been called."""
        return ArmCommand(self._targets[:-1] + self._step_s * self._rates[:-1], self._grip.item())

    @property
    def hand(self) -> Pose:
        return Pose(self._hand.pos_m.copy(), self._hand.rot.copy())

    @property
    def opening_m(self) -> float:
        return self._fingers_m.item(0) + self._fingers_m.item(1)

    @property
    def is_squeezing(self) -> bool:
        """Whether something between the fingers keeps them from closing as far as they were told to."""
        return self.opening_m > max(2 * self._targets.item(-1) + _STRAINED_M, _SHUT_M)

    def hand_at(self, joints_rad: np.ndarray) -> Pose:
        frames = np.empty((len(self._joints_rad) + 2, 6))
        self._kinematics.forward(self._chain, np.ascontiguousarray(joints_rad, float), frames)
        hand = frames[-2:].reshape(4, 3)
        return Pose(hand[0], hand[1:].T)

    def solve(self, hand: Pose, near_rad: np.ndarray, firmness: np.ndarray | None = None) -> np.ndarray:
        """The joints, within their limits and found from `near_rad`, that bring the hand nearest to `hand`.

        Where it cannot have both, it keeps the position and gives up the orientation. The turn that remains
        is multiplied by the (3, 3) `firmness`, in the world: `I - outer(a, a)` frees a turn about `a`.
        """
        joints_rad = self._within_reach(near_rad)
        pos_m, rot = np.array(hand.pos_m, float), np.array(hand.rot, float, order="C")
        firmness = _FIRM if firmness is None else np.ascontiguousarray(firmness, float)
        self._kinematics.inverse(self._chain, pos_m, rot, firmness, joints_rad, self._work)
        return self.as_driven(joints_rad)

    def as_driven(self, joints_rad: np.ndarray) -> np.ndarray:
        """The posture that the arm takes when it is sent to these joints.

        If actions give only the hand's pose, that is the posture nearest the ready one with the same pose.
        """
        if self._rest_rad is not None:
            joints_rad = self._within_reach(joints_rad)
            self._kinematics.relax(self._chain, self._rest_rad, joints_rad, self._work, self._pose_work)
        return joints_rad

    def is_hard_to_steer(self, joints_rad: np.ndarray) -> bool:
        """Whether it is led by its hand and has a joint at a limit, where its posture can change abruptly."""
        if self._rest_rad is None:
            return False
        return bool(abs(joints_rad[:, None] - self._chain[:-2, -2:]).min() < _AT_LIMIT_RAD)

    def reset(self, joints_rad: Sequence[float]) -> None:
        self._joints_rad[:] = self._targets[:-1] = joints_rad
        self._fingers_m[:] = self._targets[-1] = self.max_opening_m / 2
        self._rates[:] = self._grip[:] = 0

    def drive(self, joints_rad: np.ndarray, grip: float) -> None:
        """Ramp towards these over the next control step, as far as the limits allow."""
        last_rad, now_rad = self._targets[:-1], self._joints_rad
        # A blocked arm's target stays near, or the arm would leap when it came free.
        goal_rad = _clip(joints_rad, now_rad - self._max_lead_rad, now_rad + self._max_lead_rad)
        step_rad = _clip(goal_rad, self._low_rad, self._high_rad) - last_rad
        self._rates[:-1] = _clip(step_rad, -self.max_step_rad, self.max_step_rad) / self._step_s
        self._grip[0] = grip = min(max(grip, 0.0), 1.0)
        squeeze_m = _SQUEEZE_M * max(grip - _SQUEEZE_FROM, 0) / (1 - _SQUEEZE_FROM)
        goal_m = max(
            (1 - grip) * self.max_opening_m / 2 - squeeze_m, self._fingers_m.item(0) - 2 * _SQUEEZE_M
        )
        speed_m_s = self.design.hand.speed_m_s
        self._rates[-1] = min(max((goal_m - self._targets.item(-1)) / self._step_s, -speed_m_s), speed_m_s)

    def _within_reach(self, joints_rad: np.ndarray) -> np.ndarray:
        return _clip(joints_rad, self._chain[:-2, -2], self._chain[:-2, -1])


def _clip(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Several times quicker than `np.clip` on so few."""
    return np.minimum(np.maximum(values, low), high)
