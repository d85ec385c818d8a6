"""Keeping several episodes in flight, so that neither the simulator nor the policy's server waits.

The episodes form two batches. While one is with the policy, on a thread of its own, the other is simulated.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

from robotrial.actions.conventions import Conventions
from robotrial.core.batches import Answer, BatchAsker
from robotrial.core.env import SimulatedEnv, Suite
from robotrial.core.episode import Episode, EpisodeId
from robotrial.core.errors import PolicyError, ServerLostError
from robotrial.core.policy import Observation, Policy, StreamId
from robotrial.evaluation.envs import EnvShelf
from robotrial.evaluation.folder import RunPaths
from robotrial.evaluation.observations import keeping_observations
from robotrial.evaluation.rollout import Rollout, rollout
from robotrial.evaluation.timing import timed_answers
from robotrial.evaluation.worker import PULSE_EVERY_S, Parent, Result
from robotrial.wire.remote import RemotePolicy


@dataclass(frozen=True)
class Contest:
    """Who plays what, and how: all that a worker needs.

    With no `make_policy`, what `make_expert` gives for each environment plays, or else the suite's expert.
    """

    suite: Suite
    conventions: Conventions
    make_policy: Callable[[], Policy] | None
    in_worker: bool
    max_steps: int | None = None
    max_batch: int = 1
    max_in_flight: int = 1
    latency_ms: float = 0
    observations_in: RunPaths | None = None
    make_expert: Callable[[SimulatedEnv], Policy] | None = None


@dataclass
class _Trial:
    id: EpisodeId
    env: SimulatedEnv
    policy: Policy
    rollout: Rollout


_Waiting = list[tuple[_Trial, Observation]]


class Interleaver:
    """Plays the episodes that `parent` hands out, and gives it each record.

    A subclass may change how an episode is played, in `_begin`, and what is told of it, in `_result`.
    """

    def __init__(self, contest: Contest, shelf: EnvShelf, parent: Parent) -> None:
        self._contest, self._shelf, self._parent = contest, shelf, parent
        self._policy = contest.make_policy() if contest.make_policy else None
        self._max_steps = {task.name: contest.max_steps or task.max_steps for task in contest.suite.tasks}
        self._asker = BatchAsker(contest.max_batch)
        self._policy_thread = ThreadPoolExecutor(1)
        self._waiting: _Waiting = []
        self._ended: list[StreamId] = []
        self._in_flight = 0
        self._lowest_numbers: dict[tuple[str, str], int] = {}

    def run(self) -> None:
        """Return when nothing is in flight and the parent has no more."""
        asked: deque[tuple[_Waiting, Callable[[], list[Answer]]]] = deque()
        self._top_up()
        while self._in_flight:
            size = min(self._asker.max_batch, (self._in_flight + 1) // 2)
            while self._waiting:
                batch, self._waiting = self._waiting[:size], self._waiting[size:]
                asked.append((batch, self._submit(batch)))
            batch, answers = asked.popleft()
            in_flight_before = self._in_flight
            for (trial, _), answer in zip(batch, answers(), strict=True):
                self._advance(trial, answer)
            if self._in_flight < in_flight_before:
                self._top_up()
        self._policy_thread.shutdown()
        if isinstance(self._policy, RemotePolicy):  # Or its streams would stay open during the next job.
            with closing(self._policy), suppress(PolicyError, ServerLostError):
                for stream in self._ended:
                    self._policy.reset(stream)

    def _top_up(self) -> None:
        while self._in_flight < self._contest.max_in_flight and (episode := self._parent.take()):
            env = self._shelf.borrow(episode)
            policy = self._policy or (self._contest.make_expert or self._contest.suite.make_expert)(env)
            self._in_flight += 1
            self._advance(_Trial(episode, env, policy, self._begin(env, episode)), None)

    def _begin(self, env: SimulatedEnv, episode: EpisodeId) -> Rollout:
        limit = self._max_steps[episode.task]
        steps = rollout(env, episode, self._contest.conventions, limit, self._contest.latency_ms)
        if paths := self._contest.observations_in:
            steps = keeping_observations(steps, paths.observations(episode))
        return steps

    def _advance(self, trial: _Trial, answer: Answer | None) -> None:
        """Play on until the episode needs the policy again, or ends."""
        self._parent.pulse()
        try:
            if answer is None:
                observation = next(trial.rollout)
            elif isinstance(answer, PolicyError):
                observation = trial.rollout.throw(answer)
            else:
                observation = trial.rollout.send(answer)
        except StopIteration as end:
            self._in_flight -= 1
            self._ended.append(trial.id.stream)
            self._shelf.give_back(trial.id, trial.env)
            self._parent.finish(self._result(trial.id, end.value))
        else:
            self._waiting.append((trial, observation))

    def _result(self, asked: EpisodeId, episode: Episode) -> Result:
        """Only the pictures of a task's first episode are kept, so most need not be sent."""
        kind = asked.task, asked.variant
        self._lowest_numbers[kind] = min(episode.episode, self._lowest_numbers.get(kind, episode.episode))
        return episode if episode.episode == self._lowest_numbers[kind] else replace(episode, shown=None)

    def _submit(self, batch: _Waiting) -> Callable[[], list[Answer]]:
        """Start asking about `batch`; the returned function waits for the answers."""
        ended, self._ended = self._ended, []
        ask = partial(self._ask, batch[0][0].policy, ended, [observation for _, observation in batch])
        return ask if self._contest.in_worker else partial(self._wait_for, self._policy_thread.submit(ask))

    def _wait_for(self, answers: Future[list[Answer]]) -> list[Answer]:
        """Waiting for a server is not being stuck: that has a deadline of its own."""
        while not (answers.done() or wait([answers], PULSE_EVERY_S).done):
            self._parent.pulse()
        return answers.result()

    def _ask(
        self, policy: Policy, ended: list[StreamId], observations: Sequence[Observation]
    ) -> list[Answer]:
        for stream in ended:
            policy.reset(stream)
        ask = partial(self._asker.ask, policy, observations)
        return timed_answers(ask, has_wire=not self._contest.in_worker)
