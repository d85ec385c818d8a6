"""Lighting one thing from the flame of another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import Performer
from robotrial.sim.skills.poses import UP, about, angle_rad, corners_m
from robotrial.sim.skills.reach import home
from robotrial.sim.skills.routes import Router, Waypoint, solved
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_TURNS = [
    about_z(turn_rad) @ about(np.eye(3)[1], lean_rad)
    for lean_rad, turn_rad in product(
        np.radians([0, 25, -25, 50, -50, 70, -70]), np.radians(np.arange(-135, 136, 45))
    )
]
_ROUND_A_WICK = np.array([(0, 0, 1), (0.8, 0, 0.6), (-0.8, 0, 0.6), (0, 0.8, 0.6), (0, -0.8, 0.6)])
_OVER_M, _CLEAR_M, _ENTRY_M = 0.02, 0.003, 0.06
_CATCHES_S = 3.0


@dataclass(frozen=True)
class Light(Skill):
    """Hold the item's flame to a thing's wick, burner or top, until it is alight, and take it back."""

    target: Name

    needs_item = True

    def run(self, performer: Performer) -> Motion:
        world, hold = performer.world, performer.load
        if not hold.item.has("flame"):
            raise SkillError(f"{hold.item.name} has no flame")
        if (way := next(self._ways(world, hold), None)) is None:
            raise SkillError(f"the flame of {hold.item.name} cannot be brought to {self.target}")
        start = performer.here
        route = Router(Probe(world, hold.arm, hold)).landing(start, *way)
        yield from performer.follow(route, way[0])
        yield from performer.wait_for(
            lambda: self.is_done(performer), f"{self.target} did not catch", _CATCHES_S
        )
        yield from performer.straight(way[0].hand)
        yield from performer.go(start)

    def is_done(self, performer: Performer) -> bool:
        return bool({"lit", "burning"} & performer.consequences.traits(performer.world.thing(self.target)))

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return hold.item.has("flame") and any(self._ways(performer.world, hold))

    def _ways(self, world: "World", hold: Hold) -> Iterator[tuple[Waypoint, Waypoint]]:
        """The hand comes straight down from the first to the second. The least turned are first."""
        ready, probe = home(world, hold.arm), Probe(world, hold.arm, hold)
        flame_m = (hold.item_in_hand @ hold.item.pose.inverse() @ hold.item.site("flame")).pos_m
        rots = sorted(
            (turn @ ready.hand.rot for turn in _TURNS), key=lambda rot: angle_rad(rot, ready.hand.rot)
        )
        router = Router(probe)
        for rot, point_m in product(rots, _points_m(world.thing(self.target))):
            hand = Pose(point_m - rot @ flame_m, rot)
            if probe.item_clearance_m(hand @ hold.item_in_hand) < _CLEAR_M:
                continue
            end = solved(hold.arm, hand, ready.joints_rad)
            if end and probe.clearance_m(end.joints_rad) > _CLEAR_M:
                entry = router.shifted(end, _ENTRY_M * UP)
                if entry and router.is_passable(entry, end):
                    yield entry, end


def _points_m(target: Thing) -> list[np.ndarray]:
    """Where a flame would light it: just off its wick, or just off the middle of each upper edge."""
    if target.has("flame"):
        return [*(target.site("flame").pos_m + _OVER_M * _ROUND_A_WICK)]
    corners = target.pos_m + corners_m(target, target.rot)
    middle_m = np.append(target.centre_m[:2], corners[:, 2].max())
    half_m = np.ptp(target.part.bounds_m, axis=0) / 2 + _OVER_M
    return [middle_m + side * half_m[axis] * target.rot[:, axis] for axis in (0, 1) for side in (-1, 1)]
