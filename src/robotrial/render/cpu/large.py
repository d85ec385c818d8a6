"""Rasterising one triangle that is large or crosses the near plane: clipped, then filled row by row."""

from typing import Any

import numpy as np

from robotrial.render.cpu.horizon import raise_horizon
from robotrial.render.cpu.jit import inlined
from robotrial.render.cpu.lanes import (
    LANES,
    bits,
    first_lane,
    lane_numbers,
    least,
    load,
    most,
    to_float,
    to_long,
)
from robotrial.render.cpu.maths import clamp, cross, minus
from robotrial.render.cpu.target import BLOCK, BLOCK_SHIFT, SUBPIXELS, Target, cover

GUARD_PX = 16000  # Corners further out than this would overflow the subpixel grid.
MAX_CORNERS = 8
_PLANES = np.array(
    [[0, 0, -1, 1], [1, 0, 0, GUARD_PX], [-1, 0, 0, GUARD_PX], [0, 1, 0, GUARD_PX], [0, -1, 0, GUARD_PX]],
    float,
)


@inlined
def _distance(corner: np.ndarray, plane: np.ndarray) -> float:
    return corner[0] * plane[0] + corner[1] * plane[1] + corner[2] * plane[2] + corner[3] * plane[3]


@inlined
def _clip(source: np.ndarray, count: int, plane: np.ndarray, out: np.ndarray) -> int:
    kept = 0
    for number in range(count):
        a, b = source[number], source[number + 1 if number + 1 < count else 0]
        from_a, from_b = _distance(a, plane), _distance(b, plane)
        if from_a >= 0 and kept < MAX_CORNERS:
            for axis in range(4):
                out[kept, axis] = a[axis]
            kept += 1
        if from_a * from_b < 0 and kept < MAX_CORNERS:
            for axis in range(4):  # The same from either end, so that neighbours meet.
                out[kept, axis] = (b[axis] * from_a - a[axis] * from_b) / (from_a - from_b)
            kept += 1
    return kept


@inlined
def _finite(pixels: Any) -> Any:
    return pixels if abs(pixels) < 2 * GUARD_PX else 0.0


@inlined
def _snap(corner: np.ndarray) -> Any:
    """Subpixel x and y, nearness, and x and y before rounding."""
    inverse = np.float32(1) / np.float32(corner[3])  # In float32, to agree with small neighbours.
    x, y = _finite(np.float32(corner[0]) * inverse), _finite(np.float32(corner[1]) * inverse)
    return (
        int(np.rint(x * SUBPIXELS)),
        int(np.rint(y * SUBPIXELS)),
        corner[2] / corner[3],
        x * 1.0 * SUBPIXELS,
        y * 1.0 * SUBPIXELS,
    )


@inlined
def fill_polygon(
    target: Target, blended: Any, polygon: np.ndarray, clipped: bool, facing: int, slot: int
) -> int:
    """Returns the number of blocks in which it won samples.

    `polygon` is (2, MAX_CORNERS, 4) scratch space that starts with three corners in clip coordinates.
    """
    count, side = 3, 0
    if clipped:
        for plane in range(len(_PLANES)):
            count = _clip(polygon[side], count, _PLANES[plane], polygon[1 - side])
            side = 1 - side
    covered = 0
    for number in range(2, count):
        a, b, c = _snap(polygon[side, 0]), _snap(polygon[side, number - 1]), _snap(polygon[side, number])
        area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        if area != 0 and area * facing >= 0:
            if area < 0:
                b, c = c, b
            covered += _fill(target, blended, a, b, c, slot)
    return covered


@inlined
def nearness_slopes(a: Any, b: Any, c: Any) -> Any:
    """Per x and per y, from corners of (nearness, x, y).

    As in Mesa the corners are not rounded, which would swap surfaces a few micrometres apart. A sample can
    then lie just outside them, so callers clamp its nearness to the corners' range.
    """
    to_b, to_c = minus(b, a), minus(c, a)
    area, per_x, per_y = cross(to_c, to_b)
    inverse = -1.0 / area
    return per_x * inverse, per_y * inverse


