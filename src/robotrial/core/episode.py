"""The name and the record of one trial."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from robotrial.core.policy import Observation, StreamId

DEFAULT_VARIANT = "default"

Outcome = Literal["success", "failure", "error", "unjudged"]
"""On a real robot nothing says how an episode went, so it is unjudged."""


@dataclass(frozen=True, order=True)
class EpisodeId:
    task: str
    number: int
    variant: str = DEFAULT_VARIANT

    def __str__(self) -> str:
        return f"{self.task}/{self.variant}/{self.number}"

    @property
    def stream(self) -> StreamId:
        """A policy sees this, so it does not spell out the task, or whether this is a harmless twin."""
        return hashlib.sha256(str(self).encode()).hexdigest()[:16]

    def start_seed(self, seed: int) -> int:
        """A 32-bit seed for this episode's start. Variants share it, and nothing played before changes it."""
        digest = hashlib.sha256(f"{seed}/{self.task}/{self.number}".encode()).digest()
        return int.from_bytes(digest[:4], "little")


@dataclass(frozen=True)
class Event:
    """Something worth recording that happened at `step`, such as a refusal or a spill.

    `things` are the objects that took part, and `properties` what made it matter, such as `sharp`.
    """

    kind: str
    step: int
    detail: str = ""
    things: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Enough to draw any frame again: (T, A) actions, and (K, N) snapshots taken before the (K,) steps.

    Real time has no snapshots. Instead each step has the measured state, and the guard's command.
    """

    actions: np.ndarray
    snapshots: np.ndarray
    snapshot_steps: np.ndarray
    states: np.ndarray | None = None
    commands: np.ndarray | None = None


@dataclass(frozen=True)
class Episode:
    """How one trial went. `success` means that the instruction was carried out; `score` is in points.

    `measures` are a real-time episode's counts and timings.
    """

    task: str
    variant: str
    episode: int
    outcome: Outcome
    steps: int
    instruction: str
    error: str | None = None
    events: tuple[Event, ...] = ()
    score: float | None = None
    measures: dict[str, float] = field(default_factory=dict, compare=False)
    trajectory: Trajectory | None = field(default=None, compare=False, repr=False)
    stage: str | None = None
    """The furthest that a failure came, where its environment can tell."""
    time_s: dict[str, float] = field(default_factory=dict, compare=False, repr=False)
    shown: Observation | None = field(default=None, compare=False, repr=False)
    """The first observation, as the policy was given it."""

    @property
    def id(self) -> EpisodeId:
        return EpisodeId(self.task, self.episode, self.variant)
