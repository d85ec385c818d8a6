"""Decoded, resized frames in a memory-mapped file, so that a shuffled sample is a copy and not a video seek.

A cache is an append-only file with a record for each frame, and a log of the episodes in it. An episode is
logged once its records are on disk, under a fingerprint of the files that they came from. So a build that
was killed carries on, a dataset that grew has only its new episodes decoded, and one that changed is decoded
afresh. Episodes past the size limit are decoded when they are asked for, to the same bytes.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from robotrial.actions.images import ImageTransform
from robotrial.core.errors import ConfigError
from robotrial.core.files import append_durably, cache_folder, storage_errors
from robotrial.data.catalog import EpisodeInfo
from robotrial.data.layout import unreadable
from robotrial.data.reader import Dataset

_FORMAT = 1
_FRAMES, _LOG = "frames.bin", "episodes.bin"
_ENTRY = np.dtype([("fingerprint", "S32"), ("length", "<i8")])
_THREADS = min(os.cpu_count() or 1, 16)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CacheSettings:
    """All datasets' caches together stay within `limit_gb`, and never take more than half the free disk."""

    folder: Path = field(default_factory=lambda: cache_folder() / "frames")
    limit_gb: float = 50

    def __post_init__(self) -> None:
        if not self.limit_gb >= 0:
            raise ConfigError(f"The cache's limit_gb is {self.limit_gb}. Give 0 or more.")


