"""From samples to fragments, and from shaded fragments back to samples and pixels."""

from typing import Any

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    count_bits,
    first_lane,
    lane,
    lane_numbers,
    least,
    load,
    partner,
    pick,
    repeat,
    store,
    where,
)
from robotrial.render.cpu.raster import FIRST_SLOT
from robotrial.render.cpu.sampling import EVEN_BYTES, split
from robotrial.render.cpu.target import (
    Fragments,
    Target,
    backdrop_colours,
    backdrop_nearness,
    block_of,
    open_painted,
    place,
)

# For each byte, the numbers of its set bits (with a spare row to read into), and how many those are.
_BYTE_BITS = np.arange(257)[:, None] >> np.arange(8) & 1
_SET_BITS, _BIT_COUNTS = np.argsort(-_BYTE_BITS, kind="stable").astype(np.int32), _BYTE_BITS.sum(axis=1)
_LEAST_ALPHA_TO_LIGHT = 253  # MuJoCo's alpha test, of 0.99.


@kernel
def open_all(target: Target) -> None:
    for block in range(len(target.opened)):
        open_painted(target, block)


@kernel
def has_ties(target: Target) -> bool:
    """Whether a triangle is exactly as near as the backdrop, so that the order of drawing decides."""
    for block in range(len(target.opened)):
        if target.opened[block]:
            drawn = load(target.samples, block * LANES) != 0
            if bits(drawn & (load(target.nearness, block * LANES) == backdrop_nearness(target, block))):
                return True
    return False


@kernel
def list_fragments(target: Target, fragments: Fragments) -> None:
    """One for each different triangle among each pixel's samples.

    Each sample's slot becomes its fragment's number, or -1.
    """
    left, bottom, right, top = target.window
    own_bit, pixels = 1 << (lane_numbers() & 3), lane_numbers() >> 2
    count = 0
    for row in range(bottom, top):
        for column in range(left, right):
            block = row * target.columns + column
            if not target.opened[np.uint64(block)]:
                continue
            at = block * LANES
            slots = load(target.samples, at)
            if not bits(slots != 0):
                store(target.samples, at, repeat(-1))
                continue
            if not bits((slots != pick(slots, pixels << 2)) | (slots == 0)):  # Every pixel is one fragment.
                store(fragments.slots, count, pick(slots, lane_numbers() << 2))
                store(fragments.places, count, place(column, row, lane_numbers(), 15))
                store(target.samples, at, pixels + count)
                count += 4
                continue
            coverage = own_bit | where(slots == partner(slots, 1), partner(own_bit, 1), 0)
            coverage |= where(slots == partner(slots, 2), partner(own_bit, 2), 0)
            coverage |= where(slots == partner(slots, 3), partner(own_bit, 3), 0)
            firsts = bits(((coverage & (own_bit - 1)) == 0) & (slots != 0))
            # The lanes before the first of each lane's fragment.
            earlier = ((coverage & (0 - coverage)) << (pixels << 2)) - 1
            store(target.samples, at, where(slots != 0, count_bits(earlier & firsts) + count, -1))
            places = place(column, row, pixels, coverage)
            for half in range(0, LANES, 8):
                sources = load(_SET_BITS, (firsts >> half & 255) * 8) + half
                store(fragments.slots, count, pick(slots, sources))
                store(fragments.places, count, pick(places, sources))
                count += _BIT_COUNTS[firsts >> half & 255]
    fragments.total[0] = count
    pad(fragments)


@kernel
def pad(fragments: Fragments) -> None:
    """Make the spare lanes after the last fragment safe to shade."""
    store(fragments.slots, fragments.total[0], repeat(FIRST_SLOT))
    store(fragments.places, fragments.total[0], repeat(0))


@kernel
def paint(target: Target, fragments: Fragments) -> None:
    """Replace the samples' fragment numbers with those fragments' colours."""
    for block in range(len(target.opened)):
        if not target.opened[block]:
            continue
        numbers = load(target.samples, block * LANES)
        drawn = bits(numbers >= 0)
        colours = repeat(0) if drawn == 0xFFFF else backdrop_colours(target, block)
        if drawn:
            first = lane(numbers, first_lane(drawn))  # A block's fragments follow each other.
            colours = where(numbers >= 0, pick(load(fragments.colours, first), numbers - first), colours)
        store(target.samples, block * LANES, colours)


@inlined
def _times(pair: Lanes, factor: Any) -> Lanes:
    """Two bytes times factor / 255, rounded."""
    product = pair * factor + 0x00800080
    return (product + (product >> 8 & EVEN_BYTES)) >> 8 & EVEN_BYTES


@inlined
def _sum(a: Any, b: Any) -> Lanes:
    """Of two split colours, stopping at white."""
    red_blue, green = a[0] + b[0], (a[1] & 255) + (b[1] & 255)
    return least(red_blue & 511, 255) | least(green, 255) << 8 | least(red_blue >> 16, 255) << 16


@kernel
def blend(target: Target, fragments: Fragments, spans: np.ndarray, additive: bool) -> None:
    """Lay on the fragments of each (start, end) in turn. They come in fours, a block at a time."""
    pixels = lane_numbers() >> 2
    for span in range(len(spans)):
        for first in range(spans[span, 0], spans[span, 1], 4):
            column, row = block_of(fragments.places[first])
            block = row * target.columns + column
            open_painted(target, block)
            colours, before = (
                pick(load(fragments.colours, first), pixels),
                load(target.samples, block * LANES),
            )
            covered = pick(load(fragments.places, first), pixels) >> (lane_numbers() & 3) & 1
            alpha = where(covered != 0, colours >> 24 & 255, 0)
            new, old = split(colours), split(before)
            new = _times(new[0], alpha), _times(new[1], alpha)
            if not additive:
                old = _times(old[0], 255 - alpha), _times(old[1], 255 - alpha)
            store(target.samples, block * LANES, _sum(new, old))


@kernel
def add_light(fragments: Fragments, share: np.ndarray) -> None:
    for at in range(0, fragments.total[0], LANES):
        extra = load(share, at)
        extra = where((extra >> 24 & 255) >= _LEAST_ALPHA_TO_LIGHT, extra, 0)
        store(fragments.colours, at, _sum(split(load(fragments.colours, at)), split(extra)))


@kernel
def add_samples(target: Target, source: Target) -> None:
    for block in range(len(source.opened)):
        if source.opened[block] and target.opened[block]:
            at = block * LANES
            store(target.samples, at, _sum(split(load(target.samples, at)), split(load(source.samples, at))))


@inlined
def _mean_of_four(pairs: Lanes) -> Lanes:
    pairs = pairs + partner(pairs, 1)
    return (pairs + partner(pairs, 2) + 0x00020002) >> 2 & EVEN_BYTES


@kernel
def resolve(target: Target, out: np.ndarray) -> None:
    """Average each opened pixel's samples into an upright (H, W, 3) picture with even sides."""
    top = len(out) - 1
    for row in range(len(out) // 2):
        for column in range(target.columns):
            block = row * target.columns + column
            if not target.opened[np.uint64(block)]:
                continue
            red_blue, green_alpha = split(load(target.samples, block * LANES))
            means = _mean_of_four(red_blue) | _mean_of_four(green_alpha) << 8
            for pixel in range(4):
                y, x = np.uint64(top - 2 * row - pixel // 2), np.uint64(2 * column + pixel % 2)
                for channel in range(3):
                    out[y, x, channel] = lane(means, 4 * pixel) >> 8 * channel
