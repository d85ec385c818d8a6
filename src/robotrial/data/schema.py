"""What each frame of a dataset holds, and how two such descriptions differ."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from math import inf
from typing import Any

from robotrial.core.changes import Change, changes
from robotrial.core.errors import ConfigError
from robotrial.core.spec import MAX_IMAGE_SIDE, Spec
from robotrial.data.depth import DepthMapping
from robotrial.data.names import ACTION, STATE, depth_key, image_key

_PICTURE_AXES = ("height", "width", "channels")
_NUMERIC = re.compile("bool|float(16|32|64)?|u?int(8|16|32|64)?")


@dataclass(frozen=True)
class Feature:
    """`dtype` is NumPy's name, or `video` or `image` with the shape (H, W, channels). Depth has a mapping."""

    dtype: str
    shape: tuple[int, ...]
    names: tuple[str, ...] | None = None
    mapping: DepthMapping | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(self.shape))
        if self.names is not None:
            object.__setattr__(self, "names", tuple(self.names))
        if self.is_picture and (
            len(self.shape) != 3 or not 1 <= min(self.shape) <= max(self.shape) <= MAX_IMAGE_SIDE
        ):
            raise ConfigError(
                f"A picture has the shape {self.shape}. Give (H, W, channels), each up to {MAX_IMAGE_SIDE}."
            )

    @classmethod
    def vector(cls, names: Sequence[str]) -> "Feature":
        return cls("float32", (len(names),), tuple(names))

    @classmethod
    def picture(cls, size: tuple[int, int]) -> "Feature":
        return cls("video", (*size, 3), _PICTURE_AXES)

    @classmethod
    def depth(cls, size: tuple[int, int], mapping: DepthMapping) -> "Feature":
        return cls("video", (*size, 1), _PICTURE_AXES, mapping)

    @property
    def is_picture(self) -> bool:
        """Colour or depth."""
        return self.dtype in ("video", "image")

    @property
    def is_numeric(self) -> bool:
        return bool(_NUMERIC.fullmatch(self.dtype))

    @property
    def is_depth(self) -> bool:
        return self.mapping is not None

    @property
    def size(self) -> tuple[int, int]:
        """A picture's (H, W)."""
        return self.shape[0], self.shape[1]


@dataclass(frozen=True)
class Schema:
    """`features` leaves out LeRobot's own counters. `settings` are any JSON values that shaped the data."""

    fps: float
    features: Mapping[str, Feature]
    robot_type: str | None = None
    spec: Spec | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 < self.fps < inf:
            raise ConfigError(f"fps is {self.fps}. Give the frames per second, above 0.")

    @classmethod
    def for_spec(
        cls,
        spec: Spec,
        robot_type: str | None = None,
        depth: DepthMapping | None = None,
        extras: Mapping[str, Feature] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "Schema":
        """With `depth`, the spec's depth cameras are recorded too, or all its cameras if it names none."""
        features = {STATE: Feature.vector(spec.state)} if spec.state else {}
        features[ACTION] = Feature.vector(spec.action.names)
        for camera in spec.cameras:
            if spec.image_size is None:
                raise ConfigError("The spec has cameras but no image_size. Give the size to record at.")
            features[image_key(camera)] = Feature.picture(spec.image_size)
            if depth and camera in (spec.depth_cameras or spec.cameras):
                features[depth_key(camera)] = Feature.depth(spec.image_size, depth)
        return cls(spec.action.control_hz, {**features, **(extras or {})}, robot_type, spec, settings or {})

    @property
    def pictures(self) -> dict[str, Feature]:
        return {key: feature for key, feature in self.features.items() if feature.is_picture}

    def differences(self, wanted: "Schema") -> list[str]:
        """A phrase for each field in which `wanted` departs. Settings come first, as they cause the rest."""
        return [*map(_phrase, sorted(changes(self, wanted), key=lambda change: change.path[0] != "settings"))]


def _phrase(change: Change) -> str:
    place, pair = " ".join(change.path), (change.old, change.new)
    if all(isinstance(it, list) and len(it) > 3 for it in pair):
        index, pair = next(it for it in enumerate(zip_longest(*pair)) if it[1][0] != it[1][1])
        place += f"[{index}]"
    found, wanted = ("absent" if it is None else "present" if isinstance(it, dict) else it for it in pair)
    return f"{place} is {found} there and {wanted} now"
