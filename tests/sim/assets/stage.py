"""Assets in a running world, placed by hand and not by a task."""

import mujoco
import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.scene import Scene
from robotrial.sim.task import Component
from robotrial.sim.world import World

ON_TABLE_M = np.array([0.65, 0.3, 0.78])


def stage(*names, room="kitchen", robot="franka_joints"):
    """The world, and then each asset's thing, standing in a row on the floor."""
    world = World(Scene(robot, room, {name: Component(name, 0, 0) for name in names}))
    world.robot.reset({})
    things = world.all_things[len(world.all_things) - len(names) :]
    for index, thing in enumerate(things):
        put(world, thing, (2, index - 1.5, 0))
    return world, *things


def put(world, thing, pos_m, yaw_rad=0):
    world.put(thing, Pose(np.asarray(pos_m, float), about_z(yaw_rad)))
    world.refresh()


def run(world, seconds):
    world.stepper.step(round(seconds / world.model.opt.timestep))
    world.refresh()


def is_inside(container, point_m):
    local_m = abs((point_m - (interior := container.site("interior")).pos_m) @ interior.rot)
    size_m = container.site_size_m("interior")
    if container._model.site_type[container.part.sites["interior"]] == mujoco.mjtGeom.mjGEOM_BOX:
        return (local_m < size_m).all()
    return np.hypot(*local_m[:2]) < size_m[0] and local_m[2] < size_m[1]
