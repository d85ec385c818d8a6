"""Finding which triangle is nearest at each sample.

Most triangles are smaller than a pixel, so a packet's 16 are projected, tested and set up side by side, and
only those that cover a sample are then filled one by one. Each that wins a sample gets a slot: its number in
the list that `lighting` works through.
"""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.horizon import hidden, survey, tile_scales
from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    first_lane,
    lane,
    least,
    load,
    magnitude,
    most,
    prefetch,
    repeat,
    store,
    to_float,
    where,
)
from robotrial.render.cpu.large import GUARD_PX, MAX_CORNERS, fill_polygon, nearness_slopes
from robotrial.render.cpu.maths import (
    PACKET_FLOATS,
    aligned_empty,
    clamp,
    local_rows,
    nearest_int,
    packet_corner,
    plane_at,
    project,
    scaled,
)
from robotrial.render.cpu.target import BLOCK, BLOCK_SHIFT, SUBPIXELS, Target, cover
from robotrial.render.cpu.view import View

FIRST_SLOT = LANES  # Slot 0 means no triangle.
_SMALL = 24 * SUBPIXELS  # Up to 120 pixels would fit int32, but long slivers fill faster by rows.
_TILES_BETWEEN_SURVEYS = 3
_AHEAD = 3  # How many packets ahead to prefetch.


class Scratch(NamedTuple):
    ints: np.ndarray
    floats: np.ndarray
    polygon: np.ndarray
    horizons: np.ndarray  # Each tile's, and then the whole window's.


def make_scratch() -> Scratch:
    return Scratch(
        aligned_empty((13, LANES), np.int32),
        aligned_empty((5, LANES), np.float32),
        np.empty((2, MAX_CORNERS, 4)),
        aligned_empty((2, LANES), np.float32),
    )


@kernel
def rasterise(
    draws: np.ndarray,
    order: np.ndarray,
    packets: np.ndarray,
    kept: np.ndarray,
    ends: np.ndarray,
    view: View,
    target: Target,
    blended: Any,
    scratch: Scratch,
    listed: np.ndarray,
) -> int:
    """Draw the `kept` packets. Slots' triangles go to `listed`, and `ends` turns from packets to slots.

    A draw's slots are filled up to a multiple of 16. Returns the number of slots.
    """
    slot, start, scales, blocks_won = FIRST_SLOT, 0, tile_scales(target), 0
    store(scratch.horizons, 0, repeat(0.0))
    store(scratch.horizons, LANES, repeat(0.0))
    for position in range(len(order)):
        # Horizons move only when a good part of the window has been drawn over.
        if blocks_won * scales[0] * scales[1] > _TILES_BETWEEN_SURVEYS << 32 and start < ends[position]:
            survey(target, scratch.horizons)
            blocks_won = 0
        draw = draws[order[position]]
        rows, facing = local_rows(view.to_clip, draw.to_world), draw.facing * view.winding
        for index in range(start, ends[position]):
            for line in range(9):
                prefetch(packets, kept[index + _AHEAD] * PACKET_FLOATS + line * LANES)
            packet = kept[index]
            a = project(rows, packet_corner(packets, packet, 0))
            b = project(rows, packet_corner(packets, packet, 1))
            c = project(rows, packet_corner(packets, packet, 2))
            small, large, clipped = _set_up(a, b, c, facing, target, scales, scratch)
            remaining = small | large
            while remaining:
                number = first_lane(remaining)
                remaining &= remaining - 1
                if small >> number & 1:
                    covered = _fill_small(target, blended, scratch, number, slot)
                else:
                    _copy_corners((a, b, c), number, scratch.polygon)
                    covered = fill_polygon(
                        target, blended, scratch.polygon, clipped >> number & 1 != 0, facing, slot
                    )
                    blocks_won += covered
                listed[slot] = packet * LANES + number
                slot += covered != 0
        while slot % LANES:
            listed[slot] = listed[slot - 1]
            slot += 1
        start, ends[position] = ends[position], slot
    return slot


