"""A thread for calls that may never return."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any


class Thinker:
    """Runs calls in order on a daemon thread. With an executor, a hung call would keep the program alive."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        Thread(target=self._run, name="robotrial-policy", daemon=True).start()

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        result: Future[Any] = Future()
        self._calls.put((call, result))
        return result

    def finish(self, last_call: Callable[[], None]) -> None:
        self.submit(last_call)
        self._calls.put(None)

    def _run(self) -> None:
        for call, result in iter(self._calls.get, None):
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(call())
                except BaseException as error:
                    result.set_exception(error)


def in_background(call: Callable[[], Any]) -> Future[Any]:
    """Run one call on a daemon thread of its own."""
    thinker = Thinker()
    result = thinker.submit(call)
    thinker.finish(lambda: None)
    return result
