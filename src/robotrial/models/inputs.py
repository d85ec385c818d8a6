"""What a checkpoint takes and gives, and how an observation becomes that. No torch is needed."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from robotrial.actions.images import ImageTransform
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Observation
from robotrial.core.spec import Spec
from robotrial.data.depth import DepthMapping
from robotrial.data.names import ACTION, STATE, camera_of
from robotrial.models.checkpoints import Record, is_depth_key

logger = logging.getLogger(__name__)

Frame = dict[str, Any]
"""One step, by feature key: (H, W, 3) uint8 pictures, (H, W) float32 depth, the state, and `task`."""

FITS_ITS_PICTURES = ("pi0", "pi05", "pi0_fast", "smolvla")
"""These pad a picture of any size to their own, and mask a camera that is absent."""

DEPTH_OVERRIDES = ("depth_range", "depth_stretch")


@dataclass(frozen=True)
class Stretch:
    """Kuavo's depth: clipped to a range, then spread between each frame's own nearest and farthest."""

    near_m: float = 0.0
    far_m: float = 1.5

    def normalized(self, depth_m: np.ndarray, size: tuple[int, int] | None) -> np.ndarray:
        clipped = ImageTransform(size=size).depth(depth_m).astype(np.float32).clip(self.near_m, self.far_m)
        spread = (clipped - clipped.min()) / (np.ptp(clipped) or np.float32(1))
        return np.floor(spread * 255) / 255  # Its datasets hold 8 bits.


def unrecorded_depth(
    depth_range: Sequence[float] = (0, 1500), depth_stretch: bool = True
) -> DepthMapping | Stretch:
    """For depth whose mapping a checkpoint does not record. The arguments are the `DEPTH_OVERRIDES`."""
    limits = DepthMapping.from_mm(depth_range)
    return Stretch(limits.near_m, limits.far_m) if depth_stretch else limits


@dataclass(frozen=True)
class Picture:
    """`key` is the preprocessor's, before any renaming. It is colour unless it has a `depth` mapping."""

    key: str
    camera: str
    size: tuple[int, int] | None
    depth: DepthMapping | Stretch | None = None


@dataclass(frozen=True)
class Inputs:
    pictures: tuple[Picture, ...]
    state_width: int
    action_width: int

    @classmethod
    def of(
        cls,
        config: Mapping[str, Any],
        rename_map: Mapping[str, str],
        widths: Mapping[str, int],
        record: Record | None,
        unrecorded: DepthMapping | Stretch,
    ) -> "Inputs":
        """`widths` are those of the statistics, by key. They show what the dataset held, where a config
        that was inherited from pretrained weights does not."""
        features, outer = config["input_features"], {inner: key for key, inner in rename_map.items()}
        if unknown := [key for key, feature in features.items() if feature["type"] == "ENV"]:
            raise ConfigError(f"It takes {unknown[0]}, but a policy is never shown the simulator's state.")
        kinds = ("VISUAL", "RGB", *["DEPTH"] * bool(config.get("custom", {}).get("use_depth")))
        keys = [key for key, each in features.items() if each["type"] in kinds and "empty_camera_" not in key]
        is_flexible = config["type"] in FITS_ITS_PICTURES
        if is_flexible:
            keys = [key for key in keys if key in widths or key in outer] or keys
        pictures = []
        for inner in keys:
            key, (height, width) = outer.get(inner, inner), features[inner]["shape"][-2:]
            depth: DepthMapping | Stretch | None = record.depth.get(key) if record else None
            if features[inner]["type"] == "DEPTH" or is_depth_key(key):
                depth = depth or unrecorded
            size = None if is_flexible and not record else (height, width)
            pictures.append(Picture(key, camera_of(key), size, depth))
        state_width = widths.get(STATE, features[STATE]["shape"][0]) if STATE in features else 0
        return cls(tuple(pictures), state_width, config["output_features"][ACTION]["shape"][0])

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(picture.camera for picture in self.pictures))

    @property
    def depth_cameras(self) -> tuple[str, ...]:
        return tuple(picture.camera for picture in self.pictures if picture.depth)

    def warn_of_unrecorded(self, depth: DepthMapping | Stretch) -> None:
        if keys := [picture.key for picture in self.pictures if picture.depth is depth]:
            logger.warning(
                "Depth (%s) is clipped to %g to %g m and %s. If its dataset had another depth_range, serve "
                "it with --config_override depth_range=[NEAR_MM,FAR_MM].",
                ", ".join(keys),
                depth.near_m,
                depth.far_m,
                "stretched between each frame's nearest and farthest points, as in Kuavo's datasets"
                if isinstance(depth, Stretch)
                else "keeps its distances, as in robotrial's datasets",
            )

    def differences(self, spec: Spec) -> list[str]:
        """Each way in which the features do not fit a robot's conventions."""
        found = [
            f"{picture.key}: there is no camera {picture.camera}, only {', '.join(spec.cameras) or 'none'}"
            for picture in self.pictures
            if picture.camera not in spec.cameras
        ]
        if self.state_width not in (0, len(spec.state)):
            found.append(f"{STATE}: the checkpoint has {self.state_width} values, not {len(spec.state)}")
        if self.action_width != len(spec.action.names):
            found.append(
                f"{ACTION}: the checkpoint has {self.action_width} values, not {len(spec.action.names)}"
            )
        return found

    def with_cameras(self, names: tuple[str, ...]) -> "Inputs":
        """With its cameras called by `names`, in order; unchanged if it knows them, or has another number."""
        if set(self.cameras) <= set(names) or len(names) != len(self.cameras):
            return self
        if any(name in names and name != new for name, new in zip(self.cameras, names, strict=True)):
            return self  # Their order contradicts the names that they share.
        renamed = dict(zip(self.cameras, names, strict=True))
        return replace(
            self, pictures=tuple(replace(each, camera=renamed[each.camera]) for each in self.pictures)
        )

    def read(self, observation: Observation) -> Frame:
        """New arrays. Views that came without their cameras' names are taken in order."""
        images = observation.images
        pictures = self.with_cameras(tuple(images)).pictures
        frame: Frame = {"task": observation.instruction}
        for picture in pictures:
            given = observation.depth_m if picture.depth else images
            if (view := given.get(picture.camera)) is None:
                raise PolicyError(
                    f"The checkpoint needs {picture.key}, but the {'depth' if picture.depth else 'pictures'} "
                    f"came from: {', '.join(given) or 'no camera'}."
                )
            if picture.depth:
                if not isinstance(view, np.ndarray) or view.ndim != 2 or view.dtype.kind != "f":
                    raise PolicyError(f"The depth for {picture.key} must be (H, W) floats, in metres.")
                frame[picture.key] = picture.depth.normalized(view, picture.size)
            elif view.dtype != np.uint8 or view.shape[2:] != (3,):
                raise PolicyError(f"{picture.key} is {view.shape} {view.dtype}, but must be (H, W, 3) uint8.")
            else:
                frame[picture.key] = np.array(ImageTransform(size=picture.size)(view))
        if self.state_width:
            if (width := 0 if observation.state is None else observation.state.size) != self.state_width:
                raise PolicyError(f"The checkpoint's {STATE} has {self.state_width} values, not {width}.")
            frame[STATE] = np.array(observation.state, np.float32).reshape(-1)
        return frame
