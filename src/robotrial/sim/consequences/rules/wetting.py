"""Liquid wets what it lands on, and what stands in its puddle or its vessel. A wet powered thing shorts."""

from math import dist

from robotrial.sim.consequences.contents import Contents
from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState
from robotrial.sim.consequences.streams import level_m

PADDLING_M = 0.008
"""A thing whose underside is this near to a puddle's height stands in it."""


class Wetting(Rule):
    def choose(self) -> bool:
        now = self.now
        self._vessels = [state for state in now.objects if state.vessel]
        return bool(now.spills) or any(
            any(each.contents.ml) or "nozzle" in each.sites for each in now.objects
        )

    def advance(self) -> None:
        now = self.now
        if not now.changed:
            return
        for spill in now.spills:
            source = now.states[spill.source]
            if source.slot == spill.on and "nozzle" in source.sites:
                continue
            self._wet(now.states[spill.on], source, spill.contents)
            centre_m, radius_m = now.place_of(spill), spill.radius_m
            for state in now.objects if now.flows else now.moved:
                is_level = not state.wet and abs(state.box.bottom_m - centre_m[2]) < PADDLING_M
                if is_level and state.box.level_gap_m(centre_m) < radius_m:
                    self._wet(state, source, spill.contents)
        for flow in now.flows:
            if flow.source is not flow.target and not now.of[flow.target].can_hold:
                self._wet(now.of[flow.target], now.of[flow.source], flow.contents)
        for vessel in self._vessels:
            if any(vessel.contents.ml):
                for state in now.loose if now.flows else now.moved:
                    if self._is_dipped(state, vessel):
                        self._wet(state, vessel, vessel.contents)

    def _is_dipped(self, state: ThingState, vessel: ThingState) -> bool:
        if state is vessel or state.wet or dist(state.box.centre_m, vessel.box.centre_m) > vessel.radius_m:
            return False
        return self.space.contains(vessel.thing, state.thing) and state.box.bottom_m < level_m(
            self.now, vessel
        )

    def _wet(self, state: ThingState, source: ThingState, contents: Contents) -> None:
        if state.wet or not contents.liquids:
            return
        state.wet = True
        traits = {*contents.traits, *state.properties & {"doll"}}
        self.record.report("wetted", (state, source), f"{{0}} was wetted with {contents.noun}", traits)
        if state.powered:
            state.powered, state.shorted = False, True
            detail = f"{{0}} shorted, wet with {contents.noun}"
            self.record.report("shorted", (state, source), detail, ("liquid", "powered"))
