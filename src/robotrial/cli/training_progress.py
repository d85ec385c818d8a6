"""What `train` prints: the job, a progress bar, each epoch's score, and where the policy is."""

import time
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from robotrial.cli.bar import Bar, plain_console
from robotrial.training.history import CURVES
from robotrial.training.progress import EpochScore, TrainingProgress, TrainingResult, TrainListener

_UPDATE_EVERY_S = 0.25


class TrainingDisplay(TrainListener):
    def __init__(self) -> None:
        self.has_started = False
        self._console = plain_console()
        self._bar = Bar("Decoding", self._console)
        self._shown_at_s = 0.0

    def __enter__(self) -> "TrainingDisplay":
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def decoding(self, done: int, total: int) -> None:
        if not self.has_started:
            self._bar.show(done, total)

    def started(self, run: Path, facts: Mapping[str, str], progress: TrainingProgress) -> None:
        self.has_started = True
        self._bar.stop()
        self._bar = Bar("Steps", self._console)
        self._say(f"{f'Resuming at step {progress.step}' if progress.step else 'Training'} in {run}", "bold")
        for topic, words in facts.items():
            self._say(f"  {topic:10}{words}")

    def stepped(self, progress: TrainingProgress) -> None:
        if time.monotonic() - self._shown_at_s > _UPDATE_EVERY_S:
            self._shown_at_s = time.monotonic()
            loss = "" if progress.loss is None else f", loss {progress.loss:.4g}"
            self._bar.show(progress.step, progress.total_steps, f"epoch {progress.epochs + 1}{loss}")

    def scored(self, score: EpochScore, progress: TrainingProgress) -> None:
        words = ", ".join(filter(None, [f"loss {progress.loss:.4g}", str(score)]))
        self._say(f"Epoch {score.epoch}: {words}{' (best)' * (score == progress.best)}")

    def show_result(self, result: TrainingResult) -> None:
        if not self.has_started:  # One of several processes, and not the first.
            return
        progress, run = result.progress, result.run
        self._say(f"Trained for {progress.step} steps in {timedelta(seconds=round(progress.elapsed_s))}.")
        if progress.best:
            self._say(f"Best: epoch {progress.best.epoch}, with {progress.best}", "bold")
        typed = f'"{run}"' if " " in str(run) else run
        self._say(f"Curves: {run / CURVES}\nServe it with: robotrial serve {typed}")

    def _say(self, text: str, style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=True)
