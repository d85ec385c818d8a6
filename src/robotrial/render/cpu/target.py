"""The samples of a picture, and what happens when a triangle covers some.

Samples lie in blocks of 2x2 pixels with four samples each, so a block is 16 lanes and one cache line. Lane
`8 * row + 4 * column + sample` of block `(y // 2) * columns + x // 2` belongs to pixel (x, y), counted from
the bottom left. A fragment is the part of a pixel that one triangle covers, and is shaded once.

Samples are not cleared between frames. A block is opened when a triangle first reaches it, and until then
stands for the backdrop's, so a frame costs little where nothing moves.
"""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.jit import inlined
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    lane_numbers,
    load,
    most,
    prefetch,
    repeat,
    store,
    where,
)

SUBPIXELS = 256  # Corners snap to this grid, as in Mesa.
BLOCK_SHIFT = 9  # From subpixels to blocks.
BLOCK = 1 << BLOCK_SHIFT


def _pattern(eighths: list[tuple[int, int]]) -> np.ndarray:
    """(2, 16) x and y of a block's samples, in subpixels."""
    pixels = [(0, 0), (8, 0), (0, 8), (8, 8)]
    return (np.array(pixels)[:, None] + eighths).reshape(-1, 2).T.astype(np.int32, order="C") * (
        SUBPIXELS // 8
    )


MULTISAMPLED = _pattern([(3, 1), (7, 3), (1, 5), (5, 7)])
CENTRED = _pattern([(4, 4)] * 4)


class Backdrop(NamedTuple):
    """What shows where nothing is drawn: finished samples, or blackness if there are none."""

    nearness: np.ndarray
    samples: np.ndarray
    horizons: np.ndarray
    picture: np.ndarray  # The samples, resolved.


NO_BACKDROP = Backdrop(
    np.empty(0, np.float32), np.empty(0, np.int32), np.zeros(1, np.float32), np.empty((0, 0, 3), np.uint8)
)


class Target(NamedTuple):
    nearness: np.ndarray  # Float32 for each sample.
    samples: np.ndarray  # Int32 for each: the nearest triangle's slot or 0, until shading makes it RGBA.
    opened: np.ndarray  # Bool for each block.
    horizons: np.ndarray  # Float32 for each block, and 16 spare: see `horizon`.
    backdrop: Backdrop
    ceiling: np.ndarray  # In a mirror, the greatest nearness that shows. Otherwise empty.
    pattern: np.ndarray
    columns: int
    window: tuple[int, int, int, int]  # The blocks in use: left, bottom, and one past right and top.


class Fragments(NamedTuple):
    slots: np.ndarray  # Int32: whose fragment each is.
    places: np.ndarray  # Int32: see `place`.
    colours: np.ndarray  # Int32 RGBA.
    total: np.ndarray  # (1,) Passes the capacity, less 16 spare, if the arrays were too short.


@inlined
def place(column: Any, row: Any, pixel: Any, coverage: Any) -> Any:
    """A block, one of its four pixels, and a bit for each covered sample."""
    return row << 18 | column << 6 | pixel << 4 | coverage


@inlined
def block_of(packed: Any) -> Any:
    """Column and row."""
    return (packed >> 6) & 4095, packed >> 18


@inlined
def backdrop_nearness(target: Target, block: int) -> Lanes:
    return load(target.backdrop.nearness, block * LANES) if len(target.backdrop.nearness) else repeat(0.0)


@inlined
def backdrop_colours(target: Target, block: int) -> Lanes:
    return load(target.backdrop.samples, block * LANES) if len(target.backdrop.samples) else repeat(0)


@inlined
def nearness_at(target: Target, block: int) -> Lanes:
    if target.opened[np.uint64(block)]:
        return load(target.nearness, block * LANES)
    return backdrop_nearness(target, block)


@inlined
def open_painted(target: Target, block: int) -> None:
    """For a target whose samples are colours by now."""
    if not target.opened[np.uint64(block)]:
        target.opened[np.uint64(block)] = True
        store(target.nearness, block * LANES, backdrop_nearness(target, block))
        store(target.samples, block * LANES, backdrop_colours(target, block))


@inlined
def cover(
    target: Target, blended: Any, column: int, row: int, inside: Lanes, nearness: Lanes, slot: int
) -> int:
    """Give a triangle the samples of a block where it is nearest, and return those as bits.

    A transparent triangle leaves the samples alone and adds a fragment for each pixel to `blended`.
    """
    block = row * target.columns + column
    at = block * LANES
    if target.opened[np.uint64(block)]:
        before, slots = load(target.nearness, at), load(target.samples, at)
    else:
        before, slots = backdrop_nearness(target, block), repeat(0)
        target.opened[np.uint64(block)] = blended is None
        above = at + target.columns * LANES  # Likely to be opened next.
        prefetch(target.nearness, above)
        prefetch(target.samples, above)
        prefetch(target.backdrop.nearness if len(target.backdrop.nearness) else target.nearness, above)
    wins = inside & (nearness >= before)
    if len(target.ceiling):
        wins &= nearness <= load(target.ceiling, at)
    if blended is None:
        # With `most` this is a plain store. A masked one would hold up the next triangle's load.
        store(target.nearness, at, most(where(wins, nearness, 0.0), before))
        store(target.samples, at, where(wins, slot, slots))
    elif bits(wins):
        pixels, index = lane_numbers() & 3, min(blended.total[0], len(blended.slots) - LANES)
        store(blended.slots, index, repeat(slot))
        store(blended.places, index, place(column, row, pixels, bits(wins) >> (pixels << 2) & 15))
        blended.total[0] += 4
    return bits(wins)
