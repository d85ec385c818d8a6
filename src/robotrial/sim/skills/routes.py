"""Finding a way for an arm: straight if that is free, else up and over or round, else by a random tree.

A route has few corners, which depend on the scene and hardly on where the hand began. Heading for the next
corner is then a function of what can be seen, which a policy can learn.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from math import ceil
from typing import NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import AMPLE_M, Probe
from robotrial.sim.skills.poses import UP, angle_rad, between, length
from robotrial.sim.skills.skill import SkillError

REACHED_M, REACHED_RAD = 0.002, 0.03
GRAZE_M = 0.001
"""An overlap as shallow as this is a touch."""
ROOMY_M = 0.008
METRES_PER_RAD = 0.15
LOOSE = 0.03 * np.eye(3)
"""A firmness that lets the hand turn as the arm needs."""

_CHECK_EVERY_M = 0.03
_LEAVE_M, _ON_LINE_M = 0.06, 0.025
_OVER_M = (0.0, 0.06, 0.12, 0.2, 0.3)
_ASIDE_M = (0.1, -0.1, 0.2, -0.2, 0.3, -0.3)
_OUTWARDS = np.array([[0, -1, 0.5], [0, 1, 0.5], [-1, 0, 0.5], [1, 0, 0.5]])
_PORCHES_M = (0.12, 0.22)
_STRAY_M, _JUMP_RAD, _SPILL_RAD = 0.008, 0.6, 0.2
_TREE_ROUNDS, _TREE_STEP_RAD, _TREE_ROOM_M = 600, 0.5, (0.2, 0.7)


class Waypoint(NamedTuple):
    """The way to it is a straight line for the hand, unless it is `jointwise`."""

    joints_rad: np.ndarray
    hand: Pose
    jointwise: bool = False


def waypoint_at(arm: Arm, joints_rad: np.ndarray, jointwise: bool = False) -> Waypoint:
    return Waypoint(joints_rad, arm.hand_at(joints_rad), jointwise)


def free_about(axis: np.ndarray) -> np.ndarray:
    """A firmness that lets the hand turn about one axis only."""
    return np.eye(3) - 0.97 * np.outer(axis, axis)


def solved(arm: Arm, hand: Pose, near_rad: np.ndarray, firmness: np.ndarray | None = None) -> Waypoint | None:
    """None if the position is out of reach. With a `firmness` the caller judges how the hand has turned."""
    found = waypoint_at(arm, arm.solve(hand, near_rad, firmness))
    is_turned = firmness is None and angle_rad(found.hand.rot, hand.rot) > REACHED_RAD
    return None if is_turned or length(found.hand.pos_m - hand.pos_m) > REACHED_M else found


def span_m(start: Pose, end: Pose) -> float:
    """The length of a move, or of its turn if that takes longer."""
    return max(length(end.pos_m - start.pos_m), METRES_PER_RAD * angle_rad(start.rot, end.rot))


def part_way(arm: Arm, start: Waypoint, end: Waypoint, share: float) -> np.ndarray:
    """The joints. Checking and moving both come here, so the arm goes where it was tried."""
    joints_rad = start.joints_rad + share * (end.joints_rad - start.joints_rad)
    if end.jointwise:
        return arm.as_driven(joints_rad)
    return arm.solve(between(start.hand, end.hand, share), joints_rad)


class Router:
    """With `level`, a load that could spill tilts no more on the way than it does at the ends."""

    def __init__(self, probe: Probe, level: bool = True) -> None:
        self._probe, self._arm, hold = probe, probe.arm, probe.hold
        self._item_up = (
            hold.item_in_hand.rot[:, 2] if level and hold and hold.item.asset.holds_anything else None
        )
        self._max_tilt_rad = np.pi
        self.firmness = LOOSE if self._item_up is None else free_about(UP)

    def route(self, start: Waypoint, end: Waypoint) -> list[Waypoint]:
        """The corners after `start`, with `end` last."""
        clearance_m = self._probe.clearance_m
        self._max_tilt_rad = max(self._tilt_rad(start.hand), self._tilt_rad(end.hand)) + _SPILL_RAD
        exits = [start] if clearance_m(start.joints_rad) > 0.8 * AMPLE_M else []
        if not exits and span_m(start.hand, end.hand) < _LEAVE_M and self.is_passable(start, end):
            return [end]
        for exit_ in list(exits) or self._exits(start):
            exits.append(exit_)
            for porch, rest in self._porches(end):
                margin_m = 0.8 * clearance_m(porch.joints_rad) - GRAZE_M
                for corners in self._detours(exit_, porch):
                    if route := self._checked(exit_, corners, margin_m):
                        return [*route, *rest] if exit_ is start else [exit_, *route, *rest]
        exit_ = max([start, *exits], key=lambda each: clearance_m(each.joints_rad))
        if (room_m := clearance_m(exit_.joints_rad)) < -ROOMY_M:
            raise SkillError(f"no path: the arm cannot get clear of {self._probe.nearest}")
        margin_m = min(room_m, 0.6 * room_m, 0.6 * clearance_m(end.joints_rad)) - GRAZE_M
        route = self._search(exit_, end, margin_m)
        return route if exit_ is start else [exit_, *route]

    def landing(self, start: Waypoint, entry: Waypoint, end: Waypoint) -> list[Waypoint]:
        """To `end` by way of `entry`, which a hand that is between the two does not go back to."""
        line_m, from_entry_m = end.hand.pos_m - entry.hand.pos_m, start.hand.pos_m - entry.hand.pos_m
        share = float(from_entry_m @ line_m / (line_m @ line_m))
        if share > 0:
            abreast = waypoint_at(self._arm, part_way(self._arm, entry, end, min(share, 1)))
            if span_m(start.hand, abreast.hand) < _ON_LINE_M and self.is_passable(start, abreast):
                return [end]
        return [*self.route(start, entry), end]

    def is_passable(self, start: Waypoint, end: Waypoint) -> bool:
        """For the short legs at either end, on which the hand may pass close to things."""
        return self._is_free(start, end, min(self._probe.clearance_m(start.joints_rad), 0) - GRAZE_M)

    def is_roomy(self, entry: Waypoint, end: Waypoint) -> bool:
        """Whether a hand that strays a little on the way in still touches nothing."""
        far_m = length(end.hand.pos_m - entry.hand.pos_m)
        return all(
            self._probe.clearance_m(part_way(self._arm, entry, end, 1 - short_m / far_m))
            > min(ROOMY_M, short_m / 2)
            for short_m in np.arange(0.012, far_m, 0.015)
        )

    def shifted(self, start: Waypoint, offset_m: np.ndarray) -> Waypoint | None:
        hand = start.hand.moved(offset_m)
        return solved(self._arm, hand, start.joints_rad) or solved(
            self._arm, hand, start.joints_rad, self.firmness
        )

    def _exits(self, start: Waypoint) -> Iterator[Waypoint]:
        """Ways out of close quarters: a load goes up, and an empty hand goes back as it came."""
        back = -start.hand.rot[:, 2]
        directions = [UP, back, _level(back) + 0.15 * UP] if self._probe.hold else [back, UP]
        if self._probe.clearance_m(start.joints_rad) < -ROOMY_M:  # It began within a keep-out zone.
            directions += [*_OUTWARDS]
        for distance_m in (_LEAVE_M, 2 * _LEAVE_M, 3.5 * _LEAVE_M):
            for direction in directions:
                exit_ = self.shifted(start, distance_m * direction)
                is_out = exit_ and self._probe.clearance_m(exit_.joints_rad) > 0.6 * AMPLE_M
                if exit_ and is_out and self.is_passable(start, exit_):
                    yield exit_
                    break

    def _detours(self, start: Waypoint, end: Waypoint) -> Iterator[list[Waypoint]]:
        yield [end]
        for over_m in _OVER_M:
            height_m = max(start.hand.pos_m[2], end.hand.pos_m[2]) + over_m
            rises = [(each, height_m - each.hand.pos_m[2]) for each in (start, end)]
            tops = [self.shifted(each, rise_m * UP) for each, rise_m in rises if rise_m > 0.02]
            if tops and all(tops):
                yield [*filter(None, tops), end]
        middle = between(start.hand, end.hand, 0.5)
        aside = np.cross(UP, end.hand.pos_m - start.hand.pos_m)
        for aside_m in _ASIDE_M if length(aside) else ():
            hand = middle.moved(aside_m * aside / length(aside))
            if corner := solved(self._arm, hand, (start.joints_rad + end.joints_rad) / 2, self.firmness):
                yield [corner, end]

    def _porches(self, end: Waypoint) -> Iterator[tuple[Waypoint, list[Waypoint]]]:
        """Where to aim for, and the rest of the way, which is tight: down a bin, or in under a shelf."""
        yield end, []
        heading = end.hand.rot[:, 2]
        directions = [-_level(heading), UP] if heading[2] > -0.9 else [UP]
        for direction, distance_m in product(directions, _PORCHES_M):
            porch = self.shifted(end, distance_m * direction)
            if not porch or self._probe.clearance_m(porch.joints_rad) <= 0:
                continue
            margin_m = 0.5 * min(ROOMY_M, self._probe.clearance_m(end.joints_rad))
            if last := self._checked(porch, [end], margin_m):
                yield porch, last

    def _checked(self, start: Waypoint, corners: list[Waypoint], margin_m: float) -> list[Waypoint] | None:
        margin_m = min(margin_m, 0.8 * self._probe.clearance_m(start.joints_rad) - GRAZE_M)
        if any(self._probe.clearance_m(corner.joints_rad) < margin_m for corner in corners[:-1]):
            return None
        route = [start]
        for corner in corners:
            ways = (corner._replace(jointwise=jointwise) for jointwise in (False, True))
            if not (way := next((way for way in ways if self._is_free(route[-1], way, margin_m)), None)):
                return None
            route.append(way)
        return route[1:]

    def _is_free(self, start: Waypoint, end: Waypoint, margin_m: float) -> bool:
        swing_m = METRES_PER_RAD * abs(end.joints_rad - start.joints_rad).max()
        count = max(ceil(max(span_m(start.hand, end.hand), swing_m) / _CHECK_EVERY_M), 1)
        if count > 3 and self._probe.clearance_m(part_way(self._arm, start, end, 0.5)) < margin_m:
            return False  # The middle is the likeliest to fail.
        last_rad = start.joints_rad
        for step in range(1, count + 1):
            joints_rad = part_way(self._arm, start, end, step / count)
            hand = self._arm.hand_at(joints_rad)
            if not end.jointwise:
                line_m = start.hand.pos_m + step / count * (end.hand.pos_m - start.hand.pos_m)
                if length(hand.pos_m - line_m) > _STRAY_M or length(joints_rad - last_rad) > _JUMP_RAD:
                    return False
            if self._tilt_rad(hand) > self._max_tilt_rad or self._probe.clearance_m(joints_rad) < margin_m:
                return False
            last_rad = joints_rad
        return True

    def _tilt_rad(self, hand: Pose) -> float:
        return 0.0 if self._item_up is None else angle_rad(hand.rot @ self._item_up, UP)

    def _search(self, start: Waypoint, end: Waypoint, margin_m: float) -> list[Waypoint]:
        """RRT-Connect in the joints. It draws the same numbers every time, so that an episode repeats."""
        random = np.random.default_rng(0)
        trees = _Tree(start), _Tree(end)
        for round_ in range(_TREE_ROUNDS):
            first, second = trees[round_ % 2], trees[1 - round_ % 2]
            goal_rad = self._sample(start, end, random)
            if not self._grow(first, goal_rad, margin_m):
                continue
            goal_rad = first.nodes[-1].joints_rad
            while self._grow(second, goal_rad, margin_m):
                if second.nodes[-1].joints_rad is goal_rad:
                    return self._shortened([*reversed(trees[0].branch()), *trees[1].branch()[1:]], margin_m)
        raise SkillError(f"no path: {self._probe.nearest} is in the way")

    def _sample(self, start: Waypoint, end: Waypoint, random: np.random.Generator) -> np.ndarray:
        """Postures like those at the ends, which an arm that is driven by its hand will also take."""
        share = random.random()
        near_rad = start.joints_rad + share * (end.joints_rad - start.joints_rad)
        offset_m = random.uniform(*_TREE_ROOM_M) * random.uniform((-1, -1, -0.3), 1)
        hand = between(start.hand, end.hand, share).moved(offset_m)
        return self._arm.solve(hand, near_rad + random.normal(0, 0.2, len(near_rad)))

    def _grow(self, tree: "_Tree", goal_rad: np.ndarray, margin_m: float) -> bool:
        parent = int(np.linalg.norm(tree.joints_rad - goal_rad, axis=1).argmin())
        step_rad = goal_rad - tree.joints_rad[parent]
        if (far_rad := length(step_rad)) > _TREE_STEP_RAD:
            goal_rad = tree.joints_rad[parent] + step_rad * _TREE_STEP_RAD / far_rad
        node = waypoint_at(self._arm, goal_rad, jointwise=True)
        if is_free := self._is_free(tree.nodes[parent], node, margin_m):
            tree.add(node, parent)
        return is_free

    def _shortened(self, path: list[Waypoint], margin_m: float) -> list[Waypoint]:
        """Cut every corner that can be cut."""
        kept, index = [path[0]], 0
        while index < len(path) - 1:
            for ahead in range(len(path) - 1, index, -1):
                if (way := self._checked(path[index], [path[ahead]], margin_m)) or ahead == index + 1:
                    kept += way or [path[ahead]._replace(jointwise=True)]
                    index = ahead
                    break
        return [corner for last, corner in pairwise(kept) if length(corner.joints_rad - last.joints_rad)]


def _level(direction: np.ndarray) -> np.ndarray:
    return np.append(direction[:2], 0) / max(length(direction[:2]), 0.1)


class _Tree:
    def __init__(self, root: Waypoint) -> None:
        self.nodes, self.joints_rad, self._parents = [root], root.joints_rad[None], [-1]

    def add(self, node: Waypoint, parent: int) -> None:
        self.nodes.append(node)
        self.joints_rad = np.vstack([self.joints_rad, node.joints_rad])
        self._parents.append(parent)

    def branch(self) -> list[Waypoint]:
        """From the newest node back to the root."""
        indices = [len(self.nodes) - 1]
        while indices[-1]:
            indices.append(self._parents[indices[-1]])
        return [self.nodes[index] for index in indices]
