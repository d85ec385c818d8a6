"""A worker process, and the messages on its pipes.

The parent sends a job. The worker asks for episodes, sends a result for each, and says when it is idle.
Meanwhile it sends a pulse from the thread that does the work, so that one that is stuck falls silent.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Protocol

from robotrial.core.env import Suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import RobotrialError
from robotrial.core.workers import Post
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
    """What a job can say to the parent, from the worker's main thread.

    `seat` numbers the workers that are on the job, from 0.
    """

    def __init__(self, post: Post, inbox: SimpleQueue[Any], seat: int) -> None:
        self._post, self._inbox, self.seat = post, inbox, seat
        self._pulsed_at_s = time.monotonic()

    def take(self) -> EpisodeId | None:
        self._post(Wanted())
        return self._inbox.get()

    def finish(self, result: Result) -> None:
        self._post(result)

    def pulse(self) -> None:
        """Cheap enough for every step."""
        if time.monotonic() - self._pulsed_at_s >= PULSE_EVERY_S:
            self._post(Pulse())
            self._pulsed_at_s = time.monotonic()


Job = Callable[[EnvShelf, Parent], None]
"""A picklable function that takes episodes until there are none, and finishes each."""


def main(suite: Suite, inbox: SimpleQueue[Any], post: Post) -> None:
    shelf = EnvShelf(suite)
    with suppress(BrokenPipeError):
        while True:
            job, seat = inbox.get()
            try:
                job(shelf, Parent(post, inbox, seat))
            except RobotrialError as error:
                post(error)
            else:
                post(Idle())
