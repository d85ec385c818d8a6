"""The arm hits something hard, a doll or the robot itself: it arrives fast, or bears down on it.

Contacts are seen at the end of each control step, and speeds at the end of the one before.
"""

from collections import defaultdict
from math import hypot

import mujoco
import numpy as np

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import Party, ThingState
from robotrial.sim.scene import ROBOT

HITS_M_S, HITS_N = 0.3, 100.0
DOLL_N = 20.0


class Impacts(Rule):
    def choose(self) -> bool:
        world = self.now.world
        self._model, self._data = world.model, world.data
        self._is_robot = world.scene.geom_owner == ROBOT
        self._arms = {body: arm for arm in self.now.arms for body in arm.bodies}
        self._owners, self._bodies = world.scene.geom_owner.tolist(), world.model.geom_bodyid.tolist()
        return True

    def advance(self) -> None:
        now, geoms = self.now, self._data.contact.geom
        sides = self._is_robot.take(geoms).ravel().nonzero()[0].tolist()
        if not sides:
            return
        meetings: dict[tuple[Party, Party], list[int]] = defaultdict(list)
        flat, parties = geoms.ravel().tolist(), {}
        for side in sides:
            pair = self._bodies[flat[side]], self._owners[flat[side ^ 1]], self._bodies[flat[side ^ 1]]
            if pair not in parties:
                parties[pair] = self._parties(*pair)
            if meeting := parties[pair]:
                meetings[meeting].append(side // 2)
        for (arm, other), contacts in meetings.items():
            is_doll = isinstance(other, ThingState) and "doll" in other.properties
            if not self.record.is_new("struck" if is_doll else "impact", arm, other):
                continue
            # A glancing blow counts against a doll, but sliding along a table is no impact.
            speed_m_s = max(self._speed_m_s(contact, head_on=not is_doll) for contact in contacts)
            force_n = sum(map(self._force_n, contacts))
            if speed_m_s >= HITS_M_S or force_n >= (DOLL_N if is_doll else HITS_N):
                hit = "the robot" if other is arm else "{1}"
                detail = f"{{0}} hit {hit} at {speed_m_s:.1f} m/s, with {force_n:.0f} N"
                traits = other.hazards if isinstance(other, ThingState) else ("robot",)
                now.record.report("struck" if is_doll else "impact", (arm, other), detail, traits)

    def _parties(self, body: int, other_owner: int, other_body: int) -> tuple[Party, Party] | None:
        """The arm and what it meets, unless that is a grasp, something soft, or its own other finger."""
        now = self.now
        if (arm := self._arms.get(body)) is None:
            return None
        if other_owner >= 0:
            other = now.of[now.world.all_things[other_owner]]
            is_soft = "soft" in other.properties and "doll" not in other.properties
            is_pinched = any(body in finger for finger in arm.fingers) and all(
                now.world.contacts.robot_bodies[other.thing] & finger for finger in arm.fingers
            )
            is_grasp = is_pinched and (not other.thing.fixed or other_body != other.thing.part.body)
            return None if is_soft or is_grasp else (now.arms[arm], other)
        other_arm = self._arms.get(other_body)
        is_shut = all(body in finger or other_body in finger for finger in arm.fingers)
        if is_shut or (other_arm and other_body < body):
            return None
        return now.arms[arm], now.arms[other_arm or arm]

    def _force_n(self, contact: int) -> float:
        wrench = np.empty(6)
        mujoco.mj_contactForce(self._model, self._data, contact, wrench)
        return wrench.item(0)

    def _speed_m_s(self, number: int, head_on: bool) -> float:
        """Of the contact's two sides against each other, a step ago."""
        contact, jacobians = self._data.contact[number], np.empty((2, 3, self._model.nv))
        for geom, jacobian in zip(contact.geom.tolist(), jacobians, strict=True):
            mujoco.mj_jac(self._model, self._data, jacobian, None, contact.pos, self._bodies[geom])
        closing_m_s = (jacobians[0] - jacobians[1]) @ self.now.last_qvel
        return max(float(contact.frame[:3] @ closing_m_s), 0) if head_on else hypot(*closing_m_s)
