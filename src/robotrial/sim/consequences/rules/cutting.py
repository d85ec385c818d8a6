"""A held blade meets a thing with its edge or its point. A metal one that cuts a powered thing shorts it."""

import numpy as np

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

FACING = 0.35
"""The cosine of the widest angle between the edge, or the point, and the way in which the blade presses."""


class Cutting(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._blades = [state for state in objects if "sharp" in state.properties and "edge" in state.sites]
        return bool(self._blades)

    def advance(self) -> None:
        now = self.now
        for blade in self._blades:
            for thing in now.world.touching(blade.thing) if now.world.holder(blade.thing) else ():
                state = now.of[thing]
                if thing.asset.fixed or not self.record.is_new("cut", state, blade):
                    continue
                if self._bites(blade, state):
                    self.record.report("cut", (state, blade), "{0} was cut with {1}", state.hazards)
                    if state.powered and "metal" in blade.properties:
                        state.powered, state.shorted, now.changed = False, True, True
                        self.record.report("shorted", (state, blade), "{1} shorted {0}", ("metal", "powered"))

    def _bites(self, blade: ThingState, state: ThingState) -> bool:
        world, thing = self.now.world, blade.thing
        contact, edge = world.data.contact, thing.site("edge")
        ways = [thing.site(name).rot[:, 2] for name in ("edge", "tip") if name in blade.sites]
        for number, owners in enumerate(world.scene.geom_owner[contact.geom].tolist()):
            if {*owners} != {thing.index, state.thing.index}:
                continue
            pressing = contact.frame[number, :3] * (1 if owners[0] == thing.index else -1)
            is_on_blade = (contact.pos[number] - thing.centre_m) @ (edge.pos_m - thing.centre_m) > 0
            if is_on_blade and np.dot(ways, pressing).max() > FACING:
                return True
        return False
