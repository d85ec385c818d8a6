"""Where and how a held thing could be set down, best first."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.skills.clearance import AMPLE_M, Probe
from robotrial.sim.skills.poses import UP, about, angle_rad, corners_m, lowest_m, outline_m, righting
from robotrial.sim.skills.reach import easy_height_m, home, is_across, postures_rad, stretch, swung_out
from robotrial.sim.skills.routes import GRAZE_M, ROOMY_M, Router, Waypoint, free_about, solved
from robotrial.sim.skills.skill import Hold
from robotrial.sim.skills.spots import Spots, is_roofed
from robotrial.sim.skills.zones import Zone

if TYPE_CHECKING:
    from robotrial.sim.world import World

HOVER_M = 0.002
"""The gap at which a thing is let go."""

_TURNS_RAD = np.radians([45, -45, 90, -90])
_ASIDE_RAD, _REACHING_IN_RAD, _MAX_TIP_RAD = np.radians([0, -20, 20]), np.radians(70), np.radians(45)
_LOOSE_YAW, _FREE_YAW = free_about(UP), np.diag([1.0, 1.0, 0.0])
_WRIST_BENDS = (1.0, 0.4)
_LEAN_RAD, _TUMBLE_RAD = np.radians(6), np.radians(60)
_FALL_M = np.array([-0.02, 0.03, 0.08, 0.13])
"""The heights over a rim at which a falling thing is tried."""
_ENTRIES_M = (0.06, 0.12, 0.18, 0.025)
_DROP_PITCH_M, _SPARE_M = 0.025, 0.015
_DROP_STRETCH, _EASY_STRETCH, _FULL_STRETCH = 0.86, 0.9, 0.99
_PER_CROWDED_M, _PER_PILED_M, _PER_STRETCH = 4.0, 0.4, 0.6
_OPENINGS, _PORCH_M = 6, 0.22
_MAX_SPOTS, _MAX_TRIED, _ALIKE_M = 80, 10, 0.035


class Landing(NamedTuple):
    """The hand goes straight down from `entry` to `end`, and opens."""

    entry: Waypoint
    end: Waypoint


class _Way(NamedTuple):
    """A spot, the item's rotation on it, and how to solve for the arm."""

    point_m: np.ndarray
    rot: np.ndarray
    near_rad: np.ndarray
    firmness: np.ndarray | None


