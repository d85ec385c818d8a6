"""The built-in world's side of `core.watching`."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import dist

import numpy as np

from robotrial.core.watching import Touch
from robotrial.sim.cameras import Cameras
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.consequences import Consequences
from robotrial.sim.names import Name, names_in
from robotrial.sim.world import World


def subjects_of(goal: Condition) -> set[Name]:
    """What the goal needs handled: the cube of `contain(cube, bowl)`, and not the bowl."""
    names: set[Name] = set()
    for condition in goal.walk():
        if not condition.parts:
            values = vars(condition).values()
            lists_several = any(isinstance(value, tuple) and value for value in islice(values, 1))
            names.update(islice(names_in(condition), None if lists_several else 1))
    return names


def touches_in(world: World, subjects: set[Name]) -> Iterator[Touch]:
    for thing in world.contacts.robot_bodies:
        is_wanted = any(world.thing(name) is thing for name in subjects)
        if is_wanted or not thing.fixed:
            points_m = world.data.xipos[[*thing.part.bodies]]
            yield Touch(thing.index, is_wanted, is_wanted and world.holder(thing) is not None, points_m)


def hand_gap_in(world: World, subjects: set[Name]) -> float:
    hands_m = [arm.hand.pos_m for arm in world.robot.arms.values()]
    return min((dist(hand_m, world.thing(name).pos_m) for hand_m in hands_m for name in subjects), default=0)


def viewer_of(world: World, consequences: Consequences, size: tuple[int, int]) -> Callable[[str], np.ndarray]:
    """Its pictures are never stretched: a wider one shows more."""
    cameras = Cameras(world.model, size)

    def draw(camera: str) -> np.ndarray:
        cameras.aim(world.data, camera, consequences.draw)
        return cameras.colour()

    return draw
