"""Reading LeRobot datasets, v2.0, v2.1 and v3.0, without torch.

Frames are addressed by whole numbers. LeRobot adds up times, which drift in a long shared video; here an
episode starts after as many frames as the episodes before it in that file have.
"""

import io
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.data import catalog, layout, statistics, tables
from robotrial.data.catalog import Clip, EpisodeInfo
from robotrial.data.info import read_info, read_json
from robotrial.data.video import DEPTH_CODES, RGB, VideoFile

_OPEN_TABLES = 8  # Many episodes share a file in LeRobot's own datasets.


class Dataset:
    """The episodes that were finished when it was opened. Threads may share it."""

    def __init__(self, root: str | Path) -> None:
        tables.require_pyarrow()
        self.root = Path(root).expanduser()
        self._info, self.schema = read_info(self.root)
        self.version = self._info.codebase_version
        self.episodes = catalog.read_episodes(self.root, self._info)
        self.tasks = catalog.read_tasks(self.root, self._info) if self.episodes else {}
        self._by_index = {episode.index: episode for episode in self.episodes}
        self._table = lru_cache(_OPEN_TABLES)(_by_episode)
        self._videos: dict[Path, VideoFile] = {}
        self._frames_in: Counter[Path] = Counter()
        self._frames_before: dict[Clip, int] = {}
        clips = [(clip, episode.length) for episode in self.episodes for clip in episode.clips.values()]
        for clip, length in sorted(clips, key=lambda pair: pair[0].start_s):
            self._videos[clip.file] = VideoFile(clip.file, clip.checksum)
            self._frames_before.setdefault(clip, self._frames_in[clip.file])
            self._frames_in[clip.file] += length

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self.root,)

    def episode(self, index: int) -> EpisodeInfo:
        if index not in self._by_index:
            raise ConfigError(
                f"{self.root} has no episode {index}. It has {len(self.episodes)}, counted from 0."
            )
        return self._by_index[index]

    @cached_property
    def stats(self) -> dict[str, statistics.Stats]:
        """The statistics that the dataset states, by feature. v2.1 keeps them by episode."""
        by_episode = self.root / "meta/episodes_stats.jsonl"
        if self.version == "v2.1" and by_episode.exists():
            stated = [_arrays(line.stats) for line in catalog.read_lines(by_episode, catalog.StatedStats)]
            return {key: statistics.merged([stats[key] for stats in stated]) for key in stated[0]}
        return _arrays(read_json(self.root / layout.STATS, dict[str, dict[str, Any]]))

    def values(self, index: int) -> dict[str, np.ndarray]:
        """The episode's numeric features as (T, *shape) arrays, and LeRobot's counters as (T,)."""
        episode = self.episode(index)
        features = {key: feature for key, feature in self.schema.features.items() if feature.is_numeric}
        with tables.reading(episode.data_file, f"the values of episode {index}"):
            rows = self._rows(episode, (*features, *layout.COUNTERS))
            values = {
                key: tables.to_array(rows, key, it.shape).astype(it.dtype) for key, it in features.items()
            }
            values |= {
                key: tables.to_array(rows, key).astype(dtype) for key, dtype in layout.COUNTERS.items()
            }
            if unknown := set(values["task_index"].tolist()) - self.tasks.keys():
                raise ValueError(f"task_index {min(unknown)} is not among the dataset's instructions")
        return values

    def frames(self, index: int, key: str, start: int = 0, stop: int | None = None) -> Iterator[np.ndarray]:
        """The episode's pictures: (H, W, 3) uint8 RGB, or for depth (H, W) float32 metres."""
        episode = self.episode(index)
        if key not in self.schema.pictures:
            raise unknown_name("picture feature", key, self.schema.pictures)
        stop = episode.length if stop is None else stop
        if not 0 <= start < stop <= episode.length:
            raise ConfigError(f"Episode {index} has {episode.length} frames, so {start}:{stop} is not in it.")
        part, size = f"{key} of episode {index}", self.schema.features[key].size
        read = self._video_frames if key in episode.clips else self._image_frames
        for frame in read(episode, key, start, stop, part):
            if frame.shape[:2] != size:
                cause = f"its pictures are {frame.shape[:2]}, and {layout.INFO} says {size}"
                raise layout.unreadable(episode.file_of(key), part, cause)
            yield frame

    def _rows(self, episode: EpisodeInfo, columns: tuple[str, ...]) -> tables.Table:
        table, episodes = self._table(episode.data_file, columns)
        start, stop = np.searchsorted(episodes, (episode.index, episode.index + 1))
        if stop - start != episode.length:
            raise ValueError(f"it has {stop - start} of the episode's rows, and {episode.length} are listed")
        return table.slice(start, episode.length)

    def _video_frames(
        self, episode: EpisodeInfo, key: str, start: int, stop: int, part: str
    ) -> Iterator[np.ndarray]:
        clip = episode.clips[key]
        video = self._videos[clip.file]
        if video.count(part) == self._frames_in[clip.file]:
            first = self._frames_before[clip]
        else:  # The file also holds frames that no episode uses.
            first = video.position_at(clip.start_s, part)
        if not self.schema.features[key].is_depth:
            return video.frames(first + start, first + stop, RGB, part)
        metres = self._info.features[key].metres_of_codes()
        return (metres.take(codes) for codes in video.frames(first + start, first + stop, DEPTH_CODES, part))

    def _image_frames(
        self, episode: EpisodeInfo, key: str, start: int, stop: int, part: str
    ) -> Iterator[np.ndarray]:
        unit = self._info.features[key].details.get("depth_unit")
        with tables.reading(episode.data_file, part):
            cells = self._rows(episode, (key,))[key]
        for number in range(start, stop):
            cell = cells[number].as_py()
            if not isinstance(cell, dict) or not (cell.get("bytes") or cell.get("path")):
                raise layout.unreadable(episode.data_file, part, f"frame {number} holds no picture")
            linked = None if cell.get("bytes") else layout.inside(self.root, cell["path"])
            with (
                tables.reading(linked or episode.data_file, f"frame {number} of {part}"),
                Image.open(linked or io.BytesIO(cell["bytes"]), formats=("PNG", "JPEG", "TIFF")) as image,
            ):
                frame = np.array(image if self.schema.features[key].is_depth else image.convert("RGB"))
            if self.schema.features[key].is_depth:
                is_mm = unit == "mm" if unit else frame.dtype.kind != "f"
                frame = frame.astype(np.float32) / np.float32(1000 if is_mm else 1)
            yield frame


def _by_episode(file: Path, columns: tuple[str, ...]) -> tuple[tables.Table, np.ndarray]:
    """The file's rows in the order of their episodes, and each one's episode."""
    table = tables.read(file, ("episode_index", *columns))
    episodes = tables.to_array(table, "episode_index")
    if (np.diff(episodes) >= 0).all():
        return table, episodes
    order = np.argsort(episodes, kind="stable")
    return table.take(order), episodes[order]


def _arrays(stats: dict[str, dict[str, Any]]) -> dict[str, statistics.Stats]:
    return {key: {name: np.array(value) for name, value in named.items()} for key, named in stats.items()}
