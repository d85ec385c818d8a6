"""When to ask for a chunk, and which of its rows to play: one chunk's, or a blend of those that overlap."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from robotrial.core.errors import ConfigError, PolicyError


@dataclass(frozen=True)
class Schedule:
    """Ask again after `rows` steps, or with None when the chunk runs out.

    A chunk shorter than `rows` is an error unless `allow_shorter`. With `aligned`, as in StarVLA's clients,
    the chunk that follows an interruption is entered at row `step % rows` and not at its first. In real
    time, a new chunk is faded in over `join_steps`.
    """

    rows: int | None = None
    allow_shorter: bool = False
    aligned: bool = False
    join_steps: int = 4

    def __post_init__(self) -> None:
        if self.rows is not None and self.rows < 1:
            raise ConfigError(f"schedule.rows is {self.rows}. Give 1 or more, or none for whole chunks.")
        if self.join_steps < 0:
            raise ConfigError(f"schedule.join_steps is {self.join_steps}. Give 0 or more.")

    def describe(self) -> str:
        if self.rows is None:
            return "each chunk is played whole"
        played = "the first action" if self.rows == 1 else f"the first {self.rows} actions"
        return f"{played} of each chunk, then the policy is asked again"


@dataclass(frozen=True)
class Ensemble:
    """Blends what the last `horizon` chunks (with None, all of them) predict for a step.

    `adaptive` weighs a prediction by exp(alpha * its cosine with the newest), as StarVLA does. `age` weighs
    it by exp(-alpha * steps since it was made); a negative alpha favours old ones, as ACT does. `ema` is
    vla-eval's alpha * new + (1 - alpha) * queued, and has no horizon.
    """

    weights: Literal["adaptive", "age", "ema"]
    alpha: float = 0.1
    horizon: int | None = None

    def __post_init__(self) -> None:
        if self.horizon is not None and self.horizon < 1:
            raise ConfigError(f"ensemble.horizon is {self.horizon}. Give 1 or more, or none for all chunks.")
        if not np.isfinite(self.alpha):
            raise ConfigError(f"ensemble.alpha is {self.alpha}. Give a finite number, such as 0.1.")
        if self.weights == "ema" and (self.horizon or not 0 < self.alpha <= 1):
            raise ConfigError("An ema ensemble takes an alpha above 0 and up to 1, and no horizon.")

    def blend(self, predictions: np.ndarray, ages_steps: np.ndarray) -> np.ndarray:
        """One (A,) action from (K, A) predictions, the newest last, and their (K,) ages."""
        if self.weights == "age":
            scores = -self.alpha * ages_steps
        else:
            lengths = np.sqrt((predictions * predictions).sum(axis=1))
            scores = self.alpha * (predictions @ predictions[-1]) / (lengths * lengths[-1] + 1e-7)
        weights = np.exp(scores - scores.max())
        return weights @ predictions / weights.sum()

    def describe(self) -> str:
        if self.weights == "ema":
            return f"each chunk is averaged with the actions still queued, and weighs {self.alpha:g}"
        chunks = "overlapping chunks" if self.horizon is None else f"the last {self.horizon} chunks"
        measure = "agreement with the newest" if self.weights == "adaptive" else "age"
        return f"{chunks} are blended by {measure}, alpha {self.alpha:g}"


class ChunkQueue:
    """One episode's chunks, each with the step that its first row is for."""

    def __init__(self, schedule: Schedule, ensemble: Ensemble | None) -> None:
        self._schedule, self._ensemble = schedule, ensemble
        # A moving average is taken as each chunk arrives, so only the other ensembles need earlier chunks.
        self._weigher = ensemble if ensemble and ensemble.weights != "ema" else None
        self._chunks: deque[tuple[int, np.ndarray]] = deque(
            maxlen=self._weigher.horizon if self._weigher else 1
        )
        self._step = self._due_step = 0

    @property
    def needs_chunk(self) -> bool:
        return self._step >= self._due_step

    def push(self, chunk: np.ndarray) -> None:
        """Take a (T, A) chunk made for the current step. It is kept, and may be changed."""
        rows = self._rows_to_play(chunk)
        interrupted = self._schedule.aligned and not self._chunks
        start = self._step - self._step % rows if interrupted else self._step
        self._store(start, chunk)
        self._due_step = start + rows

    def pop(self) -> np.ndarray:
        """The current step's (A,) action, which may be a view of its chunk."""
        if self._step >= self._due_step:
            raise RuntimeError("No action is left: accept a reply whenever needs_reply is true.")
        return self._take()

    def clear(self) -> None:
        self._chunks.clear()
        self._due_step = self._step

    def _rows_to_play(self, chunk: np.ndarray) -> int:
        rows = self._schedule.rows or len(chunk)
        if len(chunk) < rows and not self._schedule.allow_shorter:
            raise PolicyError(
                f"The policy sent a chunk of {len(chunk)} actions, but the preset plays {rows} of each. "
                "Check that the preset is the one for this model."
            )
        return min(rows, len(chunk))

    def _store(self, start: int, chunk: np.ndarray) -> None:
        if self._ensemble and not self._weigher and len(old := self._upcoming()):
            new = chunk[self._step - start :][: len(old)]
            new += (1 - self._ensemble.alpha) * (old[: len(new)] - new)
        while self._chunks and self._chunks[0][0] + len(self._chunks[0][1]) <= self._step:
            self._chunks.popleft()
        self._chunks.append((start, chunk))

    def _upcoming(self) -> np.ndarray:
        """The newest chunk's rows from the current step on."""
        if not self._chunks:
            return np.empty((0, 0))
        start, chunk = self._chunks[-1]
        return chunk[self._step - start :]

    def _take(self) -> np.ndarray:
        step, self._step = self._step, self._step + 1
        if self._weigher is None:
            start, chunk = self._chunks[-1]
            return chunk[step - start]
        current = [(step - start, chunk) for start, chunk in self._chunks if step - start < len(chunk)]
        predictions = np.array([chunk[age] for age, chunk in current])
        return self._weigher.blend(predictions, np.array([age for age, _ in current]))
