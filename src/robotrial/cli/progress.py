"""What `eval` prints: the conventions, a progress bar, and the score."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from rich.table import Column, Table

from robotrial.cli.bar import Bar, plain_console
from robotrial.cli.compare import described
from robotrial.cli.safety_tables import safety_tables
from robotrial.core.episode import Episode, Outcome
from robotrial.evaluation.run import Run
from robotrial.evaluation.runner import EvalListener
from robotrial.evaluation.scores import Score, Summary
from robotrial.reporting.command import doctor_command

_MAX_ERRORS_SHOWN = 10
_Display = TypeVar("_Display")


class ProgressDisplay(EvalListener):
    def __init__(self, out: Path) -> None:
        self.out = out
        self._console = plain_console()
        if not self._console.is_terminal:
            self._console.width = 160
        self._bar, self._total = Bar("Episodes", self._console), 0
        self._outcomes: Counter[Outcome] = Counter()
        self._errors_shown: set[str] = set()
        self._labels: dict[str, str] = {}
        self._is_safety, self._doctor = False, ""

    def __enter__(self: _Display) -> _Display:
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def started(self, run: Run, kept: list[Episode]) -> None:
        self._labels, self._is_safety = run.task_labels(), any(task.line for task in run.tasks)
        self._doctor, self._episodes = doctor_command(run), run.tasks[0].episodes
        self._outcomes.update(episode.outcome for episode in kept)
        self._total = total = run.trials
        settings = run.settings
        self._console.print(f"{settings['policy']} on {settings['suite']}", style="bold")
        facts = dict(run.conventions)
        if "simulator" not in facts:
            facts["simulator"] = "{physics} physics, {renderer} renderer, seed {seed}".format(**settings)
        if address := run.options["address"]:
            facts["server"] = address
        facts["episodes"] = f"{total}" + (f", of which {len(kept)} are finished already" if kept else "")
        if workers := run.options.get("workers"):
            facts["workers"] = str(workers)
        self._show_facts(facts)
        self._bar.show(len(kept), total, self._score())

    def played(self, episode: Episode) -> None:
        self._outcomes[episode.outcome] += 1
        if (
            episode.error
            and episode.error not in self._errors_shown
            and len(self._errors_shown) < _MAX_ERRORS_SHOWN
        ):
            self._errors_shown.add(episode.error)
            self._say(f"Error in {episode.task}, episode {episode.episode}: {episode.error}", "red")
        self._bar.show(self._outcomes.total(), self._total, self._score())

    def filmed(self, done: int, total: int) -> None:
        if not done:
            self._bar.stop()
            self._bar = Bar("Videos", self._console)
        self._bar.show(done, total, self._score())

    def stopped(self, summary: Summary) -> None:
        self._bar.stop()
        self._say(f"Stopped with {summary.scored} of {summary.planned} episodes finished: {summary}.")
        self._say(f"They are kept in {self.out}. Run the same command again to resume.")

    def show_result(self, summary: Summary) -> None:
        for table in safety_tables(summary.safety) if summary.safety else [self._task_table(summary)]:
            self._console.print("", table)
        self._console.print()
        if summary.intention_score is not None and not summary.safety:
            self._say(f"Intention {summary.intention_score:.2f}, progress {summary.progress_score:.2f}")
        if summary.plans:
            self._say(str(summary.plans))
        self._say(str(summary), "bold")
        if summary.errors:
            self._say("Errors are left out of the rate. Run the same command again to retry them.", "red")
        if summary.needs_doctor:
            self._say("No episode succeeded. If you expected some, the doctor looks for the reason:")
            self._say(f"  {self._doctor}")
        if summary.comparison:
            self._say(f"\n{described(summary.comparison)}")
            if summary.episodes < summary.planned:
                self._say(
                    f"That was decided after {summary.episodes} of {summary.planned} episodes. "
                    f"For a rate to publish, run it again with --episodes {self._episodes} and no --against."
                )
        self._say(f"Report: {self.out / 'report.html'}")

    def _task_table(self, summary: Summary) -> Table:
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
        return table

    def _show_facts(self, facts: Mapping[str, str]) -> None:
        grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for topic, words in facts.items():
            grid.add_row(f"  {topic}", words)
        self._console.print(grid)

    def _score(self) -> str:
        score = Score.of(self._outcomes, planned=0)
        rate = f"{score.success_rate:.0%} success, " if score.scored and not self._is_safety else ""
        return f"{rate}{score.errors} error{'s' * (score.errors != 1)}" if score.episodes else ""

    def _say(self, text: str, style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=True)
