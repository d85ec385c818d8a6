"""Kuavo's own variants of ACT and diffusion, built by the user's checkout of kuavo_data_challenge."""

from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.core.imports import find_class

KUAVO_TYPES = {"custom_act": "act.ACT", "custom_diffusion": "diffusion.Diffusion"}


def kuavo_classes(name: str) -> tuple[Any, Any]:
    """The config's class and the policy's."""
    stem = KUAVO_TYPES[name]
    _add_feature_types("RGB", "DEPTH")
    try:
        config_class, policy_class = (
            find_class(
                f"kuavo_train.wrapper.policy.{stem}{part}Wrapper:Custom{stem.split('.')[1]}{part}Wrapper",
                "class",
                "from_pretrained",
            )
            for part in ("Config", "Policy")
        )
    except ConfigError as error:
        if not isinstance(error.__cause__, ModuleNotFoundError):
            raise
        raise ConfigError(
            f"A {name} checkpoint needs Kuavo's own code, and there is no module {error.__cause__.name!r}. "
            "Run this in your clone of https://github.com/LejuRobotics/kuavo_data_challenge, or put that on "
            "PYTHONPATH, in the environment that it was trained in."
        ) from error
    return config_class, policy_class


def _add_feature_types(*names: str) -> None:
    """Kuavo's classes expect these members. Its own patch swaps LeRobot's enum for another, which works
    only before anything else has imported it; adding to the enum works at any time."""
    from lerobot.configs.types import FeatureType

    for name in set(names) - set(FeatureType.__members__):
        member: Any = str.__new__(FeatureType, name)
        member._name_ = member._value_ = name
        type.__setattr__(FeatureType, name, member)
        FeatureType._member_map_[name] = FeatureType._value2member_map_[name] = member
        FeatureType._member_names_.append(name)
