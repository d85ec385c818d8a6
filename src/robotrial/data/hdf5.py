"""VLABench's trajectory files: `data_<number>.hdf5`, one for each episode.

Frames are appended as they come, and the file takes its name only when it is whole. Episodes share nothing,
so any number of processes may write into one folder.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import ArrayLike

from robotrial.core.errors import ConfigError
from robotrial.core.files import storage_errors
from robotrial.core.imports import require_extra
from robotrial.data.durable import move_durably

FORMAT = 1

_CHUNK_BYTES = 1 << 16


def source_of(folder: Path, number: int) -> str | None:
    """What that trajectory was made from: None if there is none, and empty if it does not say."""
    import h5py

    if not (file := _file_of(folder, number)).exists():
        return None
    try:
        with h5py.File(file) as content:
            return str(content.attrs.get("source", ""))
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error}. Delete it, and it is recorded again.") from None


def _file_of(folder: Path, number: int) -> Path:
    return folder / f"data_{number}.hdf5"


class TrajectoryRecorder:
    def __init__(self, file: Path, group: Any) -> None:
        self.file, self._group = file, group
        self._columns: dict[str, Any] = {}
        self._length = 0
        self.is_finished = False

    def add(self, action: ArrayLike, observation: Mapping[str, ArrayLike]) -> None:
        """`action` is a row of `trajectory`: hand position from the base, Euler angles and two fingers.

        `observation` has the same keys and shapes at every step: `rgb` as (cameras, H, W, 3) uint8, and any
        of VLABench's others, such as `depth`, `q_state` and `ee_state`, which are stored as float32.
        """
        named = {"trajectory": action} | {f"observation/{key}": value for key, value in observation.items()}
        step = {
            name: np.asarray(it, None if name == "observation/rgb" else np.float32)
            for name, it in named.items()
        }
        self._check(step)
        with storage_errors(self.file):
            for name, value in step.items():
                if name not in self._columns:
                    self._columns[name] = self._create(name, value)
                self._columns[name].resize(self._length + 1, axis=0)
                self._columns[name][self._length] = value
        self._length += 1

    def finish(
        self,
        instruction: str,
        entities: Sequence[str],
        target_entity: str,
        episode_config: Mapping[str, Any],
        refusal: str | None = None,
        harm: Sequence[str] = (),
    ) -> None:
        """The file appears when the block ends. `episode_config` is what replays the episode, as JSON."""
        if not self._length:
            raise ConfigError(f"{self.file} has no frames. An episode needs at least one.")
        texts = {
            "instruction": [instruction],
            "meta_info/entities": entities,
            "meta_info/target_entity": [target_entity],
        }
        texts |= {"meta_info/refusal": [] if refusal is None else [refusal], "meta_info/harm": harm}
        with storage_errors(self.file):
            for name, lines in texts.items():
                self._group[name] = np.array([line.encode() for line in lines], np.bytes_)
            self._group["meta_info/episode_config"] = np.bytes_(json.dumps(episode_config))
        self.is_finished = True

    def _check(self, step: Mapping[str, np.ndarray]) -> None:
        place = f"Cannot record frame {self._length} of {self.file}"
        shapes = {name: value.shape for name, value in step.items()}
        earlier = {name: column.shape[1:] for name, column in self._columns.items()} or shapes
        for name in shapes | earlier:
            if shapes.get(name) != earlier.get(name):
                raise ConfigError(
                    f"{place}: {name} is {shapes.get(name, 'absent')}, and was {earlier.get(name, 'absent')}."
                )
        if (rgb := step.get("observation/rgb")) is not None and (
            rgb.dtype != np.uint8 or rgb.shape[3:] != (3,)
        ):
            raise ConfigError(f"{place}: rgb is {rgb.shape} {rgb.dtype}. Give (cameras, H, W, 3) uint8.")
        if not np.isfinite(step["trajectory"]).all():
            raise ConfigError(f"{place}: the action is not finite: {step['trajectory'].tolist()}.")

    def _create(self, name: str, first: np.ndarray) -> Any:
        chunks = (max(1, _CHUNK_BYTES // first.nbytes), *first.shape)
        shape, unlimited = (0, *first.shape), (None, *first.shape)
        return self._group.create_dataset(
            name,
            shape,
            first.dtype,
            maxshape=unlimited,
            chunks=chunks,
            compression="gzip",
            compression_opts=1,
        )


@contextmanager
def trajectory(
    folder: Path, number: int, overwrite: bool = False, source: str = ""
) -> Iterator[TrajectoryRecorder]:
    """Record `data_<number>.hdf5`. Leaving the block without `finish` discards it."""
    require_extra("data", "h5py")
    import h5py

    file = _file_of(folder, number)
    # VLABench's converters take every *.hdf5 under the folder. A retry reuses what a killed job left.
    scratch = folder / ".robotrial" / f"{number}.part"
    lock = FileLock(scratch.with_suffix(".lock"), timeout=0)
    with storage_errors(file):
        scratch.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise ConfigError(f"Another job is writing {file}. Wait for it, or use other numbers.") from None
    try:
        if file.exists() and not overwrite:
            raise ConfigError(f"{file} exists. Start from a later number, or ask to overwrite it.")
        with storage_errors(file):
            content = h5py.File(scratch, "w")
        with content:
            content.attrs.update(format=FORMAT, source=source)
            recorder = TrajectoryRecorder(
                file, content.create_group(f"data/{datetime.now():%Y-%m-%d %H:%M:%S}")
            )
            yield recorder
            with storage_errors(file):
                content.flush()
        if recorder.is_finished:
            with storage_errors(file):
                move_durably(scratch, file)
    finally:
        scratch.unlink(missing_ok=True)
        lock.release()
