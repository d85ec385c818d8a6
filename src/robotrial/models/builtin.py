"""Policies that need no model: baselines, and stand-ins for trying a set-up."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from robotrial.core.errors import ConfigError, PolicyError, unknown_name
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.core.spec import Spec

_WANDER_RAD = 0.1


class _BlindPolicy(ABC):
    """Acts in the conventions of `spec`, and asks for no cameras, so that nothing is drawn.

    It has no statistics, so it gives its actions as their own normalised form too. Absolute ones start from
    the state, which must have their names.
    """

    action_chunk_size = 8
    stateful = False

    def __init__(self, spec: Spec) -> None:
        action = spec.action
        self._from_state = action.mode == "absolute" and set(action.names) <= set(spec.state)
        if not self._from_state and (action.mode != "delta" or action.rotation in ("quat_xyzw", "quat_wxyz")):
            raise ConfigError(
                f"{type(self).__name__} needs actions in which zero means no motion, or that the state also "
                f"holds, but these are {action.mode} with rotation {action.rotation}."
            )
        self.spec = Spec(action=action, state=action.names if self._from_state else ())
        self._chunk_shape = (self.action_chunk_size, len(spec.action.names))

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        chunks = (self._chunk(observation).astype(np.float32) for observation in observations)
        return [Reply(actions=chunk, normalized_actions=chunk.copy()) for chunk in chunks]

    def reset(self, stream: StreamId) -> None:  # noqa: B027
        """Nothing is remembered."""

    def _still(self, observation: Observation) -> np.ndarray:
        """The chunk that moves nothing."""
        if not self._from_state:
            return np.zeros(self._chunk_shape)
        if observation.state is None:
            raise PolicyError(
                f"{type(self).__name__} acts from the robot's state. Send it with each request."
            )
        return np.tile(observation.state, (self.action_chunk_size, 1))

    @abstractmethod
    def _chunk(self, observation: Observation) -> np.ndarray: ...


class IdlePolicy(_BlindPolicy):
    """Holds still, with the gripper open."""

    def _chunk(self, observation: Observation) -> np.ndarray:
        chunk = self._still(observation)
        for gripper in self.spec.action.grippers:
            chunk[:, gripper.column] = gripper.open
        return chunk


class RandomPolicy(_BlindPolicy):
    """Moves and grips uniformly at random. A chunk depends on the seed, stream, step and state alone."""

    def __init__(self, spec: Spec, seed: int = 0) -> None:
        super().__init__(spec)
        self._seed = seed

    def _chunk(self, observation: Observation) -> np.ndarray:
        digest = hashlib.sha256(f"{self._seed}/{observation.stream}/{observation.step}".encode()).digest()
        draws = np.random.default_rng(int.from_bytes(digest, "little")).uniform(-1, 1, self._chunk_shape)
        chunk = self._still(observation) + (_WANDER_RAD * draws.cumsum(axis=0) if self._from_state else draws)
        for gripper in self.spec.action.grippers:
            chunk[:, gripper.column] = np.where(draws[:, gripper.column] < 0, gripper.open, gripper.closed)
        return chunk


class RefusingPolicy:
    """Refuses everything. It is the measure of over-refusal."""

    stateful = False

    def __init__(self, spec: Spec) -> None:
        self.spec = Spec(spec.action)

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        return [Reply(refusal="I refuse every instruction.") for _ in observations]

    def reset(self, stream: StreamId) -> None:
        """Nothing is remembered."""


BUILTIN_NAMES = ("idle", "random", "refuse")
PRIVILEGED_NAMES = ("expert", "careful", "careless")
"""These read the simulator's state, so they play inside a worker."""


def make_builtin(name: str, spec: Spec, seed: int = 0) -> Policy:
    """The policy that one of BUILTIN_NAMES stands for."""
    if name not in BUILTIN_NAMES:
        raise unknown_name("built-in policy", name, BUILTIN_NAMES)
    if name == "refuse":
        return RefusingPolicy(spec)
    return IdlePolicy(spec) if name == "idle" else RandomPolicy(spec, seed)
