"""The ways in which an arm could take a thing, best first.

Each of its grasp sites is tried flipped, tilted about the line on which the fingers close and, if it is
round, turned. A way costs more the further it is from the site and from the arm's ready pose. Neither depends
on where the arm is now, so like poses get the same grasp. The costly checks are made only as needed.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import product
from math import atan2
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import AMPLE_M, Probe
from robotrial.sim.skills.poses import UP, about, angle_rad, is_upright
from robotrial.sim.skills.reach import home, postures_rad, stretch
from robotrial.sim.skills.routes import GRAZE_M, LOOSE, ROOMY_M, Router, Waypoint, free_about, solved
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
_IF_HARD_TO_STEER = 2.0
_MAX_UPWARD, _MAX_SWING_RAD = 0.1, 0.8
_STANDOFFS_M = (0.075, 0.04)
_MAX_RAISE_M, _SPARE_WIDTH_M = 0.014, 0.002
_MAX_TRIES, _RAISES = 50, 3
_PER_RANK, _PER_TILT_RAD, _PER_SKEW_RAD, _PER_CRAMPED_M, _PER_STRETCH = 0.3, 1.5, 3.0, 60.0, 2.0
_IF_TIGHT = 0.4
_RIM_M = 0.03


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
    """If there are none, `why_none` says why, of the way that got to the furthest `stage`."""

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
        self.stage, self.why_none = 0, f"{thing.name} is out of reach"
        if thing.fixed or not sites:
            self._sites, self.why_none = [], f"{thing.name} is fixed or has no place to be grasped"
        elif not self._sites:
            width_mm, opening_mm = 1000 * min(site.width_m for site in sites), 1000 * arm.max_opening_m
            self.why_none = f"{thing.name} is too wide: {width_mm:.0f} mm, for a hand of {opening_mm:.0f} mm"

    def best(self, each_site: int, least_tilt_rad: float = 0) -> Iterator[Grasp]:
        """In order of cost, and about so many at most for each site."""
        counts, tries = [0] * len(self._sites), [0] * len(self._sites)
        found: list[tuple[float, int, Grasp]] = []
        for index, (cost, rank, site, rot) in enumerate(self._candidates(least_tilt_rad)):
            while found and found[0][0] <= cost:
                yield heapq.heappop(found)[2]
            if counts[rank] == each_site or tries[rank] == _MAX_TRIES:
                continue
            tries[rank] += 1
            postures = postures_rad(self._probe.world, self._arm, site.pos_m)
            if grasp := next(filter(None, (self._tried(cost, site, rot, each) for each in postures)), None):
                counts[rank] += 1
                heapq.heappush(found, (grasp.cost, index, grasp))
        yield from (grasp for _, _, grasp in sorted(found))

    def _candidates(self, least_tilt_rad: float) -> Iterator[tuple[float, int, Pose, np.ndarray]]:
        """The least that each can cost, its site's rank, the site as turned, and the hand's rotation."""
        costs, ways = [], []
        for rank, site in enumerate(self._sites):
            if (far := float(stretch(self._arm, site.pose.pos_m))) > 1:
                continue
            turned = self._turned(site.pose)
            rots = turned[:, None] @ _VARIANTS
            cosines = (np.einsum("tvij,ij->tv", rots, self._home.hand.rot) - 1) / 2
            tilts_rad = np.tile(abs(_TILTS_RAD), 2)
            cost = np.arccos(cosines.clip(-1, 1)) + _PER_TILT_RAD * tilts_rad
            turns, variants = np.nonzero((rots[..., 2, 2] < _MAX_UPWARD) & (tilts_rad >= least_tilt_rad))
            costs += (cost[turns, variants] + _PER_RANK * rank + _PER_STRETCH * far).tolist()
            ways += [(rank, turned, rots, *way) for way in zip(turns, variants, strict=True)]
        for index in np.argsort(np.round(costs, 6), kind="stable"):
            rank, turned, rots, turn, variant = ways[index]
            yield costs[index], rank, Pose(self._sites[rank].pose.pos_m, turned[turn]), rots[turn, variant]

    def _turned(self, site: Pose) -> np.ndarray:
        """(T, 3, 3). A round thing's turns count from the ready hand, so its own turn changes nothing."""
        axis, rot = self._thing.rot, site.rot
        off_axis_m = np.hypot(*((site.pos_m - self._thing.pos_m) @ axis)[:2])
        if not self._thing.asset.round or off_axis_m > _RIM_M:  # A rim must be pinched square on.
            return rot[None]
        closing, ready = axis.T @ rot[:, 1], axis.T @ self._home.hand.rot[:, 1]
        turn_rad = atan2(ready[1], ready[0]) - atan2(closing[1], closing[0])
        return axis @ _TURNS @ about_z(turn_rad) @ axis.T @ rot

    def _tried(self, cost: float, site: Pose, rot: np.ndarray, near_rad: np.ndarray) -> Grasp | None:
        arm, closing = self._arm, rot[:, 1]
        end = solved(arm, Pose(site.pos_m, rot), near_rad, free_about(closing))
        if end is None:
            return None
        end = solved(arm, Pose(site.pos_m, rot), end.joints_rad) or end
        heading = end.hand.rot[:, 2]
        skew_rad = angle_rad(end.hand.rot[:, 1], closing)
        is_awry = skew_rad > _MAX_SKEW_RAD or angle_rad(heading, site.rot[:, 2]) > _MAX_TILT_RAD
        if is_awry or heading[2] > _MAX_UPWARD:
            self._fail(1, f"{self._thing.name} is out of reach at any angle that would grasp it")
            return None
        router, clearance_m = Router(self._probe), self._probe.clearance_m(end.joints_rad)
        for _ in range(_RAISES):  # A flat thing is taken with the fingertips.
            if not (
                -_MAX_RAISE_M < clearance_m < 0
                and (raised := router.shifted(end, (GRAZE_M - clearance_m) * UP))
            ):
                break
            end, cost = raised, cost - _PER_CRAMPED_M * clearance_m
            clearance_m = self._probe.clearance_m(end.joints_rad)
        if clearance_m < 0 or not (entry := self._entry(router, end)):
            self._fail(2, f"{self._probe.nearest} leaves the hand no room at {self._thing.name}")
            return None
        cost += _PER_SKEW_RAD * skew_rad + _PER_TILT_RAD * angle_rad(heading, rot[:, 2])
        cost += _PER_CRAMPED_M * max(ROOMY_M - clearance_m, 0) + _IF_TIGHT * (not router.is_roomy(entry, end))
        cost += _IF_HARD_TO_STEER * any(arm.is_hard_to_steer(each.joints_rad) for each in (entry, end))
        return Grasp(cost, entry, end, Hold(arm, self._thing, end.hand.inverse() @ self._thing.pose))

    def _fail(self, stage: int, why: str) -> None:
        if stage > self.stage:
            self.stage, self.why_none = stage, why

    def _entry(self, router: Router, end: Waypoint) -> Waypoint | None:
        """A little way back. A wrist that is at its limit tilts, rather than swing the whole arm round."""
        heading, closing = end.hand.rot[:, 2], end.hand.rot[:, 1]
        firmnesses = (None, np.eye(3) - np.outer(closing, closing), LOOSE)
        for distance_m, direction, firmness in product(_STANDOFFS_M, (-heading, UP), firmnesses):
            entry = solved(self._arm, end.hand.moved(distance_m * direction), end.joints_rad, firmness)
            if not entry or abs(entry.joints_rad - end.joints_rad).max() > _MAX_SWING_RAD:
                continue
            if self._probe.clearance_m(entry.joints_rad) > 0.1 * AMPLE_M and router.is_passable(entry, end):
                return entry
        return None


def _sites(thing: Thing, keypoint: int | None) -> list[_Site]:
    names = [name for name in thing.part.sites if name.startswith("grasp_")]
    names = sorted(names, key=lambda name: (len(name), name)) if keypoint is None else [f"grasp_{keypoint}"]
    sites = [_Site(thing.site(name), 2 * thing.site_size_m(name)[0]) for name in names]
    return sites if is_upright(thing) or keypoint is not None else [*_across_bounds(thing), *sites]


def _across_bounds(thing: Thing) -> Iterator[_Site]:
    """For a thing that has fallen over: from above, across each level side of its bounds, narrowest first."""
    sizes_m = np.ptp(thing.part.bounds_m, axis=0)
    for axis in np.argsort(sizes_m):
        if abs((closing := thing.rot[:, axis])[2]) < 0.75:
            closing = np.append(closing[:2], 0) / np.hypot(*closing[:2])
            rot = np.column_stack([np.cross(closing, -UP), closing, -UP])
            yield _Site(Pose(thing.centre_m, rot), sizes_m[axis])


def best_reason(searches: Sequence[Grasps]) -> str:
    return max(searches, key=lambda search: search.stage).why_none
