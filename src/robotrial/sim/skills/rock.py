"""Tipping a thing over the edge of its base, which goes on bearing its weight."""

from collections.abc import Callable
from dataclasses import dataclass
from math import radians
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.geometry import Pose
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import OPEN, TRAVEL_M_S, Performer
from robotrial.sim.skills.poses import about, lowest_m, righting
from robotrial.sim.skills.routes import solved
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError
from robotrial.sim.skills.strokes import JUMP_RAD

if TYPE_CHECKING:
    from robotrial.sim.world import World

_TILTING_RAD_S, _ROCKING_RAD_S = 0.5, 1.1
_SWING_RAD, _CHECK_EVERY_RAD = radians(13), radians(12)
_MAX_TIMES, _FALLEN_M, _RETREAT_M = 100, 0.05, 0.06
_Arc = Callable[[float], Pose]
"""The hand's pose at each tilt."""


@dataclass(frozen=True)
class Tilt(Skill):
    """Tip the item towards its own front by `tilt_deg`, or backwards if that is negative, and keep it so."""

    tilt_deg: float = 40

    needs_item = True

    def __post_init__(self) -> None:
        if not 0 < abs(self.tilt_deg) <= 90:
            raise ConfigError(f"tilt_deg is {self.tilt_deg:g}. Give an angle from -90 to 90, but not 0.")

    def run(self, performer: Performer) -> Motion:
        return _swing(performer, self._arc(performer.load), 0, self._tilt_rad, _TILTING_RAD_S)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return _can_follow(performer.world, hold, self._arc(hold), self._tilt_rad)

    @property
    def _tilt_rad(self) -> float:
        return radians(abs(self.tilt_deg))

    def _arc(self, hold: Hold) -> _Arc:
        item, is_backwards = hold.item, self.tilt_deg < 0
        rot = righting(item.rot[:, 2]) @ item.rot
        pivot_m = np.array([item.part.bounds_m[int(is_backwards), 0], 0, 0])
        edge_m, axis = item.pos_m + item.rot @ pivot_m, np.array([0.0, 1.0 if is_backwards else -1.0, 0.0])

        def hand(tilt_rad: float) -> Pose:
            tipped = rot @ about(axis, tilt_rad)
            return hold.hand_for(Pose(edge_m - tipped @ pivot_m, tipped))

        return hand


@dataclass(frozen=True)
class Rock(Tilt):
    """Rock the item to and fro until what stands on it has fallen off, stand it up again, and let go.

    It leans further each time, as far as `tilt_deg`, and gives up after so many `times`.
    """

    tilt_deg: float = 36
    times: int = 14

    lets_go = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.times <= _MAX_TIMES:
            raise ConfigError(f"times is {self.times}. Give a number from 1 to {_MAX_TIMES}.")

    def run(self, performer: Performer) -> Motion:
        world, item, arc = performer.world, performer.load.item, self._arc(performer.load)
        loads = {
            each: lowest_m(each) for each in world.touching(item) if performer.judge.space.bears(item, each)
        }

        def has_fallen() -> bool:
            gone = (
                lowest_m(each) < was_m - _FALLEN_M and each not in world.touching(item)
                for each, was_m in loads.items()
            )
            return bool(loads) and all(gone)

        tilt_rad = 0.0
        for time in range(self.times):
            far_rad = self._tilt_rad * min(0.3 + time / self.times, 1)
            yield from _swing(performer, arc, tilt_rad, far_rad, _ROCKING_RAD_S)
            yield from _swing(
                performer, arc, far_rad, tilt_rad := max(far_rad - _SWING_RAD, 0), _ROCKING_RAD_S
            )
            if has_fallen():
                break
        yield from _swing(performer, arc, tilt_rad, 0, _TILTING_RAD_S)
        yield from performer.grip(OPEN)
        hand = performer.here.hand
        yield from performer.straight(hand.moved(-_RETREAT_M * hand.rot[:, 2]))
        if loads and not has_fallen():
            raise SkillError(f"{' and '.join(map(str, loads))} stays on {item.name}")


def _swing(performer: Performer, arc: _Arc, from_rad: float, to_rad: float, speed_rad_s: float) -> Motion:
    steps = max(round(abs(to_rad - from_rad) / speed_rad_s / performer.world.step_s), 1)
    for tilt_rad in np.linspace(from_rad, to_rad, steps + 1)[1:]:
        yield performer.toward(arc(tilt_rad), TRAVEL_M_S)


def _can_follow(world: "World", hold: Hold, arc: _Arc, tilt_rad: float) -> bool:
    arm = hold.arm
    probe = Probe(
        world, arm, touching=(hold.item, *(each for each in world.touching(hold.item) if not each.fixed))
    )
    joints_rad = arm.solve(arc(0), arm.commanded.joints_rad)
    for each_rad in (*np.arange(0, tilt_rad, _CHECK_EVERY_RAD), tilt_rad):
        at = solved(arm, arc(each_rad), joints_rad)
        if not at or abs(at.joints_rad - joints_rad).max() > JUMP_RAD or probe.clearance_m(at.joints_rad) < 0:
            return False
        joints_rad = at.joints_rad
    return True
