"""The colour of each fragment, at its pixel's centre: lit colour, times texture, then fog."""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    float_bits,
    load,
    load_columns,
    magnitude,
    prefetch,
    repeat,
    repeat_row,
    store,
    to_float,
    where,
)
from robotrial.render.cpu.lighting import Planes
from robotrial.render.cpu.maths import Vector, aligned_empty, clamp, nearest_int, plane_at, scaled
from robotrial.render.cpu.sampling import (
    BATCH,
    EVEN_BYTES,
    HAS_ALPHA,
    Reads,
    fetch,
    filtered,
    foresee,
    locate,
    make_reads,
    mix,
    request,
)
from robotrial.render.cpu.target import Fragments, block_of


class Fog(NamedTuple):
    start_m: float
    end_m: float
    rgb: tuple[float, float, float]


NO_FOG = Fog(np.inf, np.inf, (0.0, 0.0, 0.0))


class Batch(NamedTuple):
    """What waits while a batch's texels are fetched."""

    floats: np.ndarray  # (7, BATCH): red, green, blue, alpha, the share that fog leaves, s and t.
    ints: np.ndarray  # (4, BATCH): the texture's kind and size, the face, and the level of detail.
    reads: Reads


_RED, _GREEN, _BLUE, _ALPHA, _CLARITY, _S, _T = range(0, 7 * BATCH, BATCH)
_KIND, _SIZE, _FACE, _DETAIL = range(0, 4 * BATCH, BATCH)


def make_batch() -> Batch:
    return Batch(aligned_empty((7, BATCH), np.float32), aligned_empty((4, BATCH), np.int32), make_reads())


@inlined
def pixel_centres(places: Lanes) -> Any:
    """Each fragment's pixel, and the bottom left pixel of its block."""
    column, row = block_of(places)
    left, bottom = to_float(column << 1) + 0.5, to_float(row << 1) + 0.5
    return left + to_float(places >> 4 & 1), bottom + to_float(places >> 5 & 1), left, bottom


@kernel
def shade(
    fragments: Fragments, planes: Planes, addresses: np.ndarray, fog: Fog, needs_alpha: bool, batch: Batch
) -> None:
    total = fragments.total[0]
    for start in range(0, total, BATCH):
        count, seen, reads = min(BATCH, total - start), 0, 0
        for at in range(0, count, LANES):
            ahead = start + at + 2 * LANES
            if ahead < total and not _one_slot(fragments, ahead):
                for number in range(np.uint64(ahead), np.uint64(ahead + LANES)):
                    prefetch(planes.colour, fragments.slots[number] * LANES)
                    prefetch(planes.detail, fragments.slots[number] * LANES)
            _interpolate(fragments, start + at, planes, fog, needs_alpha, batch, at)
            foresee(batch.reads, seen, reads, addresses)
            seen, reads = reads, _request_texels(batch, at, reads)
        fetch(batch.reads, reads, addresses)
        reads = 0
        for at in range(0, count, LANES):
            texel, reads = _texel(batch, at, reads)
            store(fragments.colours, start + at, _combine(batch, at, texel, fog, needs_alpha))


@inlined
def _one_slot(fragments: Fragments, first: int) -> bool:
    """Whether 16 fragments are of one triangle, as most of a large one's are."""
    return not bits(load(fragments.slots, first) != fragments.slots[np.uint64(first)])


@inlined
def _planes_for(table: np.ndarray, fragments: Fragments, first: int) -> Any:
    if _one_slot(fragments, first):
        return repeat_row(table, fragments.slots[np.uint64(first)])
    return load_columns(table, fragments.slots, first)


@inlined
def _vector_at(planes: Any, x: Lanes, y: Lanes) -> Vector:
    return plane_at(planes[0:3], x, y), plane_at(planes[3:6], x, y), plane_at(planes[6:9], x, y)


@inlined
def _stepped(vector: Vector, planes: Any, axis: int) -> Vector:
    return vector[0] + planes[axis], vector[1] + planes[3 + axis], vector[2] + planes[6 + axis]


