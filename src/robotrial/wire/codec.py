"""Maps of plain values and arrays as msgpack, byte for byte as StarVLA, openpi and vla-eval write them.

A frame is data only: nothing is unpickled, and an array's type must be on a fixed list.
Large arrays are not copied, in either direction.
"""

import io
import math
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import msgpack
import numpy as np
from PIL import Image

from robotrial.core.errors import RobotrialError
from robotrial.core.spec import MAX_IMAGE_SIDE
from robotrial.wire.outline import read_outline

MAX_FRAME_BYTES = 128 * 2**20
MAX_DEPTH = 32
MAX_LENGTH = 100_000
"""Items in one list or map."""
MAX_PIXELS = 40_000_000
"""In all PNG and JPEG pictures of a frame, which then unpack to about as much as a frame may hold."""
MAX_PICTURES = 256

_DTYPES = re.compile(r"\|[biu]1|[<>][iuf][248]|([<>]U|\|S)[1-9][0-9]{0,5}")
_MAX_AXES = 32
_BYTES_A_VALUE, _BYTES_A_PIXEL = 100, 8  # Roughly, once unpacked. Pillow and NumPy each hold a picture.
_PLAIN_TYPES = (str, float, bool, bytes, type(None))
_BIN_32, _BIN_32_FROM_BYTES = b"\xc6", 2**16
_PICTURE_FORMATS = {"png": "PNG", "jpeg": "JPEG"}
_ARRAY_FIELDS = ("__ndarray__", "data", "dtype", "shape")
_BINARY_ARRAY_FIELDS = tuple(field.encode() for field in _ARRAY_FIELDS)


class CodecError(RobotrialError, ValueError):
    """A value that cannot be sent, or a frame that cannot be read."""


Parts = list[bytes | memoryview]
"""A frame, in order. Large arrays are in it as views, so it is to be sent before they change."""


def encode_parts(message: Mapping[str, Any], text_keys: bool = False) -> Parts:
    """PIL images become (H, W, 3) RGB arrays; whatever is not data is refused by its path.

    With `text_keys` an array is written as vla-eval does, and otherwise as StarVLA and openpi do.
    """
    writer = _Writer(text_keys)
    writer.write(message, ())
    parts = [*writer.parts, writer.packer.bytes()]
    if (size := sum(map(len, parts))) > MAX_FRAME_BYTES:
        raise CodecError(
            f"Cannot send {size / 2**20:.0f} MiB at once: the limit is {MAX_FRAME_BYTES // 2**20}. "
            "Send smaller images or fewer examples."
        )
    return parts


def encode(message: Mapping[str, Any], text_keys: bool = False) -> bytes:
    return b"".join(encode_parts(message, text_keys))


def decode(frame: bytes | memoryview, spend: Callable[[int], None] = lambda size: None) -> dict[Any, Any]:
    """The map that `frame` holds, in any of the three encodings. Its arrays are read-only.

    `spend` is told of the bytes that this takes, and may raise.
    """
    try:
        if len(frame) > MAX_FRAME_BYTES:
            raise ValueError(f"it is larger than {MAX_FRAME_BYTES // 2**20} MiB")
        return _unpack(memoryview(frame).toreadonly(), spend)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise CodecError(
            f"Cannot read the message: {str(error)[:200] or 'it is not valid msgpack'}."
        ) from None


def _unpack(frame: memoryview, spend: Callable[[int], None]) -> dict[Any, Any]:
    outline = read_outline(frame)
    spend(len(outline.rest) + _BYTES_A_VALUE * outline.most_values)
    reader = _Reader(outline.arrays_data, spend)
    message = msgpack.unpackb(
        outline.rest,
        object_hook=reader.read_map,
        ext_hook=reader.read_extension,
        max_array_len=min(MAX_LENGTH, outline.most_values),  # It reserves a list's length at once.
        max_map_len=MAX_LENGTH,
        max_ext_len=0,
    )
    if not isinstance(message, dict):
        raise ValueError(f"it must be a map, not {type(message).__name__}")
    if outline.most_containers > MAX_DEPTH:
        _check_depth(message, 0)
    return message


