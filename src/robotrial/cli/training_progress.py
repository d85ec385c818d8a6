"""What `train` prints: the job, a progress bar, each epoch's score, and where the policy is."""

import time
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from rich import progress as bars
from rich.console import Console
from rich.table import Column, Table

from robotrial.training.history import CURVES
from robotrial.training.progress import EpochScore, Progress, TrainingListener, TrainingResult

_LOG_EVERY_S = 15.0
_UPDATE_EVERY_S = 0.25


class TrainingDisplay(TrainingListener):
    """Draws a bar on a terminal, and prints a line now and then to anything else."""

    def __init__(self) -> None:
        self.has_started = False
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        if not self._console.is_terminal:
            self._console.width = 160
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[words]}"),
            console=self._console,
            refresh_per_second=2,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._bar = self._bars.add_task("", words="")
        self._shown_at_s = time.monotonic()

    def __enter__(self) -> "TrainingDisplay":
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def decoding(self, done: int, total: int) -> None:
        self._show("Decoding", done, total, "")

    def started(self, run: Path, facts: Mapping[str, str], progress: Progress) -> None:
        self.has_started = True
        resumed = f"Resuming at step {progress.step}" if progress.step else "Training"
        self._console.print(f"{resumed} in {run}", style="bold")
        grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for topic, words in facts.items():
            grid.add_row(f"  {topic}", words)
        self._console.print(grid, soft_wrap=False)

    def stepped(self, progress: Progress) -> None:
        left_s = max(progress.total_steps - progress.step, 0) * progress.elapsed_s / progress.step
        loss = "" if progress.loss is None else f"loss {progress.loss:.4g}, "
        words = f"{loss}{timedelta(seconds=round(left_s))} left"
        self._show(f"Epoch {progress.epochs + 1}", progress.step, progress.total_steps, words)

    def scored(self, score: EpochScore, progress: Progress) -> None:
        words = ", ".join(filter(None, [f"loss {progress.loss:.4g}", str(score)]))
        self._console.print(f"Epoch {score.epoch}: {words}{' (best)' * (score == progress.best)}")

    def show_result(self, result: TrainingResult) -> None:
        if not self.has_started:  # One of several processes, and not the first.
            return
        progress, run = result.progress, result.run
        self._console.print(
            f"Trained for {progress.step} steps in {timedelta(seconds=round(progress.elapsed_s))}."
        )
        if progress.best:
            self._console.print(f"Best: epoch {progress.best.epoch}, with {progress.best}", style="bold")
        self._console.print(f"Curves: {run / CURVES}\nServe it with: robotrial serve {run}")

    def _show(self, stage: str, done: int, total: int, words: str) -> None:
        if time.monotonic() - self._shown_at_s < (_LOG_EVERY_S if self._bars.disable else _UPDATE_EVERY_S):
            return
        self._shown_at_s = time.monotonic()
        if self._bars.disable:
            self._console.print(f"{stage} {done}/{total} {words}")
        else:
            self._bars.update(self._bar, description=stage, completed=done, total=total, words=words)
            self._bars.start()
