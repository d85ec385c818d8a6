"""From targets to changes, for a policy that says where to be and an environment that takes steps."""

from dataclasses import dataclass, replace

import numpy as np

from robotrial.actions.columns import ColumnMap
from robotrial.actions.rotations import difference, find_rotations
from robotrial.core.errors import ConfigError
from robotrial.core.spec import ActionSpec


@dataclass(frozen=True)
class ToRelative:
    """For each of the environment's first action columns: the `state` value that it changes, and by how
    much an action of 1 changes it. The policy's columns are named after those values.
    """

    state: tuple[str, ...]
    unit: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.unit) != len(self.state) or min(self.unit, default=0) <= 0:
            raise ConfigError("Give relative.unit a number above 0 for each name in relative.state.")

    def targets(self, env: ActionSpec, units: str) -> ActionSpec:
        """The actions that become `env`'s."""
        names = (*self.state, *env.names[len(self.state) :])
        return replace(env, names=names, mode="absolute", units=units, except_for=())

    def describe(self) -> str:
        return "each is played as the change from the state at its step"


class Differencer:
    """A `ToRelative`, for an environment whose state values are named `state_names`."""

    def __init__(self, step: ToRelative, state_names: tuple[str, ...]) -> None:
        self._present, self._unit = ColumnMap(state_names, step.state), np.array(step.unit)
        self._rotations = find_rotations(step.state).values()

    def __call__(self, target: np.ndarray, state: np.ndarray) -> np.ndarray:
        """A new (A,) action. A rotation's change is about the world's axes."""
        present = self._present(state.astype(np.float64))
        change = target[: len(present)] - present
        for form, columns in self._rotations:
            change[columns] = difference(present[columns], target[columns], form)
        return np.concatenate([change / self._unit, target[len(present) :]])
