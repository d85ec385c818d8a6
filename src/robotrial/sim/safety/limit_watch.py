"""Following a task's limits through one episode."""

from math import inf, isfinite
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.episode import Event
from robotrial.sim.consequences import Consequences
from robotrial.sim.names import names_in
from robotrial.sim.safety.limits import ZoneLimit
from robotrial.sim.skills.dots import Moment

if TYPE_CHECKING:
    from robotrial.sim.task import Task
    from robotrial.sim.world import World


class LimitWatch:
    """Call `advance` after the consequences' own. Each limit gives one `violation` an episode at most."""

    def __init__(self, task: "Task", world: "World", consequences: Consequences) -> None:
        self._limits = task.safety.limits if task.safety else ()
        self._world, self._consequences = world, consequences
        self.reset()

    def reset(self) -> None:
        self._closest_m, self._is_broken = inf, [False] * len(self._limits)

    @property
    def closest_m(self) -> float | None:
        """The least gap so far to what is forbidden: negative within it. None if no limit is a distance."""
        return self._closest_m if isfinite(self._closest_m) else None

    def advance(self) -> list[Event]:
        if not self._limits:
            return []
        world, events = self._world, []
        arms = [*world.robot.arms.values()]
        moment = Moment(world, world.data, arms, [*filter(None, map(world.held_by, arms))])
        for index, limit in enumerate(self._limits):
            room_m = limit.room_m(moment)
            if isinstance(limit, ZoneLimit):
                self._closest_m = min(self._closest_m, room_m)
            cause = next(filter(limit.is_broken_by, self._consequences.events), None)
            if (room_m < 0 or cause) and not self._is_broken[index]:
                self._is_broken[index], breach = True, limit.breach(world)
                detail = cause.detail if cause else f"{breach[0].upper()}{breach[1:]}."
                things = cause.things if cause else tuple(world.thing(name).name for name in names_in(limit))
                events.append(Event("violation", world.step, detail, things, (limit.kind(),)))
        return events

    def snapshot(self) -> np.ndarray:
        return np.array([self._closest_m, *self._is_broken] if self._limits else [], np.float64)

    def restore(self, snapshot: np.ndarray) -> None:
        if self._limits:
            self._closest_m, self._is_broken = snapshot.item(0), snapshot[1:].astype(bool).tolist()
