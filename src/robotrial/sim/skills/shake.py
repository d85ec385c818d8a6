"""Shaking what the hand holds."""

from dataclasses import dataclass

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import TRAVEL_M_S, Performer
from robotrial.sim.skills.poses import length
from robotrial.sim.skills.routes import Router
from robotrial.sim.skills.skill import Motion, Skill, SkillError

_MAX_TIMES = 100
_TURN_BACK_M = 0.012


@dataclass(frozen=True)
class Shake(Skill):
    """Move the item briskly by `offset_m` and back, so many `times`."""

    times: int = 3
    offset_m: tuple[float, float, float] = (0, 0, 0.07)

    needs_item = True

    def __post_init__(self) -> None:
        if not 1 <= self.times <= _MAX_TIMES:
            raise ConfigError(f"times is {self.times}. Give a number from 1 to {_MAX_TIMES}.")
        if length(np.array(self.offset_m)) < 2 * _TURN_BACK_M:
            raise ConfigError(f"offset_m is {list(self.offset_m)}. Make it {2 * _TURN_BACK_M} m or longer.")

    def run(self, performer: Performer) -> Motion:
        hold, start = performer.load, performer.here
        probe = Probe(performer.world, hold.arm, hold)
        router = Router(probe)
        if (end := router.shifted(start, np.array(self.offset_m, float))) is None:
            raise SkillError("the far end of the shake is out of reach")
        if not router.is_passable(start, end):
            raise SkillError(f"there is no room to shake {hold.item.name}, for {probe.nearest}")
        for goal in (end.hand, start.hand) * self.times:

            def is_near(goal_m: np.ndarray = goal.pos_m) -> bool:
                return length(hold.arm.hand.pos_m - goal_m) < _TURN_BACK_M

            yield from performer.straight(goal, TRAVEL_M_S, until=is_near)
