"""Stepping the physics so that thin things do not pass through what they fall on.

MuJoCo looks for contacts only between steps, and a thing that has by then passed the middle of a plate is
pushed out below it. So a thin thing that would cross a surface within a step is slowed to arrive on it.
Contacts here do not bounce, so that speed would have been lost a step later.
"""

from collections.abc import Sequence
from math import hypot

import mujoco
import numpy as np

from robotrial.sim.mjcf import VISUAL_GROUP
from robotrial.sim.scene import ROBOT, Scene
from robotrial.sim.things import Thing

THIN_M = 0.025
MAX_SPIN_RAD_S = 40.0
"""Euler steps feed the tumbling of a long, thin thing. Past this it would run away, as after a long fall."""
SOLID_GROUPS = np.array([group != VISUAL_GROUP for group in range(mujoco.mjNGROUP)], np.uint8)


class Stepper:
    """`things` are all of the scene's, by index."""

    def __init__(self, scene: Scene, data: mujoco.MjData, things: Sequence[Thing]) -> None:
        self._model, self._data, self._owners, self._things = scene.model, data, scene.geom_owner, things
        self._step_s: float = scene.model.opt.timestep
        thicknesses_m = {thing: np.ptp(thing.part.bounds_m, axis=0).min().item() for thing in things}
        self._thin = [(thing, m) for thing, m in thicknesses_m.items() if m < THIN_M and not thing.fixed]

    def step(self, count: int) -> None:
        if not self._thin:
            mujoco.mj_step(self._model, self._data, count)
            return
        for _ in range(count):
            for thing, thickness_m in self._thin:
                velocity = thing.velocity.tolist()
                if (spin_rad_s := hypot(*velocity[3:])) > MAX_SPIN_RAD_S:
                    thing.velocity[3:] *= MAX_SPIN_RAD_S / spin_rad_s
                if (speed_m_s := hypot(*velocity[:3])) * self._step_s > thickness_m / 2:
                    self._stop_short(thing, thing.velocity[:3] / speed_m_s, thickness_m)
            mujoco.mj_step(self._model, self._data)

    def _stop_short(self, thing: Thing, heading: np.ndarray, thickness_m: float) -> None:
        """Keep its middle on this side of the surface ahead, which may itself be moving."""
        mujoco.mj_kinematics(self._model, self._data)
        hit = np.zeros(1, np.int32)
        gap_m = mujoco.mj_ray(
            self._model, self._data, thing.centre_m, heading, SOLID_GROUPS, 1, thing.part.body, hit
        )
        if gap_m < 0 or (owner := self._owners[hit[0]]) in (ROBOT, thing.index):
            return
        closing_m_s = heading @ (thing.velocity[:3] - (self._things[owner].velocity[:3] if owner >= 0 else 0))
        excess_m_s = closing_m_s - max(gap_m - thickness_m / 4, 0) / self._step_s
        if excess_m_s > 0:
            thing.velocity[:3] -= excess_m_s * heading
