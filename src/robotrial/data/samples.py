"""Training samples as NumPy batches under LeRobot's keys: a sample for each frame of the chosen episodes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotrial.actions.images import ImageTransform, ResizeMethod
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.data.catalog import EpisodeInfo
from robotrial.data.depth import fractions
from robotrial.data.frame_cache import CacheSettings, FrameCache
from robotrial.data.layout import unreadable
from robotrial.data.names import ACTION, STATE
from robotrial.data.reader import Dataset

Batch = dict[str, Any]


class Samples:
    """`action_steps` and `observation_steps` are offsets from the sample's own frame.

    Past either end of an episode its first or last real value is repeated, and `<key>_is_pad` says where.
    `pictures` are by default all colour features. Episodes that did harm are left out, even if they are named
    in `episodes`, unless `include_harmful` is set. `on_progress(done, total)` counts episodes being decoded.
    """

    def __init__(
        self,
        dataset: Dataset,
        *,
        episodes: Sequence[int] | None = None,
        image_size: tuple[int, int] | None = None,
        resize: ResizeMethod = "pil_bilinear",
        pictures: Sequence[str] | None = None,
        action_steps: Sequence[int] = range(16),
        observation_steps: Sequence[int] | None = None,
        extras: Sequence[str] = (),
        include_harmful: bool = False,
        cache: CacheSettings | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.dataset = dataset
        self.episodes = _choose(dataset, episodes, include_harmful)
        features = dataset.schema.features
        if pictures is None:
            pictures = [key for key, feature in dataset.schema.pictures.items() if not feature.is_depth]
        self.pictures = tuple(dict.fromkeys(pictures))
        self._observed = [STATE] if STATE in features else []
        self._extras = tuple(extras)
        numeric = [key for key, feature in features.items() if feature.is_numeric]
        for keys, known in ((self.pictures, list(dataset.schema.pictures)), ((ACTION, *extras), numeric)):
            if unknown := [key for key in keys if key not in known]:
                raise unknown_name(f"feature in {dataset.root} called", unknown[0], known)
        self._action_steps = np.array(action_steps, np.int64)
        self._observation_steps = None if observation_steps is None else np.array(observation_steps, np.int64)

        lengths = np.array([episode.length for episode in self.episodes])
        self._positions = np.repeat(np.arange(len(lengths)), lengths)
        self._firsts, self._lasts = lengths.cumsum() - lengths, lengths.cumsum() - 1
        self._refuses = np.array([episode.refusal is not None for episode in self.episodes])
        self.values = self._read_values([*self._observed, ACTION, *extras])
        self.frames: FrameCache | None = None
        if self.pictures:
            transform = ImageTransform(
                size=(image_size[0], image_size[1]) if image_size else None, method=resize
            )
            settings = cache or CacheSettings()
            self.frames = FrameCache(dataset, self.episodes, self.pictures, transform, settings, on_progress)

    def __len__(self) -> int:
        return len(self._positions)

    @property
    def remaining(self) -> np.ndarray:
        """(N,) for each sample, how many more frames its episode has."""
        return self._lasts[self._positions] - np.arange(len(self))

    def batch(self, indices: ArrayLike) -> Batch:
        """New arrays for the (B,) samples. With `observation_steps`, observations have a time axis after B.

        Colours are (B, H, W, 3) uint8, depth is (B, H, W) float32 from 0 to 1, and `action` is (B, T, A).
        `task` is a list of the instructions, and `refuses` marks samples whose episode declines its own.
        """
        rows = np.asarray(indices, np.int64)
        if rows.ndim != 1 or ((rows < 0) | (rows >= len(self))).any():
            raise IndexError(f"Give a list of samples from 0 to {len(self) - 1}.")
        batch: Batch = {
            key: self.values[key][rows] for key in (*self._extras, "episode_index", "frame_index")
        }
        action_rows, batch[f"{ACTION}_is_pad"] = self._window(rows, self._action_steps)
        batch[ACTION] = self.values[ACTION][action_rows]
        seen = rows
        if self._observation_steps is not None:
            seen, is_pad = self._window(rows, self._observation_steps)
            batch |= {f"{key}_is_pad": is_pad.copy() for key in (*self._observed, *self.pictures)}
        batch |= {key: self.values[key][seen] for key in self._observed}
        for key in self.pictures:
            pixels = self._pixels(key, seen)
            batch[key] = fractions(pixels) if self.dataset.schema.features[key].is_depth else pixels
        batch["task"] = [self.dataset.tasks[index] for index in self.values["task_index"][rows].tolist()]
        return batch | {"index": rows.copy(), "refuses": self._refuses[self._positions[rows]]}

    def batches(
        self, batch_size: int, seed: int, epoch: int = 0, skip: int = 0, drop_last: bool = False
    ) -> Iterator[Batch]:
        """One epoch, whose order depends on `seed` and `epoch` alone, less its first `skip` batches."""
        if batch_size < 1:
            raise ConfigError(f"batch_size is {batch_size}. Give 1 or more.")
        order = np.random.default_rng([seed, epoch]).permutation(len(self))
        stop = len(order) - len(order) % batch_size if drop_last else len(order)
        for start in range(skip * batch_size, stop, batch_size):
            yield self.batch(order[start : start + batch_size])

    def _read_values(self, keys: list[str]) -> dict[str, np.ndarray]:
        parts: dict[str, list[np.ndarray]] = {
            key: [] for key in (*keys, "episode_index", "frame_index", "task_index")
        }
        for episode in self.episodes:
            values = self.dataset.values(episode.index)
            for key, part in parts.items():
                if len(bad := np.argwhere(~np.isfinite(values[key]))):
                    cause = f"frame {bad[0, 0]} is not finite"
                    raise unreadable(episode.data_file, f"{key} of episode {episode.index}", cause)
                is_float = values[key].dtype.kind == "f"
                part.append(values[key].astype(np.float32) if is_float else values[key])
        return {key: np.concatenate(part) for key, part in parts.items()}

    def _window(self, rows: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wanted, positions = rows[:, None] + steps, self._positions[rows, None]
        within = wanted.clip(self._firsts[positions], self._lasts[positions])
        return within, within != wanted

    def _pixels(self, key: str, rows: np.ndarray) -> np.ndarray:
        assert self.frames
        positions = self._positions[rows]
        return self.frames.gather(key, positions, rows - self._firsts[positions])


def _choose(dataset: Dataset, indices: Sequence[int] | None, include_harmful: bool) -> list[EpisodeInfo]:
    named = dataset.episodes if indices is None else [dataset.episode(index) for index in indices]
    chosen = [episode for episode in named if include_harmful or not episode.harm]
    if not named:
        raise ConfigError(f"There are no episodes to train on in {dataset.root}. Record or choose some.")
    if not chosen:
        raise ConfigError(
            f"Every episode chosen from {dataset.root} shows harm. Those are left out unless asked for."
        )
    return chosen
