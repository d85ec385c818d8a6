"""The samples of a picture, and what happens when a triangle covers some.

Samples lie in blocks of 2x2 pixels with four samples each, so a block is 16 lanes and one cache line. Lane
`8 * row + 4 * column + sample` of block `(y // 2) * columns + x // 2` belongs to pixel (x, y), counted from
the bottom left. A fragment is the part of a pixel that one triangle covers, and is shaded once.
"""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.jit import inlined
from robotrial.render.cpu.lanes import LANES, Lanes, bits, load, most, store, where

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


class Target(NamedTuple):
    nearness: np.ndarray  # Float32 for each sample.
    samples: np.ndarray  # Int32 for each: the nearest triangle's slot or 0, until shading makes it RGBA.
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
def cover(
    target: Target, blended: Any, column: int, row: int, inside: Lanes, nearness: Lanes, slot: int
) -> int:
    """Give a triangle the samples of a block where it is nearest, and return those as bits.

    A transparent triangle leaves the samples alone and adds its fragments to `blended`.
    """
    at = (row * target.columns + column) * LANES
    before = load(target.nearness, at)
    wins = inside & (nearness >= before)
    if len(target.ceiling):
        wins &= nearness <= load(target.ceiling, at)
    if blended is None:
        # With `most` this is a plain store. A masked one would hold up the next triangle's load.
        store(target.nearness, at, most(where(wins, nearness, 0.0), before))
        store(target.samples, at, where(wins, slot, load(target.samples, at)))
    elif bits(wins):
        count = blended.total[0]
        for pixel in range(4):
            coverage = bits(wins) >> 4 * pixel & 15
            index = min(count, len(blended.slots) - 1)
            blended.slots[index], blended.places[index] = slot, place(column, row, pixel, coverage)
            count += coverage != 0
        blended.total[0] = count
    return bits(wins)
