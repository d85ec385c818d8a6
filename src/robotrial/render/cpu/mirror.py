"""Where a reflection shows: on the samples that see the mirror's upper face."""

import numpy as np

from robotrial.render.cpu.jit import kernel
from robotrial.render.cpu.lanes import LANES, repeat, store
from robotrial.render.cpu.target import Fragments, Target, block_of, first_sample


@kernel
def open_mirror(
    target: Target,
    fragments: Fragments,
    slots: tuple[int, int],
    listed: np.ndarray,
    normals: np.ndarray,
    ceiling: np.ndarray,
) -> tuple[int, int, int, int]:
    """Set `ceiling` to the mirror's nearness where it shows, given its `slots`. Returns that window."""
    left, bottom, right, top = target.window[2], target.window[3], 0, 0
    for at in range(0, len(ceiling), LANES):
        store(ceiling, at, repeat(-1.0))
    for number in range(fragments.total[0]):
        slot, place = fragments.slots[number], fragments.places[number]
        if slots[0] <= slot < slots[1] and normals[listed[slot], 2] > 0.5:
            column, row = block_of(place)
            left, bottom, right, top = (
                min(left, column),
                min(bottom, row),
                max(right, column + 1),
                max(top, row + 1),
            )
            at = first_sample(target, place)
            for sample in range(4):
                if place >> sample & 1:
                    ceiling[at + sample] = target.nearness[at + sample]
    return left, bottom, right, top
