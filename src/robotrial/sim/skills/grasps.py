"""The ways in which an arm could take a thing, best first.

Each of its grasp sites is tried flipped, tilted about the line on which the fingers close and, if it is round,
turned. A way costs more the further it is from the site and from the arm's ready pose. Neither depends on where
the arm is now, so like poses get the same grasp. The costly checks are made only on the way that is in front.
"""

import heapq
from collections.abc import Iterator, Sequence
from math import atan2
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import AMPLE_M, Probe
from robotrial.sim.skills.poses import UP, about, angle_rad
from robotrial.sim.skills.reach import home, stretch
from robotrial.sim.skills.routes import GRAZE_M, LOOSE, Router, Waypoint, free_about, solved
from robotrial.sim.skills.skill import Hold
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_TILTS_RAD = np.radians([0, 15, -15, 30, -30, 45, -45, 60, -60])
_VARIANTS = np.array(
    [about_z(flip) @ about(np.eye(3)[1], tilt) for flip in (0, np.pi) for tilt in _TILTS_RAD]
)
_TURNS = np.array([about_z(turn) for turn in np.radians(np.arange(0, 360, 22.5))])
_MAX_TILT_RAD, _MAX_SKEW_RAD = np.radians(65), np.radians(14)
_MAX_UPWARD = 0.1
_STANDOFFS_M = (0.075, 0.04)
_MAX_RAISE_M, _SPARE_WIDTH_M, _ROOMY_M = 0.012, 0.002, 0.006
_MAX_TRIES = 120
_PER_RANK, _PER_TILT_RAD, _PER_SKEW_RAD, _PER_CRAMPED_M, _PER_STRETCH = 0.3, 1.5, 3.0, 150.0, 2.0


class Grasp(NamedTuple):
    """The open hand goes straight from `entry` to `end`, and closes."""

    cost: float
    entry: Waypoint
    end: Waypoint
    hold: Hold


class _Site(NamedTuple):
    pose: Pose
    width_m: float


class Grasps:
    """Iterate over it. If nothing comes, `why_none` says why."""

    def __init__(
        self,
        world: "World",
        arm: Arm,
        thing: Thing,
        keypoint: int | None = None,
        offset_m: tuple[float, float, float] = (0, 0, 0),
        keep_out: Sequence[Zone] = (),
    ) -> None:
        self._arm, self._thing, self._home = arm, thing, home(world, arm)
        self._probe = Probe(world, arm, keep_out=keep_out, opening_m=arm.max_opening_m)
        sites = [site._replace(pose=site.pose.moved(offset_m)) for site in _sites(thing, keypoint)]
        self._sites = [site for site in sites if site.width_m < arm.max_opening_m - _SPARE_WIDTH_M]
        self.why_none = f"{thing.name} is out of reach"
        if thing.fixed or not sites:
            self._sites, self.why_none = [], f"{thing.name} is fixed or has no place to be grasped"
        elif not self._sites:
            width_mm, opening_mm = 1000 * min(site.width_m for site in sites), 1000 * arm.max_opening_m
            self.why_none = f"{thing.name} is too wide: {width_mm:.0f} mm, for a hand of {opening_mm:.0f} mm"

    def __iter__(self) -> Iterator[Grasp]:
        found: list[tuple[float, int, Grasp]] = []
        for index, (cost, site, rot) in enumerate(self._candidates()):
            while found and found[0][0] <= cost:
                yield heapq.heappop(found)[2]
            if grasp := self._tried(cost, site, rot):
                heapq.heappush(found, (grasp.cost, index, grasp))
        yield from (grasp for _, _, grasp in sorted(found))

    def _candidates(self) -> Iterator[tuple[float, Pose, np.ndarray]]:
        """The least that each can cost, its site as turned, and the hand's rotation."""
        costs, ways = [], []
        for rank, site in enumerate(self._sites):
            if (far := float(stretch(self._arm, site.pose.pos_m))) > 1:
                continue
            turned = self._turned(site.pose.rot)
            rots = turned[:, None] @ _VARIANTS
            cosines = (np.einsum("tvij,ij->tv", rots, self._home.hand.rot) - 1) / 2
            cost = np.arccos(cosines.clip(-1, 1)) + _PER_TILT_RAD * np.tile(abs(_TILTS_RAD), 2)
            turns, variants = np.nonzero(rots[..., 2, 2] < _MAX_UPWARD)
            costs += (cost[turns, variants] + _PER_RANK * rank + _PER_STRETCH * far).tolist()
            ways += [(site.pose.pos_m, turned, rots, *way) for way in zip(turns, variants, strict=True)]
        for index in np.argsort(np.round(costs, 6), kind="stable")[:_MAX_TRIES]:
            pos_m, turned, rots, turn, variant = ways[index]
            yield costs[index], Pose(pos_m, turned[turn]), rots[turn, variant]

    def _turned(self, rot: np.ndarray) -> np.ndarray:
        """(T, 3, 3). The turns of a round thing count from the ready hand, so its own turn changes nothing."""
        axis = self._thing.rot
        if not self._thing.asset.round:
            return rot[None]
        closing, ready = axis.T @ rot[:, 1], axis.T @ self._home.hand.rot[:, 1]
        turn_rad = atan2(ready[1], ready[0]) - atan2(closing[1], closing[0])
        return axis @ _TURNS @ about_z(turn_rad) @ axis.T @ rot

    def _tried(self, cost: float, site: Pose, rot: np.ndarray) -> Grasp | None:
        arm, closing = self._arm, rot[:, 1]
        end = solved(arm, Pose(site.pos_m, rot), self._home.joints_rad, free_about(closing))
        if end is None:
            return None
        end = solved(arm, Pose(site.pos_m, rot), end.joints_rad) or end
        heading = end.hand.rot[:, 2]
        skew_rad = angle_rad(end.hand.rot[:, 1], closing)
        if (
            skew_rad > _MAX_SKEW_RAD
            or angle_rad(heading, site.rot[:, 2]) > _MAX_TILT_RAD
            or heading[2] > _MAX_UPWARD
        ):
            return None
        router, clearance_m = Router(self._probe), self._probe.clearance_m(end.joints_rad)
        if -_MAX_RAISE_M < clearance_m < 0 and (raised := router.shifted(end, (GRAZE_M - clearance_m) * UP)):
            end, cost = raised, cost - _PER_CRAMPED_M * clearance_m  # A flat thing, taken with the tips.
            clearance_m = self._probe.clearance_m(end.joints_rad)
        if clearance_m < 0 or not (entry := self._entry(router, end)):
            self.why_none = f"there is no room for the hand at {self._thing.name}, for {self._probe.nearest}"
            return None
        cost += _PER_SKEW_RAD * skew_rad + _PER_TILT_RAD * angle_rad(heading, rot[:, 2])
        cost += _PER_CRAMPED_M * max(_ROOMY_M - clearance_m, 0)
        return Grasp(cost, entry, end, Hold(arm, self._thing, end.hand.inverse() @ self._thing.pose))

    def _entry(self, router: Router, end: Waypoint) -> Waypoint | None:
        for distance_m in _STANDOFFS_M:
            for direction in (-end.hand.rot[:, 2], UP):
                entry = solved(self._arm, end.hand.moved(distance_m * direction), end.joints_rad)
                entry = entry or solved(
                    self._arm, end.hand.moved(distance_m * direction), end.joints_rad, LOOSE
                )
                is_clear = entry and self._probe.clearance_m(entry.joints_rad) > 0.1 * AMPLE_M
                if entry and is_clear and router.is_passable(entry, end):
                    return entry
        return None


