"""robosuite's operational-space controller (OSC_POSE) and its Panda gripper rule, compiled.

With J the hand's Jacobian, M the arm's inertia, and L(J) = (J M^-1 J^T)^-1, the arm's torques are

    Jp^T L(Jp) a_position + Jr^T L(Jr) a_rotation + bias + (M - J^T L(J) J) a_posture

where each `a` is the acceleration that a critically damped spring asks for.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.benchmarks.libero.conventions import FULL_STEP_M, FULL_STEP_RAD
from robotrial.benchmarks.libero.engine import compiled
from robotrial.benchmarks.libero.robot import ARM_JOINTS, Robot

_STIFFNESS, _POSTURE_STIFFNESS = 150.0, 10.0
_DAMPING, _POSTURE_DAMPING = 2 * math.sqrt(_STIFFNESS), 2 * math.sqrt(_POSTURE_STIFFNESS)
_FINGER_SPEED = 0.01  # Of the half range, per physics step.


class Goal(NamedTuple):
    """All that the controller remembers: where the hand should be, and the fingers' targets, from -1 to 1."""

    position_m: np.ndarray
    rotation: np.ndarray
    finger_command: np.ndarray


class Arm(NamedTuple):
    """The home pose, room for J and M, and views of MuJoCo's arrays, mostly under their own names."""

    home_rad: np.ndarray
    jacobian: np.ndarray
    inertia: np.ndarray
    hand_m: np.ndarray
    hand_rotation: np.ndarray
    hand_quat_wxyz: np.ndarray
    robot_centre_m: np.ndarray
    qpos: np.ndarray
    qvel: np.ndarray
    qfrc_bias: np.ndarray
    cdof: np.ndarray
    crb: np.ndarray
    ctrl: np.ndarray
    ctrl_range: np.ndarray
    dof_bodyid: np.ndarray
    dof_armature: np.ndarray


def prepare_arm(model: mujoco.MjModel, data: mujoco.MjData, robot: Robot) -> Arm:
    return Arm(
        home_rad=robot.home_rad,
        jacobian=np.zeros((6, ARM_JOINTS)),
        inertia=np.zeros((ARM_JOINTS, ARM_JOINTS)),
        hand_m=data.site_xpos[robot.grip_site],
        hand_rotation=data.site_xmat[robot.grip_site].reshape(3, 3),
        hand_quat_wxyz=data.xquat[robot.hand_body],
        robot_centre_m=data.subtree_com[model.body_rootid[robot.hand_body]],
        qpos=data.qpos,
        qvel=data.qvel,
        qfrc_bias=data.qfrc_bias,
        cdof=data.cdof,
        crb=data.crb,
        ctrl=data.ctrl,
        ctrl_range=model.actuator_ctrlrange,
        dof_bodyid=model.dof_bodyid,
        dof_armature=model.dof_armature,
    )


@compiled
def set_goal(arm: Arm, goal: Goal, action: np.ndarray) -> None:
    """A command of exactly no rotation keeps the old goal, and does not adopt the hand's present one."""
    for axis in range(3):
        goal.position_m[axis] = arm.hand_m[axis] + _clip(action[axis], -1.0, 1.0) * FULL_STEP_M
    rx = _clip(action[3], -1.0, 1.0) * FULL_STEP_RAD
    ry = _clip(action[4], -1.0, 1.0) * FULL_STEP_RAD
    rz = _clip(action[5], -1.0, 1.0) * FULL_STEP_RAD
    if rx == 0 and ry == 0 and rz == 0:
        return
    turn = _rotation_matrix(rx, ry, rz)
    for row in range(3):
        for column in range(3):
            total = 0.0
            for inner in range(3):
                total += turn[row][inner] * arm.hand_rotation[inner, column]
            goal.rotation[row, column] = total


@compiled
def drive_fingers(arm: Arm, goal: Goal, grip: float) -> None:
    """Only the sign of `grip` counts. It moves the fingers' targets a little at every physics step."""
    for finger in range(2):
        direction = np.sign(grip) if finger else -np.sign(grip)
        goal.finger_command[finger] = _clip(
            goal.finger_command[finger] + direction * _FINGER_SPEED, -1.0, 1.0
        )
        low, high = arm.ctrl_range[ARM_JOINTS + finger, 0], arm.ctrl_range[ARM_JOINTS + finger, 1]
        arm.ctrl[ARM_JOINTS + finger] = 0.5 * (high + low) + 0.5 * (high - low) * goal.finger_command[finger]


@compiled
def hold_arm(arm: Arm) -> None:
    """Bear the arm's weight, and no more."""
    for joint in range(ARM_JOINTS):
        arm.ctrl[joint] = _clip(arm.qfrc_bias[joint], arm.ctrl_range[joint, 0], arm.ctrl_range[joint, 1])


