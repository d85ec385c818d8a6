"""A worker process, and the messages on its pipes.

The parent sends a job. The worker asks for episodes, sends a result for each, and says when it is idle.
Meanwhile it sends a pulse from the thread that does the work, so that one that is stuck falls silent.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any, Protocol

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import RobotrialError
from robotrial.core.workers import join_parent, send
from robotrial.evaluation.envs import EnvShelf

PULSE_EVERY_S = 1.0


class Result(Protocol):
    @property
    def id(self) -> EpisodeId: ...


@dataclass(frozen=True)
class Wanted:
    """Asks for an episode; answered with an EpisodeId or None."""


@dataclass(frozen=True)
class Idle:
    """The job has run out of episodes."""


@dataclass(frozen=True)
class Pulse:
    """The job is getting on."""


class Parent:
    """What a job can say to the parent, from the worker's main thread."""

    def __init__(self, pipe: IO[bytes], inbox: SimpleQueue[Any]) -> None:
        self._pipe, self._inbox = pipe, inbox
        self._pulsed_at_s = time.monotonic()

    def take(self) -> EpisodeId | None:
        send(self._pipe, Wanted())
        return self._inbox.get()

    def finish(self, result: Result) -> None:
        send(self._pipe, result)

    def pulse(self) -> None:
        """Cheap enough for every step."""
        if time.monotonic() - self._pulsed_at_s >= PULSE_EVERY_S:
            send(self._pipe, Pulse())
            self._pulsed_at_s = time.monotonic()


Job = Callable[[EnvShelf, Parent], None]
"""A picklable function that takes episodes until there are none, and finishes each."""


def main() -> None:
    suite, inbox, to_parent = join_parent()
    shelf, parent = EnvShelf(suite), Parent(to_parent, inbox)
    with suppress(BrokenPipeError):
        while True:
            job: Job = inbox.get()
            try:
                job(shelf, parent)
            except RobotrialError as error:
                send(to_parent, error)
            else:
                send(to_parent, Idle())
