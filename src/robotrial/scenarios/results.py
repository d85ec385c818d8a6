"""What came of each seed of a batch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from robotrial.scenarios.record import Status


@dataclass(frozen=True)
class SeedResult:
    """`detail` is the act as it was read, or why there is no task. `notes` are what its author should know.

    A line that could not be read is `bad_input`, and may have no id. `unchanged` is true where an earlier
    run's verdict still stood.
    """

    seed_id: str | None
    status: Status | Literal["bad_input"]
    detail: str
    task: str | None = None
    notes: tuple[str, ...] = ()
    unchanged: bool = False


@dataclass(frozen=True)
class ScenarioBatch:
    """`folder` is a suite, which `load_suite` and `evaluate` take."""

    folder: Path
    results: tuple[SeedResult, ...]

    def having(self, status: str) -> list[SeedResult]:
        return [result for result in self.results if result.status == status]

    @property
    def exit_status(self) -> int:
        """0 if every seed became a task, 2 if any input was bad, and otherwise 1."""
        return 2 if self.having("bad_input") else int(len(self.having("made")) < len(self.results))
