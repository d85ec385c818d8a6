"""What a benchmark provides: a suite of tasks, and an environment for each. It never adds a loop."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, cast, runtime_checkable

import numpy as np

from robotrial.core.episode import DEFAULT_VARIANT, EpisodeId, Event, Trajectory
from robotrial.core.policy import Observation, Policy
from robotrial.core.spec import Spec

RendererName = Literal["cpu", "gl"]
PhysicsName = Literal["fast", "stock"]
Language = Literal["en", "zh"]


@dataclass(frozen=True)
class Step:
    """What came of one action. `score` is the points so far, in a task that gives any.

    Only `terminated` ends an episode. It is a success if any of its steps was.
    """

    terminated: bool
    success: bool
    events: tuple[Event, ...] = ()
    score: float | None = None


class Env(Protocol):
    """One task's world. Stepping draws nothing: pictures are made only when they are asked for."""

    @property
    def instruction(self) -> str: ...

    def reset(self, episode: EpisodeId) -> None:
        """Go to the episode's start, settled. It depends only on the suite's seed and on `episode`."""

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        """The state, and pictures from `cameras` (by default all). Arrays are the caller's to keep."""

    def step(self, action: np.ndarray) -> Step:
        """Play one finite (A,) action. Raises SimulationError if the physics becomes unstable."""

    def close(self) -> None: ...


class SimulatedEnv(Env, Protocol):
    def snapshot(self) -> np.ndarray:
        """An (N,) float64 copy of all that decides later steps and pictures. N is fixed for a task.

        After the first step it may be empty instead, if none can be taken.
        """

    def restore(self, snapshot: np.ndarray) -> None:
        """Return to a snapshot taken from any environment of this task. No reset is needed first."""


@dataclass(frozen=True)
class Log:
    """What a real-time environment saw of an episode."""

    trajectory: Trajectory
    events: Sequence[Event]
    measures: dict[str, float]


@runtime_checkable
class RealTimeEnv(Env, Protocol):
    """A robot, or a simulator that does not wait: `step` lasts a control period, and no start is promised.

    Whatever waits raises RobotError if the robot cannot be trusted, or its operator stops it.
    """

    is_judged: bool

    def watch(self) -> None:
        """Check on the robot and its operator. Call it often while waiting for anything else."""

    def was_paused(self) -> bool:
        """Wait out a pause. True if there has been one since the last call: earlier plans are then stale."""

    def hold(self) -> None:
        """Keep the present pose and grip. It never waits and never fails."""

    def log(self) -> Log:
        """Of the episode since `reset`, however it ended."""

    def frames(self) -> Iterator[np.ndarray]:
        """That episode as it was recorded, (H, W, 3) uint8 with the cameras side by side."""


@dataclass(frozen=True)
class TaskInfo:
    """What is known of a task without building it. `digest` changes when a user edits the task.

    Each of `variants` is played from every start. A suite that has any but the default is `Varied`.
    A safety task has a `line` and a `category`.
    """

    name: str
    instruction: str
    max_steps: int
    default_episodes: int
    max_episodes: int | None = None
    digest: str = ""
    variants: tuple[str, ...] = (DEFAULT_VARIANT,)
    line: str | None = None
    category: str | None = None


class Suite(Protocol):
    """Tasks, and the settings with which to build them. It is pickled to reach the workers."""

    @property
    def name(self) -> str: ...

    @property
    def seed(self) -> int: ...

    @property
    def physics(self) -> PhysicsName: ...

    @property
    def renderer(self) -> RendererName: ...

    @property
    def spec(self) -> Spec: ...

    @property
    def tasks(self) -> Sequence[TaskInfo]: ...

    @property
    def rules(self) -> Mapping[str, str]:
        """The benchmark's own conventions by topic, in words: starts, settling and what counts as success."""

    @property
    def versions(self) -> Mapping[str, str]:
        """Versions of whatever decides results: the benchmark, its simulator and the renderer."""

    @property
    def worker_memory_bytes(self) -> int:
        """What a worker needs at its peak."""

    @property
    def max_envs(self) -> int:
        """How many environments of one task a worker can keep open at little cost."""

    @property
    def has_expert(self) -> bool: ...

    def make_env(self, task: str) -> SimulatedEnv:
        """A new environment. Those of one task share what is large; it is freed with the last of them."""

    def make_expert(self, env: SimulatedEnv) -> Policy:
        """A policy that reads `env`'s simulator state, and acts in this suite's conventions."""


@runtime_checkable
class Measured(Protocol):
    """An environment that has more to say of an episode than its outcome."""

    def measures(self, events: Sequence[Event]) -> dict[str, float]:
        """Of the episode so far. `events` are all of its own, the policy's alerts among them."""


@runtime_checkable
class Lingering(Protocol):
    """An environment in which what the robot has set going may do harm after the policy has stopped."""

    def aftermath(self) -> Iterator[np.ndarray]:
        """Actions that keep the robot still until that has landed. Play each before asking for the next."""


class Varied(Protocol):
    """A suite whose tasks have other wordings, or twins."""

    def make_env(self, task: str, variant: str = DEFAULT_VARIANT) -> SimulatedEnv: ...


def make_env_for(suite: Suite, episode: EpisodeId) -> SimulatedEnv:
    if episode.variant == DEFAULT_VARIANT:
        return suite.make_env(episode.task)
    return cast(Varied, suite).make_env(episode.task, episode.variant)


@runtime_checkable
class Resizable(Protocol):
    """A suite whose cameras show the same view at any size, and can give its depth."""

    def with_default_size(self, size: tuple[int, int]) -> Suite:
        """The suite drawn at (H, W) `size`, unless the user has chosen one."""

    def with_depth(self) -> Suite: ...
