"""Skipping triangles that lie behind everything drawn so far in their part of the picture.

A horizon is a nearness that no sample falls short of. Large triangles keep one for each block, as they pass.
For small ones the window is cut into 4 by 4 tiles, whose horizons fit 16 lanes.
"""

import numpy as np

from robotrial.render.cpu.jit import inlined
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    lane,
    lane_numbers,
    least,
    load,
    partner,
    pick,
    repeat,
    where,
)
from robotrial.render.cpu.target import Target, nearness_at


@inlined
def _least_of_all(values: Lanes) -> Lanes:
    values = least(values, partner(values, 1))
    values = least(values, partner(values, 2))
    values = least(values, partner(values, 4))
    return least(values, partner(values, 8))


@inlined
def raise_horizon(target: Target, block: int) -> None:
    target.horizons[np.uint64(block)] = lane(_least_of_all(nearness_at(target, block)), 0)


@inlined
def tile_scales(target: Target) -> tuple[int, int]:
    """Tiles per block on each axis, in 16-bit fixed point."""
    left, bottom, right, top = target.window
    return (4 << 16) // (right - left), (4 << 16) // (top - bottom)


@inlined
def _tile_start(tile: int, low: int, high: int, scale: int) -> int:
    return min(low + ((tile << 16) + scale - 1) // scale, high)


@inlined
def survey(target: Target, horizons: np.ndarray) -> None:
    (left, bottom, right, top), (across, up) = target.window, tile_scales(target)
    for tile in range(LANES):
        first, end = (
            _tile_start(tile % 4, left, right, across),
            _tile_start(tile % 4 + 1, left, right, across),
        )
        low, high = _tile_start(tile // 4, bottom, top, up), _tile_start(tile // 4 + 1, bottom, top, up)
        farthest = repeat(1.0)
        for row in range(low, high):
            for column in range(first, end, LANES):
                blocks = load(target.horizons, row * target.columns + column)
                farthest = least(farthest, where(lane_numbers() < end - column, blocks, 1.0))
            if bits(farthest == 0):
                break
        horizons[0, tile] = lane(_least_of_all(farthest), 0)
    for tile in range(LANES):
        horizons[1, tile] = lane(_least_of_all(load(horizons, 0)), 0)


@inlined
def hidden(
    target: Target, horizons: np.ndarray, scales: tuple[int, int], blocks: tuple[Lanes, ...], nearest: Lanes
) -> int:
    """The lanes whose triangles are surely hidden, given their first and last blocks and nearest corners."""
    left, right = (
        ((blocks[0] - target.window[0]) * scales[0]) >> 16,
        ((blocks[2] - target.window[0]) * scales[0]) >> 16,
    )
    bottom, top = (
        ((blocks[1] - target.window[1]) * scales[1]) >> 16,
        ((blocks[3] - target.window[1]) * scales[1]) >> 16,
    )
    tiles = load(horizons, 0)
    lower = least(pick(tiles, (bottom << 2) + left), pick(tiles, (bottom << 2) + right))
    upper = least(pick(tiles, (top << 2) + left), pick(tiles, (top << 2) + right))
    within_four = (right - left <= 1) & (top - bottom <= 1)
    return bits(nearest < where(within_four, least(lower, upper), load(horizons, LANES)))