class _Reader:
    """Sees each map of one frame as it is completed, and keeps count of its pictures."""

    pictures = pixels = 0

    def __init__(self, arrays_data: list[memoryview], spend: Callable[[int], None]) -> None:
        self._arrays_data, self._spend = iter(arrays_data), spend

    def read_extension(self, code: int, data: bytes) -> memoryview:
        if (array_data := next(self._arrays_data, None)) is None:
            raise ValueError("it holds a msgpack extension")
        return array_data

    def read_map(self, plain: dict[Any, Any]) -> Any:
        if b"__ndarray__" in plain:
            return _array(plain.get(b"data"), plain.get(b"dtype"), plain.get(b"shape"))
        if b"__npgeneric__" in plain:
            return _scalar(plain.get(b"data"), plain.get(b"dtype"))
        if "__image__" in plain and str(plain.get("format")) != "raw":
            return self._picture(plain.get("data"), str(plain.get("format")), plain.get("shape"))
        if "__ndarray__" in plain or "__image__" in plain:
            return _array(plain.get("data"), plain.get("dtype"), plain.get("shape"))
        return plain

    def _picture(self, data: Any, kind: str, shape: Any) -> np.ndarray:
        if kind not in _PICTURE_FORMATS or not isinstance(data, bytes):
            raise ValueError("a picture must be bytes in the format png, jpeg or raw")
        try:
            # Only the header is read here. Unlike Image.open, this tries no other format and never warns.
            Image.preinit()
            picture = Image.OPEN[_PICTURE_FORMATS[kind]][0](io.BytesIO(data), "")
        except Exception:  # Pillow has no one type for a damaged file.
            raise ValueError(f"a picture is not a valid {kind}") from None
        self.pictures += 1
        self.pixels += picture.width * picture.height
        if max(picture.size) > MAX_IMAGE_SIDE or self.pixels > MAX_PIXELS or self.pictures > MAX_PICTURES:
            raise ValueError(
                f"it may hold {MAX_PICTURES} pictures, with {MAX_IMAGE_SIDE} pixels a side "
                f"and {MAX_PIXELS} in all"
            )
        if picture.mode not in ("RGB", "RGBA") or shape != [picture.height, picture.width, len(picture.mode)]:
            raise ValueError("a picture must be RGB or RGBA, and match its shape")
        self._spend(_BYTES_A_PIXEL * picture.width * picture.height)
        try:
            return np.asarray(picture)
        except Exception:
            raise ValueError(f"a picture is not a valid {kind}") from None


