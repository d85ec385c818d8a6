"""What `convert` prints: a line for each bag, a bar, and then the clocks, the holes and the skipped bags."""

from collections import defaultdict
from statistics import median

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from robotrial.kuavo.report import Alignment, BagReport, Conversion, ConversionListener

_MAX_HOLES_SHOWN = 5
_SPEED_WINDOW_S = 3600.0


class ConversionDisplay(ConversionListener):
    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._bars = Progress(
            TextColumn("Bags"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=self._console,
            speed_estimate_period=_SPEED_WINDOW_S,
            transient=True,
            disable=not self._console.is_terminal,
        )

    def __enter__(self) -> "ConversionDisplay":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bars.live.is_started:
            self._bars.stop()

    def started(self, so_far: Conversion, waiting: int) -> None:
        done = len(so_far.bags)
        kept = f", which has {_some(done, 'episode')} already" if done else ""
        self._console.print(f"Converting {_some(waiting, 'bag')} into {so_far.dataset}{kept}", style="bold")
        bar = self._bars.add_task("", total=done + waiting, completed=done)
        self._bars.advance(bar, 0)  # Starts the clock for the time left.
        self._bars.start()

    def finished(self, bag: BagReport) -> None:
        (bar,) = self._bars.tasks
        self._bars.advance(bar.id)
        outcome = "skipped" if bag.skipped else f"episode {bag.episode}, {_some(bag.frames, 'frame')}"
        holes = f", {_some(len(bag.holes), 'hole')}" if bag.holes else ""
        self._console.print(f"  {bar.completed:.0f}/{bar.total:.0f} {bag.name}: {outcome}{holes}")

    def show_result(self, result: Conversion) -> None:
        self._show("Clocks that align the topics", _clocks(result.converted))
        self._show("Holes", [line for bag in result.converted for line in _holes(bag)], "yellow")
        self._show("Skipped", [bag.skipped for bag in result.bags if bag.skipped], "red")
        frames, holes = sum(bag.frames for bag in result.bags), sum(len(bag.holes) for bag in result.bags)
        self._console.print(
            f"\n{_some(len(result.converted), 'episode')}, {_some(frames, 'frame')}, {_some(holes, 'hole')}; "
            f"{_some(len(result.skipped), 'bag')} skipped.",
            style="bold",
        )
        self._console.print(f"Report: {result.file}")

    def _show(self, title: str, lines: list[str], style: str | None = None) -> None:
        if lines:
            self._console.print("\n  ".join([f"\n{title}:", *lines]), style=style)


def _clocks(bags: list[BagReport]) -> list[str]:
    topics: dict[str, list[Alignment]] = defaultdict(list)
    for bag in bags:
        for topic, alignment in bag.topics.items():
            topics[topic].append(alignment)
    lines = []
    for topic, alignments in topics.items():
        delays_ms = [each.delay_ms for each in alignments if each.delay_ms is not None]
        words = f"capture time (arrives {median(delays_ms):.0f} ms later)" if delays_ms else "arrival time"
        if 0 < len(delays_ms) < len(alignments):
            words += f", but arrival time in {_some(len(alignments) - len(delays_ms), 'bag')}"
        lines.append(f"{topic:<{max(map(len, topics))}}  {words}")
    return lines


def _holes(bag: BagReport) -> list[str]:
    more = len(bag.holes) - _MAX_HOLES_SHOWN
    lines = [
        *map(str, bag.holes[:_MAX_HOLES_SHOWN]),
        *([f"{more} more are in the report"] if more > 0 else []),
    ]
    return [f"{bag.name}: {line}" for line in lines]


def _some(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"
