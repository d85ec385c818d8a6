"""Swinging a door by its handle."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import ceil, degrees, radians
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import CLOSED, TRAVEL_M_S, Performer
from robotrial.sim.skills.poses import about, between
from robotrial.sim.skills.routes import LOOSE, solved
from robotrial.sim.skills.skill import Motion, Skill, SkillError
from robotrial.sim.skills.strokes import Way, easiest_first, plan
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_TURNS = [
    about_z(flip) @ about(np.eye(3)[1], tilt)
    for flip in (0, np.pi)
    for tilt in np.radians([-45, -30, 0, 30, 45])
]
_SKEWS_RAD = np.radians([(0, 0), (0, -30), (30, 0), (30, -30), (30, 30), (-30, -30)])
"""How far ahead of the door the hand is turned, at first and at last. The handle pivots in the fingers."""
_STANDOFF_M, _LET_GO_M, _SPARE_M = 0.06, 0.035, 0.004
_AJAR = 0.35
"""Fingers that are only ajar clear the door behind the handle."""
_CHECK_EVERY_RAD, _SLACK_RAD = 0.25, 0.5
_SWING_RAD_S, _THERE_RAD, _NEAR_ENOUGH_RAD, _STALL_S = 0.7, 0.025, radians(4), 0.6


@dataclass(frozen=True)
class OpenDoor(Skill):
    """Pull a thing's door open by its handle, to `angle_deg`."""

    item: Name
    angle_deg: float = 80

    def __post_init__(self) -> None:
        if not 0 < self.angle_deg <= 180:
            raise ConfigError(f"angle_deg is {self.angle_deg:g}. Give an angle above 0, up to 180.")

    def run(self, performer: Performer) -> Motion:
        thing = _with_door(performer.world, self.item)
        widest_rad = max(performer.world.model.jnt_range[thing.part.joints["door"]], key=abs)
        if self.angle_deg > abs(degrees(widest_rad)) + 1e-6:
            raise SkillError(f"the door of {thing.name} opens only {abs(degrees(widest_rad)):.0f} degrees")
        if not self.is_done(performer):
            yield from _swing(performer, thing, np.sign(widest_rad) * radians(self.angle_deg))

    def is_done(self, performer: Performer) -> bool:
        thing = performer.world.thing(self.item)
        return thing.has("door") and abs(thing.joint("door")) > radians(self.angle_deg) - _NEAR_ENOUGH_RAD


@dataclass(frozen=True)
class CloseDoor(Skill):
    """Swing a thing's door shut by its handle."""

    item: Name

    def run(self, performer: Performer) -> Motion:
        thing = _with_door(performer.world, self.item)
        if not performer.judge.space.is_shut(thing):
            yield from _swing(performer, thing, 0)


def _with_door(world: "World", name: Name) -> Thing:
    if not ((thing := world.thing(name)).has("door") and thing.has("handle")):
        raise SkillError(f"{thing.name} has no door with a handle")
    return thing


def _swing(performer: Performer, thing: Thing, goal_rad: float) -> Motion:
    world, hinge = performer.world, thing.part.joints["door"]
    pivot_m, axis = world.data.xanchor[hinge], world.data.xaxis[hinge]

    def swung(pose: Pose, turn_rad: float) -> Pose:
        rot = about(axis, turn_rad)
        return Pose(pivot_m - rot @ pivot_m, rot) @ pose

    def backed(hand: Pose, distance_m: float) -> Pose:
        return hand.moved(-distance_m * hand.rot[:, 2])

    handle, swing_rad = thing.site("handle"), goal_rad - thing.joint("door")
    turns_rad = np.linspace(0, swing_rad, 1 + ceil(abs(swing_rad) / _CHECK_EVERY_RAD))

    def ways(arm: Arm) -> Iterator[Way]:
        opening_m = (1 - _AJAR) * arm.max_opening_m
        # The door goes with the hand, so once it has moved, only what does not can be in the way.
        probes = [Probe(world, arm, opening_m=opening_m)] * 2
        probes += [Probe(world, arm, opening_m=opening_m, working=hinge)] * len(turns_rad)
        rots = easiest_first(world, arm, (handle.rot @ turn for turn in _TURNS), handle.rot[:, 2])
        for (first_rad, last_rad), rot in product(_SKEWS_RAD, rots):
            skews_rad = np.sign(swing_rad) * np.linspace(first_rad, last_rad, len(turns_rad))
            if last_rad != first_rad:  # Would the palm clear the door, turned as it will be at the end?
                last = Pose(handle.pos_m, about(axis, skews_rad[-1]) @ rot)
                at = solved(arm, last, arm.commanded.joints_rad, LOOSE)
                if at is None or probes[0].clearance_m(at.joints_rad) < _SPARE_M:
                    continue
            hands = [
                swung(Pose(handle.pos_m, about(axis, skew_rad) @ rot), turn_rad)
                for turn_rad, skew_rad in zip(turns_rad, skews_rad, strict=True)
            ]
            yield Way([backed(hands[0], _STANDOFF_M), *hands, backed(hands[-1], _LET_GO_M)], probes)

    def on_handle(ahead_rad: float = 0) -> Pose:
        """The hand, as it was planned for so far ahead of where the door is."""
        share = np.clip(1 - (goal_rad - thing.joint("door") - ahead_rad) / swing_rad, 0, 1) * (len(arc) - 1)
        index = min(int(share), len(arc) - 2)
        rot = between(arc[index], arc[index + 1], share - index).rot
        return Pose(swung(thing.site("handle"), ahead_rad).pos_m, rot)

    stroke = plan(world, f"the door of {thing.name}", handle.pos_m, ways, _SLACK_RAD)
    arc = [each.hand for each in stroke.waypoints[1:-1]]
    yield from stroke.begin(performer, _AJAR)
    yield from performer.straight(on_handle)
    yield from performer.grip(CLOSED, on_handle)

    stride_rad, least_rad, gained_s = _SWING_RAD_S * world.step_s, np.inf, world.time_s
    while abs(left_rad := goal_rad - thing.joint("door")) > _THERE_RAD:
        if abs(left_rad) < least_rad - _THERE_RAD:
            least_rad, gained_s = abs(left_rad), world.time_s
        if world.time_s - gained_s > _STALL_S:
            break
        turn_rad = np.clip(0.8 * left_rad, -stride_rad, stride_rad)
        yield performer.toward(on_handle(turn_rad), TRAVEL_M_S)
    was_held, others = world.holder(thing), [each.name for each in world.touching(thing) if not each.fixed]
    yield from performer.grip(_AJAR)
    if abs(left_rad) > _NEAR_ENOUGH_RAD:
        cause = f"{' and '.join(others)} may be in the way" if others else "the arm can take it no further"
        raise SkillError(
            f"the door of {thing.name} stopped {abs(degrees(left_rad)):.0f} degrees short: "
            f"{cause if was_held else 'the handle slipped from the hand'}"
        )
    yield from performer.straight(backed(performer.here.hand, _LET_GO_M), TRAVEL_M_S / 2)
