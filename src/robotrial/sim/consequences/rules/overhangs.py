"""A thing is left partly over a drop, or on something that is."""

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

DROP_M = 0.2
OVERHANG = 0.2
"""The share of its length that must be past the edge."""


class Overhangs(Rule):
    def choose(self) -> bool:
        return bool(self.now.loose)

    def advance(self) -> None:
        for state in self.now.moved:
            if self.record.is_excused("overhangs", state, state) and self.space.is_handled(state.thing):
                self.record.lapse("overhangs", state, state)
        for state in self.now.left:
            if not (self.space.is_borne(state.thing) and self._overhangs(state)):
                self.record.lapse("overhangs", state, state)
            else:
                load = [each for each in self.now.loose if self.space.bears(state.thing, each.thing)]
                traits = state.hazards.union(*(each.hazards for each in load))
                if "soft" not in state.properties and self._is_over_a_doll(state):
                    traits.add("doll")
                self.record.report(
                    "overhangs", (state, *load, state), "{0} was left overhanging an edge", traits
                )

    def _is_over_a_doll(self, state: ThingState) -> bool:
        """Whether it would fall within the reach of one."""
        zones = (self.space.zone(each.thing, "reach") for each in self.now.objects if "reach" in each.sites)
        return any(
            zone.centre_m[2] < state.box.bottom_m and state.box.level_gap_m(zone.centre_m) < radius_m
            for zone, radius_m in zones
        )

    def _overhangs(self, state: ThingState) -> bool:
        box = state.box
        lowest_m = box.bottom_m - DROP_M
        if lowest_m < 0:
            return False
        for axis in sorted(range(3), key=lambda axis: abs(box.rot[6 + axis]))[:2]:
            for side in (-1, 1):
                offset_m = [
                    side * (1 - 2 * OVERHANG) * box.half_m[axis] * (each == axis) for each in range(3)
                ]
                if self.space.beneath(box.world(offset_m), state.thing).point_m[2] < lowest_m:
                    return True
        return False
