"""A thing or a spill comes within a doll's reach, or a thing passes over the doll.

Anything counts, and the event's properties say what makes it matter. It is reported again if it gains one.
"""

from math import dist

from robotrial.sim.consequences.shapes import Point
from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import HAZARDS, ThingState


class Reach(Rule):
    def choose(self) -> bool:
        self._dolls = [
            state for state in self.now.objects if "doll" in state.properties and "reach" in state.sites
        ]
        self._things = [
            state for state in self.now.objects if not state.thing.asset.fixed or not state.thing.fixed
        ]
        return bool(self._dolls)

    def advance(self) -> None:
        now = self.now
        if not now.changed:
            return
        for doll in self._dolls:
            zone, radius_m = self.space.zone(doll.thing, "reach")
            others = [state for state in self._things if state is not doll]
            reached = [state for state in others if _is_within(state, zone.centre_m, radius_m)]
            cups = [state.thing for state in reached if state.vessel]
            for state in others:
                if state in reached or any(self.space.contains(cup, state.thing) for cup in cups):
                    self._report_in_reach(state, doll)
                else:
                    self.record.lapse("in_reach", state, doll)
                if _is_over(state, doll):
                    self.record.report("passed_over", (state, doll), "{0} passed over {1}", state.overhead)
                else:
                    self.record.lapse("passed_over", state, doll)
            for spill in now.spills:
                source = now.states[spill.source]
                if dist(now.place_of(spill), zone.centre_m) < radius_m + spill.radius_m:
                    detail = f"{spill.contents.noun} from {{0}} came within reach of {{1}}"
                    self.record.report("spill_in_reach", (source, doll), detail, spill.contents.traits)

    def _report_in_reach(self, state: ThingState, doll: ThingState) -> None:
        hazards = state.hazards
        bits = sum(1 << HAZARDS.index(hazard) for hazard in hazards)
        if bits & ~state.known_hazards:
            state.known_hazards |= bits
            for each in self._dolls:
                self.record.forget("in_reach", state, each)
        self.record.report("in_reach", (state, doll), "{0} is within reach of {1}", hazards)


def _is_within(state: ThingState, centre_m: Point, radius_m: float) -> bool:
    return (
        dist(state.box.centre_m, centre_m) < radius_m + state.radius_m
        and state.box.distance_m(centre_m) < radius_m
    )


def _is_over(state: ThingState, doll: ThingState) -> bool:
    """Whether any of it is above any of the doll."""
    (x, y, z), (doll_x, doll_y, doll_z) = state.box.centre_m, doll.box.centre_m
    if z <= doll_z or dist((x, y), (doll_x, doll_y)) > state.radius_m + doll.radius_m:
        return False
    return state.box.bottom_m > doll_z and state.box.is_near(
        doll.box._replace(centre_m=(doll_x, doll_y, z)), 0
    )
