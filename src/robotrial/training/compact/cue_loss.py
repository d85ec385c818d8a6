"""Learning from a dataset's cues, which teaches the eyes far sooner than actions alone do."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.nn import functional

from robotrial.data.cues import CUES, HELD, OFFSET, PLACE, PRESENT, SLOTS
from robotrial.data.names import camera_of
from robotrial.data.schema import Schema
from robotrial.training.compact.network import STRIDE, Thought, cell_centres

_NEAR_M = 0.05
"""Offsets count in full within this, and ever less beyond it."""
_MAP_WEIGHT = 0.1


class CueLoss:
    def __init__(self, schema: Schema, pictures: Sequence[str], size: tuple[int, int], device: str) -> None:
        assert schema.spec
        self._cameras = [schema.spec.cameras.index(camera_of(key)) for key in pictures]
        self._widths = [schema.features[key].shape[0] for key in (OFFSET, HELD)]
        self.width = sum(self._widths)
        self._centres = cell_centres(size).to(device)
        self._cell = 2 * STRIDE / torch.tensor(size[::-1], device=device)

    @staticmethod
    def suits(schema: Schema) -> bool:
        return schema.spec is not None and set(CUES) <= set(schema.features)

    def __call__(self, thought: Thought, cues: Mapping[str, Any]) -> Any:
        offsets, held = thought.cues.split(self._widths, dim=1)
        errors = (offsets - torch.asinh(cues[OFFSET] / _NEAR_M)).abs().unflatten(1, (SLOTS, -1)).mean(dim=2)
        loss = (errors * cues[PRESENT]).sum() / cues[PRESENT].sum().clamp(min=1)
        loss += functional.binary_cross_entropy_with_logits(held, cues[HELD])
        places = cues[PLACE].unflatten(1, (-1, SLOTS, 2))
        for camera, maps in zip(self._cameras, thought.maps, strict=True):
            # A place is shared among its four cells, so that the map's mean is the place.
            shares = (
                (1 - (places[:, camera, :, None] - self._centres).abs() / self._cell).clamp(min=0).prod(dim=3)
            )
            loss -= _MAP_WEIGHT * (shares * maps[:, :SLOTS]).sum() / shares.sum().clamp(min=1)
        return loss
