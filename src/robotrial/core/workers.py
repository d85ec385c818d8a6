"""Worker processes that end with their parent, and the messages on their pipes.

Workers are plain subprocesses. `multiprocessing` would run the caller's script again in each of them, and
with it whatever model that script loads.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from robotrial.core.errors import RobotrialError

WORKER_LOST = "A worker"
"""How the reason for a worker's end begins."""

_BOOT = """
import sys
sys.path[:] = sys.argv[1:]
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
from {main.__module__} import {main.__name__} as main
main()
"""
# A worker has one core. Thread pools sized for the whole machine would only spin.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Left to adapt, glibc comes to keep a finished task's meshes and textures instead of returning them.
_RETURN_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20)}
_EXIT_GRACE_S = 5.0  # A worker that raised closes its pipe before it has printed why.
_WAKE_EVERY_S = 0.5  # Ctrl-C does not interrupt a wait on Windows.

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Worker:
    """Runs `main`, whose `join_parent` gives it `setup`. `deliver` gets its messages, and last None."""

    def __init__(self, main: Callable[[], None], setup: object, deliver: Callable[[Any], None]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT.format(main=main), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, **_RETURN_MEMORY},
        )
        threading.Thread(target=self._listen, args=(deliver,), daemon=True).start()
        self.send(setup)

    def send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # It has died, which `_listen` reports.
            send(self._process.stdin, message)

    def stop(self, grace_s: float = 0) -> int:
        """End the process if it still runs after `grace_s`, and return its exit status."""
        assert self._process.stdin
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace_s)
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()

    def cause_of_death(self) -> str:
        status = self.stop(_EXIT_GRACE_S)
        if status < 0:
            return f"{WORKER_LOST} was killed by signal {-status}. If out of memory, use fewer --workers."
        return f"{WORKER_LOST} ended with status {status}; its own message is above."

    def _listen(self, deliver: Callable[[Any], None]) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as pipe:
                _receive_all(pipe, deliver)
        finally:
            deliver(None)


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _receive_all(pipe: IO[bytes], deliver: Callable[[Any], None]) -> None:
    """Deliver each message until the other process has gone, perhaps in the middle of one."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(pipe))


def join_parent() -> tuple[Any, SimpleQueue[Any], IO[bytes]]:
    """In a worker: its setup, the queue of the parent's later messages, and the pipe back."""
    to_parent = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's print must not land among the messages.
    from_parent = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    setup = pickle.load(from_parent)
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            _receive_all(from_parent, inbox.put)
        finally:
            os._exit(0)  # The parent is done or dead, so there is no one to work for.

    threading.Thread(target=listen, daemon=True).start()
    return setup, inbox, to_parent


def map_in_order(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    workers: int,
    if_lost: Callable[[_Item, str], _Result],
) -> Generator[_Result, None, None]:
    """A picklable `function` of each item; `if_lost`, given the reason, stands in where a worker died.

    No worker goes on before its last result is taken, so a crash loses at most one item for each. With work
    for only one, it is done in this process. Close the generator to stop early.
    """
    if min(workers, len(items)) <= 1:
        yield from map(function, items)
        return
    waiting = deque(items)
    busy: deque[tuple[Worker, SimpleQueue[Any], _Item]] = deque()
    with ExitStack() as stack:

        def start() -> tuple[Worker, SimpleQueue[Any]]:
            inbox: SimpleQueue[Any] = SimpleQueue()
            worker = Worker(_serve_calls, function, inbox.put)
            stack.callback(worker.stop)
            return worker, inbox

        def give_next(worker: Worker, inbox: SimpleQueue[Any]) -> None:
            worker.send(waiting[0])
            busy.append((worker, inbox, waiting.popleft()))

        while waiting and len(busy) < workers:
            give_next(*start())
        while busy:
            worker, inbox, item = busy.popleft()
            reply = _wait_for(inbox)
            if isinstance(reply, RobotrialError):
                raise reply
            yield reply[0] if reply else if_lost(item, worker.cause_of_death())
            if waiting:
                give_next(*((worker, inbox) if reply else start()))


def _wait_for(inbox: SimpleQueue[Any]) -> Any:
    while True:
        with suppress(Empty):
            return inbox.get(timeout=_WAKE_EVERY_S)


def _serve_calls() -> None:
    function, inbox, to_parent = join_parent()
    with suppress(BrokenPipeError):
        while True:
            try:
                send(to_parent, (function(inbox.get()),))
            except RobotrialError as error:
                send(to_parent, error)
