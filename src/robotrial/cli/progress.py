"""What `eval` prints: the conventions, a progress bar, and the score."""

import time
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from robotrial.core.episode import Episode, Outcome
from robotrial.evaluation.run import Run
from robotrial.evaluation.runner import Listener
from robotrial.evaluation.scores import Score, Summary

_LOG_EVERY_S = 15.0
_MAX_ERRORS_SHOWN = 10
# Episodes in flight end in bursts, so the time left is judged from a long stretch.
_SPEED_WINDOW_S = 3600.0


class ProgressDisplay(Listener):
    """Draws a bar on a terminal, and prints a line now and then to anything else."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._console = Console(markup=False, emoji=False, highlight=False)
        if not self._console.is_terminal:
            self._console.width = 160
        self._bars = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[score]}"),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=self._console,
            refresh_per_second=2,
            speed_estimate_period=_SPEED_WINDOW_S,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._bar = TaskID(0)
        self._outcomes: Counter[Outcome] = Counter()
        self._errors_shown: set[str] = set()
        self._labels: dict[str, str] = {}
        self._logged_at_s = time.monotonic()

    def __enter__(self) -> "ProgressDisplay":
        return self

    def __exit__(self, *exception: object) -> None:
        self._bars.stop()

    def started(self, run: Run, kept: list[Episode]) -> None:
        self._labels = run.task_labels()
        self._outcomes.update(episode.outcome for episode in kept)
        total = sum(task.episodes for task in run.tasks)
        settings = run.settings
        self._console.print(f"{settings['policy']} on {settings['suite']}", style="bold")
        facts = {
            **run.conventions,
            "simulator": "{physics} physics, {renderer} renderer, seed {seed}".format(**settings),
            "episodes": f"{total}" + (f", of which {len(kept)} are finished already" if kept else ""),
            "workers": str(run.options["workers"]),
        }
        grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for topic, words in facts.items():
            grid.add_row(f"  {topic}", words)
        self._console.print(grid)
        self._bar = self._bars.add_task("Episodes", total=total, completed=len(kept), score=self._score())
        self._bars.advance(self._bar, 0)  # Starts the clock for the time left.
        self._bars.start()

    def played(self, episode: Episode) -> None:
        self._outcomes[episode.outcome] += 1
        if (
            episode.error
            and episode.error not in self._errors_shown
            and len(self._errors_shown) < _MAX_ERRORS_SHOWN
        ):
            self._errors_shown.add(episode.error)
            self._say(f"Error in {episode.task}, episode {episode.episode}: {episode.error}", "red")
        self._advance()

    def filmed(self, done: int, total: int) -> None:
        if done:
            self._advance()
        else:
            self._bars.remove_task(self._bar)
            self._bar = self._bars.add_task("Videos", total=total, score=self._score())

    def stopped(self, summary: Summary) -> None:
        self._bars.stop()
        self._say(f"Stopped with {summary.scored} of {summary.planned} episodes finished: {summary}.")
        self._say(f"They are kept in {self._out}. Run the same command again to resume.")

    def show_result(self, summary: Summary) -> None:
        has_points = any(score.mean_score is not None for score in summary.tasks.values())
        headings = ("Success", "95% interval", "Errors", *["Points"] * has_points)
        numbers = (Column(name, justify="right", no_wrap=True) for name in headings)
        table = Table(Column("Task", overflow="fold"), *numbers, box=None, pad_edge=False)
        for name, score in summary.tasks.items():
            interval = "{:.0%} to {:.0%}".format(*score.interval) if score.interval else ""
            points = [] if score.mean_score is None else [f"{score.mean_score:.1f}"]
            table.add_row(
                self._labels[name], f"{score.successes}/{score.scored}", interval, str(score.errors), *points
            )
        self._console.print("", table, "")
        self._say(str(summary), "bold")
        if summary.errors:
            self._say("Errors are left out of the rate. Run the same command again to retry them.", "red")
        elif not summary.successes:
            self._say("No episode succeeded. If you expected some, check the conventions above and a video.")
        self._say(f"Report: {self._out / 'report.html'}")

    def _score(self) -> str:
        score = Score.of(self._outcomes, planned=0)
        rate = f"{score.success_rate:.0%} success, " if score.scored else ""
        return f"{rate}{score.errors} error{'s' * (score.errors != 1)}," if score.episodes else ""

    def _advance(self) -> None:
        score = self._score()
        self._bars.update(self._bar, advance=1, score=score)
        if self._bars.disable and time.monotonic() - self._logged_at_s > _LOG_EVERY_S:
            self._logged_at_s = time.monotonic()
            task = self._bars.tasks[0]
            left = "" if task.time_remaining is None else f"{task.time_remaining:.0f} s left"
            self._say(f"{task.description} {task.completed:.0f}/{task.total:.0f} {score} {left}")

    def _say(self, text: str, style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=True)
