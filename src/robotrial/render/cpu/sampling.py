"""Reading textures as Mesa does: trilinear, in 8-bit steps, with one level of detail for each 2x2 pixels.

A bilinear read has three steps, `request`, `fetch` and `filtered`, each run over a whole batch: so the
processor has many texels on their way from memory at once, instead of waiting for each.

A texture is described by two int32. Its kind holds the flags below, its last level from bit 8 and its number
from bit 12, and is 0 for no texture. Its size is `height << 16 | width`.
"""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.cubes import face_of, on_face, over_the_edge
from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    float_bits,
    floor,
    lane_numbers,
    least,
    load,
    most,
    prefetch_at,
    repeat,
    store,
    to_float,
    where,
    word_at,
)
from robotrial.render.cpu.maths import Vector, aligned_empty, clamp, nearest_int

FLAT, CUBE, SIX_FACES, HAS_ALPHA = 1, 2, 4, 8
MAX_LEVELS = 16
BATCH = 16 * LANES
EVEN_BYTES = 0x00FF00FF
_HALVES = 0x00800080


class Reads(NamedTuple):
    """Bilinear reads under way, an int32 each. Two a fragment at most."""

    levels: np.ndarray  # Index in the table of addresses.
    offsets: np.ndarray  # (4, N) bytes to a texel, to the one on its right, and to those of the next row.
    weights: np.ndarray  # The right texels' share of 256, and from bit 8 the next row's.
    texels: np.ndarray  # (4, N) RGBA.


_READS = 2 * BATCH + LANES  # Not a power of two, which would make the rows compete for cache sets.


def make_reads() -> Reads:
    return Reads(
        *(aligned_empty(shape, np.int32) for shape in ((_READS,), (4, _READS), (_READS,), (4, _READS)))
    )


@inlined
def split(colour: Lanes) -> Any:
    """Red and blue, and green and alpha, with a byte in every 16 bits."""
    return colour & EVEN_BYTES, (colour >> 8) & EVEN_BYTES


@inlined
def mix(a: Any, b: Any, weight: Lanes) -> Any:
    """Of two split colours. `weight` is b's share, out of 256."""
    red_blue = ((a[0] << 8) + (b[0] - a[0]) * weight + _HALVES) >> 8
    green_alpha = ((a[1] << 8) + (b[1] - a[1]) * weight + _HALVES) >> 8
    return red_blue & EVEN_BYTES, green_alpha & EVEN_BYTES


@inlined
def _before(position: Lanes, size: Lanes) -> Any:
    """The texel before a position from 0 to 1, which may be -1, and the weight of the one after."""
    fixed = nearest_int(position * to_float(size << 8)) - 128
    return fixed >> 8, fixed & 255


@inlined
def _pair(low: Lanes, size: Lanes, wraps: Lanes) -> Any:
    last = size - 1
    return where(low < 0, where(wraps, last, 0), low), where(low < last, low + 1, where(wraps, 0, last))


@inlined
def request(
    reads: Reads, at: int, kind: Lanes, size: Lanes, level: Lanes, face: Lanes, s: Lanes, t: Lanes
) -> None:
    width, height = most((size & 0xFFFF) >> level, 1), most(size >> 16 >> level, 1)
    (column, across), (row, up) = _before(s, width), _before(t, height)
    left, right = _pair(column, width, (kind & FLAT) != 0)
    low, high = _pair(row, height, (kind & FLAT) != 0)
    texel_bytes = where((level | kind & HAS_ALPHA) == 0, 3, 4)  # Mipmaps always have a fourth byte.
    first_row, row_bytes = where((kind & SIX_FACES) != 0, face * height, 0), width * texel_bytes
    left, right = left * texel_bytes, right * texel_bytes
    low, high = (first_row + low) * row_bytes, (first_row + high) * row_bytes
    store(reads.levels, at, (kind >> 12) * MAX_LEVELS + level)
    store(reads.weights, at, up << 8 | across)
    store(reads.offsets, at, low + left)
    store(reads.offsets, _READS + at, low + right)
    store(reads.offsets, 2 * _READS + at, high + left)
    store(reads.offsets, 3 * _READS + at, high + right)
    at_seam = ((kind & CUBE) != 0) & ((left == right) | (low == high))
    if bits(at_seam):
        for corner in range(4):
            side, x, y = over_the_edge(face, column + (corner & 1), row + (corner >> 1), width)
            offsets = (where((kind & SIX_FACES) != 0, side * height, 0) + y) * row_bytes + x * texel_bytes
            index = corner * _READS + at
            store(reads.offsets, index, where(at_seam, offsets, load(reads.offsets, index)))


