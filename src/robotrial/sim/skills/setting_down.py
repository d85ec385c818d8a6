"""Where and how a held thing could be set down, best first."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.skills.clearance import AMPLE_M, Probe
from robotrial.sim.skills.poses import UP, angle_rad, corners_m, lowest_m, outline_m, righting
from robotrial.sim.skills.reach import home, stretch
from robotrial.sim.skills.routes import GRAZE_M, LOOSE, Router, Waypoint, free_about, may_spill, solved
from robotrial.sim.skills.skill import Hold
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

HOVER_M = 0.002
"""The gap at which a thing is let go."""

_TURNS_RAD = np.radians([0, 45, -45, 90, -90])
_LEAN_RAD, _TUMBLE_RAD = np.radians(6), np.radians(50)
_DROP_PITCH_M, _FALL_PITCH_M, _ENTRY_M, _SPARE_M = 0.025, 0.03, 0.06, 0.015
_EASY_STRETCH = 0.9
_PER_DROP_M, _PER_TURN_RAD, _PER_CROWDED_M, _PER_STRETCH = 3.0, 0.03, 4.0, 1.0
_MAX_TRIES = 150


class Spots(NamedTuple):
    """(N, 3) points on a surface for the middle of the thing, and (N,) how much worse each is, in metres.

    It may be dropped on them from as high as `rim_m`, into a container that the hand cannot enter.
    """

    points_m: np.ndarray
    costs_m: np.ndarray
    support: Thing | None = None
    rim_m: float | None = None


class Landing(NamedTuple):
    """The hand goes straight down from `entry` to `end`, and opens."""

    entry: Waypoint
    end: Waypoint


class Landings:
    """Iterate over it. If nothing comes, `why_none` says why."""

    def __init__(
        self, world: "World", hold: Hold, spots: Spots, yaw_rad: float | None, keep_out: Sequence[Zone]
    ) -> None:
        self._world, self._hold, self._spots, self._yaw_rad = world, hold, spots, yaw_rad
        self._home = home(world, hold.arm)
        self._probe = Probe(world, hold.arm, hold, keep_out=keep_out, opening_m=hold.arm.max_opening_m)
        is_sturdy = not may_spill(hold.item) and "fragile" not in hold.item.asset.properties
        self._may_drop = spots.rim_m is not None and is_sturdy
        self.why_none = "it is out of reach"

    def __iter__(self) -> Iterator[Landing]:
        spots, hold, resting = self._spots, self._hold, self._resting()
        points_m, drops_m = spots.points_m, np.zeros(1)
        if self._may_drop and spots.rim_m is not None:
            drops_m = np.arange(0, spots.rim_m + 0.12 - points_m[0, 2], _DROP_PITCH_M)
        turns_rad = _TURNS_RAD if self._yaw_rad is None else np.zeros(1)
        in_hand_m = (
            hold.hand_for(Pose(np.zeros(3), resting)).pos_m[2] - corners_m(hold.item, resting)[:, 2].min()
        )
        far = stretch(hold.arm, points_m[:, None] + np.outer(drops_m + in_hand_m, UP))
        costs = (spots.costs_m + _PER_CROWDED_M * self._crowding_m(resting))[:, None] + _PER_DROP_M * drops_m
        costs = np.where(far < 1, costs + _PER_STRETCH * np.maximum(far - _EASY_STRETCH, 0), np.inf)
        costs = costs[..., None] + _PER_TURN_RAD * abs(turns_rad)
        too_far: set[tuple[int, int]] = set()
        tries = 0
        for index in np.argsort(costs.round(6), axis=None, kind="stable")[
            : np.isfinite(costs).sum()
        ].tolist():
            spot, drop, turn = map(int, np.unravel_index(index, costs.shape))
            if (spot, drop) in too_far:
                continue
            if (tries := tries + 1) > _MAX_TRIES:
                return
            end = self._reached(points_m[spot] + drops_m[drop] * UP, about_z(turns_rad[turn]) @ resting)
            if end is None:
                too_far.add((spot, drop))
            elif entry := self._entry(end, drops_m[drop]):
                yield Landing(entry, end)
            else:
                self.why_none = f"there is no room, for {self._probe.nearest}"

    def _resting(self) -> np.ndarray:
        """The item's rotation: on the side that is lowest now, and turned as the ready hand would have it."""
        hold = self._hold
        ups = hold.item.rot[2]
        axis = 2 if ups[2] > 0.4 else int(abs(ups).argmax())
        rot = righting(hold.item.rot[:, axis] * np.sign(ups[axis])) @ hold.item.rot
        if self._yaw_rad is not None:
            return about_z(self._yaw_rad - np.arctan2(rot[1, 0], rot[0, 0])) @ rot
        fit = self._home.hand.rot @ (rot @ hold.item_in_hand.rot.T).T
        return about_z(np.arctan2(fit[1, 0] - fit[0, 1], fit[0, 0] + fit[1, 1])) @ rot

    def _crowding_m(self, rot: np.ndarray) -> np.ndarray:
        """(N,) how far it would overlap the loose things that are there already."""
        item, (points_m, _, support, rim_m) = self._hold.item, self._spots
        radius_m = np.ptp(corners_m(item, rot)[:, :2], axis=0).mean() / 2 + _SPARE_M
        crowding_m, floor_m = np.zeros(len(points_m)), points_m[0, 2]
        for other in self._world.present if len(points_m) > 1 else ():
            if other.fixed or other in (item, support):
                continue
            if floor_m - 0.02 < lowest_m(other) < (rim_m or floor_m) + 0.02:
                crowding_m += np.maximum(radius_m - outline_m(other, points_m), 0)
        return crowding_m

    def _reached(self, base_m: np.ndarray, rot: np.ndarray) -> Waypoint | None:
        """The arm holding the item just over `base_m`, turned as near to `rot` as the arm allows."""
        arm, in_hand = self._hold.arm, self._hold.item_in_hand
        if exact := solved(arm, self._hand_over(base_m, rot), self._home.joints_rad):
            return exact
        ways = [] if self._yaw_rad is not None else [free_about(UP)]
        for firmness in [*ways, LOOSE] if self._may_drop else ways:
            hand, near_rad = self._hand_over(base_m, rot), self._home.joints_rad
            for _ in range(3):  # The item swings round the hand as that turns.
                if not (end := solved(arm, hand, near_rad, firmness)):
                    break
                near_rad, taken = end.joints_rad, end.hand.rot @ in_hand.rot
                hand = Pose(self._hand_over(base_m, taken).pos_m, hand.rot)
                if abs(hand.pos_m - end.hand.pos_m).max() < HOVER_M:
                    if angle_rad(taken[2], rot[2]) < (_TUMBLE_RAD if self._may_drop else _LEAN_RAD):
                        return end
                    break
        return None

    def _hand_over(self, base_m: np.ndarray, rot: np.ndarray) -> Pose:
        corners = corners_m(self._hold.item, rot)
        offset_m = np.append(corners[:, :2].mean(axis=0), corners[:, 2].min() - HOVER_M)
        return self._hold.hand_for(Pose(base_m - offset_m, rot))

    def _entry(self, end: Waypoint, drop_m: float) -> Waypoint | None:
        """Where to come down from, if the open hand, the way down and the fall are all clear."""
        probe, item = self._probe, end.hand @ self._hold.item_in_hand
        falls_m = np.arange(0, drop_m - _FALL_PITCH_M, _FALL_PITCH_M)
        if any(
            probe.clearance_m(end.joints_rad, item.moved(-fall_m * UP)) < -GRAZE_M
            for fall_m in (0, *falls_m[1:])
        ):
            return None
        router = Router(probe)
        for height_m in (0.5 * _ENTRY_M,) * bool(drop_m) + (
            _ENTRY_M,
            2 * _ENTRY_M,
            3 * _ENTRY_M,
            0.4 * _ENTRY_M,
        ):
            entry = router.shifted(end, height_m * UP)
            if (
                entry
                and probe.clearance_m(entry.joints_rad) > 0.5 * AMPLE_M
                and router.is_passable(entry, end)
            ):
                return entry
        return None
