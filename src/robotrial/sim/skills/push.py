"""Pushing a thing along what it stands on.

The fingers are a little apart, so that they meet it at two points and it runs straight. At each step they aim
again from behind its middle. If it gets away from them all the same, they go round behind it afresh.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import atan2, ceil
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.consequences.rules.overhangs import OVERHANG
from robotrial.sim.consequences.shapes import bounds
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.robots.design import FINGERTIP_M
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import TRAVEL_M_S, Performer
from robotrial.sim.skills.poses import UP, about, angle_rad, corners_m, length, lowest_m
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError
from robotrial.sim.skills.strokes import Stroke, Way, easiest_first, plan
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_LEVEL = np.array([1.0, 1.0, 0.0])
_DOWNWARD = np.diag([1.0, -1.0, -1.0])
_TURNS = [
    about(np.eye(3)[1], -lean) @ _DOWNWARD @ about_z(flip)
    for lean in np.radians([0, 25, 45, 65])
    for flip in (0, np.pi)
]
"""Of a hand that pushes along x."""
_PUSHING_M_S, _STALL_S, _SLACK_RAD = 0.11, 1.0, 0.6
_TIP_HEIGHT_M, _FINGER_M, _STANDOFF_M, _RISE_M, _CHECK_EVERY_M = 0.011, 0.012, 0.018, 0.05, 0.06
_THERE_M, _NEAR_ENOUGH_M, _ASTRAY_M, _PAST_EDGE_M, _FALLEN_M = 0.004, 0.015, 0.03, 0.04, 0.05
_MAX_STROKES, _MAX_FOOTING_M = 4, 0.025


@dataclass(frozen=True)
class Push(Skill):
    """Slide a thing `to_m` a point, `onto` the middle of another, `near` one, or `to_edge` of or `off` one.

    Near is `gap_m` short of it. At an edge, it overhangs as far as it can without falling. The edge is the
    nearest that the arm can push it to, or the one that lies `towards` a direction.
    """

    item: Name
    to_m: tuple[float, float] | None = None
    onto: Name | None = None
    near: Name | None = None
    off: Name | None = None
    gap_m: float = 0.02
    to_edge: Name | None = None
    towards: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if sum(where is not None for where in (self.to_m, self.onto, self.near, self.off, self.to_edge)) != 1:
            raise ConfigError("Say where, with just one of to_m, onto, near, to_edge and off.")
        if self.towards and not (self.off or self.to_edge):
            raise ConfigError("towards chooses an edge. Give to_edge or off with it, or remove it.")

    def run(self, performer: Performer) -> Motion:
        item = performer.world.thing(self.item)
        if item.fixed:
            raise SkillError(f"{item.name} is fixed")
        for _ in range(_MAX_STROKES):
            if self.is_done(performer):
                return
            yield from _shove(performer, item, *self._plan(performer.world, item))
        if not self.is_done(performer):
            raise SkillError(f"{item.name} does not go where it is pushed")

    def is_done(self, performer: Performer) -> bool:
        world, item = performer.world, performer.world.thing(self.item)
        if self.off:
            return lowest_m(item) < world.thing(self.off).site("place").pos_m[2] - _FALLEN_M
        left_m = length(self.goals_m(world, item)[0] - weight_at_m(world, item))
        return left_m < (2 * _THERE_M if self.to_edge else _NEAR_ENOUGH_M)

    def _plan(self, world: "World", item: Thing) -> tuple[Stroke, np.ndarray]:
        errors = []
        for goal_m in self.goals_m(world, item):
            try:
                return _stroke(world, item, goal_m), goal_m
            except SkillError as error:
                errors.append(error)
        raise errors[0]

    def goals_m(self, world: "World", item: Thing) -> list[np.ndarray]:
        """For its middle, best first, at z = 0."""
        middle_m = weight_at_m(world, item)
        if (name := self.onto or self.near or self.off or self.to_edge) is None:
            return [np.append(self.to_m or (), 0)]
        other = world.thing(name)
        if self.onto:
            return [other.centre_m * _LEVEL]
        if self.near:
            near_m = np.array(bounds(other).nearest(middle_m.tolist())) * _LEVEL
            return [middle_m + _run_m(item, other, near_m - middle_m, self.gap_m)]

        def inside_m(point_m: np.ndarray, out: np.ndarray) -> float:
            return float(_reach_m(other, out) - (point_m - other.centre_m) @ out)

        outwards = [sign * axis * _LEVEL for axis in other.rot.T[:2] for sign in (1, -1)]
        if towards := self.towards:
            outwards = [max(outwards, key=lambda out: out[:2] @ towards)]
        return [
            middle_m + max(inside_m(middle_m, out) + self._past_edge_m(item, middle_m, out), 0) * out
            for out in sorted(outwards, key=lambda out: inside_m(middle_m, out))
        ]

    def _past_edge_m(self, item: Thing, middle_m: np.ndarray, out: np.ndarray) -> float:
        """How far its middle is to go beyond the edge. To overhang, it goes further than just counts."""
        if self.off:
            return _PAST_EDGE_M
        counts_m = (item.centre_m - middle_m) @ out + (1 - 2 * OVERHANG) * _reach_m(item, out)
        return -float(np.clip(0.65 * counts_m, _THERE_M, _MAX_FOOTING_M))


def _run_m(item: Thing, other: Thing, way_m: np.ndarray, gap_m: float) -> np.ndarray:
    """As much of the way as leaves a gap between their outlines, across one of their sides or along it."""
    axes = [axis * _LEVEL for axis in (*item.rot.T, *other.rot.T, way_m / max(length(way_m), 1e-9))]
    shares = [0.0]
    for axis in (each / length(each) for each in axes if length(each) > 0.5):
        apart_m = (other.centre_m - item.centre_m) @ axis
        if (spare_m := abs(apart_m) - _reach_m(item, axis) - _reach_m(other, axis) - gap_m) > 0:
            shares.append(spare_m / max(np.sign(apart_m) * way_m @ axis, spare_m))
    return max(shares) * way_m


def weight_at_m(world: "World", item: Thing) -> np.ndarray:
    """Under its centre of mass, at z = 0. A pan that is pushed through the middle of its bounds spins."""
    return world.data.subtree_com[item.part.body] * _LEVEL


def _reach_m(thing: Thing, direction: np.ndarray) -> float:
    """How far it stands out that way from the middle of its bounds."""
    if thing.asset.round and (
        thing.rot[2, 2] > 0.9 or np.ptp(np.ptp(thing.part.bounds_m, axis=0)) < _THERE_M
    ):
        return float(np.ptp(thing.part.bounds_m[:, 0])) / 2
    return float(np.ptp(corners_m(thing, thing.rot) @ direction)) / 2


def _grip(arm: Arm, item: Thing) -> float:
    """The fingers' outsides are nearly as far apart as it is narrow."""
    opening_m = 0.7 * np.ptp(item.part.bounds_m[:, :2], axis=0).min() - _FINGER_M
    return float(1 - np.clip(opening_m / arm.max_opening_m, 0, 0.5))


