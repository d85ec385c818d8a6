"""Converting a folder of bags: each is recorded by a worker, and committed in the order of their names."""

import hashlib
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.core.workers import map_in_order
from robotrial.data.recorder import FinishedEpisode, Recorder
from robotrial.data.writer import DatasetWriter
from robotrial.kuavo.bag import BagError, open_bag
from robotrial.kuavo.convert_config import ConvertConfig, DatasetSection
from robotrial.kuavo.frames import BagFrames
from robotrial.kuavo.report import (
    BagReport,
    Conversion,
    ConvertListener,
    add_to_report,
    begin_report,
    read_report,
)

_Outcome = tuple[BagReport, FinishedEpisode | None]


def convert_bags(
    config: ConvertConfig, overwrite: bool, workers: int, listener: ConvertListener
) -> Conversion:
    paths = _find_bags(config.rosbag.bag_folder)
    with DatasetWriter(config.rosbag.dataset_folder, config.dataset.schema(), overwrite) as writer:
        bags = _converted_earlier(writer, paths)
        waiting = [path for path in _chosen(paths, config.rosbag.num_used, bags) if path.name not in bags]
        begin_report(writer.root, bags.values())
        listener.started(Conversion(writer.root, tuple(bags.values())), len(waiting))
        record = partial(_record, config.dataset, writer.recorder)
        with closing(map_in_order(record, waiting, workers, _lost)) as outcomes:
            for bag, episode in outcomes:
                bags[bag.name] = numbered = replace(bag, episode=len(writer)) if episode else bag
                add_to_report(writer.root, numbered)  # First, so that an episode always has its entry.
                if episode:
                    writer.commit(episode)
                listener.finished(numbered)
    return Conversion(writer.root, tuple(bags.values()))


def _find_bags(folder: Path) -> list[Path]:
    try:
        # macOS leaves a hidden ._name.bag beside each file that it copies to another system's disk.
        paths = [path for path in folder.iterdir() if path.suffix.lower() == ".bag" and path.name[0] != "."]
    except OSError as error:
        raise ConfigError(f"Cannot list rosbag.rosbag_dir, {folder}: {error.strerror}.") from None
    if not paths:
        raise ConfigError(
            f"rosbag.rosbag_dir, {folder}, holds no .bag file. Give the folder that does: those inside it "
            "are not searched."
        )
    for path in paths:
        if str(path).encode(errors="replace").decode() != str(path):
            raise ConfigError(f"The name of {str(path)!a} is not UTF-8, so it cannot be recorded. Rename it.")
    return sorted(paths, key=lambda path: path.name)


def _chosen(paths: list[Path], count: int | None, done: Collection[str]) -> list[Path]:
    """A random sample that is the same each time, keeps what is `done`, and only grows with `count`."""
    shuffled = sorted(
        paths, key=lambda path: (path.name not in done, hashlib.sha256(path.name.encode()).digest())
    )
    sample = set(shuffled[:count])
    return [path for path in paths if path in sample]


def _converted_earlier(writer: DatasetWriter, paths: list[Path]) -> dict[str, BagReport]:
    if not writer.sources:
        return {}
    bags = {bag.name: bag for bag in read_report(writer.root) if bag.name in writer.sources}
    for path in paths:
        if path.name in writer.sources and (
            path.name not in bags or bags[path.name].size_bytes != _size(path)
        ):
            raise ConfigError(
                f"{writer.root} has an episode from a different bag called {path.name}. Rename {path}, "
                "choose another rosbag.lerobot_dir, or use --overwrite."
            )
    return bags


def _record(config: DatasetSection, recorder: Recorder, path: Path) -> _Outcome:
    try:
        with open_bag(path) as bag:
            frames = BagFrames(bag, config)
            with recorder.episode(path.name, config.task_description) as episode:
                for frame in frames:
                    episode.add(frame)
                if not len(episode):
                    raise BagError(
                        f"{path} has no frame at which all its topics are running, once "
                        f"{config.sample_drop} are cut from each end. Lower dataset.sample_drop."
                    )
                finished = episode.finish()
    except BagError as error:
        return BagReport(path.name, _size(path), skipped=str(error)), None
    holes = tuple(sorted(frames.timeline.holes, key=lambda hole: hole.start_s))
    report = BagReport(path.name, _size(path), frames=finished.length, topics=frames.alignments, holes=holes)
    return report, finished


def _lost(path: Path, reason: str) -> _Outcome:
    return BagReport(path.name, _size(path), skipped=f"{path} was not finished. {reason}"), None


def _size(path: Path) -> int:
    with suppress(OSError):  # Opening it will say what is wrong.
        return path.stat().st_size
    return 0