@inlined
def _interpolate(
    fragments: Fragments, first: int, planes: Planes, fog: Fog, needs_alpha: bool, batch: Batch, at: int
) -> None:
    colour = _planes_for(planes.colour, fragments, first)
    x, y, left, bottom = pixel_centres(load(fragments.places, first))
    x, y, left, bottom = x - colour[0], y - colour[1], left - colour[0], bottom - colour[1]
    one = plane_at(colour[2:5], x, y)
    w = 1.0 / one
    red, green, blue = scaled(_vector_at(colour[5:14], x, y), w)
    kind, size = float_bits(colour[14]), float_bits(colour[15])
    store(batch.floats, _RED + at, red)
    store(batch.floats, _GREEN + at, green)
    store(batch.floats, _BLUE + at, blue)
    store(batch.ints, _KIND + at, kind)
    if not (bits(kind != 0) or needs_alpha or fog.end_m < np.inf):
        return
    detail = _planes_for(planes.detail, fragments, first)
    if needs_alpha:
        store(batch.floats, _ALPHA + at, clamp(plane_at(detail[9:12], x, y) * w, 0.0, 1.0))
    if fog.end_m < np.inf:
        depth_m = magnitude(plane_at(detail[12:15], x, y) * w)
        store(batch.floats, _CLARITY + at, clamp((fog.end_m - depth_m) / (fog.end_m - fog.start_m), 0.0, 1.0))
    corner, corner_one = _vector_at(detail[0:9], left, bottom), plane_at(colour[2:5], left, bottom)
    points = _vector_at(detail[0:9], x, y), corner, _stepped(corner, detail, 0), _stepped(corner, detail, 1)
    face, s, t, level = locate(
        kind, size, points, (one, corner_one, corner_one + colour[2], corner_one + colour[3])
    )
    store(batch.floats, _S + at, s)
    store(batch.floats, _T + at, t)
    store(batch.ints, _SIZE + at, size)
    store(batch.ints, _FACE + at, face)
    store(batch.ints, _DETAIL + at, level)


@inlined
def _request_texels(batch: Batch, at: int, reads: int) -> int:
    """Ask for no level, one or two, as these lanes need. Returns the new number of reads."""
    kind = load(batch.ints, _KIND + at)
    if not bits(kind != 0):
        return reads
    size, face, detail = (
        load(batch.ints, _SIZE + at),
        load(batch.ints, _FACE + at),
        load(batch.ints, _DETAIL + at),
    )
    s, t = load(batch.floats, _S + at), load(batch.floats, _T + at)
    request(batch.reads, reads, kind, size, detail >> 8, face, s, t)
    if not bits(detail & 255 != 0):
        return reads + LANES
    request(batch.reads, reads + LANES, kind, size, (detail + 255) >> 8, face, s, t)
    return reads + 2 * LANES


@inlined
def _texel(batch: Batch, at: int, reads: int) -> Any:
    """The split colour that `_request_texels` asked for, and the number of reads used so far."""
    if not bits(load(batch.ints, _KIND + at) != 0):
        return (repeat(EVEN_BYTES), repeat(EVEN_BYTES)), reads
    texel, weight = filtered(batch.reads, reads), load(batch.ints, _DETAIL + at) & 255
    if not bits(weight != 0):
        return texel, reads + LANES
    return mix(texel, filtered(batch.reads, reads + LANES), weight), reads + 2 * LANES


@inlined
def _combine(batch: Batch, at: int, texel: Any, fog: Fog, needs_alpha: bool) -> Lanes:
    red = clamp(load(batch.floats, _RED + at) * to_float(texel[0] & 255), 0.0, 255.0)
    green = clamp(load(batch.floats, _GREEN + at) * to_float(texel[1] & 255), 0.0, 255.0)
    blue = clamp(load(batch.floats, _BLUE + at) * to_float(texel[0] >> 16), 0.0, 255.0)
    if fog.end_m < np.inf:
        clarity = load(batch.floats, _CLARITY + at)
        mist = scaled(fog.rgb, (1.0 - clarity) * 255)
        red, green, blue = red * clarity + mist[0], green * clarity + mist[1], blue * clarity + mist[2]
    rgb = nearest_int(red) | nearest_int(green) << 8 | nearest_int(blue) << 16
    if not needs_alpha:
        return rgb
    opacity = where((load(batch.ints, _KIND + at) & HAS_ALPHA) != 0, texel[1] >> 16, 255)
    return rgb | nearest_int(load(batch.floats, _ALPHA + at) * to_float(opacity)) << 24
