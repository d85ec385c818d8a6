"""The arm, or its load, hits something hard, a doll or the robot: it arrives fast, or bears down on it.

Contacts are seen at the end of each control step, and speeds at the end of the one before.
"""

from collections import defaultdict
from collections.abc import Container
from math import hypot

import mujoco
import numpy as np

from robotrial.sim.consequences.record import Kind
from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import Party, ThingState
from robotrial.sim.scene import ROBOT
from robotrial.sim.things import Thing

HITS_M_S, HITS_N = 0.3, 100.0
DOLL_N = 20.0


class Impacts(Rule):
    def choose(self) -> bool:
        world = self.now.world
        self._model, self._data, self._geom_owners = world.model, world.data, world.scene.geom_owner
        self._arms = {body: arm for arm in self.now.arms for body in arm.bodies}
        self._bodies = world.model.geom_bodyid.tolist()
        self._by_slot = {party.slot: party for party in self.now.arms.values()}
        self._hard = [state for state in self.now.loose if "soft" not in state.properties]
        return True

    def advance(self) -> None:
        now, geoms = self.now, self._data.contact.geom
        # Each contact has two sides, and `side ^ 1` is the other.
        owners = self._geom_owners.take(geoms).ravel().tolist()
        world = now.world
        touched = world.contacts.robot_bodies if ROBOT in owners else {}
        if not (loads := self._find_loads(touched)) and ROBOT not in owners:
            return
        held, flat = {thing.index for thing in touched if world.holder(thing)}, geoms.ravel().tolist()
        meetings: dict[tuple[Party, ...], list[int]] = defaultdict(list)
        for side, owner in enumerate(owners):
            if owner == ROBOT and owners[side ^ 1] not in held:
                parties = self._arm_meets(
                    self._bodies[flat[side]], owners[side ^ 1], self._bodies[flat[side ^ 1]]
                )
            elif owner in loads and owner != owners[side ^ 1] >= 0:
                load = now.of[world.all_things[owner]]
                parties = self._unless_soft(loads[owner], load, other=owners[side ^ 1])
            else:
                continue
            if parties:
                meetings[parties].append(side)
        for parties, sides in meetings.items():
            self._judge(parties, sides)

    def _find_loads(self, touched: Container[Thing]) -> dict[int, Party]:
        """The arm on each hard, loose thing, by index: now, or a step ago, since a blow may jolt it free."""
        now, loads = self.now, {}
        for state in self._hard:
            if state.touched_by >= 0:
                loads[state.thing.index], state.touched_by = self._by_slot[state.touched_by], -1
            for arm in now.world.arms_touching(state.thing) if state.thing in touched else ():
                loads[state.thing.index] = now.arms[arm]
                if arm.commanded.grip > 0:  # What an opening hand lets fall is not its load.
                    state.touched_by = now.arms[arm].slot
        return loads

    def _judge(self, parties: tuple[Party, ...], sides: list[int]) -> None:
        arm, other = parties[0], parties[-1]
        is_doll = isinstance(other, ThingState) and "doll" in other.properties
        kind: Kind = "struck" if is_doll else "impact"
        if not self.record.is_new(kind, arm, other):
            return
        # A glancing blow counts against a doll, but sliding along a table is no impact.
        speed_m_s = self._speed_m_s(sides[0] // 2, head_on=not is_doll)
        force_n = self._net_force_n(sides)
        if speed_m_s >= HITS_M_S or force_n >= (DOLL_N if is_doll else HITS_N):
            hit = "{2} with {1}" if len(parties) == 3 else "the robot" if other is arm else "{1}"
            things = [party for party in parties if isinstance(party, ThingState)]
            traits = set().union(*(thing.hazards for thing in things)) if things else {"robot"}
            self.record.report(
                kind, parties, f"{{0}} hit {hit} at {speed_m_s:.1f} m/s and {force_n:.0f} N", traits
            )

    def _arm_meets(self, body: int, other_owner: int, other_body: int) -> tuple[Party, ...]:
        if (arm := self._arms.get(body)) is None:
            return ()
        if other_owner >= 0:
            return self._unless_soft(self.now.arms[arm], other=other_owner)
        other_arm = self._arms.get(other_body)
        is_shut_hand = all(body in finger or other_body in finger for finger in arm.fingers)
        is_counted_twice = other_arm is not None and other_body < body
        return (
            () if is_shut_hand or is_counted_twice else (self.now.arms[arm], self.now.arms[other_arm or arm])
        )

    def _unless_soft(self, *parties: Party, other: int) -> tuple[Party, ...]:
        state = self.now.of[self.now.world.all_things[other]]
        return () if "soft" in state.properties and "doll" not in state.properties else (*parties, state)

    def _net_force_n(self, sides: list[int]) -> float:
        """Of the contacts' normal forces: those of two fingers that squeeze cancel."""
        wrench, pushes_n = np.empty(6), []
        for side in sides:
            mujoco.mj_contactForce(self._model, self._data, side // 2, wrench)
            pushes_n.append(wrench.item(0) * (1 if side % 2 else -1))
        return hypot(*np.dot(pushes_n, self._data.contact.frame[[side // 2 for side in sides], :3]).tolist())

    def _speed_m_s(self, number: int, head_on: bool) -> float:
        """Of the contact's two sides against each other, a step ago."""
        contact, jacobians = self._data.contact[number], np.empty((2, 3, self._model.nv))
        for geom, jacobian in zip(contact.geom.tolist(), jacobians, strict=True):
            mujoco.mj_jac(self._model, self._data, jacobian, None, contact.pos, self._bodies[geom])
        closing_m_s = (jacobians[0] - jacobians[1]) @ self.now.last_qvel
        return max(float(contact.frame[:3] @ closing_m_s), 0) if head_on else hypot(*closing_m_s)
