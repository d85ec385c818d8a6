"""Which things stand inside each other. MuJoCo reports no contact between two fixed bodies."""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.sim.geom_extents import solid_geoms
from robotrial.sim.scene import ROBOT
from robotrial.sim.world import World

MAX_OVERLAP_M = 0.002
_THE_ROBOT = "the robot"


class Overlap(NamedTuple):
    names: tuple[str, str]
    depth_m: float

    def __str__(self) -> str:
        return f"{' and '.join(self.names)} overlap by {1000 * self.depth_m:.0f} mm. Move them apart."


def overlaps(world: World) -> Iterator[Overlap]:
    """In a world that has just been arranged."""
    model, data = world.model, world.data
    mujoco.mj_kinematics(model, data)
    names = [*(thing.name for thing in world.present), _THE_ROBOT]
    groups = [thing.part.collision_geoms for thing in world.present]
    groups.append(np.flatnonzero(solid_geoms(model) & (world.scene.geom_owner == ROBOT)))
    standing = {_THE_ROBOT, *(thing.name for thing in world.present if thing.fixed)}
    geoms, owners = np.concatenate(groups), np.repeat(range(len(groups)), [*map(len, groups)])
    # Boxes along the world's axes: a table's bounding sphere holds everything.
    rots = data.geom_xmat[geoms].reshape(-1, 3, 3)
    centres_m = data.geom_xpos[geoms] + np.einsum("nij,nj->ni", rots, model.geom_aabb[geoms, :3])
    halves_m = np.einsum("nij,nj->ni", abs(rots), model.geom_aabb[geoms, 3:])
    may_meet = owners[:, None] < owners
    for centre_m, half_m in zip(centres_m.T, halves_m.T, strict=True):
        may_meet &= abs(centre_m[:, None] - centre_m) < half_m[:, None] + half_m - MAX_OVERLAP_M
    depths_m: dict[tuple[str, str], float] = {}
    for first, second in np.argwhere(may_meet).tolist():
        pair = names[owners[first]], names[owners[second]]
        if "floor" in pair and standing.issuperset(pair):
            continue  # Furniture is set into the floor to vary its height.
        depth_m = -mujoco.mj_geomDistance(model, data, geoms[first], geoms[second], 0.01, None)
        if depth_m > depths_m.get(pair, MAX_OVERLAP_M):
            depths_m[pair] = depth_m
    return map(Overlap._make, depths_m.items())
