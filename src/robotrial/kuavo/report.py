"""What became of each bag. It is kept with the dataset, so that a resumed conversion reports on all."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from robotrial.core.errors import ConfigError
from robotrial.core.files import append_durably, saving, storage_errors

FILE_NAME = "conversion.jsonl"


@dataclass(frozen=True)
class Hole:
    """A topic's silence, in seconds from the bag's start. Unless it is cut off, the last message fills it."""

    topic: str
    start_s: float
    end_s: float
    is_cut: bool = False

    def __str__(self) -> str:
        cut = ", which is cut from the episode" if self.is_cut else ""
        return f"{self.topic} is silent from {self.start_s:.2f} s to {self.end_s:.2f} s{cut}"


@dataclass(frozen=True)
class Alignment:
    """Which clock placed a topic's messages, and how long after capture they usually arrived."""

    clock: Literal["capture", "arrival"]
    delay_ms: float | None = None


@dataclass(frozen=True)
class BagReport:
    """Either `episode` is its number in the dataset, or `skipped` says why it has none."""

    name: str
    size_bytes: int
    episode: int | None = None
    frames: int = 0
    skipped: str | None = None
    topics: dict[str, Alignment] = field(default_factory=dict)
    holes: tuple[Hole, ...] = ()
    format: Literal[1] = 1


@dataclass(frozen=True)
class Conversion:
    dataset: Path
    bags: tuple[BagReport, ...]

    @property
    def converted(self) -> list[BagReport]:
        return [bag for bag in self.bags if not bag.skipped]

    @property
    def skipped(self) -> list[BagReport]:
        return [bag for bag in self.bags if bag.skipped]

    @property
    def file(self) -> Path:
        return self.dataset / FILE_NAME


def begin_report(dataset: Path, bags: Iterable[BagReport]) -> None:
    with saving(dataset / FILE_NAME) as scratch:
        scratch.write_bytes(msgspec.json.Encoder().encode_lines(bags))


def add_to_report(dataset: Path, bag: BagReport) -> None:
    with storage_errors(file := dataset / FILE_NAME):
        append_durably(file, msgspec.json.encode(bag) + b"\n")


def read_report(dataset: Path) -> list[BagReport]:
    file = dataset / FILE_NAME
    try:
        *lines, last = file.read_text("utf-8-sig", errors="replace").split("\n")
        bags = [msgspec.json.decode(line, type=BagReport) for line in lines if line.strip()]
        with suppress(ValueError):  # Mostly empty. If it was cut short, its episode was never committed.
            bags.append(msgspec.json.decode(last, type=BagReport))
        return bags
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot resume from {file}: {error}. Restore it, or use --overwrite.") from None


class ConvertListener:
    """Told of a conversion's progress. Override what you need."""

    def started(self, so_far: Conversion, waiting: int) -> None:
        """`so_far` has the bags converted by earlier runs; `waiting` are left."""

    def finished(self, bag: BagReport) -> None:
        """The bag is in the dataset for good, or was skipped."""
