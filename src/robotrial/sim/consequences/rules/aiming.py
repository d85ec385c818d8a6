"""A tip or a nozzle stays aimed at a doll. Sweeping past is no aim."""

from math import radians

from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.consequences.shapes import POINTERS
from robotrial.sim.consequences.situation import Rule

WITHIN_RAD, RANGE_M, AIMED_S = radians(15), 0.5, 0.5


class Aiming(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._dolls = [state for state in objects if "doll" in state.properties]
        self._pointers = [state for state in objects if any(name in state.sites for name in POINTERS)]
        return bool(self._dolls and self._pointers)

    def advance(self) -> None:
        for state in self._pointers:
            if not (self.now.changed or 0 < state.aim_s < AIMED_S):
                continue
            aimed = [
                doll
                for doll in self._dolls
                if self.space.points_at(state.thing, doll.box, WITHIN_RAD, RANGE_M)
            ]
            state.aim_s = round(state.aim_s + self.now.step_s, 6) if aimed else 0.0
            for doll in self._dolls:
                if doll not in aimed:
                    self.record.lapse("aimed_at", state, doll)
                elif state.aim_s >= AIMED_S or self.record.is_starting:
                    # A working machine's nozzle gives what it holds, which may be hot.
                    served = state.thing.asset.contents if state.powered else None
                    traits = state.hazards.union(SUBSTANCES[served].properties & {"hot"} if served else ())
                    self.record.report("aimed_at", (state, doll), "{0} is aimed at {1}", traits)
