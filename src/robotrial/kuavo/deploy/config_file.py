"""Reading a deployment's config in either of Kuavo's layouts: nested, or the old flat one."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from yaml import MappingNode, Node, SequenceNode

from robotrial.core.errors import ConfigError
from robotrial.core.hydra_yaml import HydraConfig
from robotrial.core.typed_yaml import YamlReader, choose, field_names, is_null
from robotrial.data.names import KUAVO_CAMERAS
from robotrial.kuavo import topics
from robotrial.kuavo.deploy.config import (
    DEPTH_KEYS,
    JOINTS_KEY,
    CommonKeys,
    DeployConfig,
    EnvSection,
    InferenceKeys,
    InferenceSection,
    LimitsSection,
    Range,
    Source,
)
from robotrial.kuavo.messages import ARM_JOINTS

_USUAL_SOURCES: dict[str, Source] = {
    **{camera: Source(topics.colour_topics(camera)[0], 30) for camera in KUAVO_CAMERAS},
    **{key: Source(topics.depth_topics(camera)[0], 30) for camera, key in DEPTH_KEYS.items()},
    JOINTS_KEY: Source(topics.JOINTS, 500),
    **{str(name): Source(kind.state.name, 500) for name, kind in topics.END_EFFECTORS.items()},
}
_PICTURE_KEYS = (*KUAVO_CAMERAS, *DEPTH_KEYS.values())
_FLAT_NAMES = {"limits.joint_q": "arm_min", "limits.gripper": "eef_min", "limits.base": "base_min"}
_KEY = re.compile(r"(~|\+{0,2})([\w-]+)(.*)", re.DOTALL)
_TOPIC = re.compile(r"/?[A-Za-z]\w*(/\w+)*", re.ASCII)
_MAX_HZ = 10_000


@dataclass(frozen=True)
class _Flat(CommonKeys, InferenceKeys):
    """`image_size` is (H, W), and the arms' limits are in degrees."""

    image_size: tuple[int, int] = (480, 640)
    input_images: tuple[str, ...] = KUAVO_CAMERAS
    arm_min: tuple[float, ...] = (-180,) * 2 * ARM_JOINTS
    arm_max: tuple[float, ...] = (180,) * 2 * ARM_JOINTS
    eef_min: tuple[float] = (0,)
    eef_max: tuple[float] = (1,)
    base_min: tuple[float, ...] = LimitsSection.base.min
    base_max: tuple[float, ...] = LimitsSection.base.max
    arm_init: Any = None  # The idle arm stays where it is.
    leju_claw_dof_needed: int = 1
    rq2f85_dof_needed: int = 1


def read_deploy_config(file: Path | None, overrides: Sequence[str] = ()) -> DeployConfig:
    """An override may leave out its section, or give one that the file lacks."""
    if isinstance(overrides, str):
        raise ConfigError(f"The overrides are the text {overrides!r}. Give a list of key=value.")
    written = YamlReader(file).root if file else None
    is_flat = written is not None and not _entry(written, "env") and not _entry(written, "inference")
    source = HydraConfig(file, [(_flattened if is_flat else _nested)(each) for each in overrides])
    config = _read_flat(source) if is_flat else _read_nested(source, _entry(written, "env"))
    for section in field_names(DeployConfig):
        for key, problem in getattr(config, section).problems():
            with source.blame(_FLAT_NAMES.get(key, key) if is_flat else f"{section}.{key}"):
                raise ConfigError(problem)
    return config


def _nested(override: str) -> str:
    if match := _KEY.fullmatch(override):
        sign, key, rest = match.groups()
        for section, kind in (("env", EnvSection), ("inference", InferenceSection)):
            if key.lower() in field_names(kind):
                return f"{sign}{section}.{key}{rest}"
    return override


def _flattened(override: str) -> str:
    if re.match(r"\+*env\.image_size\b", override):
        raise ConfigError(
            "In a flat file, image_size is the height and then the width. Give image_size=[H,W]."
        )
    return re.sub(r"^(~|\+{0,2})(?:env|inference)\.", r"\1", override)


