"""One admitted connection, from its greeting to its end.

Its own thread reads a request, decodes and resizes it, waits for the policy's thread and writes the reply. So
a client that stalls, floods or sends something costly holds up only itself, and as nothing more is read
meanwhile, TCP's own window is the back-pressure.

A lone client has nobody to hold up, so the policy's thread does all of that for it, and saves two changes of
thread: a quarter of a round trip. It gives the connection back once there is a second client, or the socket
keeps it waiting. The converse, to call the policy from the connection's thread, would lose what a model keeps
per thread, such as CUDA graphs and OpenMP's pool.
"""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from robotrial.wire import codec
from robotrial.wire.connection import Connection
from robotrial.wire.gate import Gate, Screen
from robotrial.wire.memory import Allowance
from robotrial.wire.metrics import Metrics
from robotrial.wire.offer import Offer
from robotrial.wire.runner import Client, PolicyRunner
from robotrial.wire.session import Session

PATIENCE_S = 0.02
"""Of the policy's thread with a lone client's socket, and so the longest that a newcomer waits for it."""

_T = TypeVar("_T")


@dataclass(eq=False)
class Service:
    """What the conversations of one server share."""

    runner: PolicyRunner
    offer: Offer
    greeting: codec.Parts
    metrics: Metrics
    screen: Screen | None
    present: set[Client] = field(default_factory=set)
    answering: set[Client] = field(default_factory=set)
    active_at_s: float = field(default_factory=time.monotonic)
    is_stopping: bool = False
    has_stopped: bool = False

    @property
    def idle_s(self) -> float:
        return 0 if self.answering else time.monotonic() - self.active_at_s


class Conversation:
    def __init__(self, service: Service, connection: Connection, allowance: Allowance, name: str) -> None:
        self._service, self._connection, self._allowance = service, connection, allowance
        self._client = Client(name, self._attend)
        gate = Gate(service.screen, self._client) if service.screen else None
        self._session = Session(service.runner, service.offer, self._client, gate)
        self._socket_turn = threading.Lock()
        self._asked_at_s: float | None = None  # Of the request whose reply has not all been sent.

    def run(self) -> None:
        """Until the server stops. Raises OSError when the client leaves, and NoRoomError."""
        service = self._service
        service.present.add(self._client)
        try:
            self._connection.send(service.greeting)
            while not service.is_stopping or self._asked_at_s is not None:
                self._exchange(math.inf)
                if self._is_alone():
                    service.runner.borrow_thread(self._client, self._converse_alone)
        finally:
            service.present.discard(self._client)
            self._client.has_left = True
            service.runner.forget(self._client)

    def _is_alone(self) -> bool:
        """A guard counts as company: it takes seconds, for which the policy must stay free."""
        service = self._service
        return len(service.present) == 1 and not (service.screen or service.is_stopping)

    def _converse_alone(self) -> None:
        with suppress(TimeoutError):
            while self._is_alone():
                self._exchange(PATIENCE_S)

    def _exchange(self, patience_s: float) -> None:
        """One request and its reply. After a TimeoutError, the next call goes on where this one stopped."""
        service, session = self._service, self._session
        if self._asked_at_s is None:
            frame = self._in_turn(self._connection.receive, patience_s)
            self._asked_at_s = time.monotonic()
            service.answering.add(self._client)
            try:
                if (reply := session.answer(frame, self._allowance.spend)) is not None:
                    self._connection.post(reply)
            finally:
                service.active_at_s = time.monotonic()
                service.answering.discard(self._client)
        self._in_turn(self._connection.flush, min(patience_s, self._allowance.transfer_s))
        self._allowance.release()
        service.metrics.request_s.observe(time.monotonic() - self._asked_at_s)
        service.metrics.requests(session.dialect, "error" if session.has_failed else "ok").inc()
        self._asked_at_s = None

    def _in_turn(self, transfer: Callable[[float], _T], timeout_s: float) -> _T:
        if not self._socket_turn.acquire(timeout=PATIENCE_S):
            raise TimeoutError
        try:
            return transfer(time.monotonic() + timeout_s)
        finally:
            self._socket_turn.release()

    def _attend(self) -> bool:
        """Once the client has gone the turn is kept, so that no thread is on the socket as it closes."""
        self._socket_turn.acquire()
        # While stopping, nothing can be received, but the client is still owed its answer.
        if self._connection.poll() or (self._service.is_stopping and not self._service.has_stopped):
            self._socket_turn.release()
            return True
        return False
