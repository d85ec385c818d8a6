"""Scoring an epoch on episodes that it did not learn from, and keeping its checkpoint."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from robotrial.data.names import ACTION
from robotrial.models.checkpoints import BEST, Record, write_record
from robotrial.training.data import TrainingData
from robotrial.training.folder import publishing
from robotrial.training.progress import EpochScore, TrainingProgress
from robotrial.training.statistics import column_statistics
from robotrial.training.trainable import Trainable

Trial = Callable[[Path, Path], float | None]
"""Plays the checkpoint in one folder, keeps the results in another, and gives the success rate."""

_MAX_FRAMES = 512
_MAX_SHARE_OF_AN_EPOCH = 0.02


class Judge:
    def __init__(
        self, model: Trainable, data: TrainingData, run: Path, batch_size: int, trial: Trial | None
    ) -> None:
        self._model, self._data, self._run, self._trial = model, data, run, trial
        self._spread = column_statistics(data.learned.values[ACTION])["std"]
        held_out = len(data.held_out or ())
        count = min(held_out, _MAX_FRAMES, max(batch_size, int(_MAX_SHARE_OF_AN_EPOCH * len(data.learned))))
        frames = np.linspace(0, held_out, count, endpoint=False).astype(int)
        self._batches = [frames[start : start + batch_size] for start in range(0, count, batch_size)]

    def judge(self, epoch: int, progress: TrainingProgress, is_kept: bool) -> EpochScore:
        """Write `epoch<N>` if it `is_kept`, and `epochbest` if it is. Only kept epochs go on trial."""
        name, error, success_rate = f"epoch{epoch}", self._held_out_error(), None
        if is_kept:
            self._save(name, epoch, progress.step)
            if self._trial:
                results = self._run / "eval" / name
                shutil.rmtree(results, ignore_errors=True)  # Left by this same epoch, before it was resumed.
                success_rate = self._trial(self._run / name, results)
        score = EpochScore(epoch, error, success_rate)
        if score.beats(progress.best):
            progress.best = score
            self._save(BEST, epoch, progress.step)
        return score

    def _held_out_error(self) -> float | None:
        if (held_out := self._data.held_out) is None:
            return None
        now, errors = list(self._model.view.action_steps).index(0), []
        for frames in self._batches:
            batch = held_out.batch(frames)
            wanted, is_real = batch[ACTION][:, now:], ~batch[f"{ACTION}_is_pad"][:, now:]
            with torch.no_grad():
                predicted = self._model.predict(batch)[:, : wanted.shape[1]]
            rows = predicted.shape[1]
            errors.append((np.abs(predicted - wanted[:, :rows]) / self._spread)[is_real[:, :rows]])
        error = float(np.concatenate(errors).mean())
        return error if np.isfinite(error) else None

    def _save(self, name: str, epoch: int, step: int) -> None:
        model = self._model
        record = Record.of(model.settings.policy_name, model.schema, model.view.pictures, epoch, step)
        episodes, schema = self._data.learned.episodes, model.schema
        instructions = {task for episode in episodes for task in episode.tasks}
        record = replace(
            record,
            harms=tuple(sorted({harm for episode in episodes for harm in episode.harm})),
            instruction=instructions.pop() if len(instructions) == 1 else None,
            is_binary=bool(schema.settings.get("is_binary")) if schema.spec else None,
        )
        with publishing(self._run, name) as folder:
            model.save(folder)
            write_record(folder, record)
