"""The one thread on which a served policy runs, so that it needs no locks and never holds up the network."""

import logging
import queue
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.wire.greeting import traits_of

MAX_STREAMS_PER_CLIENT = 1024

logger = logging.getLogger(__name__)
T = TypeVar("T")


class PolicyRunner:
    """Calls the policy in order of arrival, and knows which client each stream belongs to.

    The thread is a daemon rather than an executor's, which the interpreter would wait for at exit.
    """

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._stateful = traits_of(policy).stateful
        # For each client, what the policy calls each of that client's open streams.
        self._streams: dict[Hashable, dict[StreamId, StreamId]] = {}
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="robotrial-policy", daemon=True)
        self._thread.start()

    def infer(self, client: Hashable, observations: Sequence[Observation]) -> Future[list[Reply]]:
        return self._submit(lambda: self._infer(client, observations))

    def reset(self, client: Hashable, stream: StreamId | None = None) -> Future[None]:
        """Forget one of the client's streams, or all of them."""
        return self._submit(lambda: self._reset(client, stream))

    def stop(self, wait_s: float) -> None:
        """Finish what is queued, but do not wait long for a model that hangs."""
        self._jobs.put(None)
        self._thread.join(wait_s)

    def _submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((future, job))
        return future

    def _work(self) -> None:
        for future, job in iter(self._jobs.get, None):
            if not future.set_running_or_notify_cancel():
                continue
            try:
                future.set_result(job())
            except BaseException as error:  # A model that calls sys.exit() must not take this thread with it.
                logger.exception("The policy failed")
                message = str(error) if isinstance(error, PolicyError) else f"{type(error).__name__}: {error}"
                future.set_exception(PolicyError(message))

    def _infer(self, client: Hashable, observations: Sequence[Observation]) -> list[Reply]:
        replies = self._policy.infer(
            [replace(each, stream=self._open(client, each.stream)) for each in observations]
        )
        if len(replies) != len(observations):
            raise PolicyError(f"The policy gave {len(replies)} replies to {len(observations)} observations.")
        return replies

    def _open(self, client: Hashable, stream: StreamId) -> StreamId:
        """The stream's name for the policy: its own, unless that would share state with another client."""
        streams = self._streams.setdefault(client, {})
        if stream not in streams:
            if len(streams) >= MAX_STREAMS_PER_CLIENT:
                raise PolicyError(
                    f"A client may have {MAX_STREAMS_PER_CLIENT} streams open. Reset those that have ended."
                )
            name = stream
            while self._stateful and any(name in others.values() for others in self._streams.values()):
                name += "'"
            streams[stream] = name
        return streams[stream]

    def _reset(self, client: Hashable, stream: StreamId | None) -> None:
        if stream is None:
            names = list(self._streams.pop(client, {}).values())
        else:
            streams = self._streams.get(client, {})
            names = [streams.pop(stream)] if stream in streams else []
        failure = None
        for name in names:
            try:
                self._policy.reset(name)
            except Exception as error:  # The other streams must still be freed.
                failure = error
        if failure:
            raise failure
