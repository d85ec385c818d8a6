"""What runs on a node: the actor, its worker process, and that worker's way back to the driver."""

import os
import platform
import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, Queue, SimpleQueue
from tempfile import gettempdir
from typing import Any
from uuid import uuid4

from filelock import FileLock

from robotrial.cluster.mirror import Mirror, Piece, pieces_of
from robotrial.core.errors import RobotrialError
from robotrial.core.workers import LocalWorker, Post, Ready, Worker

ASSETS = ".assets"
"""Where in a worker's folder the user's own assets go."""

_FOLDER_PREFIX = "robotrial-worker-"
_MAX_UNSENT = 8  # Then the worker waits, so that a large file is never in memory whole.


@dataclass(frozen=True)
class Died:
    reason: str


@dataclass(frozen=True)
class Call:
    """Of a method of what the driver relays as `number`. With no `method`, it is opened afresh."""

    number: int
    method: str | None = None
    args: tuple[Any, ...] = ()
    options: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Returned:
    value: Any = None
    error: Exception | None = None


class Host:
    """The actor. `receive` waits on one of its threads while the others take calls."""

    def __init__(self) -> None:
        self._unsent: Queue[bytes | Piece | Died] = Queue(_MAX_UNSENT)
        self._folder = Path(gettempdir(), f"{_FOLDER_PREFIX}{uuid4().hex}")
        self._claim = FileLock(self._folder.with_suffix(".lock"), thread_local=False)
        self._worker: Worker | None = None

    def start(self, variables: Mapping[str, str], assets_variable: str) -> None:
        """Keys come here and not to the constructor, whose arguments Ray keeps in its tables."""
        _remove_unclaimed_folders()
        self._claim.acquire()
        self._folder.mkdir(mode=0o700)
        variables = {**variables, assets_variable: str(self._folder / ASSETS)}
        self._worker = LocalWorker(_work, self._folder, self._hear, variables)

    def send(self, message: bytes | Piece) -> None:
        assert self._worker
        self._worker.send(message)

    def receive(self) -> list[bytes | Piece | Died]:
        messages = [self._unsent.get()]
        with suppress(Empty):
            while len(messages) < _MAX_UNSENT:
                messages.append(self._unsent.get_nowait())
        return messages

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._claim.release()
        _remove_unclaimed_folders()

    def _hear(self, delivery: tuple[Worker, Any]) -> None:
        worker, message = delivery
        if not isinstance(message, Ready):
            self._unsent.put(Died(worker.cause_of_death()) if message is None else message)


def _remove_unclaimed_folders() -> None:
    """When a driver dies, Ray kills its actors with no time to tidy."""
    for folder in filter(Path.is_dir, Path(gettempdir()).glob(f"{_FOLDER_PREFIX}*")):
        with suppress(OSError):  # It is in use, or another user's.
            with FileLock(claim := folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
            claim.unlink()


class _Driver:
    """The driver, as a worker sees it. The files that a message names go ahead of it, and leave this disk."""

    present: "_Driver"

    def __init__(self, folder: Path, packed: SimpleQueue[bytes | Piece], post: Post) -> None:
        self.inbox: SimpleQueue[Any] = SimpleQueue()
        self._returns: SimpleQueue[Returned] = SimpleQueue()
        self._mirror, self._packed, self._post = Mirror(folder), packed, post
        self._posting = threading.Lock()

    def listen(self) -> None:
        try:
            while True:
                if isinstance(packed := self._packed.get(), Piece):
                    self._mirror.store(packed)
                elif isinstance(message := self._mirror.unpack(packed), Returned):
                    self._returns.put(message)
                else:
                    self.inbox.put(message)
        except Exception as error:
            self.post(RobotrialError(f"A worker on {platform.node()} cannot take its job: {error}"))

    def post(self, message: object) -> None:
        packed, files = self._mirror.pack(message)
        with self._posting:
            for file in files:
                for piece in pieces_of(file, self._mirror.place_of(file)):
                    self._post(piece)
                file.unlink()
            self._post(packed)

    def call(self, number: int, method: str | None = None, /, *args: Any, **options: Any) -> Any:
        """One at a time, as a worker asks its policy."""
        self.post(Call(number, method, args, options))
        if (returned := self._returns.get()).error:
            raise returned.error
        return returned.value


@dataclass(frozen=True)
class Relayed:
    """Stands in for a factory that stays on the driver, and so does what it makes."""

    number: int

    def __call__(self) -> Any:
        _Driver.present.call(self.number)
        return _StandIn(self.number)


@dataclass(frozen=True)
class _StandIn:
    number: int

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(_Driver.present.call, self.number, method)


def _work(folder: Path, packed: SimpleQueue[bytes | Piece], post: Post) -> None:
    os.chdir(folder)
    _Driver.present = driver = _Driver(folder, packed, post)
    threading.Thread(target=driver.listen, daemon=True).start()
    main, setup = driver.inbox.get()
    main(setup, driver.inbox, driver.post)
