"""LeRobot's `select_action`, for many episodes at once.

A LeRobot policy remembers one batch of episodes that start and step together. Ours come and go, so what it
would remember is kept for each stream, and handed in with each frame.
"""

from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch

from robotrial.data.names import ACTION
from robotrial.models.inputs import Frame
from robotrial.models.lerobot.tensors import RowNoise, as_tensors


@dataclass(frozen=True, eq=False)
class Model:
    """`pictures` are the keys that hold one."""

    policy: Any
    preprocessor: Any
    postprocessor: Any
    pictures: Collection[str]

    def prepare(self, frames: Sequence[Frame]) -> dict[str, Any]:
        batch = {key: [frame[key] for frame in frames] for key in frames[0]}
        arrays = {key: values if key == "task" else np.stack(values) for key, values in batch.items()}
        return self.preprocessor(as_tensors(arrays, self.pictures, self.policy.config.device))

    def finish(self, actions: Any) -> np.ndarray:
        """In the dataset's units."""
        return self.postprocessor(actions.float()).cpu().numpy()

    def chunk(self, batch: dict[str, Any]) -> Any:
        """(B, T, A), normalised."""
        return _actions(self.policy.predict_action_chunk(batch))

    def chunk_after(self, history: Sequence[dict[str, Any]]) -> Any:
        """The (B, T, A) actions that `select_action` queues, having seen these batches in turn."""
        policy = self.policy
        policy.reset()
        for earlier in history[:-1]:
            policy._queues[ACTION].append(None)  # With an action queued, it only remembers what it is shown.
            policy.select_action(earlier)
        return torch.stack([policy.select_action(history[-1]), *policy._queues[ACTION]], dim=1)


@dataclass(frozen=True, eq=False)
class Turn:
    """One stream's part of a call. `memory` is what its last turn left, or None."""

    frame: Frame
    seed: int
    memory: Any


class Player(Protocol):
    rows: int
    remembers: bool
    changes_memory: bool
    """Whether it changes the memory that it is given, so that a turn cannot be taken again."""

    def play(self, turns: Sequence[Turn]) -> list[tuple[np.ndarray, Any]]:
        """For each, (rows, A) actions and its new memory."""


class Chunks:
    """`select_action` looks at nothing while it has actions queued, so those can all be sent at once."""

    remembers = changes_memory = False

    def __init__(self, model: Model) -> None:
        config = model.policy.config
        self._model, self.rows = model, getattr(config, "n_action_steps", config.chunk_size)

    def play(self, turns: Sequence[Turn]) -> list[tuple[np.ndarray, Any]]:
        batch = self._model.prepare([turn.frame for turn in turns])
        with RowNoise([turn.seed for turn in turns]):
            chunks = self._model.chunk(batch)
        return [(chunk, None) for chunk in self._model.finish(chunks[:, : self.rows])]


class Ensembles:
    """ACT's temporal ensembling, by a copy of its own ensembler for each stream."""

    rows, remembers, changes_memory = 1, True, False

    def __init__(self, model: Model) -> None:
        self._model = model

    def play(self, turns: Sequence[Turn]) -> list[tuple[np.ndarray, Any]]:
        model = self._model
        chunks = model.chunk(model.prepare([turn.frame for turn in turns]))
        ensemblers = [deepcopy(turn.memory or model.policy.temporal_ensembler) for turn in turns]
        actions = [each.update(chunk[None]) for each, chunk in zip(ensemblers, chunks, strict=True)]
        return list(zip(model.finish(torch.stack(actions)), ensemblers, strict=True))


class Histories:
    """Diffusion sees the last few steps. So it is asked at each, and mostly answers from a queue."""

    rows, remembers, changes_memory = 1, True, False

    def __init__(self, model: Model) -> None:
        self._model, self._steps = model, model.policy.config.n_obs_steps

    def play(self, turns: Sequence[Turn]) -> list[tuple[np.ndarray, Any]]:
        model = self._model
        memories = [turn.memory or ([turn.frame] * self._steps, ()) for turn in turns]
        histories = [[*frames[1:], turn.frame] for turn, (frames, _) in zip(turns, memories, strict=True)]
        queues: list[Any] = [queued for _, queued in memories]
        if due := [index for index, queued in enumerate(queues) if not len(queued)]:
            batches = [model.prepare([histories[index][age] for index in due]) for age in range(self._steps)]
            with RowNoise([turns[index].seed for index in due]):
                chunks = model.chunk_after(batches)
            for index, chunk in zip(due, model.finish(chunks), strict=True):
                queues[index] = chunk
        return [(queued[:1], (frames, queued[1:])) for frames, queued in zip(histories, queues, strict=True)]


class Copies:
    """Any other policy: each stream has a copy that shares the weights, and is asked alone at each step."""

    rows, remembers, changes_memory = 1, True, True

    def __init__(self, model: Model) -> None:
        self._model = model

    def play(self, turns: Sequence[Turn]) -> list[tuple[np.ndarray, Any]]:
        played = []
        for turn in turns:
            model = turn.memory or self._copy()
            with torch.random.fork_rng():
                torch.manual_seed(turn.seed)
                action = _actions(model.policy.select_action(model.prepare([turn.frame])))
            played.append((model.finish(action), model))
        return played

    def _copy(self) -> Model:
        from lerobot.processor.relative_action_processor import bind_relative_anchor

        policy = self._model.policy
        shared = {id(tensor): tensor for tensor in (*policy.parameters(), *policy.buffers())}
        model = deepcopy(self._model, shared)
        model.policy.reset()
        bind_relative_anchor(model.policy, model.preprocessor)
        return model


def choose_player(model: Model) -> Player:
    policy, family = model.policy, model.policy.config.type.removeprefix("custom_")
    if family == "diffusion":
        return Histories(model)
    if family == "act":
        return Chunks(model) if policy.config.temporal_ensemble_coeff is None else Ensembles(model)
    try:
        policy.chunk_inference_spec()  # LeRobot's own word on whether a chunk needs anything but one frame.
    except (ValueError, NotImplementedError):
        return Copies(model)
    return Chunks(model)


def _actions(output: Any) -> Any:
    """Policies that also give text or pictures wrap their actions."""
    return output if torch.is_tensor(output) else output[ACTION]
