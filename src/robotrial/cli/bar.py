"""How far a job has come: a bar on a terminal, and a line now and then to anything else."""

import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

_LOG_EVERY_S = 15.0


def plain_console() -> Console:
    """Prints users' text as it is."""
    return Console(markup=False, emoji=False, highlight=False)


class Pace:
    """Judges the time left from when the first piece of work ended, since start-up does not recur."""

    def __init__(self, done: int, now_s: float) -> None:
        self._began_s, self._done = now_s, done
        self._first_s: float | None = None

    def time_left(self, done: int, total: int, now_s: float) -> str:
        if self._first_s is None and done > self._done:
            self._done, self._first_s = done, now_s
        # Work in flight ends in bursts, which are at most as far apart as the wait for the first.
        if self._first_s is None or done <= self._done or now_s < 2 * self._first_s - self._began_s:
            return ""
        left_s = (total - done) * (now_s - self._first_s) / (done - self._done)
        return f"{timedelta(seconds=round(left_s))} left"


class Bar:
    """Print through `console` while it shows. Use it as a context manager."""

    def __init__(self, title: str, console: Console | None = None) -> None:
        self.console = console or plain_console()
        self._bars = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[note]}"),
            console=self.console,
            refresh_per_second=2,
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
        now_s = time.monotonic()
        if not self._bars.tasks:
            self._pace = Pace(done, now_s)
            self._bars.add_task(self._title, total=total, completed=done, note="")
            self._bars.start()
        note = ", ".join(filter(None, [note, self._pace.time_left(done, total, now_s)]))
        self._bars.update(self._bars.task_ids[0], completed=done, total=total, note=note)
        if self._bars.disable and now_s - self._logged_at_s > _LOG_EVERY_S:
            self._logged_at_s = now_s
            self.console.print(f"{self._title} {done}/{total} {note}".rstrip(), soft_wrap=True)
