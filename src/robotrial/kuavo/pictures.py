"""Colour and depth from Kuavo's camera messages, compressed or raw, for conversion and deployment alike."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from robotrial.actions.images import ImageTransform
from robotrial.core.spec import MAX_IMAGE_SIDE
from robotrial.kuavo.messages import MessageError, field

SIMULATOR_EXTENT_M = 1.8
"""The vendor's simulator names its clipping planes as MuJoCo does: in units of the scene's extent."""

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PLANES = re.compile(r"znear=([\d.e+-]+);\s*zfar=([\d.e+-]+)")
_TRANSPORT_HEADER = struct.Struct("<iff")
_COLOUR_CHANNELS = {"rgb8": "RGB", "bgr8": "BGR", "rgba8": "RGBX", "bgra8": "BGRX"}
_DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}


def colour(message: Any, size: tuple[int, int]) -> np.ndarray:
    """(H, W, 3) uint8 RGB at `size`, (H, W)."""
    with _decoding():
        if hasattr(message, "encoding"):
            channels = _known(message.encoding, _COLOUR_CHANNELS)
            shape = (message.width, message.height)
            image = Image.frombytes("RGB", shape, bytes(message.data), "raw", channels, message.step)
        else:
            image = _open(bytes(field(message, "data")))
            image.draft("RGB", size[::-1])  # A JPEG decodes faster at a half, a quarter or an eighth.
            if image.mode != "RGB":
                image = image.convert("RGB")
        if image.size != size[::-1]:
            image = image.resize(size[::-1], Image.Resampling.BILINEAR)
        image.load()  # NumPy would hide a failure.
        pixels = np.asarray(image)
    # ROS's transport names the order in which OpenCV, which assumes BGR, was handed the channels.
    is_swapped = "compressed rgb" in getattr(message, "format", "")
    return np.ascontiguousarray(pixels[..., ::-1]) if is_swapped else pixels


def depth_m(message: Any, size: tuple[int, int]) -> np.ndarray:
    """(H, W) float32 metres at `size`, (H, W). 0 is no reading."""
    resized = ImageTransform(size=size).depth
    with _decoding():
        if hasattr(message, "encoding"):
            kind = np.dtype((">" if message.is_bigendian else "<") + _known(message.encoding, _DEPTH_TYPES))
            rows = np.frombuffer(message.data, kind).reshape(message.height, -1)
            values = resized(rows[:, : message.width]).astype(np.float32)
            return np.nan_to_num(values, copy=False) if kind.kind == "f" else values / np.float32(1000)
        label, data = field(message, "format"), bytes(message.data)
        start = data.find(PNG_SIGNATURE)
        if start < 0 or not (image := _open(data[start:])).mode.startswith("I"):
            raise MessageError(f"The depth image ({label!r:.80}) holds no 16-bit PNG. Record it as one.")
        image.load()
        counts = resized(np.asarray(image)).astype(np.float32)
        if planes := _PLANES.search(label):
            near_m, far_m = (SIMULATOR_EXTENT_M * float(plane) for plane in planes.groups())
            return counts * np.float32((far_m - near_m) / 65535) + np.float32(near_m)
        if label.startswith("32FC1"):  # The transport stores inverse depth.
            _, scale, offset = _TRANSPORT_HEADER.unpack(data[:start])
            return np.divide(scale, counts - offset, out=np.zeros_like(counts), where=counts > 0)
        return np.divide(counts, np.float32(1000), out=counts)


def _open(data: bytes) -> Image.Image:
    image = Image.open(BytesIO(data), formats=("JPEG", "PNG"))
    if max(image.size) > MAX_IMAGE_SIDE:
        raise MessageError(f"The image is {image.width}x{image.height}, past the limit of {MAX_IMAGE_SIDE}.")
    return image


def _known(encoding: str, known: dict[str, str]) -> str:
    if encoding not in known:
        raise MessageError(f"The image's encoding is {encoding!r:.40}. Record one of {', '.join(known)}.")
    return known[encoding]


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError) as error:
        reason = "it is no JPEG or PNG" if isinstance(error, UnidentifiedImageError) else error
        raise MessageError(f"The image is damaged: {reason}. Copy or record it again.") from None