def _check_depth(container: dict[Any, Any] | list[Any], depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    for item in container.values() if isinstance(container, dict) else container:
        if isinstance(item, (dict, list)):
            _check_depth(item, depth + 1)


class _Writer:
    def __init__(self, text_keys: bool) -> None:
        self.packer = msgpack.Packer(autoreset=False, unicode_errors="replace", buf_size=1024)
        self.parts: Parts = []
        self._text_keys = text_keys

    def write(self, value: Any, path: tuple[Any, ...]) -> None:
        if isinstance(value, (np.ndarray, np.generic)) and not isinstance(value, _PLAIN_TYPES):
            self._write_array(value, path)
        elif isinstance(value, (dict, list, tuple)):
            self._write_container(value, path)
        elif isinstance(value, _PLAIN_TYPES) or (isinstance(value, int) and -(2**63) <= value < 2**64):
            self.packer.pack(value)
        elif isinstance(value, int):
            raise _unsendable(path, "it does not fit in 64 bits")
        elif isinstance(value, Image.Image):
            self._write_array(np.asarray(value.convert("RGB")), path)
        elif isinstance(value, Mapping):
            self._write_container(dict(value), path)
        else:
            remedy = "Convert it to a NumPy array, number, string, list or dict"
            raise _unsendable(path, f"it is a {type(value).__name__}. {remedy}")

    def _write_container(self, value: Any, path: tuple[Any, ...]) -> None:
        if len(path) >= MAX_DEPTH:
            raise _unsendable(path, f"it is nested more than {MAX_DEPTH} deep")
        if len(value) > MAX_LENGTH:
            raise _unsendable(path, f"it has more than {MAX_LENGTH} items. Send an array")
        if not isinstance(value, dict):
            self.packer.pack_array_header(len(value))
            for index, item in enumerate(value):
                self.write(item, (*path, index))
            return
        self.packer.pack_map_header(len(value))
        for key, item in value.items():
            if not isinstance(key, (str, bytes)):
                raise _unsendable(path, f"its key {key!r} is not a string")
            self.packer.pack(key)
            if isinstance(item, _PLAIN_TYPES):
                self.packer.pack(item)
            else:
                self.write(item, (*path, key))

    def _write_array(self, array: np.ndarray | np.generic, path: tuple[Any, ...]) -> None:
        pack, dtype = self.packer.pack, _name_of(array.dtype)
        if dtype is None:
            remedy = "Use bool, an integer, float16 to float64 or text"
            raise _unsendable(path, f"its dtype is {array.dtype}. {remedy}")
        if isinstance(array, np.generic):
            item = array.item()
            pack(item if self._text_keys else {b"__npgeneric__": True, b"data": item, b"dtype": dtype})
            return
        marker, data_key, dtype_key, shape_key = _ARRAY_FIELDS if self._text_keys else _BINARY_ARRAY_FIELDS
        if array.nbytes > MAX_FRAME_BYTES:
            raise _unsendable(path, f"it is larger than the limit of {MAX_FRAME_BYTES // 2**20} MiB")
        if array.nbytes < _BIN_32_FROM_BYTES:
            pack({marker: True, data_key: array.tobytes(), dtype_key: dtype, shape_key: array.shape})
            return
        self.packer.pack_map_header(4)
        for item in (marker, True, data_key):
            pack(item)
        header = _BIN_32 + array.nbytes.to_bytes(4, "big")
        self.parts += self.packer.bytes() + header, np.asarray(array).ravel().view(np.uint8).data
        self.packer.reset()
        for item in (dtype_key, dtype, shape_key, array.shape):
            pack(item)


@lru_cache(64)
def _name_of(dtype: np.dtype[Any]) -> str | None:
    return dtype.str if _DTYPES.fullmatch(dtype.str) else None


def _unsendable(path: tuple[Any, ...], reason: str) -> CodecError:
    return CodecError(f"Cannot send message{''.join(f'[{key!r}]' for key in path)}: {reason}.")


def _dtype(name: Any) -> np.dtype[Any]:
    if not isinstance(name, str):
        raise ValueError("an array has no dtype")
    return _named_dtype(name)


@lru_cache(64)
def _named_dtype(name: str) -> np.dtype[Any]:
    if not _DTYPES.fullmatch(name):
        raise ValueError(f"arrays of dtype {name[:20]!r} are not allowed")
    return np.dtype(name)


def _array(data: Any, dtype_name: Any, shape: Any) -> np.ndarray:
    dtype = _dtype(dtype_name)
    if not isinstance(shape, list) or len(shape) > _MAX_AXES or not {int}.issuperset(map(type, shape)):
        raise ValueError(f"an array's shape must be a list of at most {_MAX_AXES} sizes")
    size = math.prod(shape) * dtype.itemsize
    if not isinstance(data, (bytes, memoryview)) or len(data) != size:
        raise ValueError(f"an array's data does not match its shape {tuple(shape)} and dtype {dtype}")
    array = np.ndarray(shape, dtype, data)
    return array if array.flags.aligned else np.ndarray(shape, dtype, bytes(data))


def _scalar(data: Any, dtype_name: Any) -> np.generic:
    dtype = _dtype(dtype_name)
    if not isinstance(data, str | bytes if dtype.kind in "US" else int | float):
        raise ValueError(f"a scalar's value does not match its dtype {dtype}")
    with np.errstate(over="ignore"):
        return dtype.type(data)
