"""A dataset's `info.json`, and our notes beside it, to and from a Schema."""

from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited
from robotrial.core.spec import Spec
from robotrial.data import layout
from robotrial.data.depth import TOP_CODE, DepthMapping
from robotrial.data.schema import Feature, Schema
from robotrial.data.video import KEYFRAME_INTERVAL, Codec, colour_codec, depth_codec

VERSIONS = ("v2.0", "v2.1", "v3.0")
MAX_JSON_BYTES = 256 << 20
_LEROBOT_DEPTH_DEFAULTS = {
    "video.depth_min": 0.01,
    "video.depth_max": 10.0,
    "video.shift": 3.5,
    "video.use_log": True,
}

T = TypeVar("T")


class Declared(msgspec.Struct, omit_defaults=True):
    """A feature, as LeRobot declares it."""

    dtype: str
    shape: tuple[int, ...]
    names: Any = msgspec.UNSET
    info: dict[str, Any] | None = None
    video_info: dict[str, Any] | None = None

    @property
    def details(self) -> dict[str, Any]:
        return _LEROBOT_DEPTH_DEFAULTS | (self.video_info or {}) | (self.info or {})

    def feature(self) -> Feature:
        if self.dtype not in ("video", "image"):
            names = _flat_names(self.names)
            return Feature(self.dtype, self.shape, names if (len(names),) == self.shape else None)
        details = self.details
        size = self.shape[:2]
        if len(self.shape) == 3 and self.shape[0] in (1, 3) and self.shape[2] > 4:  # Kuavo's (3, H, W).
            size = self.shape[1:]
        if "video.height" in details and "video.width" in details:
            size = (details["video.height"], details["video.width"])
        if len(size) != 2:
            raise ValueError(f"the shape {self.shape} is not a picture's")
        feature = Feature.picture(size)
        if details.get("is_depth_map") or details.get("video.is_depth_map"):
            feature = Feature.depth(
                size, DepthMapping(details["video.depth_min"], details["video.depth_max"])
            )
        return Feature(self.dtype, feature.shape, feature.names, feature.mapping)

    def metres_of_codes(self) -> np.ndarray:
        """The distance that each code of a depth video stands for. LeRobot's own are spaced by logarithm."""
        near_m, far_m, shift_m = (
            self.details[f"video.{name}"] for name in ("depth_min", "depth_max", "shift")
        )
        if self.details["video.use_log"]:
            return (np.geomspace(near_m + shift_m, far_m + shift_m, TOP_CODE + 1) - shift_m).astype(
                np.float32
            )
        return DepthMapping(near_m, far_m).metres(np.arange(TOP_CODE + 1))


class Info(msgspec.Struct, kw_only=True):
    codebase_version: str
    robot_type: str | None = None
    total_episodes: int
    total_frames: int = 0
    total_tasks: int = 0
    chunks_size: int = layout.FILES_PER_CHUNK
    data_files_size_in_mb: float = 100
    video_files_size_in_mb: float = 200
    fps: int | float
    splits: dict[str, Any] = {}
    data_path: str
    video_path: str | None = None
    features: dict[str, Declared]


class Notes(msgspec.Struct):
    format: Literal[1]
    spec: Spec | None
    settings: dict[str, Any]
    depth: dict[str, DepthMapping]


def read_json(file: Path, kind: type[T]) -> T:
    return parse_json(read_limited(file, MAX_JSON_BYTES), kind, str(file))


def parse_json(data: bytes, kind: type[T], place: str) -> T:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=kind)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise ConfigError(f"Cannot read {place}: {error}. Restore or mend it.") from None


def to_json(content: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"


def read_info(root: Path) -> tuple[Info, Schema]:
    file = root / layout.INFO
    if not file.is_file():
        below = sorted(str(found.parents[1]) for found in root.glob(f"*/{layout.INFO}"))
        remedy = f"Did you mean {' or '.join(below[:3])}?" if below else "Name the folder that holds meta/."
        raise ConfigError(f"{root} is not a LeRobot dataset: it has no {layout.INFO}. {remedy}")
    info = read_json(file, Info)
    if info.codebase_version not in VERSIONS:
        raise ConfigError(
            f"{file}: codebase_version is {info.codebase_version}. We read {', '.join(VERSIONS)}."
        )
    if info.fps <= 0 or info.chunks_size <= 0:
        raise ConfigError(
            f"{file}: fps is {info.fps} and chunks_size {info.chunks_size}. Both must be above 0."
        )
    features = {}
    for key, declared in info.features.items():
        try:
            if key not in layout.COUNTERS:
                features[key] = declared.feature()
        except (ValueError, TypeError) as error:
            raise ConfigError(f"{file}: cannot use the feature {key}: {error}") from None
    if not (root / layout.NOTES).exists():
        return info, Schema(info.fps, features, info.robot_type)
    notes = read_json(root / layout.NOTES, Notes)
    return info, Schema(info.fps, features, info.robot_type, notes.spec, notes.settings)


def info_json(schema: Schema, episodes: int, frames: int, tasks: int) -> bytes:
    fps = int(schema.fps) if float(schema.fps).is_integer() else float(schema.fps)
    features = {key: _declare(feature, fps) for key, feature in schema.features.items()}
    counters = {key: Declared(dtype, (1,), None) for key, dtype in layout.COUNTERS.items()}
    info = Info(
        codebase_version=VERSIONS[-1],
        robot_type=schema.robot_type,
        total_episodes=episodes,
        total_frames=frames,
        total_tasks=tasks,
        fps=fps,
        splits={"train": f"0:{episodes}"},
        data_path=layout.DATA,
        video_path=layout.VIDEO,
        features=features | counters,
    )
    return to_json(info)


def notes_json(schema: Schema) -> bytes:
    depth = {key: feature.mapping for key, feature in schema.features.items() if feature.mapping}
    return to_json(Notes(1, schema.spec, dict(schema.settings), depth))


def codec_for(feature: Feature) -> Codec:
    return depth_codec(feature.size) if feature.is_depth else colour_codec(feature.size)


def _declare(feature: Feature, fps: float) -> Declared:
    if not feature.is_picture:
        return Declared(feature.dtype, feature.shape, feature.names)
    codec = codec_for(feature)
    video: dict[str, Any] = dict(zip(("height", "width", "channels"), feature.shape, strict=True))
    video |= {"codec": codec.name, "pix_fmt": codec.stored, "fps": fps, "g": KEYFRAME_INTERVAL}
    details: dict[str, Any] = {"has_audio": False, "is_depth_map": feature.is_depth}
    if mapping := feature.mapping:
        video |= {"depth_min": mapping.near_m, "depth_max": mapping.far_m, "shift": 0.0, "use_log": False}
        # Of the statistics. LeRobot 0.4, and so Kuavo's trainer, normalises frames of 0 to 1 by them:
        # millimetres would flatten every frame.
        details["depth_unit"] = "m"
    details |= {f"video.{name}": value for name, value in video.items()}
    return Declared(feature.dtype, feature.shape, feature.names, details)


def _flat_names(names: Any) -> tuple[str, ...]:
    """From a list, lists under headings such as Kuavo's `state_names`, or a mapping of name to column."""
    if isinstance(names, dict):
        is_columns = all(isinstance(column, int) for column in names.values())
        names = sorted(names, key=names.__getitem__) if is_columns else list(names.values())
    if isinstance(names, list):
        return tuple(name for part in names for name in _flat_names(part))
    return (names,) if isinstance(names, str) else ()
