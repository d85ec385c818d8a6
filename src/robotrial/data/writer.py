"""Writing LeRobot v3.0 so that the dataset is whole at every moment.

Each episode has its own video and data files, so nothing large is written twice and a commit costs the same
however many came before. Files are made in a staging folder, where LeRobot's globs do not look, and renamed
into place in an order in which each needs only those before it: videos, instructions, data, the episode's
row in `meta/episodes`, the statistics and `info.json`. The row is what makes an episode finished.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from uuid import uuid4

import numpy as np
from filelock import FileLock, Timeout

from robotrial.core.errors import ConfigError
from robotrial.core.files import append_durably, storage_errors
from robotrial.data import catalog, layout, statistics, tables
from robotrial.data.durable import move_durably
from robotrial.data.info import info_json, notes_json, read_info, to_json
from robotrial.data.reader import Dataset
from robotrial.data.recorder import FinishedEpisode, Recorder
from robotrial.data.schema import Schema
from robotrial.data.starvla import CACHES, MODALITY, modality
from robotrial.data.statistics import Stats
from robotrial.data.video import MIN_DEPTH_SIDE

_WORK = ".robotrial"
_PARTS = ("videos", "images", "data", "meta")  # Deleted in this order, so that the rest is known by its meta.
_EPISODES_PER_LIST = 100  # The last list is written again at each commit, and LeRobot opens every one.


class DatasetWriter:
    """Starts a dataset, or resumes one with the same schema. `overwrite` deletes the one that is there.

    `starvla` adds the file that StarVLA's loader needs. Use it as a context manager.
    """

    def __init__(
        self, root: str | Path, schema: Schema, overwrite: bool = False, starvla: bool = False
    ) -> None:
        tables.require_pyarrow()
        self.root = Path(root).expanduser().absolute()
        self.schema = schema
        self.sources: set[str] = set()
        self.recorder = Recorder(self.root / _WORK / f"staging-{uuid4().hex}", schema)
        self._frames = 0
        self._tasks: dict[str, int] = {}
        self._stats: dict[str, Stats] = {}
        self._last_list: tables.Table = None
        self._check_schema()
        self._check_folder(overwrite)
        with ExitStack() as stack, storage_errors(self.root):
            self._claim(stack)
            if overwrite or self._is_ours_and_empty():
                for part in _PARTS:
                    if os.path.lexists(self.root / part):
                        (self.root / part).rename(self.recorder.folder / f"old-{part}")
                self._clear_staging()
            if (self.root / "meta").exists():
                self._resume()
            else:
                self._start()
            if starvla and not (self.root / MODALITY).exists():
                self._write(MODALITY, to_json(modality(schema)))
            self._claimed = stack.pop_all()

    def __len__(self) -> int:
        return len(self.sources)

    def __enter__(self) -> "DatasetWriter":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._claimed, storage_errors(self.root):
            if error is None and self.sources:
                self._make_quantiles_exact()

    def commit(self, episode: FinishedEpisode) -> int:
        """Add the episode, and return its index when it is on disk."""
        if episode.source in self.sources:
            raise ConfigError(f"{self.root} already has an episode from {episode.source}.")
        index = len(self)
        numbers = layout.numbered(index)
        with storage_errors(self.root):
            for cache in CACHES:
                (self.root / cache).unlink(missing_ok=True)
            for key, video in episode.videos.items():
                move_durably(video.file, self.root / layout.VIDEO.format(video_key=key, **numbers))
            if episode.task not in self._tasks:
                self._write(layout.TASKS, tables.to_bytes(tables.of_tasks([*self._tasks, episode.task])))
                self._tasks[episode.task] = len(self._tasks)
            columns = self._columns(episode, index)
            self._write(layout.DATA.format(**numbers), tables.to_bytes(tables.from_arrays(columns)))
            stats = {key: statistics.of_values(values) for key, values in columns.items()}
            stats |= {key: video.stats for key, video in episode.videos.items()}
            self._list(episode, index, stats)
            self._count(episode.source, episode.length, stats)
            self._publish()
        return index

    def _check_schema(self) -> None:
        for key, feature in self.schema.features.items():
            if key in layout.COUNTERS or not key.strip(".") or set(key) & set('/\\:*?"<>|\0'):
                raise ConfigError(f"A feature cannot be called {key!r}. Choose another name.")
            if feature.dtype != "video" and not (
                feature.is_numeric and feature.shape and min(feature.shape) > 0
            ):
                raise ConfigError(
                    f"{key} is {feature.dtype} {feature.shape}. Only numbers and video are written."
                )
            if feature.is_depth and min(feature.size) < MIN_DEPTH_SIDE:
                raise ConfigError(
                    f"{key} is {feature.size}. Depth needs at least {MIN_DEPTH_SIDE} pixels a side."
                )

    def _check_folder(self, overwrite: bool) -> None:
        if any(os.path.lexists(path) and not path.is_dir() for path in (self.root, *self.root.parents)):
            raise ConfigError(f"{self.root} is a file or a broken link, or lies under one. Name a folder.")
        if (self.root / layout.INFO).exists():
            if not overwrite and not (self.root / layout.NOTES).exists():
                raise self._not_ours()
        elif found := [part for part in _PARTS if os.path.lexists(self.root / part)]:
            raise ConfigError(
                f"{self.root} has {found[0]}/ but no {layout.INFO}, so it is not a dataset, and is left "
                "alone. Choose another folder."
            )

    def _is_ours_and_empty(self) -> bool:
        """As after a job that failed through a wrong setting. There is nothing to lose, or to differ from."""
        is_unlisted = (self.root / layout.NOTES).exists() and not catalog.episode_files(self.root)
        return is_unlisted and not read_info(self.root)[0].total_episodes

    def _not_ours(self) -> ConfigError:
        return ConfigError(
            f"{self.root} holds a dataset that another program wrote or added to, so it cannot be continued. "
            "Choose another folder, or ask to overwrite it."
        )

    def _claim(self, stack: ExitStack) -> None:
        (self.root / _WORK).mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(FileLock(self.root / _WORK / "lock", timeout=0, thread_local=False))
        except Timeout:
            raise ConfigError(
                f"Another job is writing {self.root}. Wait for it, or choose another folder."
            ) from None
        self._clear_staging()
        stack.callback(shutil.rmtree, self.recorder.folder, ignore_errors=True)

    def _clear_staging(self) -> None:
        for folder in (self.root / _WORK).glob("staging-*"):
            shutil.rmtree(folder, ignore_errors=True)  # A killed job's workers may still be writing there.
        self.recorder.folder.mkdir(exist_ok=True)

    def _start(self) -> None:
        (self.recorder.folder / "meta").mkdir()
        append_durably(self.recorder.folder / layout.NOTES, notes_json(self.schema))
        append_durably(self.recorder.folder / layout.INFO, info_json(self.schema, 0, 0, 0))
        move_durably(self.recorder.folder / "meta", self.root / "meta")

    def _resume(self) -> None:
        dataset = Dataset(self.root)
        if differences := dataset.schema.differences(self.schema):
            raise ConfigError(
                f"{self.root} cannot be continued: {'; '.join(differences)}. Use the same settings, choose "
                "another folder, or ask to overwrite it."
            )
        sources = [episode.source for episode in dataset.episodes if episode.source is not None]
        if len(set(sources)) < len(dataset.episodes):
            raise self._not_ours()
        for index, episode in enumerate(dataset.episodes):
            if episode.data_file != self.root / layout.DATA.format(**layout.numbered(index)):
                raise self._not_ours()
            for key in self.schema.features:
                if not episode.file_of(key).exists():
                    raise layout.unreadable(episode.file_of(key), f"{key} of episode {index}", "")
        self._tasks = {task: index for index, task in dataset.tasks.items()}
        for file in catalog.episode_files(self.root):
            with tables.reading(file, "the episodes' statistics"):
                self._last_list = tables.read(file, ["source", "length"], None)
                for row in self._last_list.to_pylist():
                    self._count(row["source"], row["length"], self._listed_stats(row))
        # What a commit that was cut short left behind.
        numbers = layout.numbered(len(self))
        for key in self.schema.pictures:
            (self.root / layout.VIDEO.format(video_key=key, **numbers)).unlink(missing_ok=True)
        (self.root / layout.DATA.format(**numbers)).unlink(missing_ok=True)
        if read_info(self.root)[0].total_episodes < len(self):
            self._publish()

    def _listed_stats(self, row: Mapping[str, object]) -> dict[str, Stats]:
        keys = (*self.schema.features, *layout.COUNTERS)
        return {
            key: {name: np.array(row[f"stats/{key}/{name}"]) for name in statistics.NAMES} for key in keys
        }

    def _columns(self, episode: FinishedEpisode, index: int) -> dict[str, np.ndarray]:
        frames = np.arange(episode.length, dtype=np.int64)
        # LeRobot stores a feature of one number bare, not in a list.
        columns = {key: it[:, 0] if it.shape[1:] == (1,) else it for key, it in episode.values.items()}
        return columns | {
            "timestamp": (frames / self.schema.fps).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, index),
            "index": self._frames + frames,
            "task_index": np.full_like(frames, self._tasks[episode.task]),
        }

    def _list(self, episode: FinishedEpisode, index: int, stats: Mapping[str, Stats]) -> None:
        list_numbers = layout.numbered(index // _EPISODES_PER_LIST)
        row: dict[str, object] = {"episode_index": index, "length": episode.length}
        row |= {"dataset_from_index": self._frames, "dataset_to_index": self._frames + episode.length}
        row |= {f"data/{name}": number for name, number in layout.numbered(index).items()}
        span = {"from_timestamp": 0.0, "to_timestamp": episode.length / self.schema.fps}
        for key in episode.videos:
            row |= {f"videos/{key}/{name}": value for name, value in (layout.numbered(index) | span).items()}
        row |= {f"stats/{key}/{name}": stats[key][name] for key in stats for name in statistics.NAMES}
        row |= {f"meta/episodes/{name}": number for name, number in list_numbers.items()}
        texts = {
            "tasks": (episode.task,),
            "source": episode.source,
            "refusal": episode.refusal,
            "harm": episode.harm,
        }
        texts |= {catalog.checksum_column(key): video.checksum for key, video in episode.videos.items()}
        table = tables.with_texts(
            tables.from_arrays({name: np.array([it]) for name, it in row.items()}), texts
        )
        if index % _EPISODES_PER_LIST:
            table = tables.joined(self._last_list, table)
        self._write(layout.EPISODES.format(**list_numbers), tables.to_bytes(table))
        self._last_list = table

    def _count(self, source: str, length: int, stats: dict[str, Stats]) -> None:
        self.sources.add(source)
        self._frames += length
        self._stats = (
            {key: statistics.merged([self._stats[key], stats[key]]) for key in stats}
            if self._stats
            else stats
        )

    def _publish(self) -> None:
        stats = {
            key: {name: named[name].tolist() for name in statistics.NAMES}
            for key, named in sorted(self._stats.items())
        }
        self._write(layout.STATS, to_json(stats))
        self._write(layout.INFO, info_json(self.schema, len(self), self._frames, len(self._tasks)))

    def _make_quantiles_exact(self) -> None:
        """Quantiles cannot be merged, so this reads every episode's numbers, once, at the end."""
        dataset = Dataset(self.root)
        episodes = [dataset.values(episode.index) for episode in dataset.episodes]
        for key in episodes[0]:
            self._stats[key] = statistics.of_values(np.concatenate([values[key] for values in episodes]))
        self._publish()

    def _write(self, name: str, data: bytes) -> None:
        scratch = self.recorder.folder / uuid4().hex
        scratch.write_bytes(data)
        move_durably(scratch, self.root / name)
