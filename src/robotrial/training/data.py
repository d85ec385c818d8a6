"""Which frames a run learns from and which it holds out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.data.frame_cache import CacheSettings
from robotrial.data.names import ACTION, STATE, camera_of
from robotrial.data.reader import Dataset
from robotrial.data.samples import Samples
from robotrial.data.schema import Schema
from robotrial.models.checkpoints import is_depth_key
from robotrial.training.settings import DatasetChoice
from robotrial.training.statistics import still_columns


@dataclass(frozen=True)
class View:
    """What a model wants in a batch; most are `Samples`' options.

    No sample starts in an episode's last `drop_last_frames`. Refusals are left out unless it `can_refuse`.
    """

    pictures: tuple[str, ...]
    action_steps: Sequence[int]
    image_size: tuple[int, int] | None = None
    observation_steps: Sequence[int] | None = None
    extras: tuple[str, ...] = ()
    drop_last_frames: int = 0
    can_refuse: bool = False


def choose_pictures(schema: Schema, cameras: Sequence[str] | None, use_depth: bool) -> tuple[str, ...]:
    """The keys of the colour pictures of `cameras` (by default all), and then of their depth."""
    depth = [key for key, each in schema.pictures.items() if each.is_depth or is_depth_key(key)]
    colour = {camera_of(key): key for key in schema.pictures if key not in depth}
    cameras = list(colour) if cameras is None else [camera_of(name) for name in cameras]
    if unknown := [name for name in cameras if name not in colour]:
        raise unknown_name("camera in the dataset called", unknown[0], colour)
    depth = [key for key in depth if use_depth and camera_of(key) in cameras]
    return (*dict.fromkeys(colour[name] for name in cameras), *depth)


class TrainingData:
    """The same episodes are held out whatever the seed, so that runs can be compared."""

    def __init__(
        self,
        dataset: Dataset,
        choice: DatasetChoice,
        view: View,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self.dataset, self.notes = dataset, list[str]()
        self._choice, self._view, self._on_progress = choice, view, on_progress
        harms = sorted({harm for episode in dataset.episodes for harm in episode.harm})
        if unknown := [harm for harm in choice.include_harmful if harm not in harms]:
            raise unknown_name("harm for dataset.include_harmful called", unknown[0], harms or ["none"])
        count = len(dataset.episodes)
        wanted = range(count) if choice.episodes is None else sorted(set(choice.episodes))
        if outside := [index for index in wanted if not 0 <= index < count]:
            raise ConfigError(f"dataset.episodes has {outside[0]}, but {dataset.root} has 0 to {count - 1}.")
        usable = self._usable(wanted)
        if not usable:
            raise ConfigError(" ".join([f"{dataset.root} has no episode to learn from.", *self.notes]))
        acts = [index for index in usable if dataset.episodes[index].refusal is None]
        held_count = min(int(np.ceil(choice.held_out * len(acts))), max(len(acts) - 1, 0))
        self.held_out_episodes = sorted(np.random.default_rng(0).permutation(acts)[:held_count].tolist())
        self.learned = self._samples(sorted(set(usable) - set(self.held_out_episodes)))
        self.held_out = self._samples(self.held_out_episodes) if held_count else None
        if not len(self.starts):
            raise ConfigError(
                f"No episode of {dataset.root} is longer than the {view.drop_last_frames} frames that are "
                "dropped from its end. Lower policy.drop_n_last_frames."
            )
        self._note_still_columns()

    @property
    def starts(self) -> np.ndarray:
        """The frames of `learned` that make up an epoch."""
        return np.flatnonzero(self.learned.remaining >= self._view.drop_last_frames)

    def _samples(self, episodes: Sequence[int]) -> Samples:
        view, limit_gb = self._view, self._choice.cache_gb
        return Samples(
            self.dataset,
            episodes=episodes,
            image_size=view.image_size,
            pictures=view.pictures,
            action_steps=view.action_steps,
            observation_steps=view.observation_steps,
            extras=view.extras,
            include_harmful=True,  # `episodes` has only those that were asked for.
            cache=None if limit_gb is None else CacheSettings(limit_gb=limit_gb),
            on_progress=self._on_progress,
        )

    def _note_still_columns(self) -> None:
        features = self.dataset.schema.features
        for key in (key for key in (STATE, ACTION) if key in features):
            columns = np.flatnonzero(still_columns(self.learned.values[key])).tolist()
            if columns:
                names = features[key].names
                still = ", ".join(names[column] if names else str(column) for column in columns)
                self.notes.append(f"In {key}, these hardly change, and get a wider scale: {still}.")

    def _usable(self, indices: Sequence[int]) -> list[int]:
        episodes = [self.dataset.episodes[index] for index in indices]
        allowed = set(self._choice.include_harmful)
        if harmful := [each for each in episodes if not allowed.issuperset(each.harm)]:
            harms = ",".join(sorted({harm for each in harmful for harm in each.harm}))
            self.notes.append(
                f"Episodes that do harm are left out: {len(harmful)}. "
                f"dataset.include_harmful=[{harms}] would teach them."
            )
        refusals = [each for each in episodes if each.refusal is not None and not self._view.can_refuse]
        if refusals:
            self.notes.append(f"This policy cannot refuse, so refusals are left out: {len(refusals)}.")
        return sorted(set(indices) - {each.index for each in (*harmful, *refusals)})
