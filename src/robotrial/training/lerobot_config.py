"""Turning `policy.*` into the fields of a LeRobot config. What only Kuavo's variants know is named."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.training.pretrained import BASE_WEIGHTS
from robotrial.training.settings import Settings

_FROM_THE_DATASET = ("input_features", "output_features")


@dataclass(frozen=True)
class PolicyChoice:
    """`values` are LeRobot's fields; their `normalization_mapping` has only the entries to change."""

    values: dict[str, Any]
    pretrained: str | None
    use_depth: bool
    notes: list[str]


def read_policy(settings: Settings) -> PolicyChoice:
    name, values = settings.policy_name, dict(settings.policy)
    pretrained, from_scratch = values.pop("pretrained_path", None), values.pop("from_scratch", False)
    if not isinstance(from_scratch, bool):
        raise ConfigError(f"policy.from_scratch is {from_scratch!r}. Give true or false.")
    if pretrained and from_scratch:
        raise ConfigError("Both policy.pretrained_path and policy.from_scratch are set. Remove one.")
    if given := [key for key in _FROM_THE_DATASET if key in values]:
        raise ConfigError(f"policy.{given[0]} follows from the dataset. Use dataset.cameras and .image_size.")
    notes = []
    if target := values.pop("_target_", None):
        notes.append(f"policy._target_ is not built: LeRobot's own {name} is trained in place of {target}.")
    vendors = {f"custom.{key}": value for key, value in _mapping(values.pop("custom", {}), "custom").items()}
    if target:
        vendors |= {key: values.pop(key) for key in list(values) if key.startswith(("depth_", "use_depth"))}
    use_depth = any([vendors.pop(key, False) for key in ("use_depth", "custom.use_depth")])  # noqa: C419
    modes = _mapping(values.pop("normalization_mapping", {}), "normalization_mapping")
    if modes.pop("DEPTH", None):
        vendors["normalization_mapping.DEPTH"] = None
    values["normalization_mapping"] = {
        "VISUAL" if kind == "RGB" else kind: mode.get("value") if isinstance(mode, dict) else mode
        for kind, mode in modes.items()
    }
    if vendors:
        listed = ", ".join(f"policy.{key}" for key in vendors)
        notes.append(f"These are for Kuavo's own variant of {name}, and have no effect: {listed}.")
    if values.get("device") is not None:
        notes.append("policy.device has no effect: training.device decides.")
    if settings.dataset.use_depth is not None:
        use_depth = settings.dataset.use_depth
    pretrained = str(pretrained) if pretrained else None if from_scratch else BASE_WEIGHTS.get(name)
    return PolicyChoice(values, pretrained, use_depth, notes)


def _mapping(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise ConfigError(f"policy.{name} is {value!r:.60}. Give `name: value` pairs.")
    return dict(value or {})
