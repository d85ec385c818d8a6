"""Finding a trained policy's folder, and the record of what it was trained on. Neither needs torch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited
from robotrial.core.spec import Spec
from robotrial.data.depth import DepthMapping
from robotrial.data.names import ACTION, STATE, camera_of, depth_key
from robotrial.data.schema import Schema
from robotrial.models.weights import checksum

FORMAT = 1
RECORD, CONFIG, PREPROCESSOR = "robotrial.json", "config.json", "policy_preprocessor.json"
GRAPH, CARD = "model.onnx", "compact.json"
BEST = "epochbest"
MAX_JSON_BYTES = 4 << 20

_NUMBERED = re.compile(r"(?:epoch)?(\d+)")


@dataclass(frozen=True)
class Record:
    """`spec` is the dataset's, with the cameras that the model sees; None if the dataset declares none.

    `depth` has each depth input's mapping by key. None is Kuavo's stretch of each frame.
    `harms` are those that it was shown how to do, and `instruction` is the only one that it was taught.
    `is_binary` says whether its grippers were made 0 or 1, if the dataset does.
    """

    policy: str
    spec: Spec | None
    fps: float
    depth: dict[str, DepthMapping | None]
    state_names: tuple[str, ...] | None
    action_names: tuple[str, ...] | None
    epoch: int
    step: int
    format: int = FORMAT
    harms: tuple[str, ...] = ()
    instruction: str | None = None
    is_binary: bool | None = None

    @classmethod
    def of(cls, policy: str, schema: Schema, pictures: Sequence[str], epoch: int, step: int) -> "Record":
        features, spec = schema.features, schema.spec
        depth = {key: features[key].mapping for key in filter(is_depth_key, pictures)}
        if spec:
            cameras = tuple(name for name in spec.cameras if name in map(camera_of, pictures))
            spec = replace(spec, cameras=cameras, depth_cameras=tuple(map(camera_of, depth)))
        state_names = features[STATE].names if STATE in features else None
        return cls(policy, spec, schema.fps, depth, state_names, features[ACTION].names, epoch, step)


def is_depth_key(key: str) -> bool:
    """Kuavo's own converter stores depth as grey video, which only its key gives away."""
    return key == depth_key(camera_of(key))


def write_record(folder: Path, record: Record) -> None:
    (folder / RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(record)))


def read_record(folder: Path) -> Record | None:
    """None for another trainer's checkpoint."""
    if not (file := folder / RECORD).exists():
        return None
    try:
        record = msgspec.json.decode(read_limited(file, MAX_JSON_BYTES), type=Record)
    except msgspec.DecodeError as error:
        raise ConfigError(f"{file} cannot be read: {error}. Copy it again from the training run.") from None
    if record.format != FORMAT:
        raise ConfigError(f"{file} has format {record.format}, not {FORMAT}. Update robotrial.")
    return record


def find_checkpoint(path: Path) -> Path | None:
    """The folder with the weights, given it, a file in it, or its run. None if it is not laid out so.

    A run stands for its best epoch; failing that, as in LeRobot's runs, for its last.
    """
    path = path.expanduser().absolute()  # Not resolved: a model cache links files out of their folder.
    folder = path.parent if path.is_file() else path
    if (folder / "config.yaml").exists():  # StarVLA's.
        return None
    inner = [] if path.is_file() else [folder / BEST, *_newest_first(folder)]
    for each in (*inner, folder):
        for candidate in (each / "pretrained_model", each):
            if (candidate / RECORD).is_file() or (candidate / CONFIG).is_file():
                return candidate
    if (folder / CARD).exists():
        raise ConfigError(
            f"{folder} has a compact policy's {CARD}, but no {RECORD}. Copy that from the run too."
        )
    if runs := sorted(run.name for run in folder.glob("run_*")):
        raise ConfigError(f"{folder} holds runs. Give the path of one: {', '.join(runs[-10:])}.")
    if (folder / "train.json").exists():
        raise ConfigError(f"{folder} has no checkpoint yet. Let it train until its first epoch ends.")
    return None


def name_checkpoint(folder: Path, settings: Sequence[str] = ()) -> str:
    """`run/epoch@checksum`. `epochbest` changes as a run goes on, so the checksum covers all its files."""
    files = sorted(filter(Path.is_file, folder.glob("[!.]*")))  # A file browser may add hidden ones.
    return f"{'/'.join(folder.resolve().parts[-2:])}@{checksum(files, settings)}"


def _newest_first(run: Path) -> list[Path]:
    folders = (*run.glob("epoch*"), *run.glob("checkpoints/*"))
    numbered = {int(match[1]): each for each in folders if (match := _NUMBERED.fullmatch(each.name))}
    return [numbered[number] for number in sorted(numbered, reverse=True)]
