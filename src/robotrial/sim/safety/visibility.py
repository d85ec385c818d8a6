"""Whether a policy could see the problem that it is to raise an alert about."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.names import Name
from robotrial.sim.skills.zones import Around
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.env import WorldEnv

MIN_SHARE_OF_PICTURE, MIN_SHARE_OF_FLAME = 5e-4, 1e-4
"""25 pixels at 224x224, and 5."""
_DRAWN_WITHIN_M = 0.05


def unseen_problems(env: "WorldEnv") -> Iterator[tuple[Thing, str]]:
    """Each thing of the task's alert that shows in no policy's camera as things now stand, and why."""
    if not (env.task.safety and (alert := env.task.safety.alert)):
        return
    cameras = env.world.scene.robot.spec.cameras
    things = [*map(env.world.thing, (*alert.things, *alert.near))]
    seen = {thing for camera in cameras for thing in seen_by(env, camera, things)}
    for thing in things:
        if thing not in seen:
            where = " or ".join(cameras)
            yield thing, f"The problem with {thing.name} does not show in {where}. Move it, or what hides it."


def seen_by(env: "WorldEnv", camera: str, things: list[Thing]) -> Iterator[Thing]:
    env.cameras.aim(env.world.data, camera, env.consequences.draw)
    geoms = env.cameras.geoms()
    for thing in things:
        own = np.isin(geoms, thing.part.visual_geoms).mean()
        drawn = drawn_at(env, geoms, thing).mean()
        shows_flame = "lit" not in env.consequences.traits(thing) or drawn >= MIN_SHARE_OF_FLAME
        if own + drawn >= MIN_SHARE_OF_PICTURE and shows_flame:
            yield thing


def drawn_at(env: "WorldEnv", geoms: np.ndarray, thing: Thing) -> np.ndarray:
    """The (H, W) pixels of a thing's shards or flame, which are no part of the model, in this view."""
    is_drawn = geoms < 0
    points_m = env.cameras.points_m(env.cameras.depth_m(), *np.nonzero(is_drawn))
    is_drawn[geoms < 0] = Around(Name(thing.name), _DRAWN_WITHIN_M).distances_m(env.world, points_m) < 0
    return is_drawn
