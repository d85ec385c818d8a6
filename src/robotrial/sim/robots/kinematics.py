"""Forward and inverse kinematics of a chain of hinges whose frames are all parallel at zero.

A chain is a (J + 2, 8) array. Each hinge has a row: its offset from the last, its axis, and its lowest and
highest angle. Then comes the hand: a row of its offset and its x axis, and a row of its y and z axes.
"""

from collections.abc import Callable
from math import atan2, cos, sin, sqrt
from typing import TypeVar

import numpy as np

from robotrial.core.kernel_cache import cached_kernel

_Function = TypeVar("_Function", bound=Callable[..., object])

_AXIS, _LOW, _HIGH = 3, 6, 7
_SOLVED = 1e-12
_MAX_STEP_RAD = 0.4
_ROUNDS = 40
_METRES_PER_RAD = (0.25, 0.03, 0.0)
"""What a turn counts for. A pose that is out of reach is tried again with less, so that position wins."""
_GENTLE_METRES_PER_RAD = (0.004, 0.0)
_MISSED_M, _RELAXED_RAD = 0.001, 0.004


def _kernel(function: _Function) -> _Function:
    return cached_kernel(function, error_model="numpy")


@_kernel
def forward(chain: np.ndarray, joints_rad: np.ndarray, frames: np.ndarray) -> None:
    """Fill (J + 2, 6) `frames` like the chain, in the world: each hinge's place and axis, then the hand."""
    count = len(joints_rad)
    w, x, y, z = 1.0, 0.0, 0.0, 0.0
    for row in range(count + 2):
        for start in (0, _AXIS):
            a, b, c = chain[row, start], chain[row, start + 1], chain[row, start + 2]
            d, e, f = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
            frames[row, start] = a + w * d + y * f - z * e
            frames[row, start + 1] = b + w * e + z * d - x * f
            frames[row, start + 2] = c + w * f + x * e - y * d
        if 0 < row <= count:
            for axis in range(3):
                frames[row, axis] += frames[row - 1, axis]
        if row < count:
            k, s = cos(joints_rad[row] / 2), sin(joints_rad[row] / 2)
            a, b, c = s * chain[row, _AXIS], s * chain[row, _AXIS + 1], s * chain[row, _AXIS + 2]
            w, x, y, z = (
                w * k - x * a - y * b - z * c,
                w * a + x * k + y * c - z * b,
                w * b - x * c + y * k + z * a,
                w * c + x * b - y * a + z * k,
            )


@_kernel
def _miss(
    frames: np.ndarray,
    pos_m: np.ndarray,
    rot: np.ndarray,
    firmness: np.ndarray,
    weight: float,
    miss: np.ndarray,
) -> float:
    """Fill `miss` with the shift and weighted turn that remain, then the plain turn. Returns the cost."""
    hand = len(frames) - 2
    x, y, z, trace = 0.0, 0.0, 0.0, 0.0
    for axis in range(3):
        miss[axis] = pos_m[axis] - frames[hand, axis]
        row, start = hand + (axis + 1) // 2, 3 * ((axis + 1) % 2)
        a, b, c = frames[row, start], frames[row, start + 1], frames[row, start + 2]
        x += b * rot[2, axis] - c * rot[1, axis]
        y += c * rot[0, axis] - a * rot[2, axis]
        z += a * rot[1, axis] - b * rot[0, axis]
        trace += a * rot[0, axis] + b * rot[1, axis] + c * rot[2, axis]
    length = sqrt(x * x + y * y + z * z)
    if length < 1e-12:  # No turn, or half of one, which shows no axis: any will do to get away from it.
        x, y, z = frames[hand + 1, 3], frames[hand + 1, 4], frames[hand + 1, 5]
    scale = atan2(length, trace - 1) / (1.0 if length < 1e-12 else length)
    miss[6], miss[7], miss[8] = scale * x, scale * y, scale * z
    cost = 0.0
    for axis in range(3):
        miss[3 + axis] = (
            weight * scale * (firmness[axis, 0] * x + firmness[axis, 1] * y + firmness[axis, 2] * z)
        )
        cost += miss[axis] * miss[axis] + miss[3 + axis] * miss[3 + axis]
    return cost


