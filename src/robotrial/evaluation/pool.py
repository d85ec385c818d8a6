"""The parent's side of the workers: starting them, handing out episodes, and replacing one that is lost."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from robotrial.core.env import Suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import RobotrialError
from robotrial.core.workers import WORKER_LOST, Worker
from robotrial.evaluation.schedule import Schedule
from robotrial.evaluation.worker import Idle, Job, Pulse, Wanted, main

_MAX_DEATHS_IN_A_ROW = 3
MAX_SILENCE_S = 300.0  # Room to compile and to build a task on a slow machine.
_CHECK_EVERY_S = 0.5  # For silence, and for Ctrl-C, which does not interrupt a wait on Windows.

_Inbox = SimpleQueue[tuple["_Worker", Any]]


class _Worker(Worker):
    """Puts each of its messages in `inbox`, and None when it has ended."""

    def __init__(self, suite: Suite, inbox: _Inbox, earlier_deaths: int = 0) -> None:
        self.earlier_deaths = earlier_deaths
        self.silent_s = 0.0
        super().__init__(main, suite, lambda message: inbox.put((self, message)))

    def cause_of_death(self) -> str:
        cause = super().cause_of_death()
        if self.silent_s > MAX_SILENCE_S:
            return (
                f"{WORKER_LOST} made no progress for {MAX_SILENCE_S:g} s, and was ended. It was stopped "
                "from outside, short of memory, or stuck in the simulator or a preset's controller."
            )
        return cause


class Pool:
    """Up to `size` workers for one suite, started when first needed and kept from job to job."""

    def __init__(self, suite: Suite, size: int) -> None:
        self._suite, self._size = suite, size
        self._inbox: _Inbox = SimpleQueue()
        self._workers: list[_Worker] = []
        self._checked_at_s = time.monotonic()

    def change_suite(self, suite: Suite) -> None:
        """Later jobs get new workers, for `suite`."""
        self.close()
        self._suite, self._workers, self._inbox = suite, [], SimpleQueue()

    def run(
        self,
        job: Job,
        episodes: Sequence[EpisodeId],
        on_result: Callable[[Any], None],
        on_lost: Callable[[EpisodeId, str], None],
        suspects: Sequence[EpisodeId] = (),
    ) -> None:
        """Do `job` on `episodes`. One that is cut short, by whatever, goes to `on_lost` with the reason."""
        while len(self._workers) < min(self._size, len(episodes)):
            self._workers.append(_Worker(self._suite, self._inbox))
        busy = self._workers[: len(episodes)]
        schedule = Schedule(episodes, len(busy), suspects)
        for worker in busy:
            worker.send(job)
        try:
            while busy:
                worker, message = self._next_message(busy)
                if isinstance(message, Wanted):
                    worker.send(schedule.take(worker))
                elif isinstance(message, Idle):
                    busy.remove(worker)
                elif isinstance(message, RobotrialError):
                    raise message
                elif message is not None:
                    worker.earlier_deaths = 0
                    schedule.finish(worker, message.id)
                    on_result(message)
                else:
                    self._workers.remove(worker)
                    reason = worker.cause_of_death()
                    for episode in schedule.abandon(worker):
                        on_lost(episode, reason)
                    if worker in busy:
                        busy[busy.index(worker)] = self._replace(worker, job, reason)
        except (RobotrialError, KeyboardInterrupt) as error:
            self.close()
            with suppress(RobotrialError):  # The first fault is the one to report.
                for worker in busy:
                    for episode in schedule.abandon(worker):
                        on_lost(episode, str(error) or "The run was interrupted.")
            raise

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _next_message(self, busy: list[_Worker]) -> tuple[_Worker, Any]:
        while True:
            self._end_silent(busy)
            with suppress(Empty):
                worker, message = self._inbox.get(timeout=_CHECK_EVERY_S)
                if message is not None:
                    worker.silent_s = 0
                if not isinstance(message, Pulse):
                    return worker, message

    def _end_silent(self, busy: list[_Worker]) -> None:
        before_s, self._checked_at_s = self._checked_at_s, time.monotonic()
        for worker in busy:
            # A longer gap was this process's own, as after Ctrl-Z.
            worker.silent_s += min(self._checked_at_s - before_s, _CHECK_EVERY_S)
            if worker.silent_s > MAX_SILENCE_S:
                worker.stop()

    def _replace(self, dead: _Worker, job: Job, reason: str) -> _Worker:
        deaths = dead.earlier_deaths + 1
        if deaths == _MAX_DEATHS_IN_A_ROW:
            raise RobotrialError(f"{reason} That has happened {deaths} times in a row, so the run stops.")
        worker = _Worker(self._suite, self._inbox, deaths)
        self._workers.append(worker)
        worker.send(job)
        return worker
