"""Opening a LeRobot checkpoint: first its features and statistics, which are quick, and then its weights."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.core.hydra_yaml import HydraConfig
from robotrial.core.imports import blaming
from robotrial.core.spec import Spec
from robotrial.data.names import ACTION, STATE
from robotrial.models.checkpoints import CONFIG, PREPROCESSOR, is_depth_key, name_checkpoint, read_record
from robotrial.models.inputs import DEPTH_OVERRIDES, Inputs, unrecorded_depth
from robotrial.models.lerobot.building import load_policy, make_config, policy_classes, read_config
from robotrial.models.lerobot.kuavo import KUAVO_TYPES

if TYPE_CHECKING:
    from robotrial.models.lerobot.policy import LeRobotPolicy

logger = logging.getLogger(__name__)

_FARTHEST_M = 100


class LeRobotCheckpoint:
    """`overrides` are KEY=VALUE changes to its config.json; or `depth_range` and `depth_stretch`, for depth
    whose mapping it does not record."""

    def __init__(self, folder: Path, device: str | None = None, overrides: Sequence[str] = ()) -> None:
        self.folder, self.record, self._overrides = folder, read_record(folder), overrides
        changes = HydraConfig(None, overrides).load(dict[str, Any])
        of_depth = {key: changes.pop(key) for key in DEPTH_OVERRIDES if key in changes}
        values = read_config(folder) | changes
        # Kuavo keeps the processors in the run folder.
        processors = next((each for each in (folder, folder.parent) if (each / PREPROCESSOR).exists()), None)
        if processors is None:
            raise ConfigError(
                f"Neither {folder} nor its parent has {PREPROCESSOR}, which holds its statistics. Copy the "
                "policy_* files from the run; for a checkpoint from before LeRobot 0.4, run LeRobot's "
                "migrate_policy_normalization."
            )
        config_class, self._policy_class = policy_classes(values["type"])
        device = _choose_device(device)
        origin = str(folder / CONFIG)
        if values["type"] in KUAVO_TYPES:
            origin += " (Kuavo's code is for LeRobot 0.4, so load this in Kuavo's own environment)"
        self._config = make_config(config_class, values | {"device": device}, origin)
        self._processors = _load_processors(self._config, processors)
        steps = self._processors[0].steps
        rename_map = {key: new for step in steps for key, new in getattr(step, "rename_map", {}).items()}
        statistics = _statistics(steps)
        widths = {key: len(next(iter(each.values()))) for key, each in statistics.items()}
        of_depth.setdefault("depth_stretch", not _learned_distances(statistics))
        self._unrecorded = unrecorded_depth(**of_depth)
        try:
            self.inputs = Inputs.of(values, rename_map, widths, self.record, self._unrecorded)
        except ConfigError as error:
            raise ConfigError(f"{folder} cannot be played. {error}") from None
        used = [*(rename_map.get(each.key, each.key) for each in self.inputs.pictures), STATE, ACTION]
        for pipeline in self._processors:
            _check_statistics(pipeline, used, processors)

    def load(self, inputs: Inputs, spec: Spec | None) -> "LeRobotPolicy":
        """`inputs` are its own, perhaps with their cameras renamed to those of `spec`."""
        from robotrial.models.lerobot.players import Model
        from robotrial.models.lerobot.policy import LeRobotPolicy

        policy = load_policy(self._policy_class, self._config, self.folder).eval()
        inputs.warn_of_unrecorded(self._unrecorded)
        name = name_checkpoint(self.folder, self._overrides)
        logger.info("%s runs on %s.", name, self._config.device)
        model = Model(policy, *self._processors, pictures=[each.key for each in inputs.pictures])
        return LeRobotPolicy(model, inputs, spec, name)


def _choose_device(device: str | None) -> str:
    import torch

    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    with blaming(f"torch cannot use the device {device!r}"):
        torch.empty(0, device=device)
    return device


def _load_processors(config: Any, folder: Path) -> tuple[Any, Any]:
    from lerobot.policies.factory import make_pre_post_processors

    with blaming(f"LeRobot could not load the policy_* files in {folder}"):
        return make_pre_post_processors(
            config, str(folder), preprocessor_overrides={"device_processor": {"device": config.device}}
        )


def _statistics(steps: Sequence[Any]) -> dict[str, Any]:
    """Of the vectors and pictures, without their counts. LeRobot gives a single value as a bare float."""
    return {
        key: arrays
        for step in steps
        for key, values in (getattr(step, "stats", None) or {}).items()
        if (arrays := {name: np.atleast_1d(each) for name, each in values.items() if name != "count"})
    }


def _learned_distances(statistics: Mapping[str, Any]) -> bool:
    """Our datasets state depth as one channel in metres. Kuavo's state three, or once one in millimetres."""
    farthest = [each["max"] for key, each in statistics.items() if is_depth_key(key) and "max" in each]
    return any(len(each) == 1 and each.max() < _FARTHEST_M for each in farthest)


def _check_statistics(pipeline: Any, keys: Sequence[str], folder: Path) -> None:
    """LeRobot leaves a feature as it is when it has no statistics, and says nothing."""
    for step in (step for step in pipeline.steps if hasattr(step, "norm_map")):
        for key in (key for key in keys if key in step.features and key not in step.stats):
            if step.norm_map.get(step.features[key].type, "IDENTITY") != "IDENTITY":
                raise ConfigError(
                    f"{folder / pipeline.name}.json has no statistics for {key}, only for: "
                    f"{', '.join(step.stats) or 'nothing'}. Fine-tune a base model before it is played."
                )
