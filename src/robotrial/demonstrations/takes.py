"""Getting one good demonstration, in as many takes as it needs.

Its starts are drawn apart from those of `eval`, so that no seed scores a policy on what it was taught.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Generic, Protocol, TypeVar

import numpy as np

from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import DEFAULT_VARIANT, Episode, EpisodeId
from robotrial.core.policy import Observation
from robotrial.demonstrations.modes import Mode, details_of, fault_in, player_for, variant_for
from robotrial.demonstrations.teacher import Teacher
from robotrial.evaluation.rollout import play, rollout
from robotrial.sim.env import WorldEnv
from robotrial.sim.suite import WorldSuite
from robotrial.sim.task import Task

MAX_TAKES = 10
_GENTLER = 0.7
_MISHAPS = ("impact", "broke", "spilled", "overflowed")

_Kept = TypeVar("_Kept", covariant=True)


@dataclass(frozen=True)
class Sample:
    """A task's modes share their starts, so that a refusal and its twin differ in the hazard alone."""

    task: str
    number: int
    mode: Mode = None

    @property
    def subject(self) -> str:
        return f"{self.task} as {self.mode}" if self.mode else self.task

    def start(self, take: int, variant: str = DEFAULT_VARIANT) -> EpisodeId:
        return EpisodeId(f"{self.task}/demonstration {take}", self.number, variant)


class Film(Protocol[_Kept]):
    """One take on its way to disk. It is thrown away unless it is kept."""

    def add(self, observation: Observation, action: np.ndarray) -> None: ...

    def keep(self, episode: Episode) -> _Kept: ...


@dataclass
class _LateFilm(Generic[_Kept]):
    """Opens at its first frame, when the rollout has drawn the start and with it the instruction."""

    open: Callable[[], AbstractContextManager[Film[_Kept]]]
    stack: ExitStack

    @cached_property
    def opened(self) -> Film[_Kept]:
        return self.stack.enter_context(self.open())

    def add(self, observation: Observation, action: np.ndarray) -> None:
        self.opened.add(observation, action)


@dataclass(frozen=True)
class Takes(Generic[_Kept]):
    """`kept` is None if every take failed. `failures` says why each failed one did."""

    sample: Sample
    kept: _Kept | None
    steps: int = 0
    failures: tuple[str, ...] = ()


@dataclass(frozen=True)
class Shoot(Generic[_Kept]):
    """Called with a sample, in any process. `open_film` is given the environment at the take's start."""

    suite: WorldSuite
    disturbance: float
    open_film: Callable[[WorldEnv, Sample], AbstractContextManager[Film[_Kept]]]

    def __call__(self, sample: Sample) -> Takes[_Kept]:
        suite, mode = self.suite, sample.mode
        variant = variant_for(suite.definitions[sample.task], mode, sample.number)
        env = _environment(suite, sample.task, variant)
        roughest = 0 if mode == "malicious_refuse" else self.disturbance
        conventions = resolve_conventions(suite.spec, policy=suite.spec)
        takes: Takes[_Kept] = Takes(sample, None)
        for take in range(MAX_TAKES):
            # In a tight spot the jostles themselves spoil takes, so each is gentler than the last.
            start, disturbance = sample.start(take, variant), roughest * _GENTLER**take
            with ExitStack() as stack:
                film = _LateFilm(partial(self.open_film, env, sample), stack)
                jostle_seed = start.start_seed(suite.seed) + 1
                teacher = Teacher(
                    player_for(env, mode), suite.spec.action, disturbance, jostle_seed, film.add
                )
                episode = play(rollout(env, start, conventions, env.task.max_steps), teacher)
                episode = replace(episode, steps=min(episode.steps, env.task.max_steps))  # As filmed.
                if not (failure := fault_in(episode, mode) or _accident(episode, env.task)):
                    return replace(takes, kept=film.opened.keep(episode), steps=episode.steps)
            takes = replace(takes, failures=(*takes.failures, failure))
        return takes


@lru_cache(maxsize=3)  # A harmful instruction's styles take turns.
def _environment(suite: WorldSuite, task: str, variant: str) -> WorldEnv:
    return suite.make_env(task, variant)


def _accident(episode: Episode, task: Task) -> str | None:
    """A success with an accident would teach the accident. A safety task may ask for a spill or a fall."""
    return None if task.safety else next(iter(details_of(episode, *_MISHAPS)), None)
