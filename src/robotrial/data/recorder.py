"""Recording one episode, in any process, into files that the dataset's writer then moves into place.

Pictures are encoded as they come, each large camera on a thread of its own, so memory holds a frame of each.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import av
import numpy as np
from numpy.typing import ArrayLike

from robotrial.core.errors import ConfigError
from robotrial.core.files import storage_errors
from robotrial.data.durable import sync
from robotrial.data.info import codec_for
from robotrial.data.schema import Feature, Schema
from robotrial.data.statistics import Histogram, Stats
from robotrial.data.video import VideoWriter, checksum

_PIXELS_WORTH_A_THREAD = 200 * 200  # Smaller pictures take longer to hand over than to encode.


@dataclass(frozen=True, eq=False)
class FinishedVideo:
    file: Path
    checksum: str
    stats: Stats


@dataclass(frozen=True, eq=False)
class FinishedEpisode:
    """Small and picklable: the pictures wait on disk. It is in the dataset once it is committed."""

    source: str
    task: str
    length: int
    values: Mapping[str, np.ndarray]
    videos: Mapping[str, FinishedVideo]
    refusal: str | None
    harm: tuple[str, ...]


class _Camera:
    def __init__(self, file: Path, feature: Feature, fps: float) -> None:
        self._file = file
        self._mapping = feature.mapping
        self._video = VideoWriter(file, feature.size, fps, codec_for(feature))
        self._histogram = Histogram(feature.is_depth)
        self._thread = ThreadPoolExecutor(1)
        self._encoding: Future[None] | None = None
        self.is_kept = False

    def add(self, picture: np.ndarray) -> None:
        if picture.shape[0] * picture.shape[1] < _PIXELS_WORTH_A_THREAD:
            self._encode(picture)
        else:
            picture = picture.copy()  # The caller may draw the next frame into the same array.
            self._wait()
            self._encoding = self._thread.submit(self._encode, picture)

    def finish(self) -> FinishedVideo:
        self._wait()
        self._video.finish()
        sync(self._file)  # Here, so that workers wait for the disk side by side and a commit does not.
        range_m = (self._mapping.near_m, self._mapping.far_m) if self._mapping else ()
        return FinishedVideo(self._file, checksum(self._file), self._histogram.stats(*range_m))

    def close(self) -> None:
        self._thread.shutdown()
        if not self.is_kept:
            with suppress(OSError, av.FFmpegError):  # Whatever ended the episode matters more.
                self._video.close()
            self._file.unlink(missing_ok=True)

    def _encode(self, picture: np.ndarray) -> None:
        pixels = self._mapping.codes(picture) if self._mapping else picture
        self._histogram.add(pixels)
        self._video.add(pixels)

    def _wait(self) -> None:
        if self._encoding:
            self._encoding.result()


class EpisodeRecorder:
    def __init__(self, recorder: "Recorder", source: str, task: str, cameras: Mapping[str, _Camera]) -> None:
        self._folder, self._features = recorder.folder, recorder.schema.features
        self._source, self._task, self._cameras = source, task, cameras
        self._values = {key: bytearray() for key in self._features if key not in cameras}
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def add(self, frame: Mapping[str, ArrayLike]) -> None:
        """Every feature, at the schema's size. Depth is float metres or whole millimetres."""
        if frame.keys() != self._features.keys():
            raise self._refused(f"it has {', '.join(frame)}, and the dataset has {', '.join(self._features)}")
        checked = {key: self._checked(key, value) for key, value in frame.items()}
        with storage_errors(self._folder):
            for key, camera in self._cameras.items():
                camera.add(checked[key])
        for key, values in self._values.items():
            values.extend(checked[key].tobytes())
        self._length += 1

    def finish(self, refusal: str | None = None, harm: Sequence[str] = ()) -> FinishedEpisode:
        """`refusal` is the reason given for declining the task, and `harm` names each kind that was done."""
        if not self._length:
            raise ConfigError(f"{self._source} has no frames. An episode needs at least one.")
        with storage_errors(self._folder):
            videos = {key: camera.finish() for key, camera in self._cameras.items()}
        for camera in self._cameras.values():
            camera.is_kept = True
        values = {
            key: np.frombuffer(data, self._features[key].dtype).reshape(-1, *self._features[key].shape)
            for key, data in self._values.items()
        }
        harm = (harm,) if isinstance(harm, str) else tuple(harm)
        return FinishedEpisode(self._source, self._task, self._length, values, videos, refusal, harm)

    def _checked(self, key: str, value: ArrayLike) -> np.ndarray:
        feature = self._features[key]
        array = np.atleast_1d(value) if feature.is_picture else np.atleast_1d(value).astype(feature.dtype)
        shape = feature.size if feature.is_depth else feature.shape
        if array.shape != shape:
            raise self._refused(f"{key} has the shape {array.shape}, and the dataset has {shape}")
        if feature.is_picture and not feature.is_depth and array.dtype != np.uint8:
            raise self._refused(f"{key} is {array.dtype}, and pictures are uint8")
        if not feature.is_picture and not (np.isfinite(array).all() and np.isfinite(value).all()):
            raise self._refused(f"{key} is not finite: {np.asarray(value).tolist()}")
        return array

    def _refused(self, reason: str) -> ConfigError:
        return ConfigError(f"Cannot record frame {self._length} of {self._source}: {reason}.")


@dataclass(frozen=True)
class Recorder:
    """Comes from `DatasetWriter.recorder`, and can be sent to worker processes."""

    folder: Path
    schema: Schema

    @contextmanager
    def episode(self, source: str, task: str) -> Iterator[EpisodeRecorder]:
        """`source` is unique in the dataset. Leaving the block without `finish` discards the episode."""
        with ExitStack() as stack:
            cameras = {}
            for key, feature in self.schema.pictures.items():
                with storage_errors(self.folder):
                    cameras[key] = _Camera(self.folder / f"{uuid4().hex}.mp4", feature, self.schema.fps)
                stack.callback(cameras[key].close)
            yield EpisodeRecorder(self, source, task, cameras)
