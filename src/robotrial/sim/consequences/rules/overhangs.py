"""A thing is left partly over a drop, or on something that is."""

from itertools import product
from math import hypot

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

DROP_M = 0.2
OVERHANG = 0.2
"""The share of its length that must be past the edge."""
_WAYS = [way for way in product((-1, 0, 1), repeat=2) if any(way)]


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
        first, second = sorted(range(3), key=lambda axis: abs(box.rot[6 + axis]))[:2]
        for along, across in _WAYS:
            share, offset_m = (1 - 2 * OVERHANG) / (hypot(along, across) if box.round else 1), [0.0] * 3
            offset_m[first], offset_m[second] = (
                share * along * box.half_m[first],
                share * across * box.half_m[second],
            )
            if self.space.beneath(box.world(offset_m), state.thing).point_m[2] < lowest_m:
                return True
        return False
