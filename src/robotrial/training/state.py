"""All that resuming needs, in one safetensors file: it is replaced in one move, and nothing is pickled.

There is no random state or schedule in it, since both follow from the seed and the step.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from robotrial.core.errors import ConfigError
from robotrial.training.progress import TrainingProgress

STATE = "learning_state.safetensors"


@dataclass(frozen=True)
class Bookmark:
    """`scaler` is the state of float16's gradient scaler, if there is one."""

    progress: TrainingProgress
    history_bytes: int
    scaler: dict[str, Any] | None
    format: Literal[1] = 1


def save_state(file: Path, network: Any, optimizer: Any, bookmark: Bookmark) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in _distinct(network).items()}
    for index, values in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": torch.as_tensor(value) for name, value in values.items()}
    packed = {name: tensor.detach().contiguous() for name, tensor in tensors.items()}
    save_file(packed, file, {"bookmark": msgspec.json.encode(bookmark).decode()})


def load_state(file: Path, network: Any, optimizer: Any) -> Bookmark:
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    moments: dict[int, dict[str, Any]] = {}
    try:
        with safe_open(file, framework="pt") as saved, torch.no_grad():
            for name, tensor in _distinct(network).items():
                tensor.copy_(saved.get_tensor(f"network/{name}"))
            for key in filter(lambda key: key.startswith("optimizer/"), saved.keys()):
                _, index, name = key.split("/")
                value, parameter = saved.get_tensor(key), parameters[int(index)]
                # Fused optimisers take a moment to be laid out as its parameter is.
                layout = torch.empty_like(parameter if value.shape == parameter.shape else value)
                moments.setdefault(int(index), {})[name] = layout.copy_(value)
            bookmark = msgspec.json.decode(saved.metadata()["bookmark"], type=Bookmark)
    except (SafetensorError, msgspec.DecodeError, LookupError, TypeError, RuntimeError) as error:
        raise ConfigError(
            f"{file} is damaged, or is not this model's: {error}. Restore it, or start a new run."
        ) from None
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return bookmark


def _distinct(network: Any) -> dict[str, Any]:
    """Tied weights, under one of their names."""
    by_identity = {id(tensor): (name, tensor) for name, tensor in network.state_dict(keep_vars=True).items()}
    return dict(by_identity.values())
