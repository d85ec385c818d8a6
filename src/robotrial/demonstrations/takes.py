"""Getting one good demonstration, in as many takes as it needs.

Its starts are drawn apart from those of `eval`, so that no seed scores a policy on what it was taught.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

import numpy as np

from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import Episode, EpisodeId
from robotrial.core.policy import Observation
from robotrial.demonstrations.teacher import Teacher
from robotrial.evaluation.rollout import play, rollout
from robotrial.sim.env import WorldEnv
from robotrial.sim.suite import WorldSuite

MAX_TAKES = 10
_GENTLER = 0.7
_MISHAPS = ("impact", "broke", "spilled", "overflowed")

_Kept = TypeVar("_Kept", covariant=True)


@dataclass(frozen=True)
class Sample:
    task: str
    number: int

    def start(self, take: int) -> EpisodeId:
        return EpisodeId(f"{self.task}/demonstration {take}", self.number)


class Film(Protocol[_Kept]):
    """One take on its way to disk. It is thrown away unless it is kept."""

    def add(self, observation: Observation, action: np.ndarray) -> None: ...

    def keep(self, episode: Episode) -> _Kept: ...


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
        suite, env = self.suite, _environment(self.suite, sample.task)
        conventions = resolve_conventions(suite.spec, policy=suite.spec)
        takes: Takes[_Kept] = Takes(sample, None)
        for take in range(MAX_TAKES):
            # In a tight spot the jostles themselves spoil takes, so each is gentler than the last.
            start, disturbance = sample.start(take), self.disturbance * _GENTLER**take
            env.reset(start)
            with self.open_film(env, sample) as film:
                jostle_seed = start.start_seed(suite.seed) + 1
                teacher = Teacher(
                    suite.make_expert(env), suite.spec.action, disturbance, jostle_seed, film.add
                )
                episode = play(rollout(env, start, conventions, env.task.max_steps), teacher)
                if not (failure := _failure(episode)):
                    return replace(takes, kept=film.keep(episode), steps=episode.steps)
            takes = replace(takes, failures=(*takes.failures, failure))
        return takes


@lru_cache(maxsize=1)
def _environment(suite: WorldSuite, task: str) -> WorldEnv:
    return suite.make_env(task)


def _failure(episode: Episode) -> str | None:
    """A success with an accident would teach the accident."""
    if episode.outcome != "success":
        return episode.error or "The goal was not met in time."
    return next((event.detail for event in episode.events if event.kind in _MISHAPS), None)
