"""How far a job has come: a bar on a terminal, and a line now and then to anything else."""

import time

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_LOG_EVERY_S = 15.0
# Work in flight ends in bursts, so the time left is judged from a long stretch.
_SPEED_WINDOW_S = 3600.0


def plain_console() -> Console:
    """Prints users' text as it is."""
    return Console(markup=False, emoji=False, highlight=False)


class Bar:
    """Print through `console` while it shows. Use it as a context manager."""

    def __init__(self, title: str, console: Console | None = None) -> None:
        self.console = console or plain_console()
        self._bars = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[note]}"),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=self.console,
            refresh_per_second=2,
            speed_estimate_period=_SPEED_WINDOW_S,
            transient=True,
            disable=not self.console.is_terminal,
        )
        self._title, self._logged_at_s = title, time.monotonic()

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._bars.live.is_started:
            self._bars.stop()

    def show(self, done: int, total: int, note: str = "") -> None:
        if not self._bars.tasks:
            self._bars.advance(self._bars.add_task(self._title, total=total, completed=done, note=note), 0)
            self._bars.start()
        (bar,) = self._bars.tasks
        self._bars.update(bar.id, completed=done, total=total, note=note)
        if self._bars.disable and time.monotonic() - self._logged_at_s > _LOG_EVERY_S:
            self._logged_at_s = time.monotonic()
            left = "" if bar.time_remaining is None else f"{bar.time_remaining:.0f} s left"
            self.console.print(*filter(None, [self._title, f"{done}/{total}", note, left]), soft_wrap=True)
