"""The operator's pause and stop, by signal or by topic."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.messages import MessageError, field
from robotrial.kuavo.ros.graph import Graph, Received


class Operator:
    """Set from other threads and from signal handlers. A stop cannot be taken back."""

    def __init__(self) -> None:
        self._paused_by_signal = self._paused_by_topic = False
        self._stopped_by: str | None = None

    @property
    def is_paused(self) -> bool:
        """Neither means undoes the other's pause."""
        return self._paused_by_signal or self._paused_by_topic

    @contextmanager
    def by_signal(self) -> Iterator[None]:
        """SIGUSR1 toggles the pause and SIGUSR2 stops, where this thread can be sent them."""
        handlers: dict[int, Callable[..., None]] = {}
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            handlers = {signal.SIGUSR1: self._toggle, signal.SIGUSR2: lambda *_: self._stop("SIGUSR2")}
            if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # A lost terminal, but for under nohup.
                handlers[signal.SIGHUP] = lambda *_: self._stop("SIGHUP")
        earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def by_topic(self, graph: Graph) -> None:
        graph.subscribe(topics.PAUSE, lambda received: setattr(self, "_paused_by_topic", _is_true(received)))
        graph.subscribe(topics.STOP, lambda received: self._stop(topics.STOP) if _is_true(received) else None)

    def check(self) -> None:
        if self._stopped_by:
            raise RobotError(f"The operator stopped the run, by {self._stopped_by}.")

    def _toggle(self, *_: object) -> None:
        self._paused_by_signal = not self._paused_by_signal

    def _stop(self, means: str) -> None:
        self._stopped_by = means


def _is_true(received: Received) -> bool:
    """Whoever sends anything but a readable false wants the robot to stand still."""
    with suppress(MessageError):
        return bool(field(received.message, "data"))
    return True
