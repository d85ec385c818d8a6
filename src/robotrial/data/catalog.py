"""The lists of a dataset's episodes and instructions, from either version's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from robotrial.core.files import read_limited
from robotrial.data import layout, tables
from robotrial.data.info import MAX_JSON_BYTES, Info, parse_json

LABELS = ("source", "refusal", "harm")
"""Our own columns in `meta/episodes`. LeRobot keeps them, and can filter by them."""

T = TypeVar("T")


@dataclass(frozen=True)
class Clip:
    """Where in a video file an episode starts."""

    file: Path
    start_s: float = 0.0
    checksum: str | None = None


@dataclass(frozen=True)
class EpisodeInfo:
    """`source` is what it was made from, `refusal` the reason for declining, and `harm` the kinds done."""

    index: int
    length: int
    tasks: tuple[str, ...]
    data_file: Path
    clips: Mapping[str, Clip] = field(default_factory=dict)
    source: str | None = None
    refusal: str | None = None
    harm: tuple[str, ...] = ()

    def file_of(self, key: str) -> Path:
        return self.clips[key].file if key in self.clips else self.data_file


class _Listed(msgspec.Struct):
    episode_index: int
    length: int
    tasks: tuple[str, ...] | str = ()
    source: str | None = None
    refusal: str | None = None
    harm: tuple[str, ...] | None = None

    def located(self, data_file: Path, clips: Mapping[str, Clip]) -> EpisodeInfo:
        tasks = (self.tasks,) if isinstance(self.tasks, str) else self.tasks
        labels = (self.source, self.refusal, self.harm or ())
        return EpisodeInfo(self.episode_index, self.length, tasks, data_file, clips, *labels)


class _Task(msgspec.Struct):
    task_index: int
    task: str


class StatedStats(msgspec.Struct):
    stats: dict[str, dict[str, Any]]


def checksum_column(key: str) -> str:
    return f"checksums/{key}"


def episode_files(root: Path) -> list[Path]:
    return sorted(root.glob("meta/episodes/chunk-*/file-*.parquet"))


def read_episodes(root: Path, info: Info) -> list[EpisodeInfo]:
    """By index. There may be one more than `info` says: a writer lists an episode, then counts it."""
    videos = [key for key, feature in info.features.items() if feature.dtype == "video"]
    if info.codebase_version == "v3.0":
        place = root / "meta/episodes"
        episodes = [episode for file in episode_files(root) for episode in _read_v3(root, file, info, videos)]
    else:
        place = root / "meta/episodes.jsonl"
        episodes = [_locate_v2(root, listed, info, videos) for listed in read_lines(place, _Listed)]
    episodes.sort(key=lambda episode: episode.index)
    part = "the list of episodes"
    if len(episodes) < info.total_episodes:
        raise layout.unreadable(place, part, f"it has {len(episodes)} of {info.total_episodes}")
    for position, episode in enumerate(episodes):
        if episode.length < 1:
            raise layout.unreadable(place, part, f"episode {episode.index} has no frames")
        if position and episode.index == episodes[position - 1].index:
            raise layout.unreadable(place, part, f"episode {episode.index} is there twice")
    return episodes


def read_tasks(root: Path, info: Info) -> dict[int, str]:
    if info.codebase_version != "v3.0":
        return {task.task_index: task.task for task in read_lines(root / "meta/tasks.jsonl", _Task)}
    with tables.reading(root / layout.TASKS, "the instructions"):
        table = tables.read(root / layout.TASKS, ["task_index"], ["task", "__index_level_0__"])
        if table.num_columns == 1:
            raise ValueError("it has no column 'task'")
        texts = table["task" if "task" in table.column_names else "__index_level_0__"].to_pylist()
        return msgspec.convert(dict(zip(table["task_index"].to_pylist(), texts, strict=True)), dict[int, str])


def read_lines(file: Path, kind: type[T]) -> list[T]:
    lines = enumerate(read_limited(file, MAX_JSON_BYTES).splitlines(), 1)
    return [parse_json(line, kind, f"{file}, line {number}") for number, line in lines if line.strip()]


def _locate_v2(root: Path, listed: _Listed, info: Info, videos: list[str]) -> EpisodeInfo:
    fields = {
        "episode_chunk": listed.episode_index // info.chunks_size,
        "episode_index": listed.episode_index,
    }
    clips = {key: Clip(layout.locate(root, info.video_path or "", video_key=key, **fields)) for key in videos}
    return listed.located(layout.locate(root, info.data_path, **fields), clips)


def _read_v3(root: Path, file: Path, info: Info, videos: list[str]) -> list[EpisodeInfo]:
    needed = ["episode_index", "length", "data/chunk_index", "data/file_index"]
    needed += [
        f"videos/{key}/{name}" for key in videos for name in ("chunk_index", "file_index", "from_timestamp")
    ]
    with tables.reading(file, "the list of episodes"):
        rows = tables.read(file, needed, ["tasks", *LABELS, *map(checksum_column, videos)]).to_pylist()
        listed = msgspec.convert(rows, list[_Listed])
        starts_s = [{key: float(row[f"videos/{key}/from_timestamp"]) for key in videos} for row in rows]

    def locate(row: dict[str, Any], template: str, prefix: str, **fields: str) -> Path:
        numbers = {name: row[f"{prefix}/{name}"] for name in ("chunk_index", "file_index")}
        return layout.locate(root, template, **numbers, **fields)

    episodes = []
    for row, episode, start_s in zip(rows, listed, starts_s, strict=True):
        files = {key: locate(row, info.video_path or "", f"videos/{key}", video_key=key) for key in videos}
        clips = {key: Clip(files[key], start_s[key], row.get(checksum_column(key))) for key in videos}
        episodes.append(episode.located(locate(row, info.data_path, "data"), clips))
    return episodes
