"""One episode's way from a policy's replies to an environment's actions."""

import numpy as np

from robotrial.actions.absolute import Integrator
from robotrial.actions.chunks import ChunkQueue
from robotrial.actions.matching import grippers_by_name
from robotrial.actions.normalization import Normalizer
from robotrial.actions.presets import Preset
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Reply
from robotrial.core.spec import Spec


class Player:
    """Un-normalises each chunk and makes it absolute; then, each step, blends and converts an action."""

    def __init__(self, preset: Preset, env: Spec, normalizer: Normalizer | None) -> None:
        names = preset.spec.action.names
        self._names = names
        self._normalizer = normalizer
        self._integrator = Integrator(preset.absolute, env.state) if preset.absolute else None
        self._queue = ChunkQueue(preset.schedule, preset.ensemble)
        self._env_order = np.array([names.index(name) for name in env.action.names])
        policy_grippers = grippers_by_name(preset.spec)
        self._grippers = [
            (gripper.column, preset.gripper.start(policy_grippers[name], gripper))
            for name, gripper in grippers_by_name(env).items()
        ]
        self._last_action: np.ndarray | None = None

    @property
    def needs_reply(self) -> bool:
        """Whether the policy must be asked before the next action."""
        return self._queue.needs_chunk

    def accept(self, reply: Reply, state: np.ndarray | None) -> None:
        """Take the reply to the current step's observation, whose `state` is as the environment gave it."""
        if reply.actions is not None:
            chunk = self._checked(reply.actions, "actions").astype(np.float64)
        elif reply.normalized_actions is None:
            raise PolicyError("The policy's reply has neither `actions` nor `normalized_actions`.")
        elif self._normalizer is None:
            raise ConfigError(
                "The policy sent only `normalized_actions`, which need its training statistics to be played. "
                "Pass --checkpoint with its run folder, and --norm-mode if that does not tell the mode."
            )
        else:
            # Models of openpi's kind pad every robot's actions to one width.
            padded = self._normalizer.normalization.rule == "openpi"
            values = self._checked(reply.normalized_actions, "normalized_actions", padded)
            chunk = self._normalizer.unnormalize(values)
        if self._integrator is not None:
            if state is None:
                raise ConfigError("This preset adds actions to the robot's state. Pass it with each reply.")
            chunk = self._integrator(chunk, state, self._last_action)
        self._queue.push(chunk)

    def next_action(self) -> np.ndarray:
        """A new (A,) float64 action in the environment's convention."""
        self._last_action = self._queue.pop()
        action = self._last_action[self._env_order]
        for column, convert in self._grippers:
            action[column] = convert(action.item(column))
        return action

    def interrupt(self) -> None:
        """Drop the actions not yet played, as when the instruction changes."""
        self._queue.clear()

    def _checked(self, chunk: np.ndarray, key: str, padded: bool = False) -> np.ndarray:
        width = len(self._names)
        if chunk.dtype.kind not in "fiu":
            raise PolicyError(f"The policy's `{key}` hold {chunk.dtype} values, but actions are numbers.")
        if chunk.ndim == 2 and padded:
            chunk = chunk[:, :width]
        if chunk.ndim != 2 or chunk.shape[1] != width or not len(chunk):
            raise PolicyError(
                f"The policy's `{key}` have shape {chunk.shape}, but a chunk is (T, {width}): one or more "
                f"rows of {', '.join(self._names)}. Check that the model and the preset are this robot's."
            )
        if not np.isfinite(chunk).all():
            row, column = np.argwhere(~np.isfinite(chunk))[0]
            value = "NaN" if np.isnan(chunk[row, column]) else "infinity"
            raise PolicyError(
                f"The policy's `{key}` hold {value} in row {row}, at {self._names[column]}. "
                "Check the model's weights and precision."
            )
        return chunk
