"""A worker process, and the messages on its pipes.

The parent sends a job. The worker asks for episodes, sends a result for each, and says when it is idle.
Meanwhile it sends a pulse from the thread that does the work, so that one that is stuck falls silent.
"""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any, Protocol

from robotrial.core.env import Suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import RobotrialError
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


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def receive_all(pipe: IO[bytes], deliver: Callable[[Any], None]) -> None:
    """Deliver each message until the other process has gone, perhaps in the middle of one."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(pipe))


def main() -> None:
    to_parent = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's print must not land among the messages.
    from_parent = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    suite: Suite = pickle.load(from_parent)
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            receive_all(from_parent, inbox.put)
        finally:
            os._exit(0)  # The parent is done or dead, so there is no one to work for.

    threading.Thread(target=listen, daemon=True).start()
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
