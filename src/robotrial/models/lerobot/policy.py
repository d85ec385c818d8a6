"""A LeRobot checkpoint as a Policy."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.core.spec import Spec
from robotrial.models.inputs import Inputs
from robotrial.models.lerobot.players import Model, Turn, choose_player


def seed_of(observation: Observation) -> int:
    """So an episode plays the same alone, in any batch, and when it is resumed."""
    return zlib.crc32(f"{observation.stream}/{observation.step}".encode())


@dataclass(frozen=True, eq=False)
class _LastTurn:
    step: int
    before: Any
    after: Any


class LeRobotPolicy:
    """A step that is shown again replaces its first showing, so a batch that fails can be tried in parts."""

    def __init__(self, model: Model, inputs: Inputs, spec: Spec | None, name: str) -> None:
        self.spec, self.name = spec, name
        self._inputs, self._player = inputs, choose_player(model)
        self._config = model.policy.config
        self.action_chunk_size = self._player.rows
        self.stateful = self._player.remembers
        self.can_repeat = not self._player.changes_memory
        self._last_turns: dict[StreamId, _LastTurn] = {}

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        if not observations:
            return []
        if self.stateful and len({each.stream for each in observations}) < len(observations):
            return [reply for each in observations for reply in self.infer([each])]
        turns = [Turn(self._inputs.read(each), seed_of(each), self._memory(each)) for each in observations]
        device_type = torch.device(self._config.device).type
        try:
            with (
                torch.no_grad(),
                torch.autocast(device_type, enabled=self._config.use_amp and device_type == "cuda"),
            ):
                played = self._player.play(turns)
        except Exception as error:
            raise PolicyError(f"{self._config.type} raised {type(error).__name__}: {error}") from error
        if self.stateful:
            for observation, turn, (_, memory) in zip(observations, turns, played, strict=True):
                self._last_turns[observation.stream] = _LastTurn(observation.step, turn.memory, memory)
        return [Reply(actions=actions) for actions, _ in played]

    def reset(self, stream: StreamId) -> None:
        self._last_turns.pop(stream, None)

    def _memory(self, observation: Observation) -> Any:
        last = self._last_turns.get(observation.stream)
        if last is None or observation.step < last.step:
            return None
        return last.before if observation.step == last.step and self.can_repeat else last.after
