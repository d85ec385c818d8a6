"""Setting down what the hand holds."""

from dataclasses import dataclass
from math import radians
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.names import Name
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import OPEN, TRAVEL_M_S, Journey, Performer
from robotrial.sim.skills.poses import UP, corners_m, length, lowest_m, outline_m, surface_m
from robotrial.sim.skills.reach import shoulder_m, stretch
from robotrial.sim.skills.routes import Router
from robotrial.sim.skills.setting_down import Landing, Landings, Spots
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_RELEASE_M, _AHEAD_M = 0.012, 0.33
_PITCH_M, _MAX_PITCHES, _WIDE_M = 0.02, 12, 0.5
_RING_RAD = np.radians(np.arange(0, 360, 22.5))
_RING = np.column_stack([np.cos(_RING_RAD), np.sin(_RING_RAD), 0 * _RING_RAD])
_EDGE_M, _THERE_M, _STALE_M, _RETREAT_M = 0.01, 0.025, 0.03, 0.05


@dataclass(frozen=True)
class Place(Skill):
    """`on`, `into` or `beside` a thing, wherever there is room, or on what lies under the point `at_m`.

    `offset_m` fixes the spot, from the thing's `place` or, beside it, from its base. `yaw_deg` fixes the turn.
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
        (points_m, _, support, rim_m), middle_m = self.spots(world, item), item.centre_m
        if not -_THERE_M < lowest_m(item) - points_m[0, 2] < max((rim_m or 0) - points_m[0, 2], 0) + _THERE_M:
            return False
        if support and self.offset_m is None:
            return bool(outline_m(support, middle_m) < 0)
        return bool(np.linalg.norm((points_m - middle_m)[:, :2], axis=1).min() < _THERE_M)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return (
            self._landings(performer.world, hold, self.spots(performer.world, hold.item)).best() is not None
        )

    def _carry(self, performer: Performer) -> Journey:
        world, hold, target = performer.world, performer.load, self.target(performer.world)
        landings = self._landings(world, hold, spots := self.spots(world, hold.item))
        if landing := landings.best():
            return (yield from self._land(performer, landing, target))
        where = f"at {self.at_m}" if target is None else f"{'beside' if self.beside else 'on'} {target.name}"
        error = SkillError(f"{hold.item.name} cannot go {where}: {landings.why_none}")
        # An arm that is nearer takes over at the next attempt, from where both can reach.
        nearest = min(world.robot.arms.values(), key=lambda arm: stretch(arm, spots.points_m).min())
        if nearest is not hold.arm and (
            landing := self._landings(world, hold, _between_arms(world, hold.item)).best()
        ):
            if (yield from self._land(performer, landing, None)):
                yield from performer.grip(OPEN)
        raise error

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

    def target(self, world: "World") -> Thing | None:
        name = self.on or self.into or self.beside
        return world.thing(name) if name else None

    def _landings(self, world: "World", hold: Hold, spots: Spots) -> Landings:
        yaw_rad = None if self.yaw_deg is None else radians(self.yaw_deg)
        return Landings(world, hold, spots, yaw_rad, self.keep_out)

    def spots(self, world: "World", item: Thing) -> Spots:
        offset_m = np.array(self.offset_m or (0, 0, 0), float)
        if (target := self.target(world)) is None:
            assert self.at_m
            point_m = np.array([*self.at_m, np.inf])
            point_m[2] = surface_m(world.present, point_m, item)
            return Spots((point_m + offset_m)[None], np.zeros(1))
        if self.beside:
            base_m = np.append(target.pos_m[:2], lowest_m(target))
            return (
                Spots((base_m + offset_m)[None], np.zeros(1))
                if self.offset_m
                else self._ring(base_m, target, item)
            )
        best_m = _place_m(target) + offset_m
        rim_m = target.site("top").pos_m[2] if self.into and target.has("interior") else None
        if self.offset_m:
            return Spots(best_m[None], np.zeros(1), target, rim_m)
        points_m = np.vstack([best_m, _grid_m(world, target, item, best_m[2])])
        if np.ptp(target.part.bounds_m[:, :2], axis=0).max() > _WIDE_M:
            best_m = np.append(item.centre_m[:2], best_m[2])  # The middle of a table is nothing special.
        return Spots(points_m, np.linalg.norm(points_m - best_m, axis=1), target, rim_m)

    def _ring(self, base_m: np.ndarray, target: Thing, item: Thing) -> Spots:
        """All round it, `gap_m` from its outline. The side from which the item comes is best."""
        radius_m = np.ptp(item.part.bounds_m[:, :2], axis=0).max() / 2
        radii_m = np.full(len(_RING), length(np.ptp(target.part.bounds_m, axis=0)) + radius_m + self.gap_m)
        for _ in range(4):
            radii_m -= outline_m(target, base_m + radii_m[:, None] * _RING) - radius_m - self.gap_m
        points_m = base_m + radii_m[:, None] * _RING
        return Spots(points_m, np.linalg.norm((points_m - item.pos_m)[:, :2], axis=1))


def _between_arms(world: "World", item: Thing) -> Spots:
    middle_m = np.mean([shoulder_m(arm) for arm in world.robot.arms.values()], axis=0) + (_AHEAD_M, 0, 0)
    middle_m[2] = surface_m(
        [thing for thing in world.present if thing.fixed and not thing.has("interior")], middle_m, item
    )
    offsets_m = np.pad(_lattice_m(np.array([0.06, 0.12])), ((0, 0), (0, 1)))
    return Spots(middle_m + offsets_m, np.linalg.norm(offsets_m, axis=1))


def _lattice_m(half_m: np.ndarray) -> np.ndarray:
    """(N, 2) points all over a rectangle about the origin."""
    counts = np.minimum(np.ceil(half_m / _PITCH_M), _MAX_PITCHES).astype(int)
    return (np.indices(2 * counts + 1).reshape(2, -1).T - counts) * half_m / np.maximum(counts, 1)


def _place_m(target: Thing) -> np.ndarray:
    """A block that lies on its side is built on all the same."""
    if target.rot[2, 2] > 0.9:
        return target.site("place").pos_m
    return np.append(target.centre_m[:2], target.pos_m[2] + corners_m(target, target.rot)[:, 2].max())


def _grid_m(world: "World", target: Thing, item: Thing, height_m: float) -> np.ndarray:
    """(N, 3) spots within the target's interior, or on top of it, at which the item would not stick out."""
    frame, half_m, is_round = (
        target.pose._replace(pos_m=target.centre_m),
        np.ptp(target.part.bounds_m, axis=0) / 2,
        False,
    )
    if target.has("interior"):
        frame, half_m = target.site("interior"), target.site_size_m("interior")
        is_round = world.model.site_type[target.part.sites["interior"]] == mujoco.mjtGeom.mjGEOM_CYLINDER
    room_m = (half_m[[0, 0]] if is_round else half_m[:2]) - np.ptp(
        item.part.bounds_m[:, :2], axis=0
    ).min() / 2
    if room_m.max() <= _EDGE_M or target.rot[2, 2] < 0.9:
        return np.empty((0, 3))
    own_m = _lattice_m(np.maximum(room_m - _EDGE_M, 0))
    if is_round:
        own_m = own_m[np.linalg.norm(own_m, axis=1) <= room_m[0] - _EDGE_M]
    points_m = frame.pos_m + own_m @ frame.rot[:, :2].T
    points_m[:, 2] = height_m
    return points_m
