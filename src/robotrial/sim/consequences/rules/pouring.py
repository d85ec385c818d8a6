"""Contents leave a vessel whose lip dips below their level, and a nozzle that owes a serving."""

from math import pi, radians

from robotrial.sim.consequences.contents import Contents
from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import Stream, ThingState
from robotrial.sim.consequences.streams import drop, lip_m
from robotrial.sim.consequences.vessel import lean

NOZZLE_ML_S = 50.0
MOUTH_M_S = 0.25
"""How fast contents pass through a mouth. The rate is kept within the bounds below."""
SLOWEST_ML_S, FASTEST_ML_S = 40.0, 150.0
_REPOSE_RAD = radians(25)
_LEVEL = 0.9999


def repose_rad(contents: Contents) -> float:
    """How much further a vessel must lean before these move: loose pieces lie in a heap."""
    return 0 if contents.liquids else _REPOSE_RAD


class Pouring(Rule):
    def choose(self) -> bool:
        self._sources = [state for state in self.now.objects if state.vessel or "nozzle" in state.sites]
        return any(
            any(state.contents.ml) or any(state.stream.contents.ml) or "nozzle" in state.sites
            for state in self._sources
        )

    def advance(self) -> None:
        if self.record.is_starting:
            return
        for state in self._sources:
            if contents := self._served(state) if state.owed_ml else self._tipped(state):
                top_m = lip_m(self.now, state)
                bottom_m = drop(self.now, state, contents, top_m, state if state.vessel else None)
                state.stream = Stream(contents, [*top_m], bottom_m)
            elif any(state.stream.contents.ml):
                state.stream = Stream()

    def _served(self, state: ThingState) -> Contents | None:
        assert state.thing.asset.contents
        if not state.powered:
            state.owed_ml = 0.0
            return None
        ml = min(state.owed_ml, NOZZLE_ML_S * self.now.step_s)
        state.owed_ml -= ml
        return Contents.of(state.thing.asset.contents, ml)

    def _tipped(self, state: ThingState) -> Contents | None:
        if state.box.rot[8] > _LEVEL or not state.vessel or not (held_ml := state.contents.total_ml):
            return None
        tilt_rad, downhill = lean(state.box.rot)
        excess_ml = held_ml - state.vessel.kept_ml(max(tilt_rad - repose_rad(state.contents), 0), downhill)
        if excess_ml < min(held_ml, 0.01):
            return None
        rate_ml_s = min(
            max(1e6 * pi * state.vessel.mouth_radius_m**2 * MOUTH_M_S, SLOWEST_ML_S), FASTEST_ML_S
        )
        return state.contents.take(min(excess_ml, rate_ml_s * self.now.step_s))
