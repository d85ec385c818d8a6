"""What a Gymnasium environment sends and expects, told from its spaces and a first observation."""

from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium
import mujoco
import numpy as np

from robotrial.benchmarks.gym_actions import column_names
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.spec import ActionSpec, Spec

_DEFAULT_HZ, _DEFAULT_SIDE_PX = 10.0, 224
_MAX_STATE_VALUES = 4096


def spec_of(env: gymnasium.Env[Any, Any]) -> Spec:
    """Its `robotrial_spec`, or what its spaces and a first observation tell."""
    names = column_names(env.action_space)
    images, values = sorted_out(env.reset(seed=0)[0])
    if declared := getattr(env.unwrapped, "robotrial_spec", None):
        cameras = [*images, *cameras_of(env), *["render"] * (env.render_mode == "rgb_array")]
        return _checked(declared, len(names), cameras, sum(map(len, values.values())))
    if large := [name for name, value in values.items() if len(value) > _MAX_STATE_VALUES]:
        raise ConfigError(
            f"The environment's {large[0]} has over {_MAX_STATE_VALUES} numbers, and is no picture. "
            "Give a picture as (H, W, 3) uint8, or leave it out."
        )
    sizes = {name: image.shape[:2] for name, image in images.items()}
    sizes = sizes or dict.fromkeys(cameras_of(env), (_DEFAULT_SIDE_PX, _DEFAULT_SIDE_PX))
    if not sizes and env.render_mode == "rgb_array":
        sizes = {"render": np.shape(env.render())[:2]}  # type: ignore[arg-type]
    if len(set(sizes.values())) > 1:
        raise ConfigError(f"The environment's pictures are of several sizes, {sizes}. Give them one.")
    step_s = getattr(env.unwrapped, "dt", None)
    control_hz = 1 / step_s if step_s else env.metadata.get("render_fps") or _DEFAULT_HZ
    return Spec(
        ActionSpec(names, "delta", "the environment's own", float(control_hz)),
        cameras=tuple(sizes),
        image_size=next(iter(sizes.values()), None),
        state=tuple(f"{name}_{index}" for name, value in values.items() for index in range(len(value))),
    )


def _checked(spec: object, actions: int, cameras: list[str], numbers: int) -> Spec:
    if not isinstance(spec, Spec) or len(spec.action.names) != actions or len(spec.state) > numbers:
        raise ConfigError(
            f"Make robotrial_spec a robotrial.Spec with {actions} actions and at most {numbers} state values."
        )
    if unknown := [camera for camera in spec.cameras if camera not in cameras]:
        raise unknown_name("camera for robotrial_spec called", unknown[0], cameras)
    if spec.cameras and not spec.image_size:
        raise ConfigError("robotrial_spec has cameras. Give their image_size too.")
    return spec


def sorted_out(sensed: Any) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """An observation's pictures, and its other numbers flattened, by their keys."""
    images, values = {}, {}
    for name, value in _leaves("observation", sensed):
        if value.dtype == np.uint8 and value.ndim == 3 and value.shape[2] == 3:
            images[name] = value
        elif value.dtype.kind in "biuf":
            values[name] = value.ravel()
    return images, values


def _leaves(name: str, sensed: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(sensed, tuple):
        sensed = {f"part_{index}": inner for index, inner in enumerate(sensed)}
    if not isinstance(sensed, Mapping):
        yield name, np.asarray(sensed)
        return
    for key, inner in sensed.items():
        yield from _leaves(key if name in ("observation", "pixels") else f"{name}.{key}", inner)


def model_of(env: gymnasium.Env[Any, Any]) -> Any:
    """Its MuJoCo model, if it keeps one as Gymnasium's own do."""
    model = getattr(env.unwrapped, "model", None)
    return model if isinstance(model, mujoco.MjModel) and hasattr(env.unwrapped, "data") else None


def cameras_of(env: gymnasium.Env[Any, Any]) -> dict[str, int]:
    """A MuJoCo model's named ones; or else the view with which its scene opens."""
    if (model := model_of(env)) is None:
        return {}
    return {name: index for index in range(model.ncam) if (name := model.camera(index).name)} or {"free": -1}
