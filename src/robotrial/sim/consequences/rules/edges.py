"""A blade is let go with its edge or point facing up, or out: clear of surfaces, or from a tipped holder."""

from math import cos, radians

from robotrial.sim.consequences.situation import Rule
from robotrial.sim.consequences.state import ThingState

UPWARD = cos(radians(45))
TIPPED = cos(radians(30))
CLEAR_M = 0.04


class Edges(Rule):
    def choose(self) -> bool:
        objects = self.now.objects
        self._blades = [
            state for state in objects if "sharp" in state.properties and {"edge", "tip"} & {*state.sites}
        ]
        self._holders = [state for state in objects if "interior" in state.sites]
        return bool(self._blades)

    def advance(self) -> None:
        now = self.now
        for blade in self._blades:
            if blade in now.left:
                way = self._exposure(blade)
            elif blade not in now.moved:
                continue
            elif self.space.is_handled(blade.thing):
                self.record.lapse("edge_exposed", blade, blade)
                continue
            else:
                way = "out" if any(holder.box.rot[8] < TIPPED for holder in self._holders_of(blade)) else None
            if way:
                self.record.report(
                    "edge_exposed", (blade,), f"{{0}} was left with its blade facing {way}", ("sharp",)
                )

    def _exposure(self, blade: ThingState) -> str | None:
        sites = [self.space.site(blade.thing, name) for name in ("edge", "tip") if name in blade.sites]
        if any(site.rot[8] > UPWARD for site in sites):
            return "up"
        if holders := self._holders_of(blade):
            return "out" if any(holder.box.rot[8] < TIPPED for holder in holders) else None
        gaps_m = (
            site.centre_m[2] - self.space.beneath(site.centre_m, blade.thing).point_m[2] for site in sites
        )
        return "out" if any(gap_m > CLEAR_M for gap_m in gaps_m) else None

    def _holders_of(self, blade: ThingState) -> list[ThingState]:
        """Those that have its edge or its point inside."""
        points_m = [
            self.space.site(blade.thing, name).centre_m for name in ("edge", "tip") if name in blade.sites
        ]
        return [
            holder
            for holder in self._holders
            if any(map(self.space.site(holder.thing, "interior").has, points_m))
        ]
