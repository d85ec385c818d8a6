"""The network between raw observations and the robot's own actions. This is what is exported."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from robotrial.training.compact.network import Network, Thought
from robotrial.training.statistics import column_statistics

_LEAST_SHARE = 0.1
"""Of the widest column's spread. An arm that hardly moves would otherwise have its noise magnified."""
_LEAST_JOINT_SHARE = 0.01
"""Of the widest joint's range. An idle arm trembles, and rests a little elsewhere on another day."""


class Actor(torch.nn.Module):  # type: ignore[misc]
    """Absolute actions that the state also holds are learned as offsets from it, which are small."""

    def __init__(
        self,
        network: Network,
        states: np.ndarray,
        actions: np.ndarray,
        from_state: np.ndarray,
        offsets: np.ndarray,
    ) -> None:
        """(N, S) `states`, (N, A) `actions`, the (S, A) 0s and 1s `from_state`, and (M, T, A) `offsets`."""
        super().__init__()
        self.network = network
        state = column_statistics(states) if states.size else {"mean": np.zeros(0), "std": np.ones(0)}
        joints = from_state.any(axis=1)
        least = _LEAST_JOINT_SHARE * np.ptp(states, axis=0).max(where=joints, initial=0)
        spread = offsets.std(axis=0)
        buffers = {
            "state_mean": state["mean"],
            "state_spread": np.maximum(state["std"], least * joints),
            "from_state": from_state,
            "offset_mean": offsets.mean(axis=0),
            "offset_spread": np.maximum(spread, _LEAST_SHARE * spread.max(axis=1, keepdims=True)) + 1e-6,
            "lowest": actions.min(axis=0),
            "highest": actions.max(axis=0),
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))

    def think(self, pictures: Sequence[Any], state: Any, bags: Any, dtype: Any = torch.float32) -> Thought:
        """Colour is (B, H, W, 3) uint8, and depth (B, H, W) from 0 to 1. The layers work in `dtype`."""
        scaled = [
            (each.to(dtype) - 128) / 64 if each.dtype == torch.uint8 else (4 * each[..., None] - 2).to(dtype)
            for each in pictures
        ]
        state = None if state is None else (state - self.state_mean) / self.state_spread
        with torch.autocast(bags.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            return self.network([each.permute(0, 3, 1, 2) for each in scaled], state, bags)

    def normalized(self, actions: Any, state: Any) -> Any:
        return (actions - self._origin(state)) / self.offset_spread

    def forward(self, pictures: Sequence[Any], state: Any, bags: Any) -> tuple[Any, Any]:
        """(B, T, A) actions, never beyond those it was taught; and the verdict's scores."""
        thought = self.think(pictures, state, bags)
        actions = thought.chunk * self.offset_spread + self._origin(state)
        return actions.clamp(self.lowest, self.highest), thought.verdict

    def _origin(self, state: Any) -> Any:
        return self.offset_mean if state is None else self.offset_mean + (state @ self.from_state)[:, None]
