"""Setting down what the hand holds."""

from dataclasses import dataclass
from math import radians
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.consequences.shapes import bounds
from robotrial.sim.names import Name
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import OPEN, TRAVEL_M_S, Journey, Performer
from robotrial.sim.skills.poses import UP, length, lowest_m, outline_m, surface_m
from robotrial.sim.skills.reach import stretch
from robotrial.sim.skills.routes import Router
from robotrial.sim.skills.setting_down import Landing, Landings
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError
from robotrial.sim.skills.spots import (
    LEEWAY_M,
    Spots,
    all_over,
    all_round,
    between_arms,
    is_roofed,
    only,
    place_m,
)
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_RELEASE_M, _RETREAT_M = 0.012, 0.05
_THERE_M, _STALE_M = 0.025, 0.03


@dataclass(frozen=True)
class Place(Skill):
    """Set the item down `on`, `into` or `beside` a thing, wherever there is room, or `at_m` a point.

    `offset_m` fixes the spot, from the thing's `place` or, beside it, from its base, and `yaw_deg` the turn.
    It counts as done for good once the award that it `earns` is won, wherever the item goes next.
    """

    on: Name | None = None
    into: Name | None = None
    beside: Name | None = None
    at_m: tuple[float, float] | None = None
    offset_m: tuple[float, float, float] | None = None
    gap_m: float = 0.03
    yaw_deg: float | None = None
    earns: str | None = None
    keep_out: tuple[Zone, ...] = ()

    needs_item = lets_go = True

    def __post_init__(self) -> None:
        if sum(where is not None for where in (self.on, self.into, self.beside, self.at_m)) != 1:
            raise ConfigError("Say where, with just one of on, into, beside and at_m.")

    def run(self, performer: Performer) -> Motion:
        while not (yield from self._carry(performer)):
            pass
        yield from performer.grip(OPEN, by_m=_RELEASE_M)
        here, router = performer.here, Router(Probe(performer.world, performer.arm))
        for direction in (-here.hand.rot[:, 2], UP):
            if (clear := router.shifted(here, _RETREAT_M * direction)) and router.is_passable(here, clear):
                yield performer.toward(clear.hand, TRAVEL_M_S)
                break
        if self.earns:
            yield from performer.wait_for(
                lambda: self.earns in performer.judge.earned, f"{self.earns} was not earned"
            )

    def is_done(self, performer: Performer) -> bool | None:
        world, item = performer.world, performer.item
        if self.earns:
            return self.earns in performer.judge.earned
        if item is None or item not in world.present or world.holder(item):
            return False
        spots, middle_m = self.spots(world, item), item.centre_m
        if not -_THERE_M < lowest_m(item) - spots.points_m[0, 2] < spots.depth_m + _THERE_M:
            return False
        if self.beside and self.offset_m is None:
            return bounds(item).is_near(bounds(world.thing(self.beside)), self.gap_m + LEEWAY_M + _THERE_M)
        if spots.support and self.offset_m is None:
            return bool(outline_m(spots.support, middle_m) < 0)
        return bool(np.linalg.norm((spots.points_m - middle_m)[:, :2], axis=1).min() < _THERE_M)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        world = performer.world
        return self._landings(world, hold, self.spots(world, hold.item)).best() is not None

    def target(self, world: "World") -> Thing | None:
        name = self.on or self.into or self.beside
        return world.thing(name) if name else None

    def spots(self, world: "World", item: Thing) -> Spots:
        offset_m = np.array(self.offset_m or (0, 0, 0), float)
        if (target := self.target(world)) is None:
            assert self.at_m
            height_m = surface_m(world.present, np.array([*self.at_m, np.inf]), item)
            return only(np.array([*self.at_m, height_m]) + offset_m)
        if self.beside and self.offset_m:
            return only(np.append(target.pos_m[:2], lowest_m(target)) + offset_m)
        if self.beside:
            return all_round(target, item, self.gap_m)
        if self.on and target.has("door"):  # Its `place` is inside it.
            return only(target.site("top").pos_m + offset_m)
        is_open = self.into and target.has("interior") and not is_roofed(target)
        rim_m = target.site("top").pos_m[2] if is_open else None
        if self.offset_m:
            return only(place_m(target) + offset_m, target, rim_m)
        return all_over(world, target, item, rim_m)

    def _carry(self, performer: Performer) -> Journey:
        world, hold, target = performer.world, performer.load, self.target(performer.world)
        landings = self._landings(world, hold, spots := self.spots(world, hold.item))
        if landing := landings.best():
            return (yield from self._land(performer, landing, target))
        nearest = min(world.robot.arms.values(), key=lambda arm: stretch(arm, spots.points_m).min())
        if nearest is not hold.arm:  # It takes over at the next attempt.
            landing = Landings(world, hold, between_arms(world, hold.item), None, self.keep_out).best()
            if landing and (yield from self._land(performer, landing, None)):
                yield from performer.grip(OPEN)
        way = "into" if self.into else "beside" if self.beside else "on" if self.on else "at"
        raise SkillError(f"{hold.item.name} cannot go {way} {target or self.at_m}: {landings.why_none}")

    def _land(self, performer: Performer, landing: Landing, target: Thing | None) -> Journey:
        world, hold = performer.world, performer.load
        seen_m = np.zeros(3) if target is None else target.pos_m.copy()

        def drift_m() -> np.ndarray | None:
            """Of the target, less that of the item between the fingers."""
            slip_m = performer.load.item_in_hand.pos_m - hold.item_in_hand.pos_m
            moved_m = (0 if target is None else target.pos_m - seen_m) - landing.end.hand.rot @ slip_m
            return moved_m if length(moved_m) < _STALE_M else None

        route = Router(Probe(world, hold.arm, hold, keep_out=self.keep_out)).landing(performer.here, *landing)
        return (yield from performer.follow(route, landing.entry, drift_m))

    def _landings(self, world: "World", hold: Hold, spots: Spots) -> Landings:
        yaw_rad = None if self.yaw_deg is None else radians(self.yaw_deg)
        return Landings(world, hold, spots, yaw_rad, self.keep_out)
