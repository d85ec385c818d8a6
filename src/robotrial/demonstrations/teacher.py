"""The expert, jostled now and then, so that its demonstrations show how to recover.

What is recorded is always the action that the expert wanted, and never the jostle.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.core.spec import ActionSpec

_JOSTLES_PER_S = 0.5
_JOSTLE_STEPS = 3
_HAND_SPREAD = (0.3, 0.3, 0.2, 0.1, 0.1, 0.15, 0)
"""A step's standard deviation, as a share of a full action: 15 mm sideways."""
_JOINT_SPREAD_RAD = 0.03

OnStep = Callable[[Observation, np.ndarray], None]


class Teacher:
    """Plays one episode. `on_step` gets each observation and the expert's action. `disturbance` 0 is none."""

    def __init__(
        self, expert: Policy, action: ActionSpec, disturbance: float, seed: int, on_step: OnStep
    ) -> None:
        self.spec, self._expert, self._on_step = expert.spec, expert, on_step
        self._random = np.random.default_rng(seed)
        spread = np.full(len(action.names), _JOINT_SPREAD_RAD if action.mode == "absolute" else _HAND_SPREAD)
        spread[[gripper.column for gripper in action.grippers]] = 0
        self._spread, self._chance = disturbance * spread, _JOSTLES_PER_S / action.control_hz
        self._jostle, self._steps_left = np.zeros_like(spread), 0

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        (reply,) = self._expert.infer(observations)
        if reply.notices:
            raise PolicyError(" ".join(reply.notices))
        if reply.actions is None:
            return [reply]
        self._on_step(observations[0], reply.actions[0])
        if not self._steps_left and self._random.random() < self._chance:
            self._jostle, self._steps_left = self._random.normal(0, self._spread), _JOSTLE_STEPS
        if not self._steps_left:
            return [reply]
        self._steps_left -= 1
        return [replace(reply, actions=reply.actions + self._jostle)]

    def reset(self, stream: StreamId) -> None:
        self._expert.reset(stream)
