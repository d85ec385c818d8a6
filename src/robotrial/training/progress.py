"""How far a run has come, and who is told."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class EpochScore:
    """`held_out_error` is the mean absolute error of predicted actions, in their standard deviations."""

    epoch: int
    held_out_error: float | None = None
    success_rate: float | None = None

    def beats(self, other: "EpochScore | None") -> bool:
        """Success comes first, and the error breaks its ties. A newer epoch wins a tie in both."""
        if self.success_rate is None and self.held_out_error is None:
            return False
        return other is None or self._merit() >= other._merit()

    def _merit(self) -> tuple[float, float]:
        return -1.0 if self.success_rate is None else self.success_rate, -(self.held_out_error or 0.0)

    def __str__(self) -> str:
        parts = [] if self.success_rate is None else [f"{self.success_rate:.0%} success"]
        parts += [] if self.held_out_error is None else [f"held-out error {self.held_out_error:.4g}"]
        return ", ".join(parts)


@dataclass
class TrainingProgress:
    """`epochs` are finished, and `frames` of the next. `total_steps` is an estimate under a time limit."""

    step: int = 0
    epochs: int = 0
    frames: int = 0
    elapsed_s: float = 0.0
    total_steps: int = 0
    loss: float | None = None
    best: EpochScore | None = None


@dataclass(frozen=True)
class TrainingResult:
    """`run` is the run folder, which `serve` and `eval` take as it is. Unless `finished`, it was stopped."""

    run: Path
    progress: TrainingProgress
    finished: bool


class TrainListener:
    """Is told of a run as it goes, in the first process only. Each method does nothing until overridden."""

    def decoding(self, done: int, total: int) -> None:
        """Pictures are going into the sample cache."""

    def started(self, run: Path, facts: Mapping[str, str], progress: TrainingProgress) -> None: ...

    def stepped(self, progress: TrainingProgress) -> None: ...

    def scored(self, score: EpochScore, progress: TrainingProgress) -> None:
        """An epoch has ended, and is safe on disk."""