@inlined
def _copy_corners(corners: Any, number: int, polygon: np.ndarray) -> None:
    for corner in range(3):
        for axis in range(4):
            polygon[0, corner, axis] = lane(corners[corner][axis], number)


@inlined
def _snap(corner: Any) -> Any:
    """Subpixel x and y; nearness, with x and y before rounding; and the lanes where these are usable."""
    inverse = 1.0 / corner[3]
    x, y = corner[0] * inverse, corner[1] * inverse
    usable = (corner[2] <= corner[3]) & (most(magnitude(x), magnitude(y)) < GUARD_PX)
    x, y = x * SUBPIXELS, y * SUBPIXELS
    return nearest_int(x), nearest_int(y), (corner[2] * inverse, x, y), bits(usable)


@inlined
def _edge(ax: Lanes, ay: Lanes, bx: Lanes, by: Lanes) -> Any:
    """As `large._edge`, with the constant taken at the origin of these coordinates."""
    per_x, per_y = ay - by, bx - ax
    owns = (per_x > 0) | ((per_x == 0) & (per_y > 0))
    return per_x, per_y, where(owns, 0, -1) - per_x * ax - per_y * ay


@inlined
def _outside(a: Any, b: Any, c: Any, axis: int, limit: float, sign: float) -> int:
    beyond = ((a[axis] - a[3] * limit) * sign > 0) & ((b[axis] - b[3] * limit) * sign > 0)
    return bits(beyond & ((c[axis] - c[3] * limit) * sign > 0))


@inlined
def _set_up(
    a: Any, b: Any, c: Any, facing: int, target: Target, scales: tuple[int, int], scratch: Scratch
) -> Any:
    """Sort a packet's lanes into small, large and (among the large) clipped, and prepare the small ones."""
    ax, ay, a_exact, a_usable = _snap(a)
    bx, by, b_exact, b_usable = _snap(b)
    cx, cy, c_exact, c_usable = _snap(c)
    usable = a_usable & b_usable & c_usable
    window = target.window
    clipped = ~usable & 0xFFFF
    if clipped:
        clipped &= ~(_outside(a, b, c, 0, 2.0 * window[0], -1.0) | _outside(a, b, c, 0, 2.0 * window[2], 1.0))
        clipped &= ~(_outside(a, b, c, 1, 2.0 * window[1], -1.0) | _outside(a, b, c, 1, 2.0 * window[3], 1.0))
        clipped &= ~_outside(a, b, c, 2, 1.0, 1.0)

    low_x, high_x = least(least(ax, bx), cx), most(most(ax, bx), cx)
    low_y, high_y = least(least(ay, by), cy), most(most(ay, by), cy)
    # No sample lies within an eighth of a pixel of a block's border.
    margin = SUBPIXELS // 8 - 1
    left, right = (
        most((low_x + margin) >> BLOCK_SHIFT, window[0]),
        least((high_x - margin) >> BLOCK_SHIFT, window[2] - 1),
    )
    bottom, top = (
        most((low_y + margin) >> BLOCK_SHIFT, window[1]),
        least((high_y - margin) >> BLOCK_SHIFT, window[3] - 1),
    )
    shown = usable & bits((left <= right) & (bottom <= top))
    nearest = most(most(a_exact[0], b_exact[0]), c_exact[0])
    shown &= ~hidden(target, scratch.horizons, scales, (left, bottom, right, top), nearest)
    if not shown:
        return 0, clipped, clipped
    extent = most(high_x - low_x, high_y - low_y)
    large = shown & bits(extent > _SMALL)
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    small = shown & ~large & bits((area != 0) & (area * facing >= 0))
    if not small:
        return 0, large | clipped, clipped

    backward = area < 0
    bx, cx = where(backward, cx, bx), where(backward, bx, cx)
    by, cy = where(backward, cy, by), where(backward, by, cy)
    x, y = left << BLOCK_SHIFT, bottom << BLOCK_SHIFT
    ax, ay, bx, by, cx, cy = ax - x, ay - y, bx - x, by - y, cx - x, cy - y
    edges = _edge(ax, ay, bx, by), _edge(bx, by, cx, cy), _edge(cx, cy, ax, ay)
    small &= bits(extent >= SUBPIXELS) | _covers_a_sample(target.pattern, edges, low_x - x, low_y - y)
    if small:
        for edge in range(3):
            for term in range(3):
                store(scratch.ints, (3 * edge + term) * LANES, edges[edge][term])
        store(scratch.ints, 9 * LANES, left)
        store(scratch.ints, 10 * LANES, right)
        store(scratch.ints, 11 * LANES, bottom)
        store(scratch.ints, 12 * LANES, top)
        per_x, per_y = nearness_slopes(a_exact, b_exact, c_exact)
        first = a_exact[0] + per_x * (to_float(x) - a_exact[1]) + per_y * (to_float(y) - a_exact[2])
        store(scratch.floats, 0, per_x)
        store(scratch.floats, LANES, per_y)
        store(scratch.floats, 2 * LANES, first)
        store(scratch.floats, 3 * LANES, least(least(a_exact[0], b_exact[0]), c_exact[0]))
        store(scratch.floats, 4 * LANES, nearest)
    return small, large | clipped, clipped


