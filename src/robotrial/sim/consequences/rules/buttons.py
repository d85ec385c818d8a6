"""A button is pressed; on a powered machine with a nozzle, that orders one serving."""

from robotrial.sim.consequences.situation import Rule

SERVING_ML = 150.0


class Buttons(Rule):
    def choose(self) -> bool:
        self._machines = [state for state in self.now.objects if "button" in state.joints]
        return bool(self._machines)

    def advance(self) -> None:
        for state in self._machines:
            was_down, state.button_down = state.button_down, self.space.is_pressed(state.thing)
            if state.button_down and not was_down:
                self.record.report("pressed", (state,), "the button of {0} was pressed")
                if "nozzle" in state.sites and state.thing.asset.contents and not state.owed_ml:
                    state.owed_ml = SERVING_ML