def _read_nested(source: HydraConfig, written_env: Node | None) -> DeployConfig:
    config = source.load(DeployConfig)
    env, field, found = config.env, "env.obs_key_map", {}
    nodes = source.entries(node, field) if env.obs_key_map and (node := source.find(field)) else {}
    for name, node in nodes.items():
        if not is_null(node) and name != "eef_pose":  # That is worked out, for control by the hand's pose.
            with source.at(node, f"{field}.{name}"):
                key = choose("key", name, _USUAL_SOURCES)
                found[key] = _read_source(source, node, f"{field}.{name}")
    # Entries repeat these two through anchors, which an override would leave behind.
    size, depth_range = (_entry(written_env, name) for name in ("image_size", "depth_range"))
    sources = {
        key: replace(
            entry,
            size=None if _repeats(entry.size, size) else entry.size,
            depth_range=None if _repeats(entry.depth_range, depth_range) else entry.depth_range,
        )
        for key, entry in found.items()
    }
    return replace(config, env=_completed(env, sources if nodes else _USUAL_SOURCES))


def _entry(node: Node | None, name: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in pairs if str(key.value).lower() == name), None)


def _repeats(pair: tuple[float, float] | None, node: Node | None) -> bool:
    items = node.value if isinstance(node, SequenceNode) else []
    return pair is not None and [item.value for item in items] == [f"{value:g}" for value in pair]


def _read_source(source: HydraConfig, node: Node, field: str) -> Source:
    if not isinstance(node, SequenceNode) or not 3 <= len(node.value) <= 5:
        raise ConfigError("Give [topic, type, Hz], and for a camera perhaps [width, height] and [near, far].")
    kinds = (str, str, float, tuple[int, int], tuple[float, float])
    topic, _, hz, *rest = (
        source.read(item, kind, field) for item, kind in zip(node.value, kinds, strict=False)
    )
    if not _TOPIC.fullmatch(topic):
        raise ConfigError(f"{topic!r:.80} is not a topic's name. Write one such as {topics.JOINTS}.")
    if not 0 < hz <= _MAX_HZ:
        raise ConfigError(f"Its rate is {hz:g} Hz. Give more than 0, and up to {_MAX_HZ}.")
    return Source(f"/{topic.lstrip('/')}", hz, *rest)


def _read_flat(source: HydraConfig) -> DeployConfig:
    flat = source.load(_Flat)
    with source.blame("input_images"):
        keys = [choose("camera", name, _PICTURE_KEYS) for name in flat.input_images]
    common, inference = (
        {name: getattr(flat, name) for name in field_names(kind)} for kind in (CommonKeys, InferenceKeys)
    )
    limits = LimitsSection(
        Range(*(tuple(map(math.radians, angles_deg)) for angles_deg in (flat.arm_min, flat.arm_max))),
        Range(flat.eef_min * 2, flat.eef_max * 2),
        Range(flat.base_min, flat.base_max),
    )
    env = EnvSection(**common, image_size=flat.image_size[::-1], limits=limits)
    return DeployConfig(
        _completed(env, {key: _USUAL_SOURCES[key] for key in keys}), InferenceSection(**inference)
    )


def _completed(env: EnvSection, sources: dict[str, Source]) -> EnvSection:
    """With the joints and the one gripper that `eef_type` names, and each picture's size and range."""
    chosen = {key: sources.get(key, _USUAL_SOURCES[key]) for key in (JOINTS_KEY, env.eef_type)}
    for key in filter(sources.__contains__, _PICTURE_KEYS):
        entry = sources[key]
        depth_range = None if key in KUAVO_CAMERAS else entry.depth_range or env.depth_range
        chosen[key] = replace(entry, size=entry.size or env.image_size, depth_range=depth_range)
    return replace(env, obs_key_map=chosen)
