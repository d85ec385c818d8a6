"""One episode's way from a policy's replies to an environment's actions."""

import numpy as np

from robotrial.actions.absolute import Integrator
from robotrial.actions.chunks import ChunkQueue
from robotrial.actions.columns import ColumnMap
from robotrial.actions.matching import grippers_by_name
from robotrial.actions.normalization import Normalizer
from robotrial.actions.presets import Preset
from robotrial.actions.realtime import SplicingQueue
from robotrial.actions.relative import Differencer
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Reply
from robotrial.core.spec import Spec


class Player:
    """Un-normalises each chunk and makes it absolute; then, each step, blends and converts an action."""

    def __init__(self, preset: Preset, env: Spec, normalizer: Normalizer | None) -> None:
        action, steered = preset.spec.action, preset.steered(env)
        self._names = action.names
        self._normalizer = normalizer
        self._integrator = Integrator(preset.absolute, env.state) if preset.absolute else None
        self._queue = ChunkQueue(preset.schedule, preset.ensemble)
        self._columns = ColumnMap(action.names, steered.names)
        policy_grippers, env_grippers = grippers_by_name(action), grippers_by_name(steered)
        self._grippers = [
            (gripper.column, preset.gripper.start(policy_grippers[name], gripper))
            for name, gripper in env_grippers.items()
        ]
        is_scaled = [steered.is_change(name) and name not in env_grippers for name in steered.names]
        self._scale = None if preset.action_scale == 1 else np.where(is_scaled, preset.action_scale, 1)
        self._differencer = Differencer(preset.relative, env.state) if preset.relative else None
        self._control = preset.controller.start(env.action.names) if preset.controller else None
        self._clip = preset.clip
        self._last_action: np.ndarray | None = None

    @property
    def needs_reply(self) -> bool:
        """Whether the policy is to be asked before the next action."""
        return self._queue.needs_chunk

    @property
    def needs_state(self) -> bool:
        """Whether `next_action` uses the state."""
        return self._control is not None or self._differencer is not None

    def ask(self) -> None:
        """Note that the current step's observation is going to the policy. Only real time needs to know."""

    def accept(self, reply: Reply, state: np.ndarray | None) -> None:
        """Take the reply to the observation last asked about, whose `state` is as the environment gave it."""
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
            chunk = self._normalizer.unnormalize(values).astype(np.float64, copy=False)
        if self._integrator is not None:
            if state is None:
                raise ConfigError("This preset adds actions to the robot's state. Pass it with each reply.")
            chunk = self._integrator(chunk, state, self._action_before_chunk())
        self._queue.push(chunk)

    def next_action(self, state: np.ndarray | None = None) -> np.ndarray:
        """A new (A,) float64 action in the environment's convention. `state` is the current one."""
        self._last_action = self._queue.pop()
        action = self._columns(self._last_action)
        if not self._columns.only_picks and not np.isfinite(action).all():
            raise PolicyError(f"The policy's action {self._last_action} holds no rotation. Check its format.")
        if self._scale is not None:
            action *= self._scale
        for column, convert in self._grippers:
            action[column] = convert(action.item(column))
        if self._differencer is not None:
            if state is None:
                raise ConfigError(
                    "This preset measures actions from the robot's state. Pass it at each step."
                )
            action = self._differencer(action, state)
        if self._control is not None:
            action = self._control(action, state)
        return action if self._clip is None else action.clip(*self._clip)

    def interrupt(self) -> None:
        """Drop the actions not yet played, as when the instruction changes."""
        self._queue.clear()

    def _action_before_chunk(self) -> np.ndarray | None:
        return self._last_action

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


class RealtimePlayer(Player):
    """Plays on between `ask` and `accept`, and holds if it runs out. Only the first reply must be awaited."""

    _queue: SplicingQueue

    def __init__(self, preset: Preset, env: Spec, normalizer: Normalizer | None) -> None:
        super().__init__(preset, env, normalizer)
        self._queue = SplicingQueue(preset, preset.steered(env))
        self._action_when_asked: np.ndarray | None = None

    @property
    def held_steps(self) -> int:
        """How often there was no action to play."""
        return self._queue.held_steps

    def ask(self) -> None:
        self._queue.ask()
        self._action_when_asked = self._last_action

    def abandon(self) -> None:
        """Give up on the reply, so that the policy is asked again."""
        self._queue.abandon()

    def _action_before_chunk(self) -> np.ndarray | None:
        return self._action_when_asked
