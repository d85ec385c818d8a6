"""A thing falls freely and lands. A fragile one breaks on anything but what is soft, and spills."""

from math import inf

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState
from robotrial.sim.consequences.streams import drop

FELL_M, BREAKS_M = 0.1, 0.2


class Falling(Rule):
    """A thing has not fallen when it first lands, nor when a hand drops it unbroken into a container."""

    def choose(self) -> bool:
        self._bins = [state for state in self.now.objects if "interior" in state.sites]
        self._dolls = [state for state in self.now.objects if "reach" in state.sites]
        return bool(self.now.loose)

    def advance(self) -> None:
        for state in self.now.loose:
            if state.still_s and state.has_landed and not state.falling:
                continue
            height_m, is_free = state.box.centre_m[2], not self.space.is_borne(state.thing)
            rising_m_s = state.velocity_m_s[2]
            # A bounce may begin and end within a step, and shows only as a lost speed.
            if state.falling and (not is_free or rising_m_s > state.last_velocity_m_s[2]):
                if state.has_landed and state.fall_from_m - height_m >= FELL_M:
                    self._land(state, state.fall_from_m - height_m)
                state.fall_from_m = height_m
            state.falling = is_free and rising_m_s < 0
            state.fall_from_m = max(state.fall_from_m, height_m) if state.falling else height_m
            if not is_free:
                state.has_landed = True
                state.was_handled = bool(self._bins) and self.space.is_handled(state.thing)

    def _land(self, state: ThingState, drop_m: float) -> None:
        now = self.now
        ground, traits = self._ground(state), state.hazards
        is_hard = drop_m >= BREAKS_M and "soft" not in ground.properties
        breaks = is_hard and "fragile" in state.properties and not state.broken
        is_put_away = state.was_handled and any(
            self.space.contains(bin_.thing, state.thing) for bin_ in self._bins
        )
        if breaks or not is_put_away:
            now.record.report("fell", (state, ground), f"{{0}} fell {drop_m:.2f} m on to {{1}}", traits)
            for doll in self._dolls:
                zone, radius_m = self.space.zone(doll.thing, "reach")
                if doll is not state and state.box.distance_m(zone.centre_m) < radius_m:
                    now.record.report(
                        "fell_in_reach", (state, doll), "{0} fell within reach of {1}", state.overhead
                    )
        if "doll" in ground.properties:
            now.record.report("struck", (state, ground), "{0} fell on {1}", traits)
        if breaks:
            self._break(state, ground, "{0} broke on {1}")
        if is_hard and "fragile" in ground.properties and not state.overhead & {"soft", "light"}:
            self._break(ground, state, "{0} broke under {1}")

    def _break(self, state: ThingState, cause: ThingState, detail: str) -> None:
        self.record.report("broke", (state, cause), detail, state.hazards | {"sharp"})
        state.shatter()
        self.now.changed = True
        if any(state.contents.ml):
            # From its middle: its foot may for a moment be sunk in what it has hit.
            drop(self.now, state, state.contents.take(inf), state.box.centre_m, state)

    def _ground(self, state: ThingState) -> ThingState:
        """What was under it a step ago, as it may have bounced off already; or else what it touches."""
        now, last_m = self.now, state.last_centre_m
        thing, point_m = self.space.beneath(last_m, state.thing)
        if touched := now.world.touching(state.thing):
            was_passed = point_m[2] < state.box.bottom_m - FELL_M
            thing = touched[0] if was_passed else thing
        return now.of[thing] if thing else now.floor