def _stroke(world: "World", item: Thing, goal_m: np.ndarray) -> Stroke:
    middle_m = weight_at_m(world, item)
    far_m = length(goal_m - middle_m)
    ahead = (goal_m - middle_m) / max(far_m, 1e-9)
    behind_m = _reach_m(item, ahead) + (middle_m - item.centre_m) @ ahead
    tip_m = middle_m - (behind_m + _FINGER_M) * ahead + (lowest_m(item) + _TIP_HEIGHT_M) * UP
    facing, strides_m = (
        about_z(atan2(ahead[1], ahead[0])),
        np.linspace(0, far_m, 1 + ceil(far_m / _CHECK_EVERY_M)),
    )

    # A rim at the height of the palm meets the hand before the fingertips get there.
    standoffs_m = (
        (_STANDOFF_M, 2.5 * _STANDOFF_M) if np.ptp(item.part.bounds_m[:, 2]) > _RISE_M else (_STANDOFF_M,)
    )

    def ways(arm: Arm) -> Iterator[Way]:
        opening_m = (1 - _grip(arm, item)) * arm.max_opening_m
        alone = Probe(world, arm, opening_m=opening_m)
        rots = easiest_first(world, arm, (facing @ turn for turn in _TURNS), -UP)
        for standoff_m, rot in product(standoffs_m, rots):
            start = Pose(tip_m - standoff_m * ahead - FINGERTIP_M * rot[:, 2], rot)
            # The thing is tried as if it were carried along, just clear of what it stands on.
            carried = Hold(arm, item, start.moved(standoff_m * ahead).inverse() @ item.pose.moved(0.004 * UP))
            pushing = [start.moved((standoff_m + each_m) * ahead) for each_m in strides_m[1:]]
            laden = Probe(world, arm, carried, opening_m=opening_m)
            yield Way([start.moved(_RISE_M * UP), start, *pushing], [alone] * 2 + [laden] * len(pushing))

    return plan(world, f"the track of {item.name} to {goal_m[:2].round(2).tolist()}", tip_m, ways, _SLACK_RAD)


def _shove(performer: Performer, item: Thing, stroke: Stroke, goal_m: np.ndarray) -> Motion:
    world, start = performer.world, stroke.waypoints[1].hand
    yield from stroke.begin(performer, _grip(stroke.arm, item))
    yield from performer.straight(start, 2 * _PUSHING_M_S)
    height_m, way_m = item.centre_m[2], goal_m - weight_at_m(world, item)
    ahead = first = way_m / length(way_m)
    stride_m, least_m, gained_s = _PUSHING_M_S * world.step_s, np.inf, world.time_s
    while item.centre_m[2] > height_m - _FINGER_M:
        middle_m, here = weight_at_m(world, item), performer.here.hand
        if (left_m := (goal_m - middle_m) @ ahead) < _THERE_M:
            break
        if left_m < least_m - _THERE_M:
            least_m, gained_s = left_m, world.time_s
        if world.time_s - gained_s > _STALL_S:
            break
        if left_m > _ASTRAY_M:
            ahead = (goal_m - middle_m) / length(goal_m - middle_m)
        to_item_m = middle_m - (here.pos_m + FINGERTIP_M * here.rot[:, 2]) * _LEVEL
        aside_m = to_item_m - (to_item_m @ ahead) * ahead
        if length(aside_m) > _ASTRAY_M or angle_rad(ahead, first) > _SLACK_RAD:
            break
        pos_m = here.pos_m + min(stride_m, 0.6 * left_m) * ahead + 0.5 * aside_m
        pos_m[2] = start.pos_m[2]
        turn = about_z(atan2(first[0] * ahead[1] - first[1] * ahead[0], first @ ahead))
        yield performer.toward(Pose(pos_m, turn @ start.rot), TRAVEL_M_S)
    yield from performer.straight(performer.here.hand.moved(-2 * _STANDOFF_M * ahead), TRAVEL_M_S)
    yield from performer.stay(0.2)
