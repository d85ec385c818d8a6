"""An episode's first observation, just as the policy was given it: a JSON file, and pictures beside it."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from robotrial.core.files import replacing
from robotrial.core.policy import Observation


@dataclass(frozen=True)
class Picture:
    """`file` is a PNG. For depth it is only a grey likeness: the metres are in the `.npy` of that name."""

    camera: str
    file: str
    height: int
    width: int
    depth_range_m: tuple[float, float] | None = None


@dataclass(frozen=True)
class Shown:
    """A state value that is not finite is None."""

    instruction: str
    state: list[float | None] | None
    pictures: list[Picture]


def save_shown(path: Path, observation: Observation) -> None:
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    pictures: list[Picture] = []
    for camera, pixels in (*observation.images.items(), *observation.depth_m.items()):
        file, range_m = path.with_suffix(f".{len(pictures)}.png"), None
        if is_depth := len(pictures) >= len(observation.images):
            np.save(file.with_suffix(".npy"), pixels)
            known_m = pixels[np.isfinite(pixels)]
            range_m = (float(known_m.min()), float(known_m.max())) if known_m.size else (0.0, 0.0)
        Image.fromarray(_grey(pixels) if is_depth else pixels).save(file, compress_level=1)
        pictures.append(Picture(camera, file.name, pixels.shape[0], pixels.shape[1], range_m))
    state = None if observation.state is None else observation.state.tolist()
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.encode(Shown(observation.instruction, state, pictures)))


def read_shown(path: Path) -> Shown | None:
    """None if it is missing or spoilt."""
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Shown)
    except (OSError, ValueError):
        return None


def _grey(depth_m: np.ndarray) -> np.ndarray:
    """Near is light, and what has no distance is black."""
    nearness = np.divide(1, depth_m, out=np.zeros(depth_m.shape), where=depth_m > 0)
    return np.rint(255 * nearness / (nearness.max() or 1)).astype(np.uint8)
