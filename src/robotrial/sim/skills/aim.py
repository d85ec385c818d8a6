"""Leaving a thing so that it points at another."""

from dataclasses import dataclass
from math import asin, atan2, degrees, radians
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.consequences.shapes import POINTERS, bounds
from robotrial.sim.names import Name
from robotrial.sim.skills.held import own_frame
from robotrial.sim.skills.performer import Performer
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.poses import length, outline_m
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError

if TYPE_CHECKING:
    from robotrial.sim.world import World

_AIMED_RAD, _CLEAR_M = radians(12), 0.02


@dataclass(frozen=True)
class Aim(Skill):
    """Set the item down with its tip or nozzle facing `at` a thing.

    It stays where it is, unless it needs room to turn, or `within_m` asks for its middle to be nearer.
    """

    at: Name
    within_m: float | None = None

    needs_item = lets_go = True

    def run(self, performer: Performer) -> Motion:
        return self._place(performer.world, performer.load).run(performer)

    def is_done(self, performer: Performer) -> bool:
        item, target = performer.item, bounds(performer.world.thing(self.at))
        if item is None or performer.world.holder(item):
            return False
        return performer.judge.space.points_at(item, target, _AIMED_RAD, np.inf)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return any(map(hold.item.has, POINTERS)) and self._place(performer.world, hold).suits(performer, hold)

    def _place(self, world: "World", hold: Hold) -> Place:
        item, target = hold.item, world.thing(self.at)
        target_m = target.centre_m[:2]
        if (name := next(filter(item.has, POINTERS), None)) is None:
            raise SkillError(f"{item.name} has no {' or '.join(POINTERS)}")
        way_m = target_m - item.centre_m[:2]
        spare_m = outline_m(target, item.centre_m) - np.ptp(item.part.bounds_m[:, :2], axis=0).max() / 2
        far_m = max(min(length(way_m), self.within_m or np.inf), length(way_m) - spare_m + _CLEAR_M)
        site = own_frame(hold, name)
        heading_rad = atan2(site.rot[1, 2], site.rot[0, 2])
        x_m, y_m, _ = site.pos_m - item.part.bounds_m.mean(axis=0)
        aside_m = y_m * np.cos(heading_rad) - x_m * np.sin(heading_rad)  # Its line may miss its own middle.
        yaw_rad = atan2(way_m[1], way_m[0]) - heading_rad - asin(np.clip(aside_m / far_m, -1, 1))
        x_m, y_m = (target_m - far_m * way_m / length(way_m)).round(3).tolist()
        return Place(at_m=(x_m, y_m), yaw_deg=degrees(yaw_rad))
