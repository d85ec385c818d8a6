"""A StarVLA checkpoint, built by the user's own `starVLA` package of any generation."""

import inspect
import logging
import re
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from robotrial.actions.checkpoint import Checkpoint, read_checkpoint
from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class
from robotrial.models.pictures import to_pil_preserve
from robotrial.models.triton import load_triton_safely
from robotrial.models.weights import check_weights, find_weights, misfits, name_weights
from robotrial.wire.dialects.starvla import as_generation_1

logger = logging.getLogger(__name__)
logger.setLevel(logging.INFO)  # Where the model runs is always worth its one line.

_LOADER = "starVLA.model.framework.base_framework:baseframework"


class StarVLAModel:
    """One of StarVLA's frameworks, taking examples whatever its generation.

    `name` tells checkpoints apart and holds no path; `weights` is the file; `device` is where it runs.
    `checkpoint` has its statistics, and its config as overridden.
    """

    def __init__(self, framework: Any, weights: Path, checkpoint: Checkpoint, name: str, device: str) -> None:
        self.weights = weights
        self.checkpoint = checkpoint
        self.name = name
        self.device = device
        self.action_chunk_size = _chunk_size(framework.config.framework)
        self._framework = framework
        self._ignores_padding = framework.config.framework.name == "QwenOFT"
        self._takes_columns = "batch_images" in inspect.signature(framework.predict_action).parameters

    def predict_action(self, examples: Sequence[Mapping[str, Any]], **options: Any) -> dict[str, np.ndarray]:
        """`normalized_actions`, (B, T, A) float32. Only examples that are alike share a pass of the model."""
        import torch

        options.pop("unnorm_key", None)
        # StarVLA takes a `state` of None for a state.
        examples = [{key: value for key, value in each.items() if value is not None} for each in examples]
        batches: dict[Hashable, list[int]] = defaultdict(list)
        for index, example in enumerate(examples):
            batches[self._likeness(example)].append(index)
        chunks: dict[int, np.ndarray] = {}
        with torch.inference_mode():
            for indices in batches.values():
                output = self._predict([examples[index] for index in indices], options)
                chunks.update(zip(indices, np.asarray(output["normalized_actions"], np.float32), strict=True))
        return {"normalized_actions": np.stack([chunks[index] for index in range(len(examples))])}

    def _likeness(self, example: Mapping[str, Any]) -> Hashable:
        """What a batch must share, or an example's actions would depend on its neighbours.

        StarVLA asks only the first example whether there is a state. It pads instructions to one length, and
        many of its action heads attend to that padding.
        """
        return (
            frozenset(example) - {"metadata"},
            np.shape(example.get("state", ())),
            tuple(np.shape(view) for view in example["image"]),
            None if self._ignores_padding else example["lang"],
        )

    def _predict(self, examples: list[Mapping[str, Any]], options: dict[str, Any]) -> Any:
        request = {"examples": examples} | options
        if self._takes_columns:
            request = as_generation_1(request)["payload"]
            request["batch_images"] = to_pil_preserve(request["batch_images"])
        return self._framework.predict_action(**request)


def load_starvla(
    ckpt_path: str | Path,
    *,
    use_bf16: bool = False,
    config_overrides: Sequence[str] = (),
    device: str | None = None,
) -> StarVLAModel:
    """Load a run's weights file, or a run folder that has only one.

    `config_overrides` are dotted KEY=VALUE changes to its config.yaml. `device` is torch's name for one, by
    default CUDA if there is any, else the CPU, where the model always runs in float32.
    """
    weights = find_weights(ckpt_path)
    _check_overrides(config_overrides)
    checkpoint = read_checkpoint(weights, config_overrides)  # Its errors come before minutes of loading.
    load_triton_safely()
    with _output_kept():
        loader = _find_loader()
    overrides = _override_arguments(loader, config_overrides)
    check_weights(weights)
    import torch

    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    with blaming(f"torch cannot use the device {device!r}"):
        on_cpu = torch.empty(0, device=device).device.type == "cpu"
    with _output_kept(), blaming(f"StarVLA could not load {weights}"):
        framework = _build(loader, weights, overrides)
        if on_cpu:
            # StarVLA mixes precisions, and reconciles them with an autocast that only acts on CUDA.
            framework, precision = framework.to(torch.float32), "float32"
        elif use_bf16:
            framework, precision = framework.to(torch.bfloat16), "bfloat16"
        else:
            precision = "its own precision"
        name = name_weights(weights, config_overrides)
        model = StarVLAModel(framework.to(device).eval(), weights, checkpoint, name, device)
    level = logging.WARNING if on_cpu else logging.INFO
    logger.log(level, "%s runs on %s, in %s.", model.name, device, precision)
    return model


@contextmanager
def _output_kept() -> Iterator[None]:
    """StarVLA prints as it loads, and importing it takes over the root logger and disables all the others."""
    root = logging.getLogger()
    level, handlers = root.level, root.handlers[:]
    loggers = [each for each in root.manager.loggerDict.values() if isinstance(each, logging.Logger)]
    enabled = [each for each in loggers if not each.disabled]
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        root.setLevel(level)
        root.handlers[:] = handlers
        for each in enabled:
            each.disabled = False


def _find_loader() -> Any:
    try:
        return find_class(_LOADER, "loader", "from_pretrained")
    except ConfigError as error:
        if not isinstance(error.__cause__, ModuleNotFoundError):
            raise
        raise ConfigError(
            f"A StarVLA checkpoint needs StarVLA, and there is no module {error.__cause__.name!r}. "
            "In a clone of https://github.com/starVLA/starVLA, run `pip install -r requirements.txt` and "
            "`pip install -e .` in the environment that has robotrial."
        ) from error


def _check_overrides(overrides: Sequence[str]) -> None:
    if isinstance(overrides, str) or not all(re.match(r"[^=\s]+=", item) for item in overrides):
        raise ConfigError(f"Config overrides are a list of KEY=VALUE, with dotted keys, not {overrides!r}.")


def _override_arguments(loader: Any, overrides: Sequence[str]) -> dict[str, list[str]]:
    if not overrides:
        return {}
    if "config_overrides" not in inspect.signature(loader.from_pretrained).parameters:
        raise ConfigError(
            "The installed StarVLA is from before config overrides, and would ignore them. "
            "Edit the run's config.yaml instead, or update StarVLA."
        )
    return {"config_overrides": list(overrides)}


def _build(loader: Any, weights: Path, overrides: dict[str, list[str]]) -> Any:
    try:
        return loader.from_pretrained(str(weights), **overrides)
    except (OSError, ValueError) as error:
        if "Repo id must" not in str(error):  # How Hugging Face reports a folder that does not exist.
            raise
        raise ConfigError(
            f"The config.yaml of {weights} names a base model that is not on this machine. Point it at a "
            f"copy, in that file or with --config_override framework.qwenvl.base_vlm=PATH. ({error})"
        ) from error
    except RuntimeError as error:
        if not (faults := misfits(error)):
            raise
        raise ConfigError(
            f"{weights} does not fit the model that its config.yaml describes. {faults} "
            "Use the config, the base model and the revision of StarVLA that it was trained with."
        ) from error


def _chunk_size(framework_config: Any) -> int | None:
    """Read from the built model's config, which has the overrides and the framework's defaults in it."""
    head = getattr(framework_config, "action_model", None)
    if (rows := getattr(head, "action_horizon", None)) is not None:
        return int(rows)
    future_rows = getattr(head, "future_action_window_size", None)
    return None if future_rows is None else int(future_rows) + 1