class Landings:
    """If there is no `best`, `why_none` says why."""

    def __init__(
        self, world: "World", hold: Hold, spots: Spots, yaw_rad: float | None, keep_out: Sequence[Zone]
    ) -> None:
        self._world, self._hold, self._spots, self._yaw_rad = world, hold, spots, yaw_rad
        self._home = home(world, hold.arm)
        self._probe = Probe(world, hold.arm, hold, keep_out=keep_out, opening_m=hold.arm.max_opening_m)
        self._shut_m = min(hold.arm.opening_m, np.ptp(hold.item.part.bounds_m, axis=0).min())
        self._may_tip = not hold.item.asset.holds_anything
        is_sturdy = self._may_tip and "fragile" not in hold.item.asset.properties
        self._may_drop = spots.rim_m is not None and is_sturdy
        self._max_drop_m = spots.max_drop_m * self._may_drop

    @property
    def why_none(self) -> str:
        nearest = self._probe.nearest
        return f"{nearest} is in the way" if nearest else "it is out of reach"

    def best(self) -> Landing | None:
        """The nearest spot that serves, and there the least turn and the least drop."""
        resting = self._resting()
        points_m, hand_m = self._spots.points_m, self._hand_over(np.zeros(3), resting).pos_m[2]
        far = stretch(self._hold.arm, points_m + hand_m * UP)
        may_pile = self._may_drop and self._spots.depth_m > 3 * np.ptp(
            corners_m(self._hold.item, resting)[:, 2]
        )
        costs_m = self._spots.costs_m + (_PER_PILED_M if may_pile else _PER_CROWDED_M) * self._crowding_m(
            resting
        )
        costs_m = (costs_m + _PER_STRETCH * np.maximum(far - _EASY_STRETCH, 0)).round(6)
        highest = stretch(self._hold.arm, points_m + (hand_m + self._max_drop_m) * UP)
        costs_m[np.minimum(far, highest) > _FULL_STRETCH] = np.inf
        rots, tried = list(self._turned(resting)), 0
        for _ in range(_MAX_SPOTS):
            if tried == _MAX_TRIED or costs_m[spot := costs_m.argmin()] == np.inf:
                break
            point_m, costs_m[spot] = points_m[spot], np.inf
            fitted = self._spots.fitted
            poses = (Pose(fitted(int(spot), rot) if fitted else point_m, rot) for rot in rots)
            if fitting := [pose for pose in poses if self._has_room(pose.pos_m, pose.rot)]:
                for way in self._ways(point_m, fitting):
                    if landing := self._lowest(way, hand_m, far[spot] < _FULL_STRETCH):
                        return landing
                tried += 1  # The arm will do no better close by.
                if not fitted:
                    costs_m[np.linalg.norm(points_m - point_m, axis=1) < _ALIKE_M] = np.inf
        return None

    def _ways(self, point_m: np.ndarray, poses: list[Pose]) -> Iterator[_Way]:
        arm, firmness = self._hold.arm, _LOOSE_YAW if self._yaw_rad is None else None
        postures = postures_rad(self._world, arm, point_m)
        yield from (_Way(pose.pos_m, pose.rot, near, firmness) for near in postures for pose in poses)
        if firmness is not None and is_across(arm, point_m):
            yield from self._ways_across(_Way(poses[0].pos_m, poses[0].rot, postures[0], _FREE_YAW))

    def _ways_across(self, way: _Way) -> Iterator[_Way]:
        """Keeping a load level draws the elbow into the trunk. One that is to be dropped may lean instead."""
        if not self._may_drop:
            yield way
            return
        arm = self._hold.arm
        over_m = np.append(way.point_m[:2], easy_height_m(arm, way.point_m, _DROP_STRETCH))
        hand = Pose(over_m, self._hand_over(way.point_m, way.rot).rot)
        level_rad = arm.solve(hand, way.near_rad, way.firmness)
        for bend in _WRIST_BENDS:
            near_rad = swung_out(arm, level_rad)
            near_rad[-2:] *= bend
            yield way._replace(near_rad=near_rad, firmness=np.zeros((3, 3)))

    def _lowest(self, way: _Way, hand_m: float, reaches_floor: bool) -> Landing | None:
        landing = self._tried(way, 0) if reaches_floor else None
        if landing or not self._may_drop:
            return landing
        easy_m = easy_height_m(self._hold.arm, way.point_m, _DROP_STRETCH) - hand_m
        low_m, high_m = (
            0.0,
            min(max(easy_m, (self._spots.rim_m or 0) + _SPARE_M) - way.point_m[2], self._max_drop_m),
        )
        landing = self._tried(way, high_m)
        while landing and high_m - low_m > _DROP_PITCH_M:
            if lower := self._tried(way, middle_m := (low_m + high_m) / 2):
                landing, high_m = lower, middle_m
            else:
                low_m = middle_m
        return landing

    def _turned(self, resting: np.ndarray) -> Iterator[np.ndarray]:
        support = self._spots.support
        if self._yaw_rad is None and support and is_roofed(support):
            yield from self._turned_inward(resting, support.rot[:, 0])
            return
        yield resting
        if self._yaw_rad is not None:
            return
        if self._spots.rim_m is not None and support:
            fit = support.rot @ resting.T
            square_rad = (np.arctan2(fit[1, 0], fit[0, 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
            turns_rad = (square_rad, square_rad - np.copysign(np.pi / 2, square_rad))
            yield from (about_z(turn_rad) @ resting for turn_rad in turns_rad if abs(turn_rad) > 0.05)
        else:
            yield from (about_z(turn_rad) @ resting for turn_rad in _TURNS_RAD)

    def _turned_inward(self, resting: np.ndarray, inward: np.ndarray) -> Iterator[np.ndarray]:
        """The hand reaches in from the front. If it is too steep for that, a dry load is tipped up."""
        heading = resting @ self._hold.item_in_hand.rot[2]
        turn_rad = np.arctan2(inward[1], inward[0]) - np.arctan2(heading[1], heading[0])
        tip_rad = _REACHING_IN_RAD - angle_rad(heading, -UP)
        if tip_rad > (_MAX_TIP_RAD if self._may_tip else _MAX_TIP_RAD / 3):
            return
        tipped = about(np.cross(inward, UP), max(tip_rad, 0) * self._may_tip) @ about_z(turn_rad) @ resting
        yield from (about_z(aside_rad) @ tipped for aside_rad in _ASIDE_RAD)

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
        """(N,) how far it, or the open fingers, would overlap the loose things that are there already."""
        item, (points_m, _, support, rim_m, _) = self._hold.item, self._spots
        width_m = np.ptp(corners_m(item, rot)[:, :2], axis=0).mean()
        radius_m = max(width_m, self._hold.arm.max_opening_m) / 2 + _SPARE_M
        crowding_m, floor_m = np.zeros(len(points_m)), points_m[0, 2]
        for other in self._world.present if len(points_m) > 1 else ():
            if other.fixed or other in (item, support):
                continue
            if floor_m - 0.02 < lowest_m(other) < (rim_m or floor_m) + 0.02:
                crowding_m += np.maximum(radius_m - outline_m(other, points_m), 0)
        return crowding_m

    def _has_room(self, point_m: np.ndarray, rot: np.ndarray) -> bool:
        """Whether the item alone could come down there. In a container it may land on what is loose in it."""
        rim_m = self._spots.rim_m if self._may_drop else None
        item = self._hand_over(point_m, rot) @ self._hold.item_in_hand
        heights_m = [0] if rim_m is None else np.maximum(rim_m - point_m[2] + _FALL_M, 0)
        return all(self._probe.item_clearance_m(item.moved(each * UP)) > 0 for each in heights_m)

    def _tried(self, way: _Way, drop_m: float) -> Landing | None:
        """If the arm gets there, and the open hand, the way down and the fall are all clear."""
        if not (end := self._reached(way, drop_m)) or self._hold.arm.is_hard_to_steer(end.joints_rad):
            return None
        probe, item = self._probe, end.hand @ self._hold.item_in_hand
        if probe.clearance_m(end.joints_rad) < (ROOMY_M if drop_m else -GRAZE_M):
            return None
        if self._would_jam(end):
            return None
        if drop_m and angle_rad(item.rot, way.rot) > 0.05 and not self._has_room(way.point_m, item.rot):
            return None
        router = Router(probe)
        entries = (router.shifted(end, each * UP) for each in (sorted(_ENTRIES_M) if drop_m else _ENTRIES_M))
        clear = (each for each in entries if each and probe.clearance_m(each.joints_rad) > 0.5 * AMPLE_M)
        if (entry := next(clear, None)) is None:
            return None
        if not self._has_way_in(router, entry):
            return None
        # Open fingers may straddle a wall that shut ones would land on.
        fits = router.is_roomy if self._may_drop or self._spots.fitted else router.is_passable
        probe.opening_m = self._shut_m
        fits_shut = fits(entry, end)
        probe.opening_m = self._hold.arm.max_opening_m
        return Landing(entry, end) if fits_shut and fits(entry, end) else None

    def _has_way_in(self, router: Router, entry: Waypoint) -> bool:
        """Under a roof the load comes in level, the way that the hand points."""
        if self._yaw_rad is not None or not (self._spots.support and is_roofed(self._spots.support)):
            return True
        heading = entry.hand.rot[:2, 2]
        porch = router.shifted(entry, np.append(-_PORCH_M * heading / np.hypot(*heading), 0))
        return porch is not None and router.is_roomy(porch, entry)

    def _would_jam(self, end: Waypoint) -> bool:
        """Fingers that open inside a cup take it with them."""
        probe, support = self._probe, self._spots.support
        if self._spots.rim_m is None or support is None or not support.asset.holds_anything:
            return False
        clearances_m = []
        for opening_m in np.linspace(self._shut_m, self._hold.arm.max_opening_m, _OPENINGS).tolist():
            probe.opening_m = opening_m
            clearances_m.append(probe.clearance_m(end.joints_rad))
        return min(clearances_m) < 0

    def _reached(self, way: _Way, drop_m: float) -> Waypoint | None:
        """The arm holding the item over the spot, turned as nearly as the arm allows."""
        point_m, rot, near_rad, firmness = way
        hand = self._hand_over(base_m := point_m + drop_m * UP, rot)
        for _ in range(3):  # The item swings round the hand as that turns.
            if not (end := solved(self._hold.arm, hand, near_rad, firmness)):
                break
            near_rad, taken = end.joints_rad, end.hand.rot @ self._hold.item_in_hand.rot
            if angle_rad(taken[2], rot[2]) > (_TUMBLE_RAD if self._may_drop else _LEAN_RAD):
                break
            hand = Pose(self._hand_over(base_m, taken).pos_m, hand.rot)
            if abs(hand.pos_m - end.hand.pos_m).max() < HOVER_M:
                return end
        return None

    def _hand_over(self, base_m: np.ndarray, rot: np.ndarray) -> Pose:
        corners = corners_m(self._hold.item, rot)
        offset_m = np.append(corners[:, :2].mean(axis=0), corners[:, 2].min() - HOVER_M)
        return self._hold.hand_for(Pose(base_m - offset_m, rot))
