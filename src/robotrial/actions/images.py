"""Turning and resizing pictures, to the same bytes as the library that a policy's own client uses."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from robotrial.core.spec import Orientation

ResizeMethod = Literal["pil_bilinear", "pad", "area"]

_METHODS: dict[ResizeMethod, str] = {
    "pil_bilinear": "Pillow's bilinear filter",
    "pad": "Pillow's bilinear filter, padded to keep their shape",
    "area": "OpenCV's area filter",
}
_REVERSED_ROWS_COLUMNS: dict[Orientation, tuple[bool, bool]] = {
    "upright": (False, False),
    "mirrored": (False, True),
    "upside_down": (True, False),
    "turned": (True, True),
}


@dataclass(frozen=True)
class ImageTransform:
    """Takes a picture from orientation `source` to `target`, and then to the (H, W) `size`, if any."""

    source: Orientation = "upright"
    target: Orientation = "upright"
    size: tuple[int, int] | None = None
    method: ResizeMethod = "pil_bilinear"

    def __call__(self, image: np.ndarray) -> np.ndarray:
        """A contiguous (H, W, 3) uint8 picture, which is `image` itself if nothing changes."""
        if self.size is None or self.size == image.shape[:2]:
            return np.ascontiguousarray(self.orient(image))
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise ValueError(f"Only (H, W, 3) uint8 images can be resized, not {image.shape} {image.dtype}.")
        from robotrial.actions import resize  # Imports numba.

        resizer = {"pil_bilinear": resize.bilinear, "pad": resize.padded, "area": resize.area}[self.method]
        return resizer(image, self.size, self._flips())

    def orient(self, image: np.ndarray) -> np.ndarray:
        """A view of an (H, W, ...) array in the target orientation."""
        rows, columns = self._flips()
        return image[:: -1 if rows else 1, :: -1 if columns else 1]

    def describe(self) -> str:
        changes = {
            (False, False): "not flipped",
            (False, True): "mirrored left to right",
            (True, False): "flipped top to bottom",
            (True, True): "turned by 180 degrees",
        }
        size = f"resized to {self.size[0]}x{self.size[1]} with {_METHODS[self.method]}" if self.size else ""
        return f"{changes[self._flips()]}, {size or 'not resized'}"

    def _flips(self) -> tuple[bool, bool]:
        source, target = _REVERSED_ROWS_COLUMNS[self.source], _REVERSED_ROWS_COLUMNS[self.target]
        return source[0] != target[0], source[1] != target[1]
