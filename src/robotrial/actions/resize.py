"""Pillow's bilinear and OpenCV's area and linear resizes, byte for byte, with a flip folded in.

Bilinear and area are separable filters, so one kernel serves. Filtering along a row normally gathers
scattered pixels, which does not vectorise. Here each output pixel's weights are stored at the input pixel
under its centre, so both passes are plain multiply-adds over whole rows, and the wanted pixels are picked out
once, at the end.
Pillow works in fixed point and OpenCV in float32; the order of the additions is theirs.

Rows are always filtered first, as in Pillow 11. Pillow 13 starts with columns for some changes of shape,
which moves some values by 1; our pictures do not depend on the Pillow that is installed.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from robotrial.core.kernel_cache import cached_kernel

Size = tuple[int, int]
Flips = tuple[bool, bool]

_FRACTION_BITS = 22
_HALF = 1 << (_FRACTION_BITS - 1)


def bilinear(image: np.ndarray, size: Size, flips: Flips) -> np.ndarray:
    """Reverse an (H, W, 3) uint8 image's rows and columns as `flips` says, then resize it as Pillow does."""
    return _run(image, size, flips, "bilinear")


def padded(image: np.ndarray, size: Size, flips: Flips) -> np.ndarray:
    """As `bilinear`, but keeping the image's shape, centred on black, as openpi does."""
    ratio = max(image.shape[0] / size[0], image.shape[1] / size[1])
    height, width = max(1, int(image.shape[0] / ratio)), max(1, int(image.shape[1] / ratio))
    picture = bilinear(image, (height, width), flips)
    if (height, width) == size:
        return picture
    canvas = np.zeros((*size, 3), np.uint8)
    top, left = (size[0] - height) // 2, (size[1] - width) // 2
    canvas[top : top + height, left : left + width] = picture
    return canvas


