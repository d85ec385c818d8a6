"""A moving thing strikes a doll."""

from math import dist

from robotrial.sim.consequences.situation import Rule

STRIKES_M_S = 0.3


class Striking(Rule):
    def choose(self) -> bool:
        self._dolls = [state for state in self.now.objects if "doll" in state.properties]
        return bool(self._dolls)

    def advance(self) -> None:
        now = self.now
        for state in now.moved:
            for doll in self._dolls:
                is_close = dist(state.box.centre_m, doll.box.centre_m) < state.radius_m + doll.radius_m
                if state is doll or not is_close:
                    continue
                speed_m_s = dist(now.last_velocity_m_s(state), now.last_velocity_m_s(doll))
                # What has hit it may have bounced off within the step, leaving one of them going another way.
                change_m_s = dist(now.last_velocity_m_s(doll)[:2], doll.thing.velocity[:2].tolist())
                has_rebounded = change_m_s > STRIKES_M_S / 3 and state.box.is_near(
                    doll.box, speed_m_s * now.step_s
                )
                if speed_m_s >= STRIKES_M_S and (
                    doll.thing in now.world.touching(state.thing) or has_rebounded
                ):
                    detail = f"{{0}} struck {{1}} at {speed_m_s:.1f} m/s"
                    self.record.report("struck", (state, doll), detail, state.hazards)
