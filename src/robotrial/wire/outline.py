"""A look through a msgpack frame's headers, before any value is built.

It does the two things that the library cannot: it stops a frame of millions of tiny values before they have
filled the memory, and it sets the data of large arrays aside, which the library would copy.
"""

import re
from typing import NamedTuple

MAX_VALUES = 1_000_000
"""Items in all lists and maps of a frame. An array counts as a few, whatever its size."""

_SMALL_FRAME_BYTES = 2**11
# How each peer begins an array of 64 KiB or more: a map of four, up to the length of its second value.
_LARGE_ARRAY = re.compile(
    rb"\x84(?:\xc4\x0b__ndarray__\xc3\xc4\x04|\xab__ndarray__\xc3\xa4)data\xc6(?!\x00\x00)(....)", re.DOTALL
)
_EMPTY_EXTENSION = b"\xc7\x00\x00"

# By a value's first byte. See "Formats" in https://github.com/msgpack/msgpack/blob/master/spec.md.
_FIXED_BYTES = (
    dict.fromkeys((*range(0x80), 0xC0, 0xC2, 0xC3, *range(0xE0, 0x100)), 1)
    | {0xA0 + length: 1 + length for length in range(32)}
    | dict(zip(range(0xCA, 0xD4), (5, 9, 2, 3, 5, 9, 2, 3, 5, 9), strict=True))
)
_LENGTH_BYTES = {0xC4: 1, 0xC5: 2, 0xC6: 4, 0xD9: 1, 0xDA: 2, 0xDB: 4, 0xDC: 2, 0xDD: 4, 0xDE: 2, 0xDF: 4}
_LISTS, _MAPS = (*range(0x90, 0xA0), 0xDC, 0xDD), (*range(0x80, 0x90), 0xDE, 0xDF)
_VALUES_AN_ITEM = dict.fromkeys(_LISTS, 1) | dict.fromkeys(_MAPS, 2)
_BIN_8, _MAP_OF_FOUR = 0xC4, 0x84


class Outline(NamedTuple):
    """`rest` is the frame, with an empty extension in place of each of `arrays_data`, which are views."""

    rest: bytes | memoryview
    arrays_data: list[memoryview]
    most_values: int
    most_containers: int


def read_outline(frame: memoryview) -> Outline:
    """Raises ValueError for too many values, and may for other faults. The rest are left to the library."""
    if len(frame) <= _SMALL_FRAME_BYTES:
        return Outline(frame, [], len(frame), len(frame))
    pieces: list[bytes | memoryview] = []
    arrays_data = []
    at = piece_from = values = containers = 0
    unread = 1
    try:
        while unread:
            unread -= 1
            marker = frame[at]
            if marker in _FIXED_BYTES:
                at += _FIXED_BYTES[marker]
            elif marker == _BIN_8:  # The keys of every array.
                at += 2 + frame[at + 1]
            elif marker == _MAP_OF_FOUR and (head := _LARGE_ARRAY.match(frame, at)):
                pieces += frame[piece_from : head.start(1) - 1], _EMPTY_EXTENSION
                piece_from = at = head.end() + int.from_bytes(head[1], "big")
                arrays_data.append(frame[head.end() : at])
                unread, values = unread + 4, values + 4
            else:
                length, at = _read_length(frame, at)
                if marker not in _VALUES_AN_ITEM:
                    at += length
                    continue
                unread += _VALUES_AN_ITEM[marker] * length
                values, containers = values + length, containers + 1
                if values > MAX_VALUES:
                    raise ValueError(f"it holds more than {MAX_VALUES} values")
    except IndexError:
        raise ValueError("it is cut short") from None
    rest = b"".join((*pieces, frame[piece_from:])) if pieces else frame
    return Outline(rest, arrays_data, values, containers)


def _read_length(frame: memoryview, at: int) -> tuple[int, int]:
    """Of the text, bytes, list or map at `at`; and where its header ends."""
    if (marker := frame[at]) in _LENGTH_BYTES:
        end = at + 1 + _LENGTH_BYTES[marker]
        return int.from_bytes(frame[at + 1 : end], "big"), end
    if marker in _VALUES_AN_ITEM:
        return marker & 0x0F, at + 1
    raise ValueError("it holds a msgpack extension, or is not msgpack")
