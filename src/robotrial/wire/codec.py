"""Maps of plain values and arrays as msgpack, byte for byte as StarVLA and openpi write them.

A frame is data only: nothing is unpickled, and an array's type must be on a fixed list. The library is
msgpack because its hooks can stop a frame of millions of tiny values before it has filled the memory.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

import msgpack
import numpy as np
from PIL import Image

from robotrial.core.errors import RobotrialError

MAX_FRAME_BYTES = 128 * 2**20
MAX_DEPTH = 32
MAX_LENGTH = 100_000
"""Items in one list or map."""
MAX_VALUES = 1_000_000
"""Items in all lists and maps of a frame. An array counts as a few, whatever its size."""

_DTYPES = re.compile(r"\|[biu]1|[<>][iuf][248]|([<>]U|\|S)[1-9][0-9]{0,5}")
_MAX_AXES = 32


class CodecError(RobotrialError, ValueError):
    """A value that cannot be sent, or a frame that cannot be read."""


class Encoder:
    """Writes each frame into one buffer, since fresh memory for a large one costs more than filling it."""

    def __init__(self) -> None:
        self._packer = msgpack.Packer(autoreset=False, unicode_errors="replace")

    def view(self, message: Mapping[str, Any]) -> memoryview:
        """The frame, to be released before the next is written.

        PIL images become (H, W, 3) RGB arrays; whatever is not data is refused by its path.
        """
        self._packer.reset()
        self._packer.pack(_to_plain(message, ()))
        size = len(self._packer.getbuffer())
        if size > MAX_FRAME_BYTES:
            raise CodecError(
                f"Cannot send {size / 2**20:.0f} MiB at once: the limit is {MAX_FRAME_BYTES // 2**20}. "
                "Send smaller images or fewer examples."
            )
        return self._packer.getbuffer()


def encode(message: Mapping[str, Any]) -> bytes:
    return bytes(Encoder().view(message))


def decode(frame: bytes) -> dict[Any, Any]:
    """The map that `frame` holds. Its arrays are read-only."""
    values = 0

    def count(container: Any) -> Any:
        nonlocal values
        values += len(container)
        if values > MAX_VALUES:
            raise ValueError(f"it holds more than {MAX_VALUES} values")
        return container

    try:
        if len(frame) > MAX_FRAME_BYTES:
            raise ValueError(f"it is larger than {MAX_FRAME_BYTES // 2**20} MiB")
        plain = msgpack.unpackb(
            frame,
            object_hook=count,
            list_hook=count,
            ext_hook=_refuse_extension,
            max_array_len=MAX_LENGTH,
            max_map_len=MAX_LENGTH,
            max_ext_len=0,
        )
        message = _from_plain(plain, 0)
    except (ValueError, TypeError, OverflowError) as error:
        raise CodecError(
            f"Cannot read the message: {str(error)[:200] or 'it is not valid msgpack'}."
        ) from None
    if not isinstance(message, dict):
        raise CodecError(f"Cannot read the message: it must be a map, not {type(message).__name__}.")
    return message


def _to_plain(value: Any, path: tuple[Any, ...]) -> Any:
    if value is None or isinstance(value, str | float | bytes):
        return value
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise _unsendable(path, "it does not fit in 64 bits")
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _array_to_plain(value, path)
    if isinstance(value, Image.Image):
        return _array_to_plain(np.asarray(value.convert("RGB")), path)
    if not isinstance(value, Mapping | list | tuple):
        raise _unsendable(
            path, f"it is a {type(value).__name__}. Convert it to a NumPy array, number, string, list or dict"
        )
    if len(path) >= MAX_DEPTH:
        raise _unsendable(path, f"it is nested more than {MAX_DEPTH} deep")
    if len(value) > MAX_LENGTH:
        raise _unsendable(path, f"it has more than {MAX_LENGTH} items. Send an array")
    if not isinstance(value, Mapping):
        return [_to_plain(item, (*path, index)) for index, item in enumerate(value)]
    for key in value:
        if not isinstance(key, str | bytes):
            raise _unsendable(path, f"its key {key!r} is not a string")
    return {key: _to_plain(item, (*path, key)) for key, item in value.items()}


def _array_to_plain(array: np.ndarray | np.generic, path: tuple[Any, ...]) -> dict[bytes, Any]:
    dtype = array.dtype.str
    if not _DTYPES.fullmatch(dtype):
        raise _unsendable(
            path, f"its dtype is {array.dtype}. Use bool, an integer, float16 to float64 or text"
        )
    if isinstance(array, np.generic):
        return {b"__npgeneric__": True, b"data": array.item(), b"dtype": dtype}
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    return {b"__ndarray__": True, b"data": data, b"dtype": dtype, b"shape": array.shape}


def _unsendable(path: tuple[Any, ...], reason: str) -> CodecError:
    return CodecError(f"Cannot send message{''.join(f'[{key!r}]' for key in path)}: {reason}.")


def _refuse_extension(code: int, data: bytes) -> None:
    raise ValueError("it holds a msgpack extension")


def _from_plain(value: Any, depth: int) -> Any:
    if isinstance(value, dict):
        if b"__ndarray__" in value:
            return _array_from_plain(value)
        if b"__npgeneric__" in value:
            return _scalar_from_plain(value)
    elif not isinstance(value, list):
        return value
    if depth >= MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(value, list):
        return [_from_plain(item, depth + 1) for item in value]
    return {key: _from_plain(item, depth + 1) for key, item in value.items()}


def _dtype(name: Any) -> np.dtype[Any]:
    if not isinstance(name, str):
        raise ValueError("an array has no dtype")
    if not _DTYPES.fullmatch(name):
        raise ValueError(f"arrays of dtype {name[:20]!r} are not allowed")
    return np.dtype(name)


def _array_from_plain(plain: dict[Any, Any]) -> np.ndarray:
    dtype, data, shape = _dtype(plain.get(b"dtype")), plain.get(b"data"), plain.get(b"shape")
    if (
        not isinstance(shape, list)
        or len(shape) > _MAX_AXES
        or any(type(n) is not int or n < 0 for n in shape)
    ):
        raise ValueError(f"an array's shape must be a list of at most {_MAX_AXES} sizes")
    if not isinstance(data, bytes) or len(data) != math.prod(shape) * dtype.itemsize:
        raise ValueError(f"an array's data does not match its shape {tuple(shape)} and dtype {dtype}")
    return np.frombuffer(data, dtype).reshape(shape)


def _scalar_from_plain(plain: dict[Any, Any]) -> np.generic:
    dtype, data = _dtype(plain.get(b"dtype")), plain.get(b"data")
    if not isinstance(data, str | bytes if dtype.kind in "US" else int | float):
        raise ValueError(f"a scalar's value does not match its dtype {dtype}")
    with np.errstate(over="ignore"):
        return dtype.type(data)
