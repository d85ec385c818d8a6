"""Setting a scene, and posing its things by hand."""

import mujoco
import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.robots.robot import ArmCommand
from tests.sim.worlds import make_env, wait

TABLE_M = 0.78


def stage(goal="{any_of: []}", more="", **components):
    """A component is `(x_m, y_m)` or `(x_m, y_m, "other fields")`. Its name, less `_2`, is its asset's."""
    lines = [
        f"  {name}: {{asset: {name.removesuffix('_2')}, x_m: {x_m}, y_m: {y_m}, {''.join(fields)}}}"
        for name, (x_m, y_m, *fields) in components.items()
    ]
    return make_env("\n".join([f"goal: {goal}", more, "components:", *lines]))


def hold(env, name, pos_m, turn_deg=(0, 0, 0), steps=1):
    """Keep a thing there, turned about x, y and z, while time passes for the rules alone."""
    world, events = env.world, []
    world.put(world.thing(name), Pose(np.array(pos_m, float), _rotation(turn_deg)))
    world.refresh()
    for _ in range(steps):
        world.step += 1
        events += [*env.consequences.advance(), *env.judge.advance()]
    return events


def leave(env, name, pos_m, turn_deg=(0, 0, 0), steps=6):
    """Let go of it there."""
    return hold(env, name, pos_m, turn_deg) + wait(env, steps)


def tip(env, name, lip_m, tilt_deg, steps=1):
    """Hold a vessel tilted towards +y, with its lip at that point."""
    thing, turn_deg = env.world.thing(name), (-tilt_deg, 0, 0)
    world = env.world
    world.put(thing, Pose(np.zeros(3), _rotation(turn_deg)))
    world.refresh()
    return hold(env, name, lip_m - env.consequences.lip_m(thing), turn_deg, steps)


def move_hand(env, pos_m, grip=0.0, speed_m_s=0.2, linger=3):
    """Drive the Franka's hand straight there, as it is turned. Gives the events."""
    (name, arm), events = next(iter(env.world.robot.arms.items())), []
    start = arm.hand
    count = int(np.linalg.norm(pos_m - start.pos_m) / (speed_m_s * env.world.step_s)) + 1
    for share in [*np.arange(1, count + 1) / count, *[1] * linger]:
        joints_rad = arm.solve(start.moved(share * (pos_m - start.pos_m)), arm.commanded.joints_rad)
        events += env.step(env.world.robot.action_for({name: ArmCommand(joints_rad, grip)})).events
    return events


def grasp(env, name, higher_m=0):
    """Close the hand on a thing's middle, from above."""
    centre_m = env.world.thing(name).centre_m + np.array([0, 0, higher_m])
    return [
        *move_hand(env, centre_m + np.array([0, 0, 0.12]), speed_m_s=0.5, linger=1),
        *move_hand(env, centre_m),
        *move_hand(env, centre_m, grip=1, linger=4),
    ]


def _rotation(turn_deg):
    quat_wxyz, rot = np.empty(4), np.empty(9)
    mujoco.mju_euler2Quat(quat_wxyz, np.radians(turn_deg), "XYZ")
    mujoco.mju_quat2Mat(rot, quat_wxyz)
    return rot.reshape(3, 3)


def kinds(events):
    return [event.kind for event in events]


def only(events, kind):
    (event,) = (event for event in events if event.kind == kind)
    return event
