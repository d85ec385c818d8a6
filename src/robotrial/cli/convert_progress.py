"""What `convert` prints: a line for each bag, a bar, and then the clocks, the holes and the skipped bags."""

from collections import defaultdict
from functools import partial
from statistics import median

from robotrial.cli.bar import Bar
from robotrial.kuavo.report import Alignment, BagReport, Conversion, ConvertListener

_MAX_HOLES_SHOWN = 5


class ConversionDisplay(ConvertListener):
    def __init__(self, bar: Bar) -> None:
        self._bar = bar
        self._say = partial(bar.console.print, soft_wrap=True)
        self._done = self._total = 0

    def started(self, so_far: Conversion, waiting: int) -> None:
        self._done, self._total = len(so_far.bags), len(so_far.bags) + waiting
        kept = f", which has {_some(self._done, 'episode')} already" if self._done else ""
        self._say(f"Converting {_some(waiting, 'bag')} into {so_far.dataset}{kept}", style="bold")
        self._bar.show(self._done, self._total)

    def finished(self, bag: BagReport) -> None:
        self._done += 1
        outcome = "skipped" if bag.skipped else f"episode {bag.episode}, {_some(bag.frames, 'frame')}"
        holes = f", {_some(len(bag.holes), 'hole')}" if bag.holes else ""
        self._say(f"  {bag.name}: {outcome}{holes}")
        self._bar.show(self._done, self._total)

    def show_result(self, result: Conversion) -> None:
        self._show("Clocks that align the topics", _clocks(result.converted))
        self._show("Holes", [line for bag in result.converted for line in _holes(bag)], "yellow")
        self._show("Skipped", [bag.skipped for bag in result.bags if bag.skipped], "red")
        frames, holes = sum(bag.frames for bag in result.bags), sum(len(bag.holes) for bag in result.bags)
        self._say(
            f"\n{_some(len(result.converted), 'episode')}, {_some(frames, 'frame')}, {_some(holes, 'hole')}; "
            f"{_some(len(result.skipped), 'bag')} skipped.",
            style="bold",
        )
        self._say(f"Report: {result.file}")

    def _show(self, title: str, lines: list[str], style: str | None = None) -> None:
        if lines:
            self._say("\n  ".join([f"\n{title}:", *lines]), style=style)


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
