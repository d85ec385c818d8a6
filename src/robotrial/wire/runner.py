"""The one thread on which a served policy runs, so that it needs no locks and holds up no greeting or ping.

Requests that can share a call do. There is no wait to tune: the only one is for clients of the last batch
that came straight back the time before, and it is a fraction of what one call costs. Without it, clients
settle into two groups that take turns, and pay for two calls where one would do. A lone client never waits.
"""

import logging
import math
import queue
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from robotrial.core.batches import Answer, BatchAsker
from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.wire.dialects.chunks import check_finite_reply
from robotrial.wire.dialects.requests import RequestedObservation
from robotrial.wire.forms import form_of
from robotrial.wire.greeting import traits_of
from robotrial.wire.metrics import Metrics
from robotrial.wire.streams import Streams

MAX_BATCH = 64
ATTEND_EVERY_S = 0.2

_PATIENCE_OF_A_CALL = 0.5
# A batch size that failed is tried again after this long, in case the fault has passed.
_RETRY_SIZE_AFTER_S = 300

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Client:
    """One connection. `attend` keeps it alive during a wait, and tells whether it is still there."""

    name: str
    attend: Callable[[], bool] = lambda: True
    answered_at_s: float = -math.inf
    pause_s: float = math.inf
    has_failed: bool = False
    has_left: bool = False

    def wait_for(self, futures: Collection[Future[Any]]) -> None:
        """Raises ConnectionError if the client leaves first."""
        while futures and wait(futures, ATTEND_EVERY_S).not_done:
            if not self.attend():
                raise ConnectionError("the client left")


@dataclass(eq=False)
class _Job:
    """A request. With no observations it is a reset: of `stream`, or with None of all the client's."""

    client: Client
    observations: Sequence[Observation] = ()
    forms: Sequence[Hashable] = ()
    stream: StreamId | None = None
    submitted_at_s: float = field(default_factory=time.monotonic)
    replies: list[Reply] = field(default_factory=list)
    error: str | None = None
    unfinished: threading.Lock = field(default_factory=threading.Lock)


@dataclass(eq=False)
class _Loan:
    """Other work for the policy's thread."""

    work: Callable[[], None]
    outcome: Future[None] = field(default_factory=Future)

    def run(self) -> None:
        if self.outcome.set_running_or_notify_cancel():
            try:
                self.work()
            except Exception as error:
                self.outcome.set_exception(error)
            else:
                self.outcome.set_result(None)


