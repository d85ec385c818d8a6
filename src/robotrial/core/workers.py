"""Worker processes that end with their parent, and the messages on their pipes.

Workers are plain subprocesses. `multiprocessing` would run the caller's script again in each of them, and
with it whatever model that script loads.
"""

import os
import pickle
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from bisect import insort
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from robotrial.core.errors import RobotrialError
from robotrial.core.imports import FILES, import_file

WORKER_LOST = "A worker"
"""How the reason for a worker's end begins."""

_BOOT = """
import sys
sys.path[:] = sys.argv[1:]
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
from robotrial.core.workers import join_parent
from {main.__module__} import {main.__name__} as main
main(*join_parent())
"""
# A worker has one core. Thread pools sized for the whole machine would only spin.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Left to adapt, glibc comes to keep a finished task's meshes and textures instead of returning them.
_RETURN_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20)}
_EXIT_GRACE_S = 5.0  # A worker that raised closes its pipe before it has printed why.
_WAKE_EVERY_S = 0.5  # Ctrl-C does not interrupt a wait on Windows.

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Post = Callable[[object], None]
Main = Callable[[Any, SimpleQueue[Any], Post], None]
"""What a worker runs. It is given its setup, the queue of the parent's later messages, and the way back."""
Deliver = Callable[[tuple["Worker", Any]], None]
"""Is given a worker with each of its messages: first Ready, and last None."""


@dataclass(frozen=True)
class Ready:
    """The worker has a core. On a cluster that may take long, or never happen."""


class Worker(ABC):
    @abstractmethod
    def send(self, message: object) -> None: ...

    @abstractmethod
    def provide(self, file: Path) -> None:
        """Let the worker read one of the job's files."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def cause_of_death(self) -> str: ...


class LocalWorker(Worker):
    def __init__(
        self, main: Main, setup: object, deliver: Deliver, variables: Mapping[str, str] | None = None
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT.format(main=main), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, **_RETURN_MEMORY, **(variables or {})},
        )
        deliver((self, Ready()))
        threading.Thread(target=self._listen, args=(deliver,), daemon=True).start()
        self.send(FILES)
        self.send(setup)

    def send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # It has died, which `_listen` reports.
            _send(self._process.stdin, message)

    def provide(self, file: Path) -> None:
        """It shares this disk."""

    def stop(self) -> None:
        assert self._process.stdin
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        self._process.wait()

    def cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_GRACE_S)
        self.stop()
        if (status := self._process.returncode) < 0:
            return f"{WORKER_LOST} was killed by signal {-status}. If out of memory, use fewer --workers."
        return f"{WORKER_LOST} ended with status {status}; its own message is above."

    def _listen(self, deliver: Deliver) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as pipe:
                _receive_all(pipe, lambda message: deliver((self, message)))
        finally:
            deliver((self, None))


@dataclass(frozen=True)
class Site:
    """Where workers run. What is lost with one is begun again, up to `tries` times in all."""

    start: Callable[[Main, object, Deliver], Worker]
    tries: int


HERE = Site(LocalWorker, tries=1)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


class _Unpickler(pickle.Unpickler):
    """Finds a user's `file.py:Class`. Only when it is needed, since such a file may load a model."""

    def find_class(self, module: str, name: str) -> Any:
        if module in FILES and module not in sys.modules:
            import_file(FILES[module])
        return super().find_class(module, name)


def _receive_all(pipe: IO[bytes], deliver: Callable[[Any], None]) -> None:
    """Deliver each message until the other process has gone, perhaps in the middle of one."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            deliver(_Unpickler(pipe).load())


def join_parent() -> tuple[Any, SimpleQueue[Any], Post]:
    """In a worker: the arguments of its `Main`."""
    to_parent = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's print must not land among the messages.
    from_parent = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    # Nor may a library read them. On Windows, loading one hangs while a thread waits on standard input.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    FILES.update(pickle.load(from_parent))
    setup = _Unpickler(from_parent).load()
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            _receive_all(from_parent, inbox.put)
        finally:
            os._exit(0)  # The parent is done or dead, so there is no one to work for.

    threading.Thread(target=listen, daemon=True).start()
    return setup, inbox, partial(_send, to_parent)


def map_in_order(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    workers: int,
    if_lost: Callable[[_Item, str], _Result],
    site: Site = HERE,
) -> Generator[_Result, None, None]:
    """A picklable `function` of each item; `if_lost`, given the reason, stands in where a worker died.

    At most `workers` items are begun and not yet taken, so a crash loses no more. With work for only one
    worker here, it is done in this process. Close the generator to stop early.
    """
    if site is HERE and min(workers, len(items)) <= 1:
        yield from map(function, items)
        return
    inbox: SimpleQueue[tuple[Worker, Any]] = SimpleQueue()
    waiting, losses = deque(range(len(items))), Counter[int]()
    free: deque[Worker] = deque()
    held: dict[Worker, int] = {}
    replies: dict[int, tuple[_Result] | RobotrialError | str] = {}
    with ExitStack() as stack:

        def start() -> None:
            stack.callback(site.start(_serve_calls, function, inbox.put).stop)

        def hear(worker: Worker, message: Any) -> None:
            index = held.pop(worker, None)
            if message is None:
                reason = worker.cause_of_death()
                if index is None:
                    free.remove(worker)
                elif losses[index] + 1 < site.tries:
                    losses[index] += 1
                    insort(waiting, index)
                else:
                    replies[index] = reason
                if waiting:
                    start()
                return
            if index is not None:
                replies[index] = message
            elif isinstance(message, RobotrialError):
                raise message
            free.append(worker)

        for _ in items[:workers]:
            start()
        for due, item in enumerate(items):
            while True:
                while free and waiting and waiting[0] < due + workers:
                    held[worker := free.popleft()] = waiting.popleft()
                    worker.send(items[held[worker]])
                if due in replies:
                    break
                hear(*_wait_for(inbox))
            if isinstance(reply := replies.pop(due), RobotrialError):
                raise reply
            yield if_lost(item, reply) if isinstance(reply, str) else reply[0]


def _wait_for(inbox: SimpleQueue[Any]) -> Any:
    while True:
        with suppress(Empty):
            return inbox.get(timeout=_WAKE_EVERY_S)


def _serve_calls(function: Callable[[Any], Any], inbox: SimpleQueue[Any], post: Post) -> None:
    with suppress(BrokenPipeError):
        while True:
            try:
                post((function(inbox.get()),))
            except RobotrialError as error:
                post(error)
