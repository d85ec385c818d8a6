"""Building a LeRobot policy from its config, with weights that all fit or not at all."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.error import URLError

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import read_limited
from robotrial.core.imports import blaming, require_extra
from robotrial.models.checkpoints import CONFIG, MAX_JSON_BYTES
from robotrial.models.lerobot.kuavo import KUAVO_TYPES, kuavo_classes
from robotrial.models.triton import load_triton_safely
from robotrial.models.weights import check_weights, misfits

_BACKBONE_WEIGHTS = ("pretrained_backbone_weights", "pretrained_depth_backbone_weights")


def policy_classes(name: str) -> tuple[Any, Any]:
    """The config's class and the policy's."""
    try:
        require_extra("train", "lerobot")
    except ConfigError as error:
        raise ConfigError(f"{error} LeRobot needs Python 3.12 or later.") from None
    load_triton_safely()
    if name in KUAVO_TYPES:
        return kuavo_classes(name)
    from lerobot.configs.policies import PreTrainedConfig
    from lerobot.policies.factory import get_policy_class

    if name not in (known := PreTrainedConfig.get_known_choices()):
        raise unknown_name("LeRobot policy", name, sorted(known))
    with blaming(f"LeRobot's {name} cannot be imported"):
        return PreTrainedConfig.get_choice_class(name), get_policy_class(name)


def read_config(folder: Path) -> dict[str, Any]:
    """Without its backbones' first weights, which would be downloaded only to be replaced."""
    file = folder / CONFIG
    try:
        config = json.loads(read_limited(file, MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not valid JSON: {error}. Copy it again from the run.") from None
    if not (isinstance(config, dict) and config.keys() >= {"type", "input_features", "output_features"}):
        raise ConfigError(
            f"{file} is not a LeRobot policy's: it needs type, input_features and output_features."
        )
    for part in (config, config.get("custom", {})):
        part.update({name: None for name in _BACKBONE_WEIGHTS if name in part})
    return config | {"pretrained_path": None}


def make_config(config_class: Any, values: Mapping[str, Any], origin: str) -> Any:
    """A checkpoint cannot ask for code of its own to be run."""
    import draccus

    names = [field.name for field in fields(config_class)]
    values = {key: value for key, value in values.items() if key not in ("type", "trust_remote_code")}
    if unknown := [key for key in values if key not in names]:
        raise ConfigError(f"{origin}: {unknown_name(f'field of {config_class.__name__}', unknown[0], names)}")
    try:
        return draccus.decode(config_class, values)
    except Exception as error:
        cause = error.__cause__ or error.__context__
        reason = f"{error}{f' {cause}' if cause and str(cause) not in str(error) else ''}"
        raise ConfigError(f"{origin}: {' '.join(reason.split())}") from error


def make_policy(policy_class: Any, config: Any, **options: Any) -> Any:
    """With new weights."""
    with _chatter_dropped(), blaming(f"LeRobot could not build {config.type}"):
        try:
            return policy_class(config, **options).to(config.device)
        except URLError as error:
            raise ConfigError(
                f"The backbone's ImageNet weights cannot be downloaded: {error}. Connect this machine, or "
                "train without them: policy.pretrained_backbone_weights=null."
            ) from None


def load_policy(policy_class: Any, config: Any, folder: Path, **options: Any) -> Any:
    """The class's loader is watched, since pi0's and pi05's print a failure and return random weights."""
    if not (files := sorted(folder.glob("model*.safetensors"))):
        raise ConfigError(
            f"{folder} has no model.safetensors. Copy it from the run, or merge its adapter into the base."
        )
    for file in files:
        check_weights(file)
    outcomes: list[Exception | None] = []

    def load_state_dict(self: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            result = policy_class.load_state_dict(self, *arguments, **keywords)
        except Exception as error:
            outcomes.append(error)
            raise
        outcomes.append(None)
        return result

    watched: Any = type(policy_class.__name__, (policy_class,), {"load_state_dict": load_state_dict})
    with _chatter_dropped() as printed, blaming(f"LeRobot could not load {folder}"):
        try:
            policy = watched.from_pretrained(folder, config=config, strict=True, **options)
            if failure := next(filter(None, outcomes), None):
                raise failure
        except RuntimeError as error:
            if not (faults := misfits(error)):
                raise
            raise ConfigError(
                f"The weights in {folder} do not fit the model that is described. {faults} "
                "Use the config that they were trained with."
            ) from None
    if not outcomes and "could not load" in printed.getvalue().lower():
        raise ConfigError(f"LeRobot could not load {folder}: {' '.join(printed.getvalue().split())[-300:]}")
    policy.__class__ = policy_class
    return policy.to(config.device)


@contextmanager
def _chatter_dropped() -> Iterator[StringIO]:
    """Standard output is for results, such as a server's address."""
    with redirect_stdout(StringIO()) as printed:
        yield printed
    logging.getLogger(__name__).debug("%s", printed.getvalue())
