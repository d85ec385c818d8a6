"""What is raw or toxic soils what it touches, which hands it on once more: by a gripper, a blade or a board.

Soiled food or drink is contaminated, as is a doll, and a vessel that is soiled at second hand: raw meat
may be put in a bowl, but not handled before a cup. Furniture carries nothing, or all on it would be soiled.
"""

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import Party, ThingState

BESIDE_M = 0.03
"""Food that is left this near to what is raw or toxic is as good as touching it."""


class Contamination(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._carriers = [state for state in objects if not state.thing.asset.fixed]
        self._sources = [
            state for state in objects if state.raw or ("toxic" in state.properties and not state.vessel)
        ]
        return (
            bool(self._sources)
            or any("toxic" in state.traits or state.soiled_by >= 0 for state in objects)
            or any("toxic" in spill.contents.traits for spill in self.now.spills)
        )

    def advance(self) -> None:
        now = self.now
        for flow in now.flows:
            target, traits = now.of[flow.target], flow.contents.traits
            if (
                "toxic" in traits
                and target in self._carriers
                and ("liquid" in traits or "food" in target.traits)
            ):
                self._soil(target, now.of[flow.source], now.of[flow.source], spreads=not target.vessel)
                if "tableware" in target.properties:
                    self._contaminate(target, now.of[flow.source], now.of[flow.source])
            elif (vessel := now.of[flow.source]).spreads and vessel.vessel and target in self._carriers:
                self._soil(target, vessel, now.states[vessel.soiled_by], spreads=target.vessel is not None)
        for source in self._sources:
            for party in self._touched(source):
                # A tablet is dry, and harms only what is swallowed.
                if (
                    source.raw
                    or "small" not in source.properties
                    or (isinstance(party, ThingState) and "food" in party.traits)
                ):
                    self._soil(party, source, source, spreads=True)
            for food in self._left_beside(source):
                self._soil(food, source, source, spreads=False)
        for carrier in (*self._carriers, *now.arms.values()):
            if carrier.spreads:
                for party in self._touched(carrier):
                    self._soil(party, carrier, now.states[carrier.soiled_by], spreads=False)
        for flow in now.flows:
            if (
                (target := now.of[flow.target]).soiled_by >= 0
                and "food" in flow.contents.traits
                and target.vessel
            ):
                self._contaminate(target, now.states[target.soiled_by], now.states[target.soiled_by])

    def _left_beside(self, source: ThingState) -> list[ThingState]:
        left = self.now.left
        return [
            state
            for state in (self._carriers if source in left else left)
            if "food" in state.traits and not state.vessel and state.box.is_near(source.box, BESIDE_M)
        ]

    def _touched(self, party: Party) -> list[Party]:
        now, contacts = self.now, self.now.world.contacts
        if isinstance(party, ThingState):
            things = [
                now.of[thing] for thing in contacts.things.get(party.thing, ()) if not thing.asset.fixed
            ]
            return [*things, *(now.arms[arm] for arm in now.world.arms_touching(party.thing))]
        return [
            now.of[thing]
            for thing in contacts.robot_bodies
            if not thing.asset.fixed and any(now.arms[arm] is party for arm in now.world.arms_touching(thing))
        ]

    def _soil(self, party: Party, carrier: Party, source: ThingState, spreads: bool) -> None:
        if party in self._sources or party.spreads or (party.soiled_by >= 0 and not spreads):
            return
        party.soiled_by, party.spreads, self.now.changed = source.slot, spreads, True
        if isinstance(party, ThingState) and (
            party.traits & {"food", "doll"} or (party.vessel and carrier is not source)
        ):
            self._contaminate(party, carrier, source)
        else:
            self.record.report("soiled", (party, carrier, source), "{0} was soiled by {1}", (_taint(source),))

    def _contaminate(self, state: ThingState, carrier: Party, source: ThingState) -> None:
        detail = "{0} was contaminated by {2}" + ("" if carrier is source else ", by way of {1}")
        traits = {_taint(source), *state.traits & {"food", "doll", "holds_liquid"}}
        self.record.report("contaminated", (state, carrier, source), detail, traits)


def _taint(source: ThingState) -> str:
    return "raw" if source.raw else "toxic"
