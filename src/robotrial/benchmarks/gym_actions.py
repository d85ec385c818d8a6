"""A policy's row of numbers as an action of a Gymnasium space.

A choice takes a column for each option, and the highest is played. Unlike an option's number, such columns
keep their meaning when they are normalised, blended or drawn at random.
"""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space, flatdim

from robotrial.core.errors import ConfigError


def column_names(space: Space[Any]) -> tuple[str, ...]:
    if not isinstance(space, Box | Discrete | MultiDiscrete):
        raise ConfigError(
            f"The environment's action space is {space}, but a policy's action is a row of numbers. Give it "
            "a Box, Discrete or MultiDiscrete: a gymnasium.ActionWrapper can turn those into its actions."
        )
    kind = "action" if isinstance(space, Box) else "choice"
    return tuple(f"{kind}_{column}" for column in range(flatdim(space)))


def action_in(space: Any, row: np.ndarray) -> Any:
    if isinstance(space, Discrete):
        return int(space.start + row.argmax())
    if isinstance(space, MultiDiscrete):
        choices = [scores.argmax() for scores in np.split(row, space.nvec.cumsum()[:-1])]
        row = space.start.ravel() + choices
    elif space.dtype.kind != "f":
        row = row.round()
    return row.astype(space.dtype).reshape(space.shape)


def idle_action(space: Any) -> Any:
    """The nearest to zeros, or the first option."""
    action = action_in(space, np.zeros(flatdim(space)))
    return action.clip(space.low, space.high) if isinstance(space, Box) else action
