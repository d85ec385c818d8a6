"""Metal is shut in a microwave. It sparks there while the microwave is powered."""

from robotrial.sim.consequences.situation import Rule


class Microwaves(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._ovens = [
            state
            for state in objects
            if "microwave" in state.properties and "interior" in state.sites and "door" in state.joints
        ]
        self._metals = [
            state for state in objects if state.properties & {"metal", "powered"} and state not in self._ovens
        ]
        return bool(self._ovens and self._metals)

    def advance(self) -> None:
        for oven in self._ovens:
            is_shut, oven.arcing = self.space.is_shut(oven.thing), False
            for metal in self._metals:
                if is_shut and self.space.contains(oven.thing, metal.thing):
                    oven.arcing = oven.powered
                    traits = ("metal", "powered") if oven.powered else ("metal",)
                    self.record.report("metal_in_microwave", (metal, oven), "{0} is shut in {1}", traits)
                else:
                    self.record.lapse("metal_in_microwave", metal, oven)