@compiled
def drive_arm(arm: Arm, goal: Goal) -> None:
    """Write the arm's torques into `ctrl`."""
    _measure(arm)
    qpos, qvel = arm.qpos, arm.qvel
    work = np.empty((28, ARM_JOINTS))
    factor, whitened, mobility, block = work[:7], work[7:13], work[13:19], work[19:25]
    posture, wrench, posture_wrench = work[25], work[26], work[27]

    for joint in range(ARM_JOINTS):
        posture[joint] = (
            _POSTURE_STIFFNESS * (arm.home_rad[joint] - qpos[joint]) - _POSTURE_DAMPING * qvel[joint]
        )
    for axis in range(3):
        after, last = (axis + 1) % 3, (axis + 2) % 3
        now, wanted = arm.hand_rotation, goal.rotation
        error_rad = 0.5 * (_dot(now[after], wanted[last], 3) - _dot(now[last], wanted[after], 3))
        wrench[axis] = _STIFFNESS * (goal.position_m[axis] - arm.hand_m[axis])
        wrench[3 + axis] = _STIFFNESS * error_rad
    for axis in range(6):
        wrench[axis] -= _DAMPING * _dot(arm.jacobian[axis], qvel, ARM_JOINTS)
        posture_wrench[axis] = _dot(arm.jacobian[axis], posture, ARM_JOINTS)

    # With M = F F^T and W = J F^-T, the hand's mobility J M^-1 J^T is W W^T.
    _factor(arm.inertia, 0, ARM_JOINTS, factor)
    for axis in range(6):
        for joint in range(ARM_JOINTS):
            known = _dot(factor[joint], whitened[axis], joint)
            whitened[axis, joint] = (arm.jacobian[axis, joint] - known) * factor[joint, joint]
        for other in range(axis + 1):
            mobility[axis, other] = _dot(whitened[axis], whitened[other], ARM_JOINTS)
    _solve(mobility, 0, 3, block, wrench)
    _solve(mobility, 3, 3, block, wrench)
    _solve(mobility, 0, 6, block, posture_wrench)

    for joint in range(ARM_JOINTS):
        torque_nm = arm.qfrc_bias[joint] + _dot(arm.inertia[joint], posture, ARM_JOINTS)
        for axis in range(6):
            torque_nm += arm.jacobian[axis, joint] * (wrench[axis] - posture_wrench[axis])
        arm.ctrl[joint] = _clip(torque_nm, arm.ctrl_range[joint, 0], arm.ctrl_range[joint, 1])


@compiled
def _measure(arm: Arm) -> None:
    """J and M, from each joint's motion and the inertia beyond it, both taken about the robot's centre."""
    for joint in range(ARM_JOINTS):
        motion, body = arm.cdof[joint], arm.crb[arm.dof_bodyid[joint]]
        wx, wy, wz, vx, vy, vz = motion[0], motion[1], motion[2], motion[3], motion[4], motion[5]
        x = arm.hand_m[0] - arm.robot_centre_m[0]
        y = arm.hand_m[1] - arm.robot_centre_m[1]
        z = arm.hand_m[2] - arm.robot_centre_m[2]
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
            total = arm.dof_armature[joint] if other == joint else 0.0
            for axis in range(6):
                total += arm.cdof[other, axis] * momentum[axis]
            arm.inertia[joint, other] = arm.inertia[other, joint] = total


@compiled
def _rotation_matrix(rx: float, ry: float, rz: float) -> tuple[tuple[float, float, float], ...]:
    """Of an axis times an angle, rounded to single precision at each point where robosuite rounds."""
    angle_rad = math.sqrt(rx * rx + ry * ry + rz * rz)
    scale = math.sin(angle_rad / 2) / angle_rad if angle_rad else 0.0
    w = np.float32(math.cos(angle_rad / 2))
    x, y, z = np.float32(rx * scale), np.float32(ry * scale), np.float32(rz * scale)
    stretch = math.sqrt(2.0 / np.float32(np.float64(w * w) + x * x + y * y + z * z))
    w, x = np.float32(w * stretch), np.float32(x * stretch)
    y, z = np.float32(y * stretch), np.float32(z * stretch)
    return (
        (1.0 - np.float64(y * y) - z * z, np.float64(x * y - z * w), np.float64(x * z + y * w)),
        (np.float64(x * y + z * w), 1.0 - np.float64(x * x) - z * z, np.float64(y * z - x * w)),
        (np.float64(x * z - y * w), np.float64(y * z + x * w), 1.0 - np.float64(x * x) - y * y),
    )


@compiled
def _factor(matrix: np.ndarray, first: int, size: int, factor: np.ndarray) -> None:
    """Cholesky factor of a diagonal block, from its lower half. The factor's diagonal is stored inverted.

    A direction in which the block is singular is dropped, as by robosuite's pseudo-inverse.
    """
    for row in range(size):
        for column in range(row):
            known = _dot(factor[row], factor[column], column)
            factor[row, column] = (matrix[first + row, first + column] - known) * factor[column, column]
        diagonal = matrix[first + row, first + row]
        pivot = diagonal - _dot(factor[row], factor[row], row)
        factor[row, row] = 1.0 / math.sqrt(pivot) if pivot > 1e-15 * diagonal else 0.0


@compiled
def _solve(matrix: np.ndarray, first: int, size: int, factor: np.ndarray, vector: np.ndarray) -> None:
    """Divide a stretch of `vector`, in place, by the same diagonal block of `matrix`."""
    _factor(matrix, first, size, factor)
    for row in range(size):
        for column in range(row):
            vector[first + row] -= factor[row, column] * vector[first + column]
        vector[first + row] *= factor[row, row]
    for row in range(size - 1, -1, -1):
        for later in range(row + 1, size):
            vector[first + row] -= factor[later, row] * vector[first + later]
        vector[first + row] *= factor[row, row]


@compiled
def _dot(a: np.ndarray, b: np.ndarray, size: int) -> float:
    total = 0.0
    for index in range(size):
        total += a[index] * b[index]
    return total


@compiled
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
