"""From changes to targets. Peers measure changes from different bases, so the base is always named."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Base = Literal["last_action", "first_state", "current_state", "current_state_summed"]
_BASES = {
    "last_action": "summed up from the last action played",
    "first_state": "added to the episode's first state",
    "current_state": "added to the state at the start of their chunk",
    "current_state_summed": "summed up from the state at the start of their chunk",
}


@dataclass(frozen=True)
class ToAbsolute:
    """Adds a base to each row. `state` names, for each action column, the state value that it changes.

    A column named None, or past the end of `state`, is absolute already. StarVLA trains `delta` as
    `current_state_summed` and `rel` as `current_state`, which is openpi's rule too. Its client plays them as
    `last_action`, in which rows also add up, and `first_state`.
    """

    base: Base
    state: tuple[str | None, ...]

    def describe(self) -> str:
        return f"changes are {_BASES[self.base]}"


class Integrator:
    """One episode's `ToAbsolute`, for an environment whose state values are named `state_names`."""

    def __init__(self, step: ToAbsolute, state_names: tuple[str, ...]) -> None:
        self._base = step.base
        self._columns = [column for column, name in enumerate(step.state) if name is not None]
        self._sources = [state_names.index(name) for name in step.state if name is not None]
        self._first_state: np.ndarray | None = None

    def __call__(self, chunk: np.ndarray, state: np.ndarray, last_action: np.ndarray | None) -> np.ndarray:
        """A new (T, A) chunk of targets. `last_action` is None before the episode's first action."""
        base, changes = state[self._sources], chunk[:, self._columns]
        if self._first_state is None:
            self._first_state = base
        if self._base == "first_state":
            base = self._first_state
        elif self._base == "last_action" and last_action is not None:
            base = last_action[self._columns]
        if self._base in ("last_action", "current_state_summed"):
            changes = changes.cumsum(axis=0)
        targets = chunk.copy()
        targets[:, self._columns] = changes + base
        return targets
