"""Proposing grasps: where a parallel hand fits round points scattered over what collides."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from robotrial.sim.assets.shapes import DOWN, frame
from robotrial.sim.geometry import Pose
from robotrial.sim.importing.model import Model, Primitive
from robotrial.sim.importing.probe import scattered
from robotrial.sim.robots.design import FINGERTIP_M

OPENING_M = 0.08
_SPARE_M = 0.003
"""Between an open finger and the object."""
_FINGER_M, _HALF_PAD_M = 0.014, 0.01
_PALM_M, _HALF_PALM_M = 0.036, (0.033, 0.105)
"""From the pinch point back to the palm, and the palm's half sizes along x and y."""
_LOWEST_SIDE_M = 0.045
_DEPTHS_M = (0.026, 0.018, 0.01, 0.004)
_SEEDS = 24
_LEAST_SQUARE = 0.75


class _Grasp(NamedTuple):
    cost: float
    pose: Pose
    width_m: float


def propose_grasps(model: Model, from_side: bool, most: int) -> list[Primitive]:
    """The best first, and no two alike. A vessel is best taken `from_side`, which leaves its mouth free."""
    points_m, normals = scattered(model.felt_m, 0.003, 12_000)
    found = [
        grasp._replace(cost=grasp.cost + 0.015 * (is_level != from_side) + 0.0004 * turn)
        for turn, rot, is_level in _hands()
        for grasp in _fitting(
            points_m @ rot, normals @ rot[:, 1], model.inertia.centre_m @ rot, rot, is_level
        )
    ]
    chosen: list[_Grasp] = []
    while found and len(chosen) < most:
        chosen.append(best := min(found, key=lambda each: each.cost))
        # Others from the same side grow dearer, so that an arm has a choice of ways in.
        found = [
            each._replace(cost=each.cost + 0.01 * (each.pose.rot[:, 2] @ best.pose.rot[:, 2] > 0.9))
            for each in found
            if not _alike(each.pose, best.pose)
        ]
    return [Primitive("sphere", np.full(3, grasp.width_m / 2), grasp.pose) for grasp in chosen]


def _hands() -> Iterator[tuple[int, np.ndarray, bool]]:
    """How far each is from the plainest of its kind, its rotation, and whether it comes in level."""
    for step in range(-5, 7):
        angle = step * np.pi / 12
        yield abs(step), frame(DOWN, (-np.sin(angle), np.cos(angle), 0)), False
    for step in range(-3, 5):
        x, y = np.cos(step * np.pi / 4), np.sin(step * np.pi / 4)
        yield 6 * abs(step), frame((x, y, 0), (-y, x, 0)), True
    # Down a wall that flares, as a bowl's does.
    for x, y in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        for flare in (0.4, 0.8):
            yield round(20 * flare), frame((flare * x, flare * y, -1), (x, y, 0)), False


def _fitting(
    points_m: np.ndarray, facing: np.ndarray, centre_m: np.ndarray, rot: np.ndarray, is_level: bool
) -> Iterator[_Grasp]:
    """Points and the centre of mass are along the hand's axes, `rot`. `facing` is the y of each normal."""
    seeds_m = [centre_m, *points_m[:: max(1, len(points_m) // _SEEDS)]]
    seeds_m += [centre_m + rot[2] * rise_m for rise_m in (0.015, 0.03)] if is_level else []
    for seed_m in seeds_m:
        if is_level and seed_m @ rot[2] < _LOWEST_SIDE_M:
            continue
        off_m = abs(points_m[:, 0] - seed_m[0])
        palm_m = points_m[off_m < _HALF_PALM_M[0], 1:]
        y_m, z_m = points_m[off_m < _HALF_PAD_M, 1:].T
        sides = facing[off_m < _HALF_PAD_M]
        if not (between := abs(y_m - seed_m[1]) < OPENING_M / 2 + _FINGER_M).any():
            continue
        for depth_m in _DEPTHS_M:
            pinch_m = z_m[between].min() + depth_m
            if rot[2, 2] < -0.99:
                pinch_m = min(pinch_m, max(z_m[between].min() / 2, -FINGERTIP_M))
            passed = z_m < pinch_m + FINGERTIP_M
            held_m, held_sides = y_m[between & passed], sides[between & passed]
            low_m, high_m = held_m.min(), held_m.max()
            middle_m, width_m = (low_m + high_m) / 2, high_m - low_m
            aside_m = abs(y_m[passed] - middle_m)
            if (
                width_m > OPENING_M - 2 * _SPARE_M
                or ((aside_m > width_m / 2 + 1e-6) & (aside_m < OPENING_M / 2 + _FINGER_M)).any()
                or (
                    (abs(palm_m[:, 0] - middle_m) < _HALF_PALM_M[1]) & (palm_m[:, 1] < pinch_m - _PALM_M)
                ).any()
            ):
                continue
            # The cosine at which each pad meets the surface, on the worse side.
            square = min(held_sides[held_m > high_m - 5e-4].max(), -held_sides[held_m < low_m + 5e-4].min())
            pos_m = np.array([seed_m[0], middle_m, pinch_m])
            lower_finger_m = pos_m @ rot[2] - abs(rot[2, 1]) * (OPENING_M / 2 + _FINGER_M)
            if square < _LEAST_SQUARE or lower_finger_m < 0:
                continue
            lever_m = np.linalg.norm((rot @ (pos_m - centre_m))[:2])
            height_m = abs((rot @ (pos_m - centre_m))[2])
            cost = lever_m + 0.25 * height_m + 0.2 * (1 - square) - 0.3 * depth_m + 0.05 * width_m
            yield _Grasp(cost, Pose(rot @ pos_m, rot), max(width_m, 0.001))


def _alike(first: Pose, second: Pose) -> bool:
    agreement = abs((first.rot * second.rot).sum(axis=0))
    return bool(np.linalg.norm(first.pos_m - second.pos_m) < 0.025 and agreement.min() > 0.6)
