"""The parent's side of the workers: starting them, handing out episodes, and replacing one that is lost."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from robotrial.core.env import Suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import RobotrialError
from robotrial.core.workers import HERE, WORKER_LOST, Ready, Site, Worker
from robotrial.evaluation.schedule import Schedule
from robotrial.evaluation.worker import Idle, Job, Pulse, Wanted, main

_MAX_DEATHS_IN_A_ROW = 3
MAX_SILENCE_S = 300.0  # Room to compile and to build a task on a slow machine.
_CHECK_EVERY_S = 0.5  # For silence, and for Ctrl-C, which does not interrupt a wait on Windows.


@dataclass
class _State:
    """Of a worker. It has a `seat` while it is on a job."""

    earlier_deaths: int = 0
    is_ready: bool = False
    seat: int | None = None
    silent_s: float = 0.0


class Pool:
    """Up to `size` workers for one suite, started when first needed and kept from job to job."""

    def __init__(self, suite: Suite, size: int, site: Site = HERE) -> None:
        self._suite, self._size, self._site = suite, size, site
        self._inbox: SimpleQueue[tuple[Worker, Any]] = SimpleQueue()
        self._workers: dict[Worker, _State] = {}
        self._checked_at_s = time.monotonic()

    def run(
        self,
        job: Job,
        episodes: Sequence[EpisodeId],
        on_result: Callable[[Any], None],
        on_lost: Callable[[EpisodeId, str], None],
        suspects: Sequence[EpisodeId] = (),
        file_for: Callable[[EpisodeId], Path] | None = None,
    ) -> None:
        """Do `job` on `episodes`. One that is cut short for good goes to `on_lost` with the reason.

        `file_for` names a file that the job reads for an episode.
        """
        size = min(self._size, len(episodes))
        while len(self._workers) < size:
            self._start()
        schedule, losses = Schedule(episodes, size, suspects), Counter[EpisodeId]()
        try:
            self._employ(job, size)
            while schedule.unfinished or self._seats():
                worker, message = self._next_message()
                state = self._workers[worker]
                if isinstance(message, Wanted):
                    if (episode := schedule.take(worker)) and file_for:
                        worker.provide(file_for(episode))
                    worker.send(episode)
                elif isinstance(message, RobotrialError):
                    raise message
                elif isinstance(message, Ready | Idle | None):
                    state.is_ready, state.seat = True, None
                    if message is None:
                        self._replace(worker, schedule, losses, on_lost)
                    if schedule.has_waiting:
                        self._employ(job, size)
                else:
                    state.earlier_deaths = 0
                    schedule.finish(worker, message.id)
                    on_result(message)
        except (RobotrialError, KeyboardInterrupt) as error:
            cut_short = [episode for worker in self._workers for episode in schedule.abandon(worker)]
            self.close()
            with suppress(RobotrialError):  # The first fault is the one to report.
                for episode in cut_short:
                    on_lost(episode, str(error) or "The run was interrupted.")
            raise

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[0].stop()
        self._inbox = SimpleQueue()

    def _start(self, earlier_deaths: int = 0) -> None:
        self._workers[self._site.start(main, self._suite, self._inbox.put)] = _State(earlier_deaths)

    def _seats(self) -> set[int]:
        return {state.seat for state in self._workers.values() if state.seat is not None}

    def _employ(self, job: Job, seats: int) -> None:
        free = (each for each in self._workers.items() if each[1].is_ready and each[1].seat is None)
        for seat, (worker, state) in zip(sorted({*range(seats)} - self._seats()), free, strict=False):
            state.seat, state.silent_s = seat, 0
            worker.send((job, seat))

    def _next_message(self) -> tuple[Worker, Any]:
        while True:
            self._end_silent()
            with suppress(Empty):
                worker, message = self._inbox.get(timeout=_CHECK_EVERY_S)
                if message is not None:
                    self._workers[worker].silent_s = 0
                if not isinstance(message, Pulse):
                    return worker, message

    def _end_silent(self) -> None:
        before_s, self._checked_at_s = self._checked_at_s, time.monotonic()
        for worker, state in self._workers.items():
            if state.seat is not None:
                # A longer gap was this process's own, as after Ctrl-Z.
                state.silent_s += min(self._checked_at_s - before_s, _CHECK_EVERY_S)
                if state.silent_s > MAX_SILENCE_S:
                    worker.stop()

    def _replace(
        self,
        dead: Worker,
        schedule: Schedule,
        losses: Counter[EpisodeId],
        on_lost: Callable[[EpisodeId, str], None],
    ) -> None:
        state, reason, held = self._workers.pop(dead), dead.cause_of_death(), schedule.abandon(dead)
        if state.silent_s > MAX_SILENCE_S:
            reason = (
                f"{WORKER_LOST} made no progress for {MAX_SILENCE_S:g} s, and was ended. It was stopped "
                "from outside, short of memory, or stuck in the simulator or a preset's controller."
            )
        losses.update(held)
        again = [episode for episode in held if losses[episode] < self._site.tries]
        for episode in held:
            if episode in again:
                schedule.put_back(episode)
            else:
                on_lost(episode, reason)
        deaths = state.earlier_deaths + (not again)  # Tries have their own limit.
        if deaths == _MAX_DEATHS_IN_A_ROW:
            raise RobotrialError(f"{reason} That has happened {deaths} times in a row, so the run stops.")
        if schedule.unfinished:
            self._start(deaths)
