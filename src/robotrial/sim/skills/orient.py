"""Turning what the hand holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from math import radians
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.consequences.shapes import POINTERS
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.skills.clearance import AMPLE_M, Probe
from robotrial.sim.skills.performer import Performer
from robotrial.sim.skills.poses import UP, about, angle_rad, length, righting
from robotrial.sim.skills.reach import home
from robotrial.sim.skills.routes import Waypoint, free_about, solved
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError, can_plan

if TYPE_CHECKING:
    from robotrial.sim.world import World

_ROLLS_RAD = np.radians([0, 60, -60, 120, -120, 180])
_LEANINGS = [about_z(turn_rad) for turn_rad in np.radians(np.arange(0, 360, 45))]
_SHIFTS = ((0, 0), (0, 0.08), (0.5, 0.08), (1, 0), (1, 0.12))
"""Where the hand may turn: a share of the way back to its ready pose, and metres higher."""
_PLANNED_RAD, _THERE_RAD = radians(1.5), radians(4)
_REFINEMENTS, _CORRECTIONS = 5, 3


class _Aim(NamedTuple):
    """The z of `site`, a frame in the hand's, is to lie along `direction` of where the site then is."""

    site: Pose
    direction: Callable[[np.ndarray], np.ndarray]

    def miss_rad(self, hand: Pose) -> float:
        site = hand @ self.site
        return angle_rad(site.rot[:, 2], self.direction(site.pos_m))

    def turned(self, hand: Pose) -> Pose:
        """By the least turn, and the short way round if it points straight away."""
        site = hand @ self.site
        now = site.rot[:, 2]
        # It aims from abreast of the hand, since a long thing's tip swings too far to aim from.
        wanted = self.direction(site.pos_m - (self.site.pos_m @ self.site.rot[:, 2]) * now)
        axis = np.cross(now, wanted)
        axis = axis / length(axis) if length(axis) > 1e-6 else righting(now)[0]
        return Pose(hand.pos_m, about(axis, angle_rad(now, wanted)) @ hand.rot)


@dataclass(frozen=True)
class Orient(Skill):
    """Turn the item to `point_at` a thing, to have its `edge_towards` a direction, or to `tilt_deg`.

    It points with its tip or nozzle. A tilt of 0 is upright.
    """

    point_at: Name | None = None
    edge_towards: tuple[float, float, float] | None = None
    tilt_deg: float | None = None

    needs_item = True

    def __post_init__(self) -> None:
        if sum(how is not None for how in (self.point_at, self.edge_towards, self.tilt_deg)) != 1:
            raise ConfigError("Say how, with just one of point_at, edge_towards and tilt_deg.")
        if self.edge_towards is not None and not any(self.edge_towards):
            raise ConfigError("edge_towards is all zeros. Give a direction, such as [0, 0, -1] for down.")
        if not 0 <= (self.tilt_deg or 0) <= 180:
            raise ConfigError(f"tilt_deg is {self.tilt_deg:g}. Give an angle from 0, upright, to 180.")

    def run(self, performer: Performer) -> Motion:
        for corrections in range(_CORRECTIONS + 1):
            hold = performer.load
            miss_rad = min(
                aim.miss_rad(hold.arm.hand) for aim in self._aims(performer.world, hold, hold.arm.hand)
            )
            if miss_rad < _THERE_RAD:
                return
            if corrections == _CORRECTIONS:
                raise SkillError(f"{hold.item.name} stays {np.degrees(miss_rad):.0f} degrees off")
            yield from performer.go(self._end(performer.world, hold, performer.here.hand), level=False)
            yield from performer.stay(performer.world.step_s)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return can_plan(
            lambda: self._end(performer.world, hold, hold.hand_for(hold.item.pose).moved(0.1 * UP))
        )

    def _aims(self, world: "World", hold: Hold, hand: Pose) -> list[_Aim]:
        """Any one of them will do."""
        item = hold.item
        if self.tilt_deg is not None:
            x, y, _ = hand.rot @ hold.item_in_hand.rot[:, 2]
            leaning = about_z(np.arctan2(y, x)) @ about(np.eye(3)[1], radians(self.tilt_deg)) @ UP
            return [_Aim(hold.item_in_hand, _along(turn @ leaning)) for turn in _LEANINGS]
        names = POINTERS if self.point_at else ("edge",)
        if (name := next(filter(item.has, names), None)) is None:
            raise SkillError(f"{item.name} has no {' or '.join(names)}")
        site = hold.item_in_hand @ item.pose.inverse() @ item.site(name)
        if self.point_at is None:
            return [_Aim(site, _along(np.array(self.edge_towards, float)))]
        target_m = world.thing(self.point_at).centre_m
        return [_Aim(site, lambda site_m: (target_m - site_m) / length(target_m - site_m))]

    def _end(self, world: "World", hold: Hold, hand: Pose) -> Waypoint:
        probe, why = Probe(world, hold.arm, hold), f"the arm cannot turn {hold.item.name} so"
        for end in _ends(world, hold, hand, self._aims(world, hold, hand)):
            if probe.clearance_m(end.joints_rad) > 0.2 * AMPLE_M:
                return end
            why = f"there is no room to turn {hold.item.name}, for {probe.nearest}"
        raise SkillError(why)


def _along(direction: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    return lambda _: direction / length(direction)


def _ends(world: "World", hold: Hold, hand: Pose, aims: list[_Aim]) -> Iterator[Waypoint]:
    """Postures that meet an aim. At each place, those that move the joints least come first."""
    arm, start_rad = hold.arm, hold.arm.commanded.joints_rad
    homeward_m = home(world, arm).hand.pos_m - hand.pos_m
    for share, rise_m in _SHIFTS:
        there, ends = hand.moved(share * homeward_m + rise_m * UP), []
        for aim, roll_rad in product(aims, _ROLLS_RAD[: max(len(_ROLLS_RAD) // len(aims), 1)]):
            goal = there._replace(rot=there.rot @ about(aim.site.rot[:, 2].copy(), roll_rad))
            end: Waypoint | None = Waypoint(start_rad, goal)
            for _ in range(_REFINEMENTS):
                if end:
                    goal = aim.turned(end.hand)
                    end = solved(arm, goal, end.joints_rad, free_about(goal.rot @ aim.site.rot[:, 2]))
            if end and aim.miss_rad(end.hand) < _PLANNED_RAD:
                ends.append(end)
        yield from sorted(ends, key=lambda end: length(end.joints_rad - start_rad))