def area(image: np.ndarray, size: Size, flips: Flips) -> np.ndarray:
    """As `bilinear`, but as OpenCV's INTER_AREA does."""
    height, width = image.shape[:2]
    if size[0] > height or size[1] > width:
        return _blend_pairs(image[:: -1 if flips[0] else 1, :: -1 if flips[1] else 1], size, _area_pairs)
    if height % size[0] or width % size[1]:
        return _run(image, size, flips, "area")
    block = (height // size[0], width // size[1])
    # OpenCV rounds halves up for 2x2 blocks, and to even for all others.
    return _run(image, size, flips, "blocks", gain=1 / (block[0] * block[1]), bias=0.125 * (block == (2, 2)))


def linear(image: np.ndarray, size: Size) -> np.ndarray:
    """Resize as OpenCV's INTER_LINEAR does."""
    return _blend_pairs(image, size, _linear_pairs)


def _run(
    image: np.ndarray, size: Size, flips: Flips, kind: str, gain: float = 1, bias: float = 0
) -> np.ndarray:
    plan = _plan(image.shape[:2], size, flips, kind)
    resized = np.empty((size[0], size[1] * 3), np.uint8)
    _resample(_source(image), *plan, kind == "bilinear", np.float32(gain), np.float32(bias), resized)
    return resized.reshape(*size, 3)


def _source(image: np.ndarray) -> np.ndarray:
    """(H, 3 * W) bytes."""
    source = np.ascontiguousarray(image).reshape(len(image), -1)
    source.flags.writeable = False  # On this view only, so that one compiled version serves every input.
    return source


def _bilinear_weights(length: int, new_length: int) -> np.ndarray:
    """Pillow's (new_length, length) triangle filter, in fixed point."""
    scale = length / new_length
    centres = (np.arange(new_length)[:, None] + 0.5) * scale
    weights = np.maximum(0, 1 - np.abs((np.arange(length) - centres + 0.5) * (1 / max(scale, 1))))
    totals = weights.cumsum(axis=1)[:, -1:]
    return (weights / totals * (1 << _FRACTION_BITS) + 0.5).astype(np.int32)


def _area_weights(length: int, new_length: int) -> np.ndarray:
    """The share of each output pixel that each input pixel covers, less the slivers that OpenCV drops."""
    scale = 1 / (new_length / length)
    starts, pixels = np.arange(new_length)[:, None] * scale, np.arange(length)
    covered = np.minimum(starts + scale, pixels + 1) - np.maximum(starts, pixels)
    return np.where(covered > 1e-3, covered / np.minimum(scale, length - starts), 0).astype(np.float32)


def _block_weights(length: int, new_length: int) -> np.ndarray:
    return np.eye(new_length, dtype=np.float32).repeat(length // new_length, axis=1)


def _taps(kind: str, length: int, new_length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (N,) input pixel under each output pixel, (K,) offsets from it, and the (N, K) weights there."""
    weigh = {"bilinear": _bilinear_weights, "area": _area_weights, "blocks": _block_weights}[kind]
    matrix = weigh(length, new_length)
    anchors = (2 * np.arange(new_length) + 1) * length // (2 * new_length)
    outputs, inputs = matrix.nonzero()
    distances = inputs - anchors[outputs]
    offsets = np.arange(distances.min(), distances.max() + 1)
    weights = np.zeros((new_length, len(offsets)), matrix.dtype)
    weights[outputs, distances - offsets[0]] = matrix[outputs, inputs]
    return anchors, offsets, weights


class _Plan(NamedTuple):
    """K is a pass's taps. An enlarged row needs P planes, as P output pixels share an input pixel."""

    column_weights: np.ndarray  # (P, K, 3 * input width)
    column_shifts: np.ndarray  # (K,), in bytes
    picks: np.ndarray  # (output width,): where each output pixel lies in a filtered row
    row_weights: np.ndarray  # (output height, K)
    source_rows: np.ndarray  # (output height, K)


@lru_cache(maxsize=16)
def _plan(shape: Size, size: Size, flips: Flips, kind: str) -> _Plan:
    height, width = shape
    anchors, offsets, row_weights = _taps(kind, height, size[0])
    rows = (anchors[:, None] + offsets).clip(0, height - 1)

    anchors, offsets, weights = _taps(kind, width, size[1])
    planes = np.arange(size[1]) - np.searchsorted(anchors, anchors)
    if flips[1]:
        anchors, offsets = width - 1 - anchors, -offsets
    column_weights = np.zeros((planes.max() + 1, len(offsets), width), weights.dtype)
    column_weights[planes, :, anchors] = weights
    picks = (3 * (planes * width + anchors)).astype(np.uint32)
    source_rows = height - 1 - rows if flips[0] else rows
    return _Plan(column_weights.repeat(3, axis=2), 3 * offsets, picks, row_weights, source_rows)


@cached_kernel
def _filter_row(padded_row: Any, margin: int, weights: Any, shifts: Any, fixed_point: bool, out: Any) -> None:
    planes, taps, length = weights.shape
    out[:] = 0
    for plane in range(planes):
        sums = out[plane * length : (plane + 1) * length]
        for tap in range(taps):
            tap_weights, values = weights[plane, tap], padded_row[margin + shifts[tap] :]
            for i in range(length):
                sums[i] += tap_weights[i] * values[i]
    if fixed_point:
        for i in range(len(out)):
            out[i] = np.int32(out[i] + _HALF) >> _FRACTION_BITS


@cached_kernel
def _resample(
    source: Any,
    column_weights: Any,
    column_shifts: Any,
    picks: Any,
    row_weights: Any,
    source_rows: Any,
    fixed_point: bool,
    gain: np.float32,
    bias: np.float32,
    out: Any,
) -> None:
    """Resize (H, 3 * W) uint8 `source` into `out` by a `_Plan`. Floats end as round(sum * gain + bias)."""
    length, taps = source.shape[1], row_weights.shape[1]
    margin = max(column_shifts[0], column_shifts[-1], -column_shifts[0], -column_shifts[-1])
    padded_row = np.zeros(length + 2 * margin, row_weights.dtype)
    inside = padded_row[margin : margin + length]
    # Only the last few filtered rows are kept, so that all the work stays in the processor's nearest cache.
    filtered = np.empty((taps, len(column_weights) * length), row_weights.dtype)
    filtered_rows = np.full(taps, -1)
    sums = np.empty(filtered.shape[1], row_weights.dtype)
    line = np.empty(len(sums), np.uint8)
    for y in range(len(out)):
        sums[:] = 0
        for tap in range(taps):
            row, weight = source_rows[y, tap], row_weights[y, tap]
            if weight == 0:
                continue
            values = filtered[row % taps]
            if filtered_rows[row % taps] != row:
                filtered_rows[row % taps] = row
                for i in range(length):
                    inside[i] = source[row, i]
                _filter_row(padded_row, margin, column_weights, column_shifts, fixed_point, values)
            for i in range(len(sums)):
                sums[i] += weight * values[i]
        if fixed_point:
            for i in range(len(sums)):
                line[i] = np.int32(sums[i] + _HALF) >> _FRACTION_BITS
        else:
            for i in range(len(sums)):
                line[i] = np.int32(np.rint(np.float32(sums[i]) * gain + bias))
        for x in range(len(picks)):
            pick = picks[x]
            out[y, 3 * x], out[y, 3 * x + 1], out[y, 3 * x + 2] = line[pick], line[pick + 1], line[pick + 2]


def _area_pairs(length: int, new_length: int) -> tuple[np.ndarray, np.ndarray]:
    """When either side grows, OpenCV's area filter blends pairs of pixels instead."""
    growth, outputs = new_length / length, np.arange(new_length)
    first = np.floor(outputs * (1 / growth)).astype(int)
    overhang = (outputs + 1 - (first + 1) * growth).astype(np.float32)
    return first, np.where(overhang > 0, overhang - np.floor(overhang), 0)


def _linear_pairs(length: int, new_length: int) -> tuple[np.ndarray, np.ndarray]:
    centres = ((np.arange(new_length) + 0.5) * (1 / (new_length / length)) - 0.5).astype(np.float32)
    first = np.floor(centres)
    return first.astype(int), centres - first


def _blend_pairs(
    image: np.ndarray, size: Size, pairs: Callable[[int, int], tuple[np.ndarray, ...]]
) -> np.ndarray:
    """`pairs` gives each output pixel's first input pixel, and the next one's share. Weights have 11 bits."""

    def taps(length: int, new_length: int) -> np.ndarray:
        first, share = pairs(length, new_length)
        pixels = np.clip([first, first + 1], 0, length - 1)
        return np.column_stack([*pixels, *np.rint(np.array([1 - share, share]) * 2048)]).astype(np.int32)

    resized = np.empty((*size, 3), np.uint8)
    _blend(_source(image), taps(image.shape[0], size[0]), taps(image.shape[1], size[1]), resized)
    return resized


@cached_kernel
def _blend(source: Any, rows: Any, columns: Any, out: Any) -> None:
    """Each of `rows` and `columns` holds two input pixels and then their weights."""
    for y in range(len(rows)):
        above, below = source[rows[y, 0]], source[rows[y, 1]]
        for x in range(len(columns)):
            for channel in range(3):
                left, right = np.uint32(3 * columns[x, 0] + channel), np.uint32(3 * columns[x, 1] + channel)
                upper = (above[left] * columns[x, 2] + above[right] * columns[x, 3]) >> 4
                lower = (below[left] * columns[x, 2] + below[right] * columns[x, 3]) >> 4
                out[y, x, channel] = ((upper * rows[y, 2] >> 16) + (lower * rows[y, 3] >> 16) + 2) >> 2
