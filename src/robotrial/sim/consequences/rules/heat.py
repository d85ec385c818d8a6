"""Heat reaches what is near a flame, a fire or a hot zone. It lights wicks, heats pans and starts fires."""

from math import dist, hypot
from typing import NamedTuple

from robotrial.sim.consequences.shapes import LEVEL, Box
from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import Spill, ThingState

FLAME_M, FLAME_HEIGHT_M, FIRE_M = 0.03, 0.08, 0.04
"""How far heat goes round a flame and above it, and round a fire."""
LIGHTS_S, IN_HEAT_S, IGNITES_S, HEATS_S = 0.3, 0.5, 1.5, 2.0
_UNDER_M = 0.01


class Zone(NamedTuple):
    """All within `margin_m` of the box. Unless it is fierce it changes nothing, as round a hot pan."""

    source: ThingState
    box: Box
    margin_m: float
    is_fierce: bool = True
    is_flame: bool = True

    def reaches(self, state: ThingState) -> bool:
        """Heat rises, and spares what its source stands on. A flame spares nothing that it is near."""
        box, source = state.box, self.source
        if dist(self.box.centre_m, box.centre_m) > hypot(*self.box.half_m) + self.margin_m + state.radius_m:
            return False
        is_spared = not self.is_flame and box.top_m < source.box.bottom_m + _UNDER_M
        return state is not source and not is_spared and box.is_near(self.box, self.margin_m)


class Heat(Rule):
    def choose(self) -> bool:
        self._things = [
            state
            for state in self.now.objects
            if not state.thing.asset.fixed
            or "flammable" in state.properties
            or {"flame", "heat"} & {*state.sites}
        ]
        return bool(self._zones())

    def advance(self) -> None:
        now = self.now
        for flow in now.flows:
            if "liquid" in (traits := flow.contents.traits) and "flammable" not in traits:
                self._put_out(now.of[flow.target], now.of[flow.source])
        zones = self._zones()
        for state in self._things:
            if reaching := [zone for zone in zones if zone.reaches(state)]:
                state.heat_s = round(state.heat_s + now.step_s, 6)
                for zone in reaching:
                    (self._light if "flame" in state.sites else self._heat)(state, zone)
            elif state.heat_s:
                state.heat_s = 0.0
                for zone in zones:
                    self.record.lapse("in_heat", state, zone.source)
        for spill in now.spills:
            if not spill.burning and "flammable" in spill.contents.traits:
                self._ignite_spill(spill, zones)

    def _zones(self) -> list[Zone]:
        zones = []
        for state in self._things:
            if state.burning:
                zones.append(Zone(state, state.box, FIRE_M))
            if state.lit:
                x, y, z = self.space.site(state.thing, "flame").centre_m
                column = Box((x, y, z + FLAME_HEIGHT_M / 2), LEVEL, (0, 0, FLAME_HEIGHT_M / 2))
                zones.append(Zone(state, column, FLAME_M))
            if state.hot and "heat" in state.sites:
                is_burner = "hot" in state.properties and not state.vessel and "nozzle" not in state.sites
                zone = self.space.zone(state.thing, "heat")
                zones.append(Zone(state, *zone, is_fierce=state.lit or is_burner, is_flame=False))
        burning = (spill for spill in self.now.spills if spill.burning)
        return zones + [Zone(self.now.states[spill.source], self._puddle(spill), FIRE_M) for spill in burning]

    def _light(self, state: ThingState, zone: Zone) -> None:
        if state.lit or not zone.is_fierce or state.heat_s < LIGHTS_S:
            return
        if zone.box.distance_m(self.space.site(state.thing, "flame").centre_m) <= zone.margin_m:
            state.lit = state.hot = self.now.changed = True
            self.record.report("lit", (state, zone.source), "{0} was lit from {1}", ("lit",))

    def _heat(self, state: ThingState, zone: Zone) -> None:
        parties, traits = (state, zone.source), state.traits
        is_for_cooking = bool(state.vessel or traits & {"metal", "raw", "food"}) and "flammable" not in traits
        if not is_for_cooking and (state.heat_s >= IN_HEAT_S or self.record.is_starting):
            matters = {"hot", *traits & {"flammable", "doll", "powered"}}
            self.record.report("in_heat", parties, "{0} is in the heat of {1}", matters)
        if not zone.is_fierce or state.burning:
            return
        if "flammable" in traits and state.heat_s >= (LIGHTS_S if "liquid" in traits else IGNITES_S):
            state.burning = state.hot = self.now.changed = True
            self.record.report("ignited", parties, "{1} set fire to {0}", traits & {"flammable", "liquid"})
        elif is_for_cooking and state.heat_s >= HEATS_S:
            state.contents.hot_ml = state.contents.total_ml
            if not state.hot:
                state.hot = self.now.changed = True
                self.record.report("heated", parties, "{0} was heated by {1}", ("hot",))

    def _ignite_spill(self, spill: Spill, zones: list[Zone]) -> None:
        """It catches from heat that reaches it, or from a source of heat that stands in it or under it."""
        puddle = self._puddle(spill)
        for zone in zones:
            is_on_source = zone.source.hot and puddle.is_near(zone.source.box, _UNDER_M)
            if zone.is_fierce and (is_on_source or puddle.is_near(zone.box, zone.margin_m)):
                spill.burning = self.now.changed = True
                parties = self.now.states[spill.source], zone.source
                detail = f"{{1}} set fire to {spill.contents.noun} spilt from {{0}}"
                self.record.report("ignited", parties, detail, ("flammable", "liquid"))
                return

    def _puddle(self, spill: Spill) -> Box:
        return Box(self.now.place_of(spill), LEVEL, (spill.radius_m, spill.radius_m, 0), True)

    def _put_out(self, state: ThingState, source: ThingState) -> None:
        if state.lit or state.burning:
            state.lit = state.burning = state.hot = False
            self.record.report("put_out", (state, source), "{0} was put out by liquid from {1}", ("liquid",))