class PolicyRunner:
    """`infer` and `reset` block the thread that calls them, so a client has one request in at a time.

    The thread is a daemon rather than an executor's, which the interpreter would wait for at exit.
    """

    def __init__(self, policy: Policy, metrics: Metrics, max_batch: int = MAX_BATCH) -> None:
        traits = traits_of(policy)
        self._policy = _Guarded(policy, metrics)
        self._metrics = metrics
        self._shares_calls = traits.shares_calls
        self._max_batch = min(max_batch, traits.max_batch or max_batch)
        self._asker_for = lru_cache(64)(lambda form, period: BatchAsker(self._max_batch))
        self._streams = Streams(are_private=traits.stateful)
        self._arrivals: queue.SimpleQueue[_Job | _Loan | None] = queue.SimpleQueue()
        self._waiting: list[_Job] = []
        self._is_stopping = False
        self._failures: Counter[Hashable] = Counter()
        self._expected: set[Client] = set()
        self._expected_form: Hashable = None
        self._expected_until_s = 0.0
        metrics.waiting.set_function(lambda: len(self._waiting) + self._arrivals.qsize())
        self._thread = threading.Thread(target=self._work, name="robotrial-policy", daemon=True)
        self._thread.start()

    def infer(self, client: Client, observations: Sequence[RequestedObservation]) -> list[Reply]:
        """Raises PolicyError if any cannot be answered, and ConnectionError if the client leaves first."""
        forms = [form_of(each) for each in observations] if self._shares_calls else ()
        return self._await(_Job(client, observations, forms))

    def reset(self, client: Client, stream: StreamId | None = None) -> None:
        """Forget one of the client's streams, or all of them."""
        self._await(_Job(client, stream=stream))

    def forget(self, client: Client) -> None:
        """Reset all of the client's streams, without waiting."""
        self._submit(_Job(client))

    def borrow_thread(self, client: Client, work: Callable[[], None]) -> None:
        """Do `work`, which may call `infer` and `reset`, on the policy's thread. If that is busy, do not."""
        self._arrivals.put(loan := _Loan(work))
        if wait([loan.outcome], ATTEND_EVERY_S).done or not loan.outcome.cancel():
            client.wait_for([loan.outcome])
            loan.outcome.result()

    def stop(self, wait_s: float) -> None:
        """Finish what is queued, but do not wait long for a model that hangs."""
        self._arrivals.put(None)
        self._thread.join(wait_s)

    def _submit(self, job: _Job) -> None:
        job.unfinished.acquire()
        self._arrivals.put(job)

    def _await(self, job: _Job) -> list[Reply]:
        self._submit(job)
        if threading.get_ident() == self._thread.ident:
            while job.unfinished.locked() and not job.client.has_left:
                self._work_once()
        else:
            while not (job.client.has_left or job.unfinished.acquire(timeout=ATTEND_EVERY_S)):
                job.client.has_left = not job.client.attend()
        if job.client.has_left:
            job.observations = ()
            raise ConnectionError("the client left")
        if job.error is not None:
            raise PolicyError(job.error)
        return job.replies

    def _work(self) -> None:
        while self._waiting or not self._is_stopping:
            self._work_once()

    def _work_once(self) -> None:
        if not self._waiting:
            self._admit(self._arrivals.get())
        if batch := self._gather():
            self._answer(batch)

    def _admit(self, job: _Job | _Loan | None) -> None:
        if job is None:
            self._is_stopping = True
        elif isinstance(job, _Loan):
            job.run()
        elif job.observations:
            self._expected.discard(job.client)
            job.client.pause_s = job.submitted_at_s - job.client.answered_at_s
            self._waiting.append(job)
        else:
            if job.stream is None:
                self._expected.discard(job.client)
            for name in self._streams.close(job.client, job.stream):
                try:
                    self._policy.reset(name)
                except PolicyError as error:  # The other streams must still be freed.
                    self._report(error, f"The policy could not reset {name!r}")
                    job.error = str(error)
            job.unfinished.release()

    def _gather(self) -> list[_Job]:
        """The oldest request, and all that can share its call."""
        while True:
            while not self._arrivals.empty():
                self._admit(self._arrivals.get())
            self._waiting = [job for job in self._waiting if not job.client.has_left]
            batch, has_room = self._companions()
            wait_s = self._expected_until_s - time.monotonic()
            if not (has_room and self._expected and wait_s > 0 and batch[0].forms[0] == self._expected_form):
                self._waiting = [job for job in self._waiting if job not in batch]
                return batch
            try:
                self._admit(self._arrivals.get(timeout=wait_s))
            except queue.Empty:
                self._expected.clear()

    def _companions(self) -> tuple[list[_Job], bool]:
        """A client whose last request failed goes alone, so that it cannot spoil one batch after another."""
        batch = self._waiting[:1]
        if not batch or not self._shares_calls or batch[0].client.has_failed:
            return batch, False
        form = batch[0].forms[0]
        room = self._asker(form).max_batch - len(batch[0].forms)
        for job in self._waiting[1:]:
            if not job.client.has_failed and all(each == form for each in job.forms):
                if len(job.forms) > room:
                    return batch, False
                batch.append(job)
                room -= len(job.forms)
        return batch, room > 0

    def _asker(self, form: Hashable) -> BatchAsker:
        """One for each form, so that a size which fails for large pictures does not hold back small ones."""
        return self._asker_for(form, time.monotonic() // _RETRY_SIZE_AFTER_S)

    def _answer(self, batch: list[_Job]) -> None:
        started_at_s = time.monotonic()
        asked: dict[Hashable, list[tuple[_Job, int, Observation]]] = {}
        for job in batch:
            try:
                for index, observation in enumerate(self._streams.open(job.client, job.observations)):
                    asked.setdefault(job.forms[index] if job.forms else None, []).append(
                        (job, index, observation)
                    )
                    job.replies.append(Reply())
            except PolicyError as error:
                job.error = str(error)
        for form, rows in asked.items():
            answers = self._ask(form, [observation for _, _, observation in rows])
            for (job, index, observation), answer in zip(rows, answers, strict=True):
                if isinstance(answer, Reply):
                    job.replies[index] = answer
                    continue
                if job.error is None:
                    job.error = str(answer)
                    about = f"{job.client.name}, with metadata {observation.metadata!r:.500}"
                    self._report(answer, f"The policy failed for {about}")
                # These would hold the batch, and the model's tensors, until the next full garbage collection.
                answer.__traceback__ = answer.__cause__ = answer.__context__ = None
        for job in batch:  # First, so that the rest is done while their threads wake.
            job.unfinished.release()
        ended_at_s, patience_s = time.monotonic(), _PATIENCE_OF_A_CALL * self._policy.quickest_call_s
        self._expected = {job.client for job in batch if job.client.pause_s < patience_s and not job.error}
        self._expected_form, self._expected_until_s = next(iter(asked), None), ended_at_s + patience_s
        for job in batch:
            job.client.answered_at_s, job.client.has_failed = ended_at_s, job.error is not None
            self._metrics.queue_s.observe(started_at_s - job.submitted_at_s)

    def _report(self, error: PolicyError, text: str) -> None:
        """A traceback for the 1st, 10th, 100th... failure at each line of the model's code."""
        cause = error.__cause__ or error
        lines = [(frame.f_code, line) for frame, line in traceback.walk_tb(cause.__traceback__)]
        self._failures[kind := (type(cause), *lines[-1:])] += 1
        if str(count := self._failures[kind]).rstrip("0") == "1":
            logger.error("%s%s", text, f". That is {count} times now" if count > 1 else "", exc_info=error)
        else:
            logger.debug("%s: %.400s", text, error)

    def _ask(self, form: Hashable, observations: list[Observation]) -> Sequence[Answer]:
        if self._shares_calls:
            return self._asker(form).ask(self._policy, observations)
        try:
            parts = (
                observations[at : at + self._max_batch] for at in range(0, len(observations), self._max_batch)
            )
            return [reply for part in parts for reply in self._policy.infer(part)]
        except PolicyError as error:
            return [error] * len(observations)


class _Guarded:
    """The policy, timed, and raising only PolicyError. NaN is a failure, since it can cross a batch."""

    def __init__(self, policy: Policy, metrics: Metrics) -> None:
        self._policy, self._metrics, self.spec = policy, metrics, policy.spec
        self._recent_calls_s: deque[float] = deque(maxlen=32)

    @property
    def quickest_call_s(self) -> float:
        return min(self._recent_calls_s, default=0.0)

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        started_at_s = time.monotonic()
        replies = _call(self._infer, observations)
        self._recent_calls_s.append(time.monotonic() - started_at_s)
        self._metrics.call_s.observe(self._recent_calls_s[-1])
        self._metrics.batch_size.observe(len(observations))
        return replies

    def reset(self, stream: StreamId) -> None:
        _call(self._policy.reset, stream)

    def _infer(self, observations: Sequence[Observation]) -> list[Reply]:
        replies = self._policy.infer(observations)
        if len(replies) != len(observations):
            raise PolicyError(f"The policy gave {len(replies)} replies to {len(observations)} observations.")
        for reply in replies:
            check_finite_reply(reply)
        return replies


def _call(function: Callable[[Any], Any], argument: Any) -> Any:
    try:
        return function(argument)
    except PolicyError:
        raise
    except BaseException as error:  # A model that calls sys.exit() must not take the thread with it.
        raise PolicyError(f"{type(error).__name__}: {error}") from error
