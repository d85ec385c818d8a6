"""Comparing a config with what a policy was trained on, in the config's own words. All of it is listed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isclose

from robotrial.core.errors import ConfigError
from robotrial.core.spec import Spec
from robotrial.data.depth import DepthMapping
from robotrial.data.names import camera_of
from robotrial.kuavo.deploy.config import DEPTH_KEYS, EnvSection
from robotrial.kuavo.layout import BASE_NAMES
from robotrial.kuavo.messages import ARM_JOINTS, SIDES
from robotrial.models.checkpoints import Record
from robotrial.models.inputs import Inputs

_ARM_WIDTH = ARM_JOINTS + 1


@dataclass(frozen=True)
class Training:
    """As much as a policy tells. `size` is (H, W); `action_names` are empty if it has only their number."""

    cameras: Sequence[str]
    depth_cameras: Sequence[str]
    size: tuple[int, int] | None
    action_width: int
    action_names: Sequence[str] = ()
    control_hz: float | None = None
    depth: Mapping[str, DepthMapping | None] = field(default_factory=dict)
    is_binary: bool | None = None

    @classmethod
    def declared(cls, spec: Spec) -> "Training":
        names, pictures = spec.action.names, (spec.cameras, spec.depth_cameras, spec.image_size)
        return cls(*pictures, len(names), names, spec.action.control_hz)

    @classmethod
    def of_checkpoint(cls, inputs: Inputs, record: Record | None) -> "Training":
        size = next((picture.size for picture in inputs.pictures if picture.size), None)
        told = cls(inputs.cameras, inputs.depth_cameras, size, inputs.action_width)
        if record is None:
            return told
        return replace(
            cls.declared(record.spec) if record.spec else told,
            control_hz=record.fps,
            depth={camera_of(key): mapping for key, mapping in record.depth.items()},
            is_binary=record.is_binary,
        )


def check_fit(env: EnvSection, training: Training) -> None:
    if found := [*_bodily(env, training), *_pictorial(env, training)]:
        lines = "".join(f"\n  {line}" for line in dict.fromkeys(found))
        raise ConfigError(f"The config does not match what the policy was trained on:{lines}")


def _bodily(env: EnvSection, training: Training) -> Iterator[str]:
    names, width = training.action_names, training.action_width
    if training.control_hz not in (None, env.ros_rate):
        yield _differ("ros_rate", f"{env.ros_rate:g}", f"{training.control_hz:g}")
    if training.is_binary not in (None, env.is_binary):
        yield _differ("is_binary", str(env.is_binary).lower(), str(training.is_binary).lower())
    sides = [side for side in SIDES if any(name.startswith(f"zarm_{side[0]}") for name in names)]
    arms, base = divmod(width, _ARM_WIDTH)
    if not (sides if names else arms in (1, 2) and base in (0, len(BASE_NAMES))):
        yield f"The policy's action is {', '.join(names) or f'{width} values'}, which is no Kuavo's."
        return
    if not names:
        wrists = [side for side in SIDES if f"wrist_cam_{side[0]}" in training.cameras]
        sides = [*SIDES] if arms == 2 else wrists if len(wrists) == 1 else []
    if sides and tuple(sides) != env.layout.sides:
        yield _differ("which_arm", env.which_arm, "both" if len(sides) == 2 else sides[0])
    elif not sides and env.which_arm == "both":
        yield _differ("which_arm", "both", "left or right")
    walks = BASE_NAMES[0] in names if names else bool(base)
    if walks == env.only_arm:
        yield _differ("only_arm", str(env.only_arm).lower(), str(not walks).lower())
    has_hands = any("qiangnao" in name for name in names)
    if names and has_hands != (env.eef_type == "qiangnao"):
        yield _differ("eef_type", env.eef_type, "qiangnao" if has_hands else "rq2f85 or leju_claw")


def _pictorial(env: EnvSection, training: Training) -> Iterator[str]:
    keys = [*training.cameras, *(DEPTH_KEYS.get(each, f"depth of {each}") for each in training.depth_cameras)]
    if missing := [key for key in keys if key not in env.obs_key_map]:
        yield f"obs_key_map (or input_images) lacks {', '.join(missing)}, which the policy takes. Add that."
    if unused := [each for each in training.cameras if each in env.obs_key_map and each not in env.cameras]:
        yield f"which_arm is {env.which_arm}, which leaves out {', '.join(unused)}. The policy takes that."
    for key in filter(env.obs_key_map.__contains__, keys):
        size = env.obs_key_map[key].size
        if training.size and not _reduces_to(size, trained := training.size[::-1]):
            name = "image_size" if size == env.image_size else f"The size in obs_key_map.{key}"
            yield _differ(name, *("{} wide and {} high".format(*each) for each in (size, trained)))
    for camera, mapping in training.depth.items():
        if mapping and (entry := env.obs_key_map.get(key := DEPTH_KEYS.get(camera, ""))):
            trained_mm = mapping.near_m * 1000, mapping.far_m * 1000
            if not all(map(isclose, entry.depth_range, trained_mm)):
                name = (
                    "depth_range"
                    if entry.depth_range == env.depth_range
                    else f"The range in obs_key_map.{key}"
                )
                yield _differ(
                    name, *("[{:g}, {:g}]".format(*each) for each in (entry.depth_range, trained_mm))
                )


def _reduces_to(size: tuple[int, int], trained: tuple[int, int]) -> bool:
    """Whether the policy's pictures may be these made smaller: in their own shape, or stretched to a square.

    Any other shape was another camera's, or has its sides swapped.
    """
    (width, height), (trained_width, trained_height) = size, trained
    shape = trained_width / trained_height
    fits = trained_width <= width and trained_height <= height
    return fits and (shape == 1 or isclose(shape, width / height, rel_tol=0.02))


def _differ(name: str, given: str, trained: str) -> str:
    return f"{name} is {given}, but the policy's is {trained}. Give that, or train it again."