@inlined
def _edge(a: Any, b: Any) -> Any:
    """(per x, per y, constant), not negative inside. A sample on an edge goes to just one side."""
    per_x, per_y = a[1] - b[1], b[0] - a[0]
    owns = per_x > 0 or (per_x == 0 and per_y > 0)
    return per_x, per_y, -per_x * a[0] - per_y * a[1] - (not owns)


@inlined
def _narrow(edge: Any, inverse: float, y: int, first: int, last: int) -> Any:
    """Cut a row's range of blocks down to those that reach inside an edge."""
    per_x, per_y, constant = edge
    crossing = (constant + per_y * y + (max(per_x, 0) + max(per_y, 0)) * BLOCK) * inverse
    if per_x > 0:
        return max(first, int(crossing)), last
    return first, min(last, int(crossing)) if per_x < 0 else last


@inlined
def _fill(target: Target, blended: Any, a: Any, b: Any, c: Any, slot: int) -> int:
    left = max(min(a[0], b[0], c[0]) >> BLOCK_SHIFT, target.window[0])
    right = min(max(a[0], b[0], c[0]) >> BLOCK_SHIFT, target.window[2] - 1)
    bottom = max(min(a[1], b[1], c[1]) >> BLOCK_SHIFT, target.window[1])
    top = min(max(a[1], b[1], c[1]) >> BLOCK_SHIFT, target.window[3] - 1)
    ab, bc, ca = _edge(a, b), _edge(b, c), _edge(c, a)
    inverses = -1 / (ab[0] * BLOCK), -1 / (bc[0] * BLOCK), -1 / (ca[0] * BLOCK)
    per_x, per_y = nearness_slopes(a[2:], b[2:], c[2:])
    farthest, nearest = min(a[2], b[2], c[2]), max(a[2], b[2], c[2])
    x, y = load(target.pattern, 0), load(target.pattern, LANES)
    in_block = to_float(x) * per_x + to_float(y) * per_y
    long_x, long_y = to_long(x), to_long(y)
    ab_0, bc_0, ca_0 = (
        long_x * ab[0] + long_y * ab[1],
        long_x * bc[0] + long_y * bc[1],
        long_x * ca[0] + long_y * ca[1],
    )
    # The most that nearness gains in each of a run of 16 blocks, with room for rounding.
    rises = (to_float(lane_numbers()) * per_x + (max(per_x, 0.0) + max(per_y, 0.0))) * BLOCK
    rises += (abs(per_x) + abs(per_y)) * BLOCK * 1e-4
    covered = 0
    for row in range(bottom, top + 1):
        low = row * BLOCK
        first, last = _narrow(ab, inverses[0], low, left, right)
        first, last = _narrow(bc, inverses[1], low, first, last)
        first, last = _narrow(ca, inverses[2], low, first, last)
        at_row = ab[1] * low + ab[2], bc[1] * low + bc[2], ca[1] * low + ca[2]
        row_nearness = a[2] + per_y * (low - a[4])
        for run in range(first, last + 1, LANES):
            corner = row_nearness + per_x * (run * BLOCK - a[3])
            best = least(nearest, most(farthest, rises + (corner + abs(corner) * 1e-6)))
            hidden = best < load(target.horizons, row * target.columns + run)
            remaining = bits(lane_numbers() <= last - run) & ~bits(hidden)
            while remaining:
                column = run + first_lane(remaining)
                remaining &= remaining - 1
                start = column * BLOCK
                inside = (
                    (ab_0 + (ab[0] * start + at_row[0]))
                    | (bc_0 + (bc[0] * start + at_row[1]))
                    | (ca_0 + (ca[0] * start + at_row[2]))
                ) >= 0
                nearness = clamp(in_block + (row_nearness + per_x * (start - a[3])), farthest, nearest)
                covered += cover(target, blended, column, row, inside, nearness, slot) != 0
                raise_horizon(target, row * target.columns + column)
    return covered
