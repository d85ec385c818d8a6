"""Where a reflection shows: on the samples that see the mirror's upper face."""

import numpy as np

from robotrial.render.cpu.jit import kernel
from robotrial.render.cpu.lanes import LANES, bits, first_lane, lane, load, repeat, store, where
from robotrial.render.cpu.target import Target


@kernel
def open_mirror(
    target: Target, slots: tuple[int, int], listed: np.ndarray, normals: np.ndarray, ceiling: np.ndarray
) -> tuple[int, int, int, int]:
    """Set `ceiling` to the mirror's nearness where it shows, given its `slots`. Returns that window."""
    left, bottom, right, top = target.window[2], target.window[3], 0, 0
    for row in range(target.window[3]):
        for column in range(target.window[2]):
            block = row * target.columns + column
            at = block * LANES
            seen, limit = load(target.samples, at), repeat(-1.0)
            remaining = bits((seen >= slots[0]) & (seen < slots[1])) if target.opened[block] else 0
            while remaining:
                slot = lane(seen, first_lane(remaining))
                remaining &= ~bits(seen == slot)
                if normals[listed[slot], 2] > 0.5:
                    limit = where(seen == slot, load(target.nearness, at), limit)
                    left, bottom, right, top = (
                        min(left, column),
                        min(bottom, row),
                        max(right, column + 1),
                        row + 1,
                    )
            store(ceiling, at, limit)
    return left, bottom, right, top