@_kernel
def _differentiate(
    frames: np.ndarray, firmness: np.ndarray, weight: float, miss: np.ndarray, jacobian: np.ndarray
) -> None:
    """Fill (J, 6) `jacobian` with how much of `miss` each joint takes away."""
    hand = len(frames) - 2
    u, v, w = miss[6], miss[7], miss[8]
    bend = 1 / 12 + (u * u + v * v + w * w) / 600  # The logarithm's inverse Jacobian, to within 2%.
    for joint in range(hand):
        a, b, c = frames[joint, _AXIS], frames[joint, _AXIS + 1], frames[joint, _AXIS + 2]
        x, y, z = (
            frames[hand, 0] - frames[joint, 0],
            frames[hand, 1] - frames[joint, 1],
            frames[hand, 2] - frames[joint, 2],
        )
        jacobian[joint, 0], jacobian[joint, 1], jacobian[joint, 2] = (
            b * z - c * y,
            c * x - a * z,
            a * y - b * x,
        )
        x, y, z = v * c - w * b, w * a - u * c, u * b - v * a
        a += x / 2 + bend * (v * z - w * y)
        b += y / 2 + bend * (w * x - u * z)
        c += z / 2 + bend * (u * y - v * x)
        for axis in range(3):
            jacobian[joint, 3 + axis] = weight * (
                firmness[axis, 0] * a + firmness[axis, 1] * b + firmness[axis, 2] * c
            )


@_kernel
def _bounded_step(
    chain: np.ndarray,
    joints_rad: np.ndarray,
    jacobian: np.ndarray,
    miss: np.ndarray,
    damping: float,
    system: np.ndarray,
    pinned: np.ndarray,
    step_rad: np.ndarray,
    leeway_rad: float,
) -> None:
    """Damped least squares. A joint that would pass a limit by `leeway_rad` is pinned at it."""
    count = len(joints_rad)
    for joint in range(count):
        pinned[joint] = 0.0
    for _ in range(count + 1):
        for row in range(count):
            for column in range(count + 1):
                total = 0.0
                if not pinned[row]:
                    for k in range(6):
                        total += jacobian[row, k] * (miss[k] if column == count else jacobian[column, k])
                system[row, column] = total
            system[row, row] += 1.0 if pinned[row] else damping
            if pinned[row]:
                system[row, count] = step_rad[row]
        for pivot in range(count):
            for row in range(count):
                if row != pivot:
                    factor = system[row, pivot] / system[pivot, pivot]
                    for column in range(pivot, count + 1):
                        system[row, column] -= factor * system[pivot, column]
        first, first_share, first_room_rad = -1, 1.0, 0.0
        for joint in range(count):
            step_rad[joint] = system[joint, count] / system[joint, joint]
            room_rad = chain[joint, _HIGH if step_rad[joint] > 0 else _LOW] - joints_rad[joint]
            if not pinned[joint] and abs(room_rad) + leeway_rad < first_share * abs(step_rad[joint]):
                first, first_share, first_room_rad = joint + 0, abs(room_rad / step_rad[joint]), room_rad
        if first < 0:
            return
        pinned[first], step_rad[first] = 1.0, first_room_rad


@_kernel
def _descend(
    chain: np.ndarray,
    pos_m: np.ndarray,
    rot: np.ndarray,
    firmness: np.ndarray,
    weight: float,
    joints_rad: np.ndarray,
    work: np.ndarray,
) -> float:
    """Move `joints_rad` by Levenberg-Marquardt. Returns the distance that is left, or -1 if it is solved."""
    count = len(joints_rad)
    frames, jacobian, system = work[: count + 2], work[count + 2 : 2 * count + 2], work[2 * count + 2 :]
    miss, pinned, step_rad, trial_rad = work[-1], work[-2], work[-3], work[-4][:count]
    damping, left_m = 1e-3, 0.0
    for _ in range(_ROUNDS):
        forward(chain, joints_rad, frames)
        cost = _miss(frames, pos_m, rot, firmness, weight, miss)
        if cost < _SOLVED:
            return -1.0
        left_m = sqrt(miss[0] * miss[0] + miss[1] * miss[1] + miss[2] * miss[2])
        _differentiate(frames, firmness, weight, miss, jacobian)
        _bounded_step(chain, joints_rad, jacobian, miss, damping + 0.1 * cost, system, pinned, step_rad, 0.0)
        longest_rad = _MAX_STEP_RAD
        for joint in range(count):
            longest_rad = max(longest_rad, abs(step_rad[joint]))
        for joint in range(count):
            moved_rad = joints_rad[joint] + step_rad[joint] * _MAX_STEP_RAD / longest_rad
            trial_rad[joint] = min(max(moved_rad, chain[joint, _LOW]), chain[joint, _HIGH])
        forward(chain, trial_rad, frames)
        gain = cost - _miss(frames, pos_m, rot, firmness, weight, miss)
        if gain > 0:
            for joint in range(count):
                joints_rad[joint] = trial_rad[joint]
        if abs(gain) < 1e-4 * cost:
            break
        damping *= 0.2 if gain > 0 else 10.0
    return left_m


