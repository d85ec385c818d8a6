"""`evaluation_autotest.log`, the running count that Kuavo's script keeps."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from robotrial.core.episode import Episode, Outcome
from robotrial.core.files import storage_errors
from robotrial.evaluation.run import Run
from robotrial.evaluation.runner import EvalListener
from robotrial.evaluation.scores import Summary


class AutotestLog(EvalListener):
    """Passes all that it hears on. An error has a line of its own, and is not among the episodes counted."""

    def __init__(self, folder: Path, listener: EvalListener) -> None:
        self._file, self._listener = folder / "evaluation_autotest.log", listener
        self._outcomes: Counter[Outcome] = Counter()

    def started(self, run: Run, kept: list[Episode]) -> None:
        self._outcomes.update(episode.outcome for episode in kept)
        self._write(f"Evaluation Timestamp: {datetime.now()}")
        self._write(f"Total Episodes: {run.tasks[0].episodes}")
        self._write(f"Simulator: {run.conventions['simulator']}")
        if kept:
            self._write_count()
        self._listener.started(run, kept)

    def played(self, episode: Episode) -> None:
        self._outcomes[episode.outcome] += 1
        if episode.error:
            self._write(f"Error in episode {episode.episode}, not counted: {' '.join(episode.error.split())}")
        else:
            self._write_count()
        self._listener.played(episode)

    def filmed(self, done: int, total: int) -> None:
        self._listener.filmed(done, total)

    def stopped(self, summary: Summary) -> None:
        self._listener.stopped(summary)

    def _write_count(self) -> None:
        successes, failures = self._outcomes["success"], self._outcomes["failure"]
        self._write(f"Success Count: {successes} / Already eval episodes: {successes + failures}")

    def _write(self, line: str) -> None:
        with storage_errors(self._file), self._file.open("a", encoding="utf-8") as file:
            print(line, file=file)
