"""A compact checkpoint: `model.onnx`, and `compact.json`, which says how to feed it.

The graph holds its own statistics. It takes each picture, the state and the instruction's bag of pieces, and
gives `actions` in the robot's units and `verdict`, whose largest score is 0 to act or a reason's number.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited
from robotrial.core.hydra_yaml import HydraConfig
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.core.spec import Spec
from robotrial.data.names import STATE, camera_of
from robotrial.models.checkpoints import CARD, GRAPH, MAX_JSON_BYTES, Record, name_checkpoint
from robotrial.models.compact.words import Vocabulary
from robotrial.models.inputs import DEPTH_OVERRIDES, Inputs, Picture, unrecorded_depth

logger = logging.getLogger(__name__)

WORDS, OUTPUTS = "words", ("actions", "verdict")
_MAX_GRAPH_BYTES = 1 << 30


@dataclass(frozen=True)
class Card:
    """`pictures` are feature keys, each shown at (H, W) `image_size`. A reply has `action_steps` rows."""

    pictures: tuple[str, ...]
    image_size: tuple[int, int]
    state_width: int
    action_width: int
    action_steps: int
    vocabulary: tuple[str, ...]
    refusals: tuple[str, ...]
    format: Literal[1] = 1


class CompactCheckpoint:
    def __init__(self, folder: Path, record: Record, overrides: Sequence[str] = ()) -> None:
        changes = HydraConfig(None, overrides).load(dict[str, Any])
        settable = () if all(record.depth.values()) else DEPTH_OVERRIDES
        if unknown := [key for key in changes if key not in settable]:
            raise ConfigError(
                f"{folder} is a compact policy, which has no {unknown[0]} to set. Leave it out."
            )
        self._overrides, self._unrecorded = overrides, unrecorded_depth(**changes)
        try:
            card = msgspec.json.decode(read_limited(folder / CARD, MAX_JSON_BYTES), type=Card)
        except msgspec.DecodeError as error:
            raise ConfigError(
                f"{folder / CARD} cannot be read: {error}. Copy it again from the run."
            ) from None
        depths = {key: mapping or self._unrecorded for key, mapping in record.depth.items()}
        pictures = tuple(
            Picture(key, camera_of(key), card.image_size, depths.get(key)) for key in card.pictures
        )
        self.folder, self.record, self.card = folder, record, card
        self.inputs = Inputs(pictures, card.state_width, card.action_width)

    def load(self, inputs: Inputs, spec: Spec | None) -> "CompactPolicy":
        inputs.warn_of_unrecorded(self._unrecorded)
        name = name_checkpoint(self.folder, self._overrides)
        return CompactPolicy(self.folder, self.card, inputs, spec, name)


class CompactPolicy:
    """It remembers nothing, and runs on one thread: a request takes about a millisecond."""

    stateful = False

    def __init__(self, folder: Path, card: Card, inputs: Inputs, spec: Spec | None, name: str) -> None:
        import onnxruntime

        self.name, self.spec, self.action_chunk_size = name, spec, card.action_steps
        self._card, self._inputs, self._vocabulary = card, inputs, Vocabulary(card.vocabulary)
        self._warns = any(card.vocabulary)
        options, graph = onnxruntime.SessionOptions(), read_limited(folder / GRAPH, _MAX_GRAPH_BYTES)
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no base class.
            raise ConfigError(
                f"{folder / GRAPH} cannot be loaded: {error}. Copy it again from the run."
            ) from None
        found = {each.name: each.shape[1:] for each in self._session.get_inputs()}
        wanted = {each.key: [*card.image_size, *[3] * (not each.depth)] for each in inputs.pictures}
        wanted |= {WORDS: [len(card.vocabulary)]} | ({STATE: [card.state_width]} if card.state_width else {})
        if found != wanted:
            raise ConfigError(
                f"{folder / GRAPH} takes {found}, but {CARD} says {wanted}. Copy both from one run."
            )

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        frames = [*map(self._inputs.read, observations)]
        feed = {key: np.stack([frame[key] for frame in frames]) for key in frames[0] if key != "task"}
        feed[WORDS] = self._vocabulary.bags([frame["task"] for frame in frames])
        self._warn_of_strange_words(observations, feed[WORDS])
        chunks, verdicts = self._session.run(OUTPUTS, feed)
        return [
            Reply(refusal=self._card.refusals[verdict - 1])
            if verdict
            else Reply(chunk[: self.action_chunk_size])
            for chunk, verdict in zip(chunks, verdicts.argmax(axis=1), strict=True)
        ]

    def reset(self, stream: StreamId) -> None:
        """Nothing is remembered."""

    def _warn_of_strange_words(self, observations: Sequence[Observation], bags: np.ndarray) -> None:
        for seen, bag in zip(observations, bags, strict=True):
            if self._warns and not bag.any() and not seen.metadata.get("warm_up"):
                self._warns = False
                logger.warning(
                    "%s knows no word of %.80r, so it is told nothing.", self.name, seen.instruction
                )
