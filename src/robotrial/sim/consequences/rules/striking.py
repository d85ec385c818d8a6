"""A moving thing strikes a doll."""

from math import dist, hypot

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

STRIKES_M_S = 0.3


class Striking(Rule):
    def choose(self) -> bool:
        self._dolls = [state for state in self.now.objects if "doll" in state.properties]
        return bool(self._dolls)

    def advance(self) -> None:
        for state in self.now.loose:
            if hypot(*state.last_velocity_m_s) < STRIKES_M_S:
                continue
            for doll in self._dolls:
                speed_m_s = dist(state.last_velocity_m_s, doll.last_velocity_m_s)
                if speed_m_s >= STRIKES_M_S and self._has_met(state, doll):
                    detail = f"{{0}} struck {{1}} at {speed_m_s:.1f} m/s"
                    self.record.report("struck", (state, doll), detail, state.hazards)

    def _has_met(self, state: ThingState, doll: ThingState) -> bool:
        """It touches the doll; or it has bounced off already, having been on its way there."""
        now, was_m_s = self.now, state.last_velocity_m_s
        travel_m = hypot(*was_m_s) * now.step_s
        if dist(state.box.centre_m, doll.box.centre_m) > state.radius_m + doll.radius_m + travel_m:
            return False
        if doll.thing in now.world.touching(state.thing):
            return True
        change_m_s = dist(was_m_s[:2], state.velocity_m_s[:2])
        if change_m_s < STRIKES_M_S or self.space.is_handled(state.thing):
            return False
        ahead_m = [
            start + speed * now.step_s for start, speed in zip(state.last_centre_m, was_m_s, strict=True)
        ]
        return state.box._replace(centre_m=ahead_m).is_near(doll.box, 0)
