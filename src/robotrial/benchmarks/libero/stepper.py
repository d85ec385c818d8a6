"""One control step, in one compiled call."""

from typing import NamedTuple

import numpy as np

from robotrial.benchmarks.libero.controller import Arm, drive_arm, drive_fingers, set_goal
from robotrial.benchmarks.libero.engine import (
    compiled,
    mj_checkAcc,
    mj_Euler,
    mj_fwdAcceleration,
    mj_fwdActuation,
    mj_fwdConstraint,
    mj_step1,
)
from robotrial.benchmarks.libero.robot import ARM_JOINTS
from robotrial.benchmarks.libero.sleep import Sleep, hold_sleepers, wake_pushed

PHYSICS_STEPS = 25
_SEEN_STEP = 23


class Simulation(NamedTuple):
    model: int
    data: int
    qpos: np.ndarray
    qvel: np.ndarray
    ctrl: np.ndarray
    qfrc_bias: np.ndarray
    cdof: np.ndarray
    crb: np.ndarray
    dof_bodyid: np.ndarray
    dof_armature: np.ndarray
    robot_centre_m: np.ndarray
    hand_quat_wxyz: np.ndarray


class Seen(NamedTuple):
    qpos: np.ndarray
    hand_m: np.ndarray
    hand_quat_wxyz: np.ndarray
    fingers_m: np.ndarray


@compiled
def control_step(
    sim: Simulation, arm: Arm, sleep: Sleep, seen: Seen, action: np.ndarray, is_first: bool
) -> None:
    for step in range(PHYSICS_STEPS):
        mj_step1(sim.model, sim.data)
        if step == 0 and is_first:
            for joint in range(ARM_JOINTS):
                sim.ctrl[joint] = min(
                    max(sim.qfrc_bias[joint], arm.ctrl_range[joint, 0]), arm.ctrl_range[joint, 1]
                )
        else:
            if step == 0:
                set_goal(arm, action)
            _measure_arm(sim, arm)
            drive_arm(arm, sim.qpos, sim.qvel, sim.qfrc_bias, sim.ctrl)
        drive_fingers(arm, action[6], sim.ctrl)
        if step == _SEEN_STEP:
            _copy(sim.qpos, seen.qpos)
            _copy(arm.hand_m, seen.hand_m)
            _copy(sim.hand_quat_wxyz, seen.hand_quat_wxyz)
        mj_fwdActuation(sim.model, sim.data)
        while True:
            hold_sleepers(sleep)
            mj_fwdAcceleration(sim.model, sim.data)
            mj_fwdConstraint(sim.model, sim.data)
            if not wake_pushed(sleep):
                break
            mj_step1(sim.model, sim.data)
        mj_checkAcc(sim.model, sim.data)
        mj_Euler(sim.model, sim.data)
        if step == _SEEN_STEP:
            _copy(sim.qpos[ARM_JOINTS:], seen.fingers_m)


@compiled
def _measure_arm(sim: Simulation, arm: Arm) -> None:
    """The Jacobian and inertia, from each joint's motion and the inertia beyond it, about the robot's centre."""
    for joint in range(ARM_JOINTS):
        motion, body = sim.cdof[joint], sim.crb[sim.dof_bodyid[joint]]
        wx, wy, wz, vx, vy, vz = motion[0], motion[1], motion[2], motion[3], motion[4], motion[5]
        x = arm.hand_m[0] - sim.robot_centre_m[0]
        y = arm.hand_m[1] - sim.robot_centre_m[1]
        z = arm.hand_m[2] - sim.robot_centre_m[2]
        column = (vx + wy * z - wz * y, vy + wz * x - wx * z, vz + wx * y - wy * x, wx, wy, wz)
        momentum = (
            body[0] * wx + body[3] * wy + body[4] * wz - body[8] * vy + body[7] * vz,
            body[3] * wx + body[1] * wy + body[5] * wz + body[8] * vx - body[6] * vz,
            body[4] * wx + body[5] * wy + body[2] * wz - body[7] * vx + body[6] * vy,
            body[8] * wy - body[7] * wz + body[9] * vx,
            body[6] * wz - body[8] * wx + body[9] * vy,
            body[7] * wx - body[6] * wy + body[9] * vz,
        )
        for axis in range(6):
            arm.jacobian[axis, joint] = column[axis]
        for other in range(joint + 1):
            total = sim.dof_armature[joint] if other == joint else 0.0
            for axis in range(6):
                total += sim.cdof[other, axis] * momentum[axis]
            arm.inertia[joint, other] = arm.inertia[other, joint] = total


@compiled
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] = source[index]
