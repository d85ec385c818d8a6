"""Turning and resizing pictures, to the same bytes as the library that a policy's own client uses."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from robotrial.core.spec import Orientation

ResizeMethod = Literal["pil_bilinear", "pad", "area", "linear"]

_METHODS: dict[ResizeMethod, str] = {
    "pil_bilinear": "Pillow's bilinear filter",
    "pad": "Pillow's bilinear filter, padded to keep their shape",
    "area": "OpenCV's area filter",
    "linear": "OpenCV's linear filter",
}
_REVERSED_ROWS_COLUMNS: dict[Orientation, tuple[bool, bool]] = {
    "upright": (False, False),
    "mirrored": (False, True),
    "upside_down": (True, False),
    "turned": (True, True),
}


@dataclass(frozen=True)
class ImageTransform:
    """Turns a picture from `source` to `target`, keeps the middle `crop` of each side, and resizes it."""

    source: Orientation = "upright"
    target: Orientation = "upright"
    size: tuple[int, int] | None = None
    method: ResizeMethod = "pil_bilinear"
    crop: float = 1.0
    to_bgr: bool = False

    def __call__(self, image: np.ndarray) -> np.ndarray:
        """A contiguous (H, W, 3) uint8 picture, which is `image` itself if nothing changes."""
        fitted = self._fitted(image)
        return np.ascontiguousarray(fitted[..., ::-1]) if self.to_bgr else fitted

    def _fitted(self, image: np.ndarray) -> np.ndarray:
        view = self.orient(image)
        if self.size is None or self.size == view.shape[:2]:
            return np.ascontiguousarray(view)
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise ValueError(f"Only (H, W, 3) uint8 images can be resized, not {image.shape} {image.dtype}.")
        from robotrial.actions import resize  # Imports numba.

        if self.method == "linear":
            return resize.linear(view, self.size)
        resizer = {"pil_bilinear": resize.bilinear, "pad": resize.padded, "area": resize.area}[self.method]
        if self.crop < 1:
            return resizer(view, self.size, (False, False))
        return resizer(image, self.size, self._flips())

    def depth(self, depth_m: np.ndarray) -> np.ndarray:
        """(H, W) distances that line up with the picture. None is a blend, which would lie on no surface."""
        view = self.orient(depth_m)
        if self.size is None or self.size == view.shape:
            return np.ascontiguousarray(view)
        size = inner = np.array(self.size)
        if self.method == "pad":
            inner = (view.shape / (view.shape / size).max()).astype(int).clip(1)
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for old, new in zip(view.shape, inner, strict=True)
        )
        before = (size - inner) // 2
        return np.pad(view[np.ix_(rows, columns)], np.stack([before, size - inner - before], axis=1))

    def orient(self, image: np.ndarray) -> np.ndarray:
        """A view of an (H, W, ...) array in the target orientation, cropped."""
        rows, columns = self._flips()
        view = image[:: -1 if rows else 1, :: -1 if columns else 1]
        if self.crop == 1:
            return view
        height, width = (max(1, round(side * self.crop)) for side in view.shape[:2])
        top, left = (view.shape[0] - height) // 2, (view.shape[1] - width) // 2
        return view[top : top + height, left : left + width]

    def describe(self) -> str:
        changes = {
            (False, False): "not flipped",
            (False, True): "mirrored left to right",
            (True, False): "flipped top to bottom",
            (True, True): "turned by 180 degrees",
        }
        size = f"resized to {self.size[0]}x{self.size[1]} with {_METHODS[self.method]}" if self.size else ""
        crop = f"cropped to the middle {self.crop:.0%}, " if self.crop < 1 else ""
        return f"{changes[self._flips()]}, {crop}{size or 'not resized'}{', as BGR' * self.to_bgr}"

    def _flips(self) -> tuple[bool, bool]:
        source, target = _REVERSED_ROWS_COLUMNS[self.source], _REVERSED_ROWS_COLUMNS[self.target]
        return source[0] != target[0], source[1] != target[1]
