"""One step of the optimiser, in one process or in each of several."""

import random
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch

from robotrial.data.samples import Batch
from robotrial.training.trainable import Trainable

_SCHEDULE_SLACK = 0.002


def seed_everything(device: str, *numbers: int) -> None:
    """What is drawn next depends only on `numbers`, so there is no random state to save."""
    seed = int(np.random.SeedSequence(numbers).generate_state(1)[0])
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (models draw from the global one)
    if device == "cpu":
        torch.default_generator.manual_seed(seed)  # Without a GPU, torch.manual_seed takes a millisecond.
    else:
        torch.manual_seed(seed)


class _Objective(torch.nn.Module):  # type: ignore[misc]
    """The loss as a module's `forward`, which is what accelerate shares among processes."""

    def __init__(self, model: Trainable, network: Any) -> None:
        super().__init__()
        self.network, self._loss = network, model.loss

    def forward(self, batch: Batch) -> Any:
        return self._loss(batch)


class Stepper:
    def __init__(self, model: Trainable, network: Any, optimizer: Any, accelerator: Any) -> None:
        self._model, self._accelerator = model, accelerator
        # Both are on the device. Placing them would move a resumed Adam's counts there, to be read singly.
        self._objective, self._optimizer = accelerator.prepare(
            _Objective(model, network), optimizer, device_placement=[False, False]
        )
        self._parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        self._total_steps = 0

    @property
    def learning_rate(self) -> float:
        return float(self._optimizer.param_groups[0]["lr"])

    def set_learning_rate(self, step: int, total_steps: int) -> None:
        is_estimate = self._model.settings.training.max_minutes is not None
        if abs(total_steps - self._total_steps) > is_estimate * _SCHEDULE_SLACK * total_steps:
            self._total_steps, self._schedule = total_steps, self._model.schedule(total_steps)
        rates = self._schedule(min(step, self._total_steps))
        for group, rate in zip(self._optimizer.param_groups, rates, strict=True):
            group["lr"] = rate

    def step(self, batches: list[Batch]) -> Any:
        """Learn from `batches` as from one. The loss is a tensor, since reading it would wait for the GPU."""
        accelerator, total = self._accelerator, 0.0
        samples = sum(len(batch["task"]) for batch in batches)
        for batch in batches:
            with nullcontext() if batch is batches[-1] else accelerator.no_sync(self._objective):
                loss = self._objective(batch) * (len(batch["task"]) / samples)
                accelerator.backward(loss)
            total += loss.detach()
        if self._model.max_gradient_norm:
            accelerator.clip_grad_norm_(self._parameters, self._model.max_gradient_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return total
