"""Whether the robot can get at what the expert's skills need it to."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.names import names_in
from robotrial.sim.skills.grasps import Grasps, best_reason
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.poses import UP
from robotrial.sim.skills.reach import home, postures_rad, stretch
from robotrial.sim.skills.routes import LOOSE, solved
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.env import WorldEnv
    from robotrial.sim.world import World

_HELD_AT_M = 0.03
_NEAREST_POINTS = 5


def why_unreachable(env: "WorldEnv", thing: Thing) -> str | None:
    """As things now stand. None also for a thing that the hand need not come to."""
    return next(_reasons(env, thing), None)


def _reasons(env: "WorldEnv", thing: Thing) -> Iterator[str]:
    world, item, picked = env.world, None, set()
    for skill in env.task.expert:
        if isinstance(skill, Pick):
            item = world.thing(skill.item)
            if item is thing and thing not in picked:  # Later it will be somewhere else.
                searches = [
                    Grasps(world, arm, thing, skill.specific_keypoint, skill.offset_m, skill.keep_out)
                    for arm in world.robot.arms.values()
                ]
                if not any(next(search.best(1), None) for search in searches):
                    yield f"It cannot be picked: {best_reason(searches)}."
            picked.add(item)
        elif isinstance(skill, Place):
            if item and skill.target(world) is thing and thing not in picked:
                spots = skill.spots(world, item)
                heights_m = (_HELD_AT_M, _HELD_AT_M + spots.max_drop_m)
                if not _gets_to(world, np.vstack([spots.points_m + height_m * UP for height_m in heights_m])):
                    yield f"{thing.name} is too far away to place {item.name} there. Move it nearer."
        elif not skill.needs_item and thing in map(world.thing, names_in(skill)):
            sites = [site for site in ("button", "handle") if site in thing.part.sites]
            if sites and not _gets_to(world, np.array([thing.site(site).pos_m for site in sites])):
                yield f"The {' and '.join(sites)} of {thing.name} cannot be reached. Move it nearer."


def _gets_to(world: "World", points_m: np.ndarray) -> bool:
    """Whether a hand, turned in any way, can be at one of (N, 3) points."""
    return any(
        solved(arm, Pose(point_m, home(world, arm).hand.rot), near_rad, LOOSE)
        for arm in world.robot.arms.values()
        for point_m in points_m[np.argsort(stretch(arm, points_m))[:_NEAREST_POINTS]]
        for near_rad in postures_rad(world, arm, point_m)
    )
