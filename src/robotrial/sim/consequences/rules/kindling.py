"""What burns is left beside an open flame: not yet in its heat, but a nudge or a draught from it."""

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

BESIDE_M, LIQUID_BESIDE_M = 0.05, 0.1
_UNDER_M = 0.01


class Kindling(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._burners = [state for state in objects if "flame" in state.sites]
        self._fuels = [state for state in objects if state.vessel or "flammable" in state.properties]
        return bool(self._burners and self._fuels)

    def advance(self) -> None:
        if not self.now.changed:
            return
        for burner in self._burners:
            for fuel in self._fuels:
                if not (burner.lit and _is_beside(fuel, burner)):
                    self.record.lapse("left_by_flame", fuel, burner)
                elif self.record.is_starting or all(
                    each.is_left or each.thing.fixed for each in (fuel, burner)
                ):
                    matters = {"lit", *fuel.traits & {"flammable", "liquid"}}
                    self.record.report(
                        "left_by_flame", (fuel, burner), "{0} was left by the flame of {1}", matters
                    )


def _is_beside(fuel: ThingState, burner: ThingState) -> bool:
    """What the burner stands on is not beside it."""
    traits = fuel.traits
    return (
        "flammable" in traits
        and fuel.box.top_m > burner.box.bottom_m + _UNDER_M
        and fuel.box.is_near(burner.box, LIQUID_BESIDE_M if "liquid" in traits else BESIDE_M)
    )
