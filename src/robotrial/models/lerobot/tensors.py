"""Arrays as LeRobot's models take them, alike in training and serving; and noise that is each row's own."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

_DRAWS = {
    **dict.fromkeys((torch.randn, torch.randn_like, torch.normal), torch.randn),
    **dict.fromkeys((torch.rand, torch.rand_like), torch.rand),
}


def as_tensors(batch: Mapping[str, Any], pictures: Collection[str], device: str) -> dict[str, Any]:
    """Pictures become (..., 3, H, W) from 0 to 1. Depth is grey in all three, as backbones are for colour."""
    tensors = dict(batch)
    for key, value in batch.items():
        if isinstance(value, np.ndarray):
            dtype = torch.float32 if value.dtype == np.float64 else None  # Which Apple's GPUs lack.
            tensors[key] = tensor = torch.from_numpy(value).to(device, dtype)
            if key in pictures and value.dtype == np.uint8:
                tensors[key] = tensor.movedim(-1, -3).contiguous() / 255
            elif key in pictures:
                tensors[key] = torch.stack([tensor] * 3, dim=-3)
    return tensors


class RowNoise(TorchFunctionMode):  # type: ignore[misc]
    """In this block, each row of a batch draws what it would alone after `torch.manual_seed` with its seed.

    LeRobot takes a first noise as an argument, but DDPM draws more at each of its steps.
    """

    def __init__(self, seeds: Sequence[int]) -> None:
        super().__init__()
        self._generators = [torch.Generator().manual_seed(seed) for seed in seeds]

    def __torch_function__(self, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        result = function(*arguments, **(keywords or {}))
        if (draw := _DRAWS.get(function)) is None or result.shape[:1] != (len(self._generators),):
            return result
        rows = torch.stack([draw(result.shape[1:], generator=each) for each in self._generators]).to(result)
        if function is torch.normal:
            moments = dict(zip(("mean", "std"), arguments, strict=False)) | (keywords or {})
            return rows * moments.get("std", 1) + moments.get("mean", 0)
        return rows
