"""What `doctor` prints: each check as it is made, what it is trying, and the verdict."""

import shlex
from collections.abc import Sequence

from rich.table import Column, Table

from robotrial.cli.bar import plain_console
from robotrial.diagnosis.findings import Check, Diagnosis, DoctorListener

_ATTEMPTS_SHOWN = 10


class DoctorDisplay(DoctorListener):
    def __init__(self) -> None:
        self._console = plain_console()
        if not self._console.is_terminal:
            self._console.width = 160
        self._status, self._doing = self._console.status("Starting"), ""

    def __enter__(self) -> "DoctorDisplay":
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._status.stop()

    def checked(self, check: Check) -> None:
        line = f"{'!' if check.is_worrying else ' '} {check.topic:<13} {check.words}"
        self._say(line, "yellow" if check.is_worrying else None)

    def progressed(self, doing: str, episodes: int) -> None:
        self._status.update(f"{doing}: {episodes} episodes so far")
        if doing != self._doing and not self._console.is_terminal:
            self._say(f"{doing}...")
        self._doing = doing

    def show_result(self, diagnosis: Diagnosis, replaced_flags: Sequence[str]) -> None:
        if len(diagnosis.attempts) > 1:
            self._console.print("", self._table(diagnosis))
        self._console.print()
        for topic, words in diagnosis.faults.items():
            self._say(f"Found: {topic}: {words}.", "bold")
        self._say(diagnosis.conclusion, None if diagnosis.faults else "bold")
        if diagnosis.preset:
            instead = f", in place of your {' and '.join(replaced_flags)}" if replaced_flags else ""
            self._say(f"Give eval --preset {shlex.quote(str(diagnosis.preset))}{instead}", "bold")

    def _table(self, diagnosis: Diagnosis) -> Table:
        numbers = (Column(name, justify="right", no_wrap=True) for name in ("Success", "Merit"))
        shown = diagnosis.attempts[:_ATTEMPTS_SHOWN]
        table = Table(Column("Tried", overflow="fold"), *numbers, "Most failures", box=None, pad_edge=False)
        for each in shown:
            table.add_row(each.label, f"{each.successes}/{each.episodes}", f"{each.merit:.2f}", each.stop)
        if rest := len(diagnosis.attempts) - len(shown):
            table.add_row(f"and {rest} more")
        return table

    def _say(self, text: str, style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=True)
