"""Pouring from what the hand holds.

A stream falls straight down from the lowest point of the mouth, so that lip is kept over the target at every
tilt, on the way back too. It comes down as the vessel tips and its base swings clear.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import atan2, radians
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.consequences.shapes import bounds
from robotrial.sim.consequences.vessel import is_vessel
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.robots.robot import ArmCommand
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import TRAVEL_M_S, Performer
from robotrial.sim.skills.poses import UP, about, angle_rad, corners_m, length, lowest_m, righting
from robotrial.sim.skills.reach import home, shoulder_m
from robotrial.sim.skills.routes import Waypoint, free_about, solved
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError, can_plan
from robotrial.sim.skills.strokes import JUMP_RAD
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

_YAWS_RAD = np.radians([0, 40, -40, 80, -80])
_SIDES_RAD = np.radians([90, -90, 0, 180])
"""Which way it tips, from the way that the hand points. A roll of the wrist is easiest."""
_RISES_M = (0.0, 0.06, 0.12)
_GAP_M, _SPARE_M, _SPOUT_M, _FROM_ABOVE = 0.03, 0.015, 0.03, 0.6
_CHECK_EVERY_RAD, _TIPPED_RAD, _ASKEW_RAD = radians(15), radians(10), radians(6)
_DRY_RAD_S, _FLOWING_RAD_S, _RIGHTING_RAD_S = 1.2, 0.5, 1.5
_DRAINED_ML, _BRIM, _PATIENCE_S, _PAST_RAD = 0.5, 0.8, 1.0, 0.03


class _Tipping(NamedTuple):
    """The vessel leans along the level vector `towards`, and no part of it comes lower than `over_m`."""

    towards: np.ndarray
    over_m: np.ndarray

    def posture(self, hold: Hold, last: Waypoint, tilt_rad: float) -> Waypoint | None:
        """Found from `last`. An arm that cannot tip it just that way turns it about the vertical."""
        arm, rot = hold.arm, last.hand.rot @ hold.item_in_hand.rot
        is_tipped = angle_rad(rot[:, 2], UP) > _TIPPED_RAD
        towards = _level(rot[:, 2]) if is_tipped else self.towards
        rot = about(np.cross(UP, towards), tilt_rad) @ righting(rot[:, 2]) @ rot
        hand = self._hand(hold, rot)
        if exact := solved(arm, hand, last.joints_rad):
            return exact
        near_rad = arm.solve(hand, last.joints_rad, free_about(UP) @ free_about(rot[:, 2]))
        for _ in range(2):
            rot = arm.hand_at(near_rad).rot @ hold.item_in_hand.rot
            near_rad = arm.solve(self._hand(hold, rot), near_rad)
        found = solved(arm, self._hand(hold, rot), near_rad)
        return found if abs(angle_rad(rot[:, 2], UP) - tilt_rad) < _ASKEW_RAD else None

    def _hand(self, hold: Hold, rot: np.ndarray) -> Pose:
        item = hold.item
        towards = _level(rot[:, 2]) if angle_rad(rot[:, 2], UP) > _TIPPED_RAD else self.towards
        outward = np.cross(np.cross(UP, towards), rot[:, 2])
        lip_m = rot @ _mouth_m(item) + item.site_size_m("top")[0] * outward
        return hold.hand_for(Pose(self.over_m - (*lip_m[:2], corners_m(item, rot)[:, 2].min()), rot))


@dataclass(frozen=True)
class Pour(Skill):
    """Tip the item `over` a thing until only the share `keep` of it is full, and stand it upright again.

    `offset_m` shifts the stream from the middle of the thing's top. With `short_m` it lands that far short of
    the thing instead. It tips no further than `tilt_deg`, and stops before a vessel overflows.
    """

    over: Name
    offset_m: tuple[float, float, float] = field(default=(0, 0, 0), metadata={"shown": True})
    tilt_deg: float = 115
    keep: float = 0
    short_m: float | None = None

    needs_item = True

    def __post_init__(self) -> None:
        if not 0 < self.tilt_deg <= 170:
            raise ConfigError(f"tilt_deg is {self.tilt_deg:g}. Give an angle above 0, up to 170.")
        if not 0 <= self.keep < 1:
            raise ConfigError(f"keep is {self.keep:g}. Give a share from 0, to empty it, up to 1.")

    def run(self, performer: Performer) -> Motion:
        world, consequences, item = performer.world, performer.consequences, performer.load.item
        if not is_vessel(item.part):
            raise SkillError(f"{item.name} is not a vessel")
        if not self._has_more(performer, item):
            is_empty = self._kept_ml(performer, item) <= self.keep * consequences.capacity_ml(item)
            raise SkillError(
                f"{item.name} has no more to give" if is_empty else f"{world.thing(self.over).name} is full"
            )
        tipping, start = self._plan(world, performer.load)
        yield from performer.go(start)
        tilt_rad, flowed_s = 0.0, world.time_s
        while self._has_more(performer, item) and world.time_s - flowed_s < _PATIENCE_S:
            is_flowing = any(flow.source is item for flow in consequences.flows)
            # No further than leaves what is to be kept, or that would run out while it is being righted.
            needed_rad = consequences.spill_angle_rad(item, self._kept_ml(performer, item)) + _PAST_RAD
            stride_rad = world.step_s * (_FLOWING_RAD_S if is_flowing else _DRY_RAD_S)
            stride_rad = min(stride_rad, max(needed_rad - angle_rad(item.rot[:, 2], UP), 0) / 2)
            if not is_flowing:  # It may lean away from its spout, and then needs more.
                stride_rad = max(stride_rad, _PAST_RAD)
            further_rad = min(tilt_rad + stride_rad, radians(self.tilt_deg))
            tilt_rad, last_rad = (yield from self._tip(performer, tipping, tilt_rad, further_rad)), tilt_rad
            if is_flowing or tilt_rad > last_rad + _PAST_RAD / 10:
                flowed_s = world.time_s
        widest_deg = np.degrees(tilt_rad)
        while tilt_rad > 0:
            back_rad = max(tilt_rad - world.step_s * _RIGHTING_RAD_S, 0)
            yield from self._tip(performer, tipping, tilt_rad, back_rad)
            tilt_rad = back_rad
        if self._has_more(performer, item):
            raise SkillError(f"nothing more leaves {item.name} at {widest_deg:.0f} degrees")

    def is_done(self, performer: Performer) -> bool | None:
        item = performer.item
        if item is None or not is_vessel(item.part):
            return False
        state = performer.world.layout.task.components[item.name].state
        began_empty = state.fill == 0 or not (state.fill or state.contents or item.asset.contents)
        return None if began_empty else not self._has_more(performer, item)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return not _covers_mouth(hold) and can_plan(lambda: self._plan(performer.world, hold))

    def _kept_ml(self, performer: Performer, item: Thing) -> float:
        """What it is to keep, or what the target has no room for."""
        consequences, target = performer.consequences, performer.world.thing(self.over)
        capacity_ml, room_ml = consequences.capacity_ml(item), np.inf
        if is_vessel(target.part) and self.short_m is None:
            room_ml = (_BRIM - consequences.fill(target)) * consequences.capacity_ml(target)
        return max(self.keep * capacity_ml, consequences.fill(item) * capacity_ml - room_ml)

    def _has_more(self, performer: Performer, item: Thing) -> bool:
        held_ml = sum(performer.consequences.contents_ml(item).values())
        return held_ml > self._kept_ml(performer, item) + _DRAINED_ML

    def _tip(
        self, performer: Performer, tipping: _Tipping, tilt_rad: float, to_rad: float
    ) -> Generator[ArmCommand, None, float]:
        """One step. Returns the tilt that it got to."""
        posture = tipping.posture(performer.load, performer.here, to_rad)
        yield performer.toward((posture or performer.here).hand, TRAVEL_M_S)
        return to_rad if posture else tilt_rad

    def _spot_m(self, item: Thing, target: Thing) -> np.ndarray:
        if self.short_m is None:
            return target.site("top").pos_m
        near_m = np.array(bounds(target).nearest(item.centre_m.tolist()))
        return np.append(near_m[:2], lowest_m(target)) + self.short_m * _level(
            item.centre_m - target.centre_m
        )

    def _plan(self, world: "World", hold: Hold) -> tuple[_Tipping, Waypoint]:
        target = world.thing(self.over)
        probe, why = Probe(world, hold.arm, hold), f"the arm cannot tip {hold.item.name} over {target.name}"
        tilts_rad = [*np.arange(0, radians(self.tilt_deg), _CHECK_EVERY_RAD), radians(self.tilt_deg)]
        awkward = None
        for tipping, last in _ways(
            world, hold, self._spot_m(hold.item, target) + self.offset_m + _GAP_M * UP
        ):
            postures: list[Waypoint] = []
            for tilt_rad in tilts_rad:
                posture = tipping.posture(hold, postures[-1] if postures else last, tilt_rad)
                if not posture or (
                    postures and length(posture.joints_rad - postures[-1].joints_rad) > JUMP_RAD
                ):
                    break
                if probe.clearance_m(posture.joints_rad) < _SPARE_M:
                    why = f"there is no room to pour, for {probe.nearest}"
                    break
                postures.append(posture)
            else:
                if not any(hold.arm.is_hard_to_steer(each.joints_rad) for each in postures):
                    return tipping, postures[0]
                awkward = awkward or (tipping, postures[0])
        if awkward is None:
            raise SkillError(why)
        return awkward


def _ways(world: "World", hold: Hold, over_m: np.ndarray) -> Iterator[tuple[_Tipping, Waypoint]]:
    """Each with the joints to solve from, and a hand that has the vessel upright."""
    arm, mouth_m = hold.arm, _mouth_m(hold.item)
    upright = hold.item_in_hand.rot.T
    # A hand that points straight down has no heading, but the way that its camera faces will serve.
    heading = upright[:, 2] if abs(upright[2, 2]) < 0.9 else upright[:, 0]
    outward_m = over_m - shoulder_m(arm)
    starts_rad = [arm.commanded.joints_rad] * bool(world.holder(hold.item)) + [home(world, arm).joints_rad]
    for near_rad, rise_m, yaw_rad, side_rad in product(starts_rad, _RISES_M, _YAWS_RAD, _SIDES_RAD):
        turn = about_z(atan2(outward_m[1], outward_m[0]) + yaw_rad - atan2(heading[1], heading[0]))
        towards = turn @ about_z(side_rad) @ _level(heading)
        if length(mouth_m[:2]) < _SPOUT_M or towards @ turn @ _level(mouth_m) > 0.7:
            yield _Tipping(towards, over_m + rise_m * UP), Waypoint(near_rad, Pose(over_m, turn @ upright))


def _covers_mouth(hold: Hold) -> bool:
    """Whether the hand is just in front of the mouth, where the stream would run over it."""
    mouth_m = hold.item_in_hand.pos_m + hold.item_in_hand.rot @ _mouth_m(hold.item)
    is_from_above = hold.item_in_hand.rot[2, 2] < -_FROM_ABOVE
    return bool(is_from_above and length(mouth_m[:2]) < _SPOUT_M)


def _mouth_m(vessel: Thing) -> np.ndarray:
    """In its own frame."""
    return (vessel.site("top").pos_m - vessel.pos_m) @ vessel.rot


def _level(direction: np.ndarray) -> np.ndarray:
    return np.append(direction[:2], 0) / length(direction[:2])