def _sites(thing: Thing, keypoint: int | None) -> list[_Site]:
    names = [name for name in thing.part.sites if name.startswith("grasp_")]
    names = sorted(names, key=lambda name: (len(name), name)) if keypoint is None else [f"grasp_{keypoint}"]
    sites = [_Site(thing.site(name), 2 * thing.site_size_m(name)[0]) for name in names]
    return sites if thing.rot[2, 2] > 0.9 or keypoint is not None else [*_across_bounds(thing), *sites]


def _across_bounds(thing: Thing) -> Iterator[_Site]:
    """For a thing that has fallen over: from above, across each level side of its bounds, narrowest first."""
    sizes_m = np.ptp(thing.part.bounds_m, axis=0)
    for axis in np.argsort(sizes_m):
        if abs((closing := thing.rot[:, axis])[2]) < 0.75:
            closing = np.append(closing[:2], 0) / np.hypot(*closing[:2])
            rot = np.column_stack([np.cross(closing, -UP), closing, -UP])
            yield _Site(Pose(thing.centre_m, rot), sizes_m[axis])


def why_unreachable(world: "World", thing: Thing) -> str | None:
    """None if some arm can grasp it where it is now or, for furniture, can come near the top of it."""
    arms = world.robot.arms.values()
    if not thing.fixed and thing.has("grasp_0"):
        searches = [Grasps(world, arm, thing) for arm in arms]
        return None if any(next(iter(search), None) for search in searches) else best_reason(searches)
    low_m, high_m = thing.part.bounds_m
    for arm in arms:
        ready = home(world, arm)
        nearest_m = thing.pos_m + thing.rot @ ((ready.hand.pos_m - thing.pos_m) @ thing.rot).clip(
            low_m, high_m
        )
        if solved(arm, Pose(nearest_m + 0.1 * UP, ready.hand.rot), ready.joints_rad, LOOSE):
            return None
    return f"{thing.name} is out of reach"


def best_reason(searches: Sequence[Grasps]) -> str:
    """That of an arm which could at least get there."""
    return min((search.why_none for search in searches), key=lambda why: why.endswith("out of reach"))
