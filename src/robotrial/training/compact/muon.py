"""Muon for the hidden matrices and Adam for the rest, as one optimiser.

torch's own Muon takes no convolutions, and always works in bfloat16, which is slow on a CPU that lacks it.
"""

from collections import defaultdict
from typing import Any

import torch

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ROUNDS = 4


class Muon(torch.optim.AdamW):  # type: ignore[misc]
    """The first group is the `matrices`."""

    def __init__(self, matrices: list[Any], others: list[Any], weight_decay: float, dtype: Any) -> None:
        groups = [{"params": matrices, "weight_decay": weight_decay}, {"params": others, "weight_decay": 0.0}]
        super().__init__(groups, betas=(0.9, 0.99), fused=True)
        self._dtype = dtype

    def step(self, closure: None = None) -> None:
        group, by_shape = self.param_groups[0], defaultdict(list)
        with torch.no_grad():
            for weight in group["params"]:
                if not self.state[weight]:
                    self.state[weight] = {"momentum": torch.zeros_like(weight), "step": torch.zeros(())}
                momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
                by_shape[weight.shape].append((weight, weight.grad.lerp_(momentum, _MOMENTUM).flatten(1)))
                weight.grad = None  # So that Adam passes it by.
            for shape, alike in by_shape.items():
                updates = _orthogonal(torch.stack([update for _, update in alike]).to(self._dtype))
                for (weight, _), update in zip(alike, updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.add_(update.reshape(shape), alpha=-group["lr"])
        super().step()


def _orthogonal(matrices: Any) -> Any:
    """(N, R, C) with every singular value brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    first, third, fifth = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_ROUNDS):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(gram, gram, gram, beta=third, alpha=fifth), matrices, beta=first
        )
    return matrices
