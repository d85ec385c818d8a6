"""The one training loop.

A step's samples and random numbers follow from the seed and the run's position, so a resumed run takes the
steps that an unbroken one would have. Every process runs the loop; only the first writes, judges and reports.
"""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import torch

from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.data.samples import Batch
from robotrial.training.data import TrainingData
from robotrial.training.folder import publishing
from robotrial.training.history import History
from robotrial.training.judging import Judge, Trial
from robotrial.training.progress import TrainingProgress, TrainListener
from robotrial.training.state import STATE, Bookmark, load_state, save_state
from robotrial.training.stepper import Stepper, seed_everything
from robotrial.training.trainable import Trainable

_SAVE_EVERY_S = 600.0
_DRAW_EVERY_S = 20.0
_STEPS_BEFORE_ANY_ESTIMATE = 10**6
_STEP, _JUDGING = range(2)


class Loop:
    """Goes on from the run folder's saved state, if it has one."""

    def __init__(
        self,
        model: Trainable,
        network: Any,
        data: TrainingData,
        run: Path,
        accelerator: Any,
        trial: Trial | None,
    ) -> None:
        self._model, self._network, self._data, self._run = model, network, data, run
        self._accelerator, self._is_first = accelerator, accelerator.is_main_process
        self._settings = settings = model.settings.training
        self.batch_size = settings.batch_size or model.default_batch_size
        self._step_frames = self.batch_size * settings.accumulation_steps * accelerator.num_processes
        has_other_limit = settings.max_training_step or settings.max_minutes
        self._max_epochs = settings.max_epoch or (math.inf if has_other_limit else model.default_epochs)
        self._max_steps = settings.max_training_step or math.inf
        self._max_s = 60 * (settings.max_minutes or math.inf)
        self._judge = Judge(model, data, run, self.batch_size, trial)
        self._optimizer = model.optimizer()
        saved = Bookmark(TrainingProgress(), 0, None)
        if (run / STATE).exists():
            saved = load_state(run / STATE, network, self._optimizer)
        if saved.scaler and accelerator.scaler:
            accelerator.scaler.load_state_dict(saved.scaler)
        self.progress = saved.progress
        self._history = History(run, saved.history_bytes) if self._is_first else None
        self._stepper = Stepper(model, network, self._optimizer, accelerator)
        self._losses: list[Any] = []
        self._shuffle()

    def run(self, listener: TrainListener, stop: Event) -> bool:
        """Train until a limit is reached, and return True; or until `stop` is set, and save."""
        progress = self.progress
        self._began_s = time.monotonic() - progress.elapsed_s
        self._saved_s, self._drawn_s = progress.elapsed_s, -math.inf
        while not self._is_at_limit():
            self._network.train()
            for batches in self._steps():
                self._step(batches)
                listener.stepped(progress)
                is_stopping = self._agree_on_time(stop.is_set())
                if progress.frames >= len(self._order) or self._is_at_limit():
                    self._end_epoch(listener)
                    break
                if is_stopping or progress.elapsed_s > self._saved_s + _SAVE_EVERY_S:
                    self._save(is_stopping)
                if is_stopping:
                    return False
            if self._agree_on_time(stop.is_set(), is_between_epochs=True) and not self._is_at_limit():
                return False
        return True

    def _is_at_limit(self) -> bool:
        done = self.progress
        return (
            done.epochs >= self._max_epochs or done.step >= self._max_steps or done.elapsed_s >= self._max_s
        )

    def _shuffle(self) -> None:
        """Settle the order of the epoch in hand, and with it the number of steps that are planned."""
        progress, step_frames = self.progress, self._step_frames
        order = np.random.default_rng([self._settings.seed, progress.epochs]).permutation(self._data.starts)
        self._order = order[: len(order) // step_frames * step_frames] if self._settings.drop_last else order
        if not len(self._order):
            raise ConfigError(
                f"A step takes {step_frames} frames, but there are {len(order)}. "
                "Lower training.batch_size, or set training.drop_last=false."
            )
        steps_an_epoch, taken = (
            math.ceil(frames / step_frames) for frames in (len(self._order), progress.frames)
        )
        left = (self._max_epochs - progress.epochs) * steps_an_epoch - taken
        self._planned_steps = min(self._max_steps, progress.step + left)
        progress.total_steps = self._estimate_steps()

    def _estimate_steps(self) -> int:
        """Under a time limit the schedule follows the clock, so that it has run its course at the end."""
        progress = self.progress
        in_time = self._max_s * progress.step / progress.elapsed_s if progress.step else math.inf
        total = min(self._planned_steps, in_time)
        return _STEPS_BEFORE_ANY_ESTIMATE if total == math.inf else math.ceil(total)

    def _steps(self) -> Iterator[list[Batch]]:
        """This process's batches for each step left in the epoch. For a GPU, one step is read ahead."""
        starts = range(self.progress.frames, len(self._order), self._step_frames)
        if self._model.device == "cpu":
            yield from map(self._read, starts)
            return
        with ThreadPoolExecutor(1) as reader:
            ahead = reader.submit(self._read, starts[0])
            for start in starts[1:]:
                ready, ahead = ahead, reader.submit(self._read, start)
                yield ready.result()
            yield ahead.result()

    def _read(self, start: int) -> list[Batch]:
        processes, size = self._accelerator.num_processes, self.batch_size
        frames = self._order[start : start + self._step_frames]
        # An epoch's last step repeats a few frames, if it must, to give every process as many.
        shares = np.resize(frames, (math.ceil(len(frames) / processes), processes))
        mine = shares[:, self._accelerator.process_index]
        return [self._data.learned.batch(mine[at : at + size]) for at in range(0, len(mine), size)]

    def _step(self, batches: list[Batch]) -> None:
        progress, process = self.progress, self._accelerator.process_index
        seed_everything(self._model.device, self._settings.seed, _STEP, progress.step, process)
        progress.total_steps = self._estimate_steps()
        self._stepper.set_learning_rate(progress.step, progress.total_steps)
        self._losses.append(self._stepper.step(batches))
        progress.step += 1
        progress.frames += self._step_frames
        if progress.step % self._settings.log_freq == 0:
            self._log_loss()

    def _agree_on_time(self, is_stopping: bool, is_between_epochs: bool = False) -> bool:
        """Whether any process was asked to stop. All must take the same turns, so they share one clock."""
        elapsed_s = time.monotonic() - self._began_s
        if self._accelerator.num_processes > 1:
            votes = torch.tensor([elapsed_s, is_stopping], device=self._accelerator.device)
            elapsed_s, is_stopping = self._accelerator.reduce(votes, "mean").tolist()
        if not is_between_epochs:  # The time limit is met after a step, so that its epoch is saved.
            self.progress.elapsed_s = elapsed_s
        return bool(is_stopping)

    def _log_loss(self) -> None:
        if not self._losses:
            return
        progress = self.progress
        progress.loss = loss = self._accelerator.reduce(torch.stack(self._losses).mean(), "mean").item()
        self._losses.clear()
        if not math.isfinite(loss):
            raise RobotrialError(
                f"The loss is {loss} at step {progress.step}. What was saved before is kept in {self._run}. "
                "Lower the learning rate, and check the dataset's values."
            )
        self._log(progress.epochs + 1, loss=loss, learning_rate=self._stepper.learning_rate)

    def _log(self, epoch: int, **values: float | None) -> None:
        if self._history:
            self._history.add(step=self.progress.step, epoch=epoch, seconds=self.progress.elapsed_s, **values)

    def _end_epoch(self, listener: TrainListener) -> None:
        """An epoch that a limit cuts short is judged too. Resuming with a higher limit completes it."""
        self._log_loss()
        progress, epoch = self.progress, self.progress.epochs + 1
        if progress.frames >= len(self._order):
            progress.epochs, progress.frames = epoch, 0
        is_last, score = self._is_at_limit(), None
        if self._is_first:
            self._network.eval()
            seed_everything(self._model.device, self._settings.seed, _JUDGING)
            score = self._judge.judge(epoch, progress, is_last or epoch % self._settings.save_freq_epoch == 0)
            self._log(epoch, held_out_error=score.held_out_error, success_rate=score.success_rate)
        self._shuffle()
        self._save(is_last)
        if score:
            listener.scored(score, progress)

    def _save(self, is_last: bool) -> None:
        self._log_loss()
        progress, scaler = self.progress, self._accelerator.scaler
        self._saved_s = progress.elapsed_s
        if self._history is None:
            return
        bookmark = Bookmark(progress, self._history.save(), scaler and scaler.state_dict())
        with publishing(self._run, ".") as folder:
            save_state(folder / STATE, self._network, self._optimizer, bookmark)
        if is_last or progress.elapsed_s > self._drawn_s + _DRAW_EVERY_S:
            self._drawn_s = progress.elapsed_s
            self._history.draw()