@inlined
def foresee(reads: Reads, start: int, end: int, addresses: np.ndarray) -> None:
    """Start texels on their way from memory."""
    for read in range(np.uint64(start), np.uint64(end)):
        level = addresses[np.uint32(reads.levels[read])]
        prefetch_at(level + reads.offsets[0, read])
        prefetch_at(level + reads.offsets[2, read])


@inlined
def fetch(reads: Reads, count: int, addresses: np.ndarray) -> None:
    for read in range(np.uint64(count)):
        level = addresses[np.uint32(reads.levels[read])]
        for corner in range(4):
            reads.texels[corner, read] = word_at(level + reads.offsets[corner, read])


@inlined
def filtered(reads: Reads, at: int) -> Any:
    """A split colour."""
    weights, texels = load(reads.weights, at), reads.texels
    first = mix(split(load(texels, at)), split(load(texels, _READS + at)), weights & 255)
    following = mix(split(load(texels, 2 * _READS + at)), split(load(texels, 3 * _READS + at)), weights & 255)
    return mix(first, following, weights >> 8)


@inlined
def sample(kind: Lanes, size: Lanes, s: Lanes, t: Lanes, addresses: np.ndarray, reads: Reads) -> Any:
    """All three steps at once, on a flat texture at its full size."""
    s, t = clamp(s - floor(s), 0.0, 1.0), clamp(t - floor(t), 0.0, 1.0)
    request(reads, 0, kind, size, repeat(0), repeat(0), s, t)
    fetch(reads, LANES, addresses)
    return filtered(reads, 0)


@kernel
def halve(
    addresses: np.ndarray,
    kind: int,
    size: int,
    level: int,
    shape: tuple[int, int, int],
    out: np.ndarray,
    reads: Reads,
) -> None:
    """Make the next level, of `shape` faces, rows and columns, as flat int32 RGBA with 16 to spare."""
    faces, height, width = shape  # A cube's faces shrink each by itself.
    for row in range(faces * height):
        face, t = repeat(row // height), repeat((row % height + 0.5) / height)
        for start in range(0, width, BATCH):
            count = min(BATCH, width - start)
            for at in range(0, count, LANES):
                s = least((to_float(lane_numbers() + (start + at)) + 0.5) / width, 1.0)
                request(reads, at, repeat(kind & ~CUBE), repeat(size), repeat(level), face, s, t)
            fetch(reads, count, addresses)
            for at in range(0, count, LANES):
                red_blue, green_alpha = filtered(reads, at)
                store(out, row * width + start + at, red_blue | green_alpha << 8)


@inlined
def _flat(point: Vector, one: Lanes) -> Any:
    inverse = 1.0 / one
    return point[0] * inverse, point[1] * inverse


@inlined
def _squared_texels(size: Lanes, a: Any, b: Any) -> Lanes:
    s, t = (a[0] - b[0]) * to_float(size & 0xFFFF), (a[1] - b[1]) * to_float(size >> 16)
    return s * s + t * t


@inlined
def locate(kind: Lanes, size: Lanes, points: Any, ones: Any) -> Any:
    """Face, s, t, and the level of detail in 256ths.

    `points` are texture coordinates over w, and `ones` is 1 / w: at the pixel, at the corner of its 2x2,
    to the right of that corner, and above it.
    """
    is_cube, face = (kind & CUBE) != 0, repeat(0)
    if bits(is_cube):
        face = face_of(points[0])
        at, corner = on_face(face, is_cube, points[0], ones[0]), on_face(face, is_cube, points[1], ones[1])
        right, above = (
            on_face(face, is_cube, points[2], ones[2]),
            on_face(face, is_cube, points[3], ones[3]),
        )
    else:
        at, corner = _flat(points[0], ones[0]), _flat(points[1], ones[1])
        right, above = _flat(points[2], ones[2]), _flat(points[3], ones[3])
    s = clamp(where(is_cube, at[0], at[0] - floor(at[0])), 0.0, 1.0)
    t = clamp(where(is_cube, at[1], at[1] - floor(at[1])), 0.0, 1.0)
    stretch = most(most(_squared_texels(size, corner, right), _squared_texels(size, corner, above)), 1.0)
    # A float's bits are a piecewise linear log2, the same that Mesa uses.
    return face, s, t, least((float_bits(stretch) - 0x3F800000) >> 16, kind & 0xF00)
