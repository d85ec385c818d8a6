"""Giving a model back the PIL images that travelled as arrays."""

from typing import Any

import numpy as np
from PIL import Image

_NEVER_PICTURES = ("state", "action", "depth", "metadata")


def to_pil_preserve(images: Any, scale_float: bool = True) -> Any:
    """`images` with each (H, W, 1, 3 or 4) array as a PIL image, in the same lists, tuples and dicts.

    Anything else is returned as it is, so a whole example may be given; so is all that lies under the keys
    state, action, depth and metadata, whatever its shape. Floats run from 0 to 1, and are refused without
    `scale_float`. The images are the same as those of StarVLA's function of this name.
    """
    if isinstance(images, dict):
        return {
            key: value if key in _NEVER_PICTURES else to_pil_preserve(value, scale_float)
            for key, value in images.items()
        }
    if isinstance(images, list | tuple):
        items = [to_pil_preserve(item, scale_float) for item in images]
        return items if isinstance(images, list) else tuple(items)
    if not _is_picture(images):
        return images
    if images.dtype.kind == "f":
        if not scale_float:
            raise TypeError("An image holds floats, but scale_float is False. Give it as uint8.")
        images = images.clip(0, 1) * 255 + 0.5
    pixels = images.astype(np.uint8)  # A copy, since PIL would share a buffer that may be used again.
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _is_picture(value: Any) -> bool:
    is_numbers = isinstance(value, np.ndarray) and value.dtype.kind in "buif"
    return is_numbers and value.ndim == 3 and value.shape[2] in (1, 3, 4)
