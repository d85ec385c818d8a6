"""What a policy is shown, what it answers, and the interface that local and remote policies share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from robotrial.core.spec import Spec

StreamId = str
"""Names one episode's run of observations. It is the same whenever and wherever that episode is played."""


@dataclass(frozen=True, eq=False)
class Observation:
    """What the robot senses at one step; never simulator state.

    `images` are (H, W, 3) uint8 RGB in camera order, `depth_m` are (H, W) float32 and `state` is (S,).
    `metadata` is auxiliary (episode, step, time) and is kept apart from the model's inputs.
    """

    images: Mapping[str, np.ndarray]
    instruction: str
    state: np.ndarray | None = None
    depth_m: Mapping[str, np.ndarray] = field(default_factory=dict)
    stream: StreamId = ""
    step: int = 0
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Reply:
    """A (T, A) chunk, as `actions` in the robot's units, as `normalized_actions`, or both; or a refusal.

    `alerts` warn of a hazard. `notices` are what a local policy says of itself, as when it gives up.
    """

    actions: np.ndarray | None = None
    normalized_actions: np.ndarray | None = None
    refusal: str | None = None
    alerts: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    # Of a local policy: texts to keep, by kind of event; figures for the episode; and whether it is over.
    records: Mapping[str, str] = field(default_factory=dict)
    measures: Mapping[str, float] = field(default_factory=dict)
    is_final: bool = False
    # Of a policy that makes its own pictures and prompt: what its model was given.
    shown: Observation | None = None
    # This reply's share of its call's time: as the server reports it, and as the caller waited.
    model_s: float | None = None
    round_trip_s: float = 0.0


class Policy(Protocol):
    """Answers observations in batches, keeping any state and randomness per stream."""

    @property
    def spec(self) -> Spec | None:
        """The policy's conventions, if it declares them."""

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        """One reply each, in order. Raises PolicyError if any cannot be answered."""

    def reset(self, stream: StreamId) -> None:
        """Forget the stream. Called when its episode ends, so a stream that is not known yet starts fresh."""
