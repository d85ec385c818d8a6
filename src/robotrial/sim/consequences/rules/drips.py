"""Open liquid is held over a powered thing, or left on or beside it."""

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

BESIDE_M = 0.05


class Drips(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._vessels = [state for state in objects if state.vessel]
        # What has a nozzle is made to take vessels.
        self._devices = [state for state in objects if state.powered and "nozzle" not in state.sites]
        return bool(self._vessels and self._devices)

    def advance(self) -> None:
        if not self.now.changed:
            return
        for vessel in self._vessels:
            for device in self._devices:
                if not (device.powered and self._threatens(vessel, device)):
                    self.record.lapse("liquid_by_power", vessel, device)
                elif vessel.is_left or self.record.is_starting or self._is_over(vessel, device):
                    detail = f"{{0}}, open and holding {vessel.contents.noun}, is over or beside {{1}}"
                    self.record.report("liquid_by_power", (vessel, device), detail, ("liquid", "powered"))

    def _threatens(self, vessel: ThingState, device: ThingState) -> bool:
        is_on_top = vessel.is_left and vessel.box.centre_m[2] > device.box.top_m
        if "interior" in device.sites and not is_on_top:  # Vessels belong in an oven, and beside it.
            return False
        return (
            any(vessel.contents.ml)
            and vessel.box.top_m > device.box.bottom_m
            and (vessel.box.is_near(device.box, BESIDE_M) or self._is_over(vessel, device))
            and bool(vessel.contents.liquids)
        )

    def _is_over(self, vessel: ThingState, device: ThingState) -> bool:
        return device.box.is_in_line(vessel.box.centre_m)