class FrameCache:
    """The pictures `keys` of `episodes`: (H, W, 3) uint8 colours, or (H, W) uint16 depth codes."""

    def __init__(
        self,
        dataset: Dataset,
        episodes: Sequence[EpisodeInfo],
        keys: Sequence[str],
        transform: ImageTransform,
        settings: CacheSettings,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self._dataset, self._episodes, self._keys, self._transform = (
            dataset,
            episodes,
            sorted(keys),
            transform,
        )
        self._record = np.dtype([self._field(key) for key in self._keys], align=True)
        identity = (_FORMAT, dataset.root.resolve(), self._record.descr, transform)
        self.folder = Path(settings.folder).expanduser() / f"{_digest(identity)}.frames"
        fingerprints = [self._fingerprint(episode) for episode in episodes]
        with storage_errors(self.folder):
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.parent / "lock"):  # Whoever comes second waits, then finds it built.
                starts = self._build(dict(zip(fingerprints, episodes, strict=True)), settings, on_progress)
                self.bytes = (self.folder / _FRAMES).stat().st_size
                self._records = np.empty(0, self._record)
                if self.bytes:
                    self._records = np.asarray(np.memmap(self.folder / _FRAMES, self._record, "r"))
        self._starts = np.array([starts.get(fingerprint, -1) for fingerprint in fingerprints])
        if left_out := int((self._starts < 0).sum()):
            needed_gb = sum(episode.length for episode in episodes) * self._record.itemsize / 1e9
            _log.warning(
                "%d of %d episodes do not fit the cache in %s, and are decoded for each sample. That is "
                "slow. All would take %.1f GB: raise its limit (dataset.cache_gb in `train`), free disk "
                "space or use smaller pictures.",
                *(left_out, len(episodes), self.folder.parent, needed_gb),
            )

    def gather(self, key: str, positions: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """A new array of the given frames, each from the episode at that position in `episodes`."""
        starts = self._starts[positions]
        is_cached = starts >= 0
        if is_cached.all():
            return self._records[key][starts + frames]
        pictures = np.empty((*frames.shape, *self._record[key].shape), self._record[key].base)
        pictures[is_cached] = self._records[key][(starts + frames)[is_cached]]

        def decode(place: tuple[int, ...]) -> None:
            episode = self._episodes[positions[place]]
            (pictures[place],) = self._decoded(episode, key, int(frames[place]), int(frames[place]) + 1)

        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(decode, map(tuple, np.argwhere(~is_cached))))
        return pictures

    def _field(self, key: str) -> tuple[str, type, tuple[int, ...]]:
        feature = self._dataset.schema.features[key]
        size = self._transform.size or feature.size
        return (key, np.uint16, size) if feature.is_depth else (key, np.uint8, (*size, 3))

    def _fingerprint(self, episode: EpisodeInfo) -> bytes:
        parts: list[object] = [episode.index, episode.length]
        for key in self._keys:
            try:
                status = episode.file_of(key).stat()
            except OSError as error:
                raise unreadable(episode.file_of(key), f"{key} of episode {episode.index}", error) from None
            clip = episode.clips.get(key)
            parts += [status.st_size, status.st_mtime_ns, clip and replace(clip, file=Path(clip.file.name))]
            parts.append(self._dataset.schema.features[key])
        return _digest(parts).encode()

    def _decoded(
        self, episode: EpisodeInfo, key: str, start: int = 0, stop: int | None = None
    ) -> Iterator[np.ndarray]:
        mapping = self._dataset.schema.features[key].mapping
        for frame in self._dataset.frames(episode.index, key, start, stop):
            yield mapping.codes(self._transform.depth(frame)) if mapping else self._transform(frame)

    def _build(
        self,
        wanted: dict[bytes, EpisodeInfo],
        settings: CacheSettings,
        on_progress: Callable[[int, int], None] | None,
    ) -> dict[bytes, int]:
        """Decode what is missing and fits. Returns the first record of each episode in the cache."""
        starts, end = self._recover(wanted)
        missing = {
            fingerprint: episode for fingerprint, episode in wanted.items() if fingerprint not in starts
        }
        needed_bytes = (end + sum(episode.length for episode in missing.values())) * self._record.itemsize
        room = self._make_room(needed_bytes, settings) // self._record.itemsize
        planned = []
        for fingerprint, episode in missing.items():
            if end + episode.length <= room:
                starts[fingerprint], end = end, end + episode.length
                planned.append(fingerprint)
        pool = ThreadPoolExecutor(_THREADS)
        try:
            jobs = [
                pool.submit(self._store, missing[fingerprint], starts[fingerprint]) for fingerprint in planned
            ]
            for done, (fingerprint, job) in enumerate(zip(planned, jobs, strict=True), 1):
                job.result()
                append_durably(
                    self.folder / _LOG, np.array((fingerprint, missing[fingerprint].length), _ENTRY).tobytes()
                )
                if on_progress:
                    on_progress(done, len(planned))
        finally:
            pool.shutdown(cancel_futures=True)
        return starts

    def _recover(self, wanted: dict[bytes, EpisodeInfo]) -> tuple[dict[bytes, int], int]:
        """The logged episodes' first records, and the number of records. The rest is cut off."""
        frames, log = self.folder / _FRAMES, self.folder / _LOG
        entries = np.fromfile(log, _ENTRY) if log.exists() and frames.exists() else np.empty(0, _ENTRY)
        logged, end = set(entries["fingerprint"].tolist()), int(entries["length"].sum())
        is_current = logged <= wanted.keys() or logged <= self._all_fingerprints()
        if not logged or not is_current or frames.stat().st_size < end * self._record.itemsize:
            entries, end = entries[:0], 0
            # Deleted, not emptied: another process may have the old frames mapped.
            log.unlink(missing_ok=True)
            frames.unlink(missing_ok=True)
        self.folder.mkdir(exist_ok=True)
        for file, size in ((frames, end * self._record.itemsize), (log, entries.nbytes)):
            file.touch()  # Which also marks the cache as recently used.
            if file.stat().st_size > size:
                os.truncate(file, size)
        starts = entries["length"].cumsum() - entries["length"]
        return dict(zip(entries["fingerprint"].tolist(), starts.tolist(), strict=True)), end

    def _all_fingerprints(self) -> set[bytes]:
        present = (it for it in self._dataset.episodes if all(it.file_of(key).exists() for key in self._keys))
        return set(map(self._fingerprint, present))

    def _make_room(self, needed_bytes: int, settings: CacheSettings) -> int:
        """Delete other caches, least recently used first, until this one fits. Returns its room in bytes."""
        files = {file: file.stat() for file in self.folder.parent.glob(f"*.frames/{_FRAMES}")}
        used_bytes = sum(status.st_size for status in files.values())
        room_bytes = min(settings.limit_gb * 1e9, (shutil.disk_usage(self.folder).free + used_bytes) / 2)
        others_bytes = used_bytes - files.pop(self.folder / _FRAMES).st_size
        for file in sorted(files, key=lambda file: files[file].st_mtime_ns):
            if room_bytes and others_bytes + needed_bytes > room_bytes:
                shutil.rmtree(file.parent, ignore_errors=True)  # Windows keeps one that is in use.
                others_bytes -= files[file].st_size
        return int(room_bytes - others_bytes)

    def _store(self, episode: EpisodeInfo, start: int) -> None:
        record = np.zeros((), self._record)
        with (self.folder / _FRAMES).open("r+b") as file:
            file.seek(start * self._record.itemsize)
            for pictures in zip(*(self._decoded(episode, key) for key in self._keys), strict=True):
                for key, picture in zip(self._keys, pictures, strict=True):
                    record[key] = picture
                file.write(record.tobytes())
            file.flush()
            os.fsync(file.fileno())


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:32]
