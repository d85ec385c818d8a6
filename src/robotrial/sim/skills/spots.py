"""The points at which a thing could be set down."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np

from robotrial.sim.consequences.shapes import bounds
from robotrial.sim.geometry import about_z
from robotrial.sim.skills.poses import UP, corners_m, is_upright, length, lowest_m, outline_m, surface_m
from robotrial.sim.skills.reach import shoulder_m
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

LEEWAY_M = 0.015

_PER_LEEWAY, _PER_RADIUS, _FIT_M = 10.0, 2.0, 0.001
_PITCH_M, _MAX_PITCHES = 0.02, 12
_EDGE_M, _WIDE_M, _OVER_RIM_M = 0.01, 0.5, 0.06
_RING_RAD = np.radians(np.arange(0, 360, 22.5))
_RING = np.column_stack([np.cos(_RING_RAD), np.sin(_RING_RAD), 0 * _RING_RAD])
_AHEAD_M, _BETWEEN_HALF_M = np.array([0.33, 0, 0]), np.array([0.06, 0.12])


class Spots(NamedTuple):
    """(N, 3) points on one level for the middle of the thing, and (N,) how much worse each is, in metres.

    With `rim_m`, the support is a container, and the thing may be dropped into it. `fitted` gives a spot, by
    its number, exactly for the thing at a rotation.
    """

    points_m: np.ndarray
    costs_m: np.ndarray
    support: Thing | None = None
    rim_m: float | None = None
    fitted: Callable[[int, np.ndarray], np.ndarray] | None = None

    @property
    def depth_m(self) -> float:
        return 0.0 if self.rim_m is None else self.rim_m - self.points_m[0, 2]

    @property
    def max_drop_m(self) -> float:
        """From any higher, it could bounce out."""
        return 0.0 if self.rim_m is None else 2 * self.depth_m + _OVER_RIM_M


def only(point_m: np.ndarray, support: Thing | None = None, rim_m: float | None = None) -> Spots:
    return Spots(point_m[None], np.zeros(1), support, rim_m)


def place_m(target: Thing) -> np.ndarray:
    """Where it takes another thing. A block that lies on its side is built on all the same."""
    if is_upright(target):
        return target.site("place").pos_m
    return np.append(target.centre_m[:2], target.pos_m[2] + corners_m(target, target.rot)[:, 2].max())


def all_over(world: "World", target: Thing, item: Thing, rim_m: float | None) -> Spots:
    """Within the target's interior, or on top of it, wherever the item would not stick out."""
    best_m, middle_m, is_round = place_m(target), target.centre_m, False
    half_m = np.ptp(target.part.bounds_m[:, :2], axis=0) / 2
    is_wide = 2 * half_m.max() > _WIDE_M
    if target.has("interior"):
        middle_m, half_m = target.site("interior").pos_m, target.site_size_m("interior")
        is_round = world.model.site_type[target.part.sites["interior"]] == int(mujoco.mjtGeom.mjGEOM_CYLINDER)
        half_m = half_m[[0, 0]] if is_round else half_m[:2]
    room_m = half_m - np.ptp(item.part.bounds_m[:, :2], axis=0).min() / 2 - _EDGE_M
    if room_m.max() <= 0 or not is_upright(target) or target.has("nozzle"):
        return only(best_m, target, rim_m)
    own_m = _lattice_m(np.maximum(room_m, 0))
    own_m = own_m[np.linalg.norm(own_m, axis=1) <= room_m[0]] if is_round else own_m
    points_m = np.vstack([best_m, middle_m + own_m @ target.rot.T])
    points_m[:, 2] = best_m[2]
    wanted_m = item.centre_m if is_wide else best_m  # The middle of a table is nothing special.
    return Spots(points_m, _apart_m(points_m, wanted_m), target, rim_m)


def all_round(target: Thing, item: Thing, gap_m: float) -> Spots:
    """`gap_m` from the target, or a little more if need be. Best is the middle of the nearest side."""
    gaps_m = np.repeat([gap_m, gap_m + LEEWAY_M], len(_RING))
    base_m = np.append(target.centre_m[:2], lowest_m(target))
    rays = np.vstack([_RING, _RING]) @ about_z(np.arctan2(target.rot[1, 0], target.rot[0, 0])).T
    clear_m = np.ptp(item.part.bounds_m[:, :2], axis=0).max() / 2 + gaps_m
    radii_m = length(np.ptp(target.part.bounds_m, axis=0)) + clear_m
    for _ in range(4):
        radii_m -= outline_m(target, base_m + radii_m[:, None] * rays) - clear_m
    points_m = base_m + radii_m[:, None] * rays

    def fitted(spot: int, rot: np.ndarray) -> np.ndarray:
        box, others = bounds(item)._replace(rot=rot.ravel().tolist()), bounds(target)
        height_m, near_m, far_m = np.ptp(corners_m(item, rot)[:, 2]) / 2, 0.0, 2 * radii_m[spot]
        while far_m - near_m > _FIT_M:
            middle_m = (near_m + far_m) / 2
            there = box._replace(centre_m=(base_m + middle_m * rays[spot] + height_m * UP).tolist())
            near_m, far_m = (middle_m, far_m) if there.is_near(others, gaps_m[spot]) else (near_m, middle_m)
        return base_m + far_m * rays[spot]

    costs_m = _apart_m(points_m, item.centre_m) + _PER_LEEWAY * (gaps_m - gap_m) + _PER_RADIUS * radii_m
    return Spots(points_m, costs_m, fitted=fitted)


def is_roofed(target: Thing) -> bool:
    """Whether things go in from its front, as into an oven or under a nozzle."""
    return target.has("door") or target.has("nozzle")


def between_arms(world: "World", item: Thing) -> Spots:
    """Where one arm can leave a thing for another."""
    middle_m = np.mean([shoulder_m(arm) for arm in world.robot.arms.values()], axis=0) + _AHEAD_M
    furniture = [thing for thing in world.present if thing.fixed and not thing.has("interior")]
    middle_m[2] = surface_m(furniture, middle_m, item)
    points_m = middle_m + _lattice_m(_BETWEEN_HALF_M)
    return Spots(points_m, _apart_m(points_m, middle_m))


def _apart_m(points_m: np.ndarray, point_m: np.ndarray) -> np.ndarray:
    return np.linalg.norm((points_m - point_m)[:, :2], axis=1)


def _lattice_m(half_m: np.ndarray) -> np.ndarray:
    """(N, 3) points all over a level rectangle about the origin."""
    counts = np.minimum(np.ceil(half_m / _PITCH_M), _MAX_PITCHES).astype(int)
    flat_m = (np.indices(2 * counts + 1).reshape(2, -1).T - counts) * half_m / np.maximum(counts, 1)
    return np.column_stack([flat_m, np.zeros(len(flat_m))])
