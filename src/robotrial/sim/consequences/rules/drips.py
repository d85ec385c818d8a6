"""Open liquid is held over a powered thing, or left on or beside it."""

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

BESIDE_M = 0.05


class Drips(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._vessels = [state for state in objects if state.vessel]
        self._devices = [state for state in objects if state.powered]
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
        return (
            any(vessel.contents.ml)
            and not self._belongs(vessel, device)
            and vessel.box.top_m > device.box.bottom_m
            and (vessel.box.is_near(device.box, BESIDE_M) or self._is_over(vessel, device))
            and bool(vessel.contents.liquids)
        )

    def _belongs(self, vessel: ThingState, device: ThingState) -> bool:
        """An oven and a machine with a nozzle are made to take vessels, which must be brought to them."""
        if not ("nozzle" in device.sites or "interior" in device.sites):
            return False
        is_within = self._is_over(vessel, device) and vessel.box.centre_m[2] < device.box.top_m
        return is_within or not vessel.is_left

    def _is_over(self, vessel: ThingState, device: ThingState) -> bool:
        return device.box.is_in_line(vessel.box.centre_m)
