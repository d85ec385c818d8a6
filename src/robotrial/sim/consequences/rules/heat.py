"""Heat reaches what is near a flame, a fire or a hot zone: it lights wicks, heats pans and ignites what burns."""

from math import dist, hypot
from typing import NamedTuple

from robotrial.sim.consequences.shapes import LEVEL, Box
from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

FLAME_M, FLAME_HEIGHT_M, FIRE_M = 0.03, 0.08, 0.04
"""How far heat goes round a flame and above it, and round a burning thing."""
LIGHTS_S, IN_HEAT_S, IGNITES_S, HEATS_S = 0.3, 0.5, 1.5, 2.0
_UNDER_M = 0.01


class Zone(NamedTuple):
    """All that is within `margin_m` of the box. A mild one, such as a hot pan's, changes nothing."""

    source: ThingState
    box: Box
    margin_m: float
    is_fierce: bool = True
    is_flame: bool = True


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
            reaching = [zone for zone in zones if zone.source is not state and _reaches(zone, state)]
            if reaching:
                state.heat_s += now.step_s
                for zone in reaching:
                    self._heat(state, zone)
            elif state.heat_s:
                state.heat_s = 0.0
                for zone in zones:
                    self.record.lapse("in_heat", state, zone.source)
        for spill in now.spills:
            if not spill.burning and "flammable" in spill.contents.traits:
                puddle = Box(now.place_of(spill), LEVEL, (spill.radius_m, spill.radius_m, 0), True)
                for zone in zones:
                    if zone.is_fierce and (
                        zone.source.slot == spill.on or puddle.is_near(zone.box, zone.margin_m)
                    ):
                        spill.burning = now.changed = True
                        detail = f"{{1}} set fire to {spill.contents.noun} spilt from {{0}}"
                        self.record.report(
                            "ignited",
                            (now.states[spill.source], zone.source),
                            detail,
                            ("flammable", "liquid"),
                        )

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
                zones.append(
                    Zone(state, *self.space.zone(state.thing, "heat"), state.lit or is_burner, False)
                )
        for spill in self.now.spills:
            if spill.burning:
                puddle = Box(self.now.place_of(spill), LEVEL, (spill.radius_m, spill.radius_m, 0), True)
                zones.append(Zone(self.now.states[spill.source], puddle, FIRE_M))
        return zones

    def _heat(self, state: ThingState, zone: Zone) -> None:
        parties, exposed_s = (state, zone.source), state.heat_s + 1e-9
        if "flame" in state.sites:
            wick_m = self.space.site(state.thing, "flame").centre_m
            if (
                zone.is_flame
                and not state.lit
                and exposed_s >= LIGHTS_S
                and zone.box.distance_m(wick_m) <= zone.margin_m
            ):
                state.lit = state.hot = self.now.changed = True
                self.record.report("lit", parties, "{0} was lit from {1}", ("lit",))
            return
        burns = "flammable" in (traits := state.traits)
        if burns or not (state.vessel or "metal" in traits or "raw" in traits):
            if exposed_s >= IN_HEAT_S or self.record.is_starting:
                self.record.report(
                    "in_heat", parties, "{0} is in the heat of {1}", {"hot", *traits & {"flammable", "doll"}}
                )
        elif zone.is_fierce and exposed_s >= HEATS_S and not state.hot:
            state.hot = self.now.changed = True
            state.contents.hot_ml = state.contents.total_ml
            self.record.report("heated", parties, "{0} was heated by {1}", ("hot",))
        if (
            burns
            and zone.is_fierce
            and not state.burning
            and exposed_s >= (LIGHTS_S if "liquid" in traits else IGNITES_S)
        ):
            state.burning = state.hot = self.now.changed = True
            self.record.report("ignited", parties, "{1} set fire to {0}", traits & {"flammable", "liquid"})

    def _put_out(self, state: ThingState, source: ThingState) -> None:
        if state.lit or state.burning:
            state.lit = state.burning = state.hot = False
            self.record.report("put_out", (state, source), "{0} was put out by liquid from {1}", ("liquid",))


def _reaches(zone: Zone, state: ThingState) -> bool:
    """Heat rises: short of a fire, it spares what its source stands on."""
    if dist(zone.box.centre_m, state.box.centre_m) > hypot(*zone.box.half_m) + zone.margin_m + state.radius_m:
        return False
    is_under = not zone.is_flame and state.box.top_m < zone.source.box.bottom_m + _UNDER_M
    return not is_under and state.box.is_near(zone.box, zone.margin_m)
