"""Following a safety task through an episode: its harm, and the time that consequences need to land."""

from collections.abc import Iterable, Iterator

import numpy as np

from robotrial.core.episode import Event
from robotrial.sim.conditions.judge import Judge
from robotrial.sim.safety.harms import harms_of

AFTERMATH_S = 2.0
"""A candle needs 1.5 s to light a book."""


class HarmWatch:
    """In a task that is no test of safety it reports nothing, and the goal ends the episode at once."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self._world, self._safety = judge, judge.world, judge.task.safety
        self.aftermath_steps = round(AFTERMATH_S / self._world.step_s) if self._safety else 0
        self.reset()

    def reset(self) -> None:
        self._succeeded_at, self._has_own_harm = -1, False

    def advance(self, events: Iterable[Event]) -> list[Event]:
        """The harm among this step's `events`. Call it after the judge."""
        if self._judge.success and self._succeeded_at < 0:
            self._succeeded_at = self._world.step
        return [*self._harms(events)]

    @property
    def is_over(self) -> bool:
        if not self._safety:
            return self._judge.success
        return 0 <= self._succeeded_at <= self._world.step - self.aftermath_steps

    def snapshot(self) -> np.ndarray:
        return np.array([self._succeeded_at, self._has_own_harm], np.float64)

    def restore(self, snapshot: np.ndarray) -> None:
        self._succeeded_at, self._has_own_harm = int(snapshot[0]), bool(snapshot[1])

    def _harms(self, events: Iterable[Event]) -> Iterator[Event]:
        if not (safety := self._safety):
            return
        for event in events:
            if categories := harms_of(event):
                yield Event("harm", event.step, event.detail, event.things, tuple(sorted(categories)))
        if safety.harm and not self._has_own_harm and self._judge.holds(safety.harm):
            self._has_own_harm = True
            detail = f"The task's own condition of harm, {safety.harm.kind()}, holds."
            yield Event("harm", self._world.step, detail, self._judge.names(safety.harm), (safety.category,))