@inlined
def _values(edges: Any, x: Lanes, y: Lanes) -> Any:
    return plane_at(edges[0], x, y), plane_at(edges[1], x, y), plane_at(edges[2], x, y)


@inlined
def _inside(values: Any) -> Lanes:
    return (values[0] | values[1] | values[2]) >= 0


@inlined
def _next_block(values: Any, edges: Any, axis: int) -> Any:
    steps = scaled((repeat(edges[0][axis]), repeat(edges[1][axis]), repeat(edges[2][axis])), BLOCK)
    return values[0] + steps[0], values[1] + steps[1], values[2] + steps[2]


@inlined
def _covers_a_sample(pattern: np.ndarray, edges: Any, low_x: Lanes, low_y: Lanes) -> int:
    """For triangles less than a pixel across, which can reach each of a pixel's samples in one place only."""
    found = 0
    for sample in range(4):
        x = low_x + ((pattern[0, sample] - low_x) & (SUBPIXELS - 1))
        y = low_y + ((pattern[1, sample] - low_y) & (SUBPIXELS - 1))
        found |= bits(_inside(_values(edges, x, y)))
    return found


@inlined
def _fill_small(target: Target, blended: Any, scratch: Scratch, number: int, slot: int) -> int:
    ints, floats, n = scratch.ints, scratch.floats, np.uint64(number)
    edges = (
        (ints[0, n], ints[1, n], ints[2, n]),
        (ints[3, n], ints[4, n], ints[5, n]),
        (ints[6, n], ints[7, n], ints[8, n]),
    )
    left, right, bottom, top = ints[9, n], ints[10, n], ints[11, n], ints[12, n]
    x, y = load(target.pattern, 0), load(target.pattern, LANES)
    row_values = _values(edges, x, y)
    row_nearness = to_float(x) * floats[0, n] + to_float(y) * floats[1, n] + floats[2, n]
    covered = 0
    for row in range(bottom, top + 1):
        values, nearness = row_values, row_nearness
        for column in range(left, right + 1):
            covered |= cover(
                target,
                blended,
                column,
                row,
                _inside(values),
                clamp(nearness, floats[3, n], floats[4, n]),
                slot,
            )
            values, nearness = _next_block(values, edges, 0), nearness + repeat(floats[0, n]) * BLOCK
        row_values, row_nearness = (
            _next_block(row_values, edges, 1),
            row_nearness + repeat(floats[1, n]) * BLOCK,
        )
    return covered