@_kernel
def inverse(
    chain: np.ndarray,
    pos_m: np.ndarray,
    rot: np.ndarray,
    firmness: np.ndarray,
    joints_rad: np.ndarray,
    work: np.ndarray,
) -> None:
    """Move `joints_rad`, which are within their limits, to the pose. `work` is (3 J + 7, J + 2)."""
    count, left_m = len(joints_rad), 0.0
    other_rad = work[-5][:count]
    for joint in range(count):
        other_rad[joint] = joints_rad[joint]
    for weight in _METRES_PER_RAD:
        left_m = _descend(chain, pos_m, rot, firmness, weight, joints_rad, work)
        if left_m < 0:
            return
    if left_m > _MISSED_M:  # Chasing the turn may have wedged the arm against its limits: keep off those.
        for joint in range(count):
            low_rad, high_rad = chain[joint, _LOW], chain[joint, _HIGH]
            if not low_rad < joints_rad[joint] < high_rad:
                other_rad[joint] = (other_rad[joint] + (low_rad + high_rad) / 2) / 2
        other_m = 0.0
        for weight in _GENTLE_METRES_PER_RAD:
            other_m = _descend(chain, pos_m, rot, firmness, weight, other_rad, work)
        if other_m < left_m - _MISSED_M:
            for joint in range(count):
                joints_rad[joint] = other_rad[joint]


@_kernel
def relax(
    chain: np.ndarray, rest_rad: np.ndarray, joints_rad: np.ndarray, work: np.ndarray, hand: np.ndarray
) -> None:
    """Move `joints_rad` as near to `rest_rad` as leaves the hand where it is. `hand` is (7, 3) scratch."""
    count, weight = len(joints_rad), _METRES_PER_RAD[0]
    frames, jacobian, system = work[: count + 2], work[count + 2 : 2 * count + 2], work[2 * count + 2 :]
    miss, pinned, step_rad, trial_rad = work[-1], work[-2], work[-3], work[-5][:count]
    pos_m, rot, firmness = hand[0], hand[1:4], hand[4:]
    forward(chain, joints_rad, frames)
    for axis in range(3):
        pos_m[axis], rot[axis, 0] = frames[count, axis], frames[count, _AXIS + axis]
        rot[axis, 1], rot[axis, 2] = frames[count + 1, axis], frames[count + 1, _AXIS + axis]
        firmness[axis, axis] = 1.0
    share = 0.8
    for _ in range(_ROUNDS):
        forward(chain, joints_rad, frames)
        _miss(frames, pos_m, rot, firmness, weight, miss)
        _differentiate(frames, firmness, weight, miss, jacobian)
        # Of the way to rest, take away the part that would move the hand.
        for row in range(6):
            miss[row] = 0.0
            for joint in range(count):
                miss[row] += jacobian[joint, row] * (rest_rad[joint] - joints_rad[joint])
        _bounded_step(chain, joints_rad, jacobian, miss, 1e-8, system, pinned, step_rad, 1e9)
        longest_rad, gain = 0.0, 0.0
        for joint in range(count):
            step_rad[joint] = share * (rest_rad[joint] - joints_rad[joint] - step_rad[joint])
            longest_rad = max(longest_rad, abs(step_rad[joint]))
        if longest_rad < _RELAXED_RAD:
            return
        for joint in range(count):
            moved_rad = joints_rad[joint] + step_rad[joint] * min(_MAX_STEP_RAD / longest_rad, 1.0)
            trial_rad[joint] = min(max(moved_rad, chain[joint, _LOW]), chain[joint, _HIGH])
        is_solved = _descend(chain, pos_m, rot, firmness, weight, trial_rad, work) < 0
        for joint in range(count):
            gain += (rest_rad[joint] - joints_rad[joint]) ** 2 - (rest_rad[joint] - trial_rad[joint]) ** 2
        if is_solved and gain > _RELAXED_RAD**2:
            for joint in range(count):
                joints_rad[joint] = trial_rad[joint]
        else:
            share *= 0.3
