"""An arm or a thing as small spheres, so that a zone, which measures points, can measure all of it."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import mujoco
import numpy as np

from robotrial.sim.geom_extents import solid_geoms
from robotrial.sim.robots.robot import Arm
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.scene import Scene
    from robotrial.sim.skills.zones import Zone
    from robotrial.sim.world import World

_PITCH_M = 0.025
_ROUNDED = int(mujoco.mjtGeom.mjGEOM_SPHERE), int(mujoco.mjtGeom.mjGEOM_CAPSULE)
_CYLINDER = int(mujoco.mjtGeom.mjGEOM_CYLINDER)


class Moment(NamedTuple):
    """The `arms` and their `loads`, posed as in `data`: the world's own, or that of a pose being tried."""

    world: "World"
    data: mujoco.MjData
    arms: Sequence[Arm]
    loads: Sequence[Thing]

    def gap_m(self, zone: "Zone", item: Thing | None = None) -> float:
        """From the zone to the item, or else to the arms and their loads: negative within it."""
        movers = [thing.part.bodies for thing in ([item] if item else self.loads)]
        movers += [] if item else [arm.bodies for arm in self.arms]
        return min(_dots_of(self.world.scene, each).gap_m(self.world, zone, self.data) for each in movers)


class _Dots:
    """Along each sphere and capsule of some bodies, and all over their other collision geoms."""

    def __init__(self, model: mujoco.MjModel, bodies: Iterable[int]) -> None:
        geoms = np.flatnonzero(solid_geoms(model) & np.isin(model.geom_bodyid, [*bodies]))
        dots = [_dots_on(model, geom) for geom in geoms.tolist()]
        self._geoms = np.repeat(geoms, [len(each) for each in dots])
        self._own_m, self._radii_m = np.vstack(dots)[:, :3], np.vstack(dots)[:, 3]

    def gap_m(self, world: "World", zone: "Zone", data: mujoco.MjData) -> float:
        """From the zone, with the bodies posed as in `data`: negative within it."""
        rots = data.geom_xmat[self._geoms].reshape(-1, 3, 3)
        points_m = data.geom_xpos[self._geoms] + np.einsum("nij,nj->ni", rots, self._own_m)
        return float((zone.distances_m(world, points_m) - self._radii_m).min())


_DOTS: WeakKeyDictionary["Scene", dict[frozenset[int], _Dots]] = WeakKeyDictionary()


def _dots_of(scene: "Scene", bodies: frozenset[int]) -> _Dots:
    known = _DOTS.setdefault(scene, {})
    if bodies not in known:
        known[bodies] = _Dots(scene.model, bodies)
    return known[bodies]


def _dots_on(model: mujoco.MjModel, geom: int) -> np.ndarray:
    """(N, 4): each one's place in the geom's frame, and its radius."""
    centre_m, half_m = np.split(model.geom_aabb[geom], 2)
    radius_m = model.geom_size[geom, 0] if model.geom_type[geom] in _ROUNDED else 0
    half_m = np.maximum(half_m - radius_m, 0)
    axes = [np.linspace(-1, 1, 1 + int(np.ceil(2 * each / _PITCH_M - 1e-6))) for each in half_m]
    shares = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    shares = shares[abs(shares).max(axis=1) == 1]
    if model.geom_type[geom] == _CYLINDER:
        shares[:, :2] /= np.maximum(np.linalg.norm(shares[:, :2], axis=1, keepdims=True), 1)
    return np.column_stack([centre_m + half_m * shares, np.full(len(shares), radius_m)])
