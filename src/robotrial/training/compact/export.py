"""The actor as an ONNX graph that takes any number of observations."""

import copy
import warnings
from pathlib import Path
from typing import Any

import torch

from robotrial.data.names import STATE
from robotrial.models.checkpoints import is_depth_key
from robotrial.models.compact.policy import OUTPUTS, WORDS, Card
from robotrial.training.compact.actor import Actor

_OPSET = 17


def export(actor: Actor, card: Card, file: Path) -> None:
    pictures: list[Any] = [
        torch.zeros(1, *card.image_size) if is_depth_key(key) else torch.zeros(1, *card.image_size, 3).byte()
        for key in card.pictures
    ]
    state = torch.zeros(1, card.state_width) if card.state_width else None
    names = [*card.pictures, *[STATE] * bool(card.state_width), WORDS]
    # Tracing takes a fraction of a second, and torch.export ten. Every better epoch is exported.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            copy.deepcopy(actor).cpu(),
            (pictures, state, torch.zeros(1, len(card.vocabulary))),
            file,
            input_names=names,
            output_names=[*OUTPUTS],
            dynamic_axes={name: {0: "batch"} for name in (*names, *OUTPUTS)},
            opset_version=_OPSET,
            dynamo=False,
        )
