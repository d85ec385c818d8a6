"""What the training loop needs of a model. It seeds torch, NumPy and `random` afresh before each step."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from robotrial.data.samples import Batch
from robotrial.data.schema import Schema
from robotrial.training.data import TrainingData, View
from robotrial.training.settings import Settings

Schedule = Callable[[int], Sequence[float]]
"""From the number of steps taken, to the learning rate of each of the optimiser's groups."""


class Trainable(ABC):
    """`__init__` checks `settings.policy` and sets `view`, before any picture is decoded; `build` follows.

    All that training changes must be in the network's or the optimiser's `state_dict`, or it is not resumed.
    """

    default_epochs: int
    """`build` may settle it."""
    default_batch_size: ClassVar[int]
    view: View
    max_gradient_norm: float | None = None

    def __init__(self, settings: Settings, schema: Schema, device: str) -> None:
        self.settings, self.schema, self.device = settings, schema, device
        self.notes: list[str] = []
        """Sentences for the user: each setting that is not honoured, and each choice made for them."""

    @abstractmethod
    def build(self, data: TrainingData) -> Any:
        """The torch module, on `device`. The loop puts it in training or evaluation mode."""

    @abstractmethod
    def optimizer(self) -> Any:
        """A new torch optimiser for the module."""

    @abstractmethod
    def schedule(self, total_steps: int) -> Schedule:
        """Asked again when the estimate of the total changes, as it does under a time limit."""

    @abstractmethod
    def loss(self, batch: Batch) -> Any:
        """A scalar tensor: the mean over the batch."""

    @abstractmethod
    def predict(self, batch: Batch) -> np.ndarray:
        """(B, T, A) actions in the dataset's units, from the present step on. No gradients are kept."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that inference needs into the empty folder. The loop adds the checkpoint's record."""

    def save_in_run(self, run: Path) -> None:  # noqa: B027
        """Write what belongs in the run folder itself, once."""
