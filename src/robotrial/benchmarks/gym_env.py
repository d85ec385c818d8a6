"""Any Gymnasium environment as one of ours.

Its state may lie anywhere in Python, so only its start can be a snapshot. Later frames are reached by playing
the actions again.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium
import mujoco
import numpy as np

from robotrial.core.env import RendererName, Step
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, SimulationError
from robotrial.core.imports import blaming
from robotrial.core.policy import Observation
from robotrial.core.spec import ActionSpec, Spec
from robotrial.render import make_renderer

_RENDERED = "render"
_SUCCESS_KEYS = ("is_success", "success")
_DEFAULT_HZ, _DEFAULT_SIDE_PX = 10.0, 224


class GymEnv:
    """Pictures are the observation's; or else ours, of a MuJoCo model's cameras; or else `render()`'s."""

    def __init__(
        self, env: gymnasium.Env[Any, Any], spec: Spec, instruction: str, seed: int, renderer: RendererName
    ) -> None:
        self.env, self.spec, self.instruction = env, spec, instruction
        self._seed, self._renderer = seed, renderer
        self._start_seed: int | None = None
        self._draw: Callable[[str], np.ndarray] | None = None

    def reset(self, episode: EpisodeId) -> None:
        self.restore(np.array([episode.start_seed(self._seed)], np.float64))

    def snapshot(self) -> np.ndarray:
        return np.array([] if self._start_seed is None else [self._start_seed], np.float64)

    def restore(self, snapshot: np.ndarray) -> None:
        self._start_seed = int(snapshot[0])
        with blaming("The environment's reset failed"):
            self.sensed, info = self.start(self._start_seed)
        self.instruction = str(info.get("instruction", self.instruction))

    def start(self, seed: int) -> tuple[Any, dict[str, Any]]:
        return self.env.reset(seed=seed)

    def step(self, action: np.ndarray) -> Step:
        self._start_seed = None
        with blaming("The environment's step failed"):
            self.sensed, _, terminated, truncated, info = self.env.step(
                action.astype(self.env.action_space.dtype)
            )
        if not (keys := [key for key in _SUCCESS_KEYS if key in info]):
            raise ConfigError(
                "The environment does not say when it succeeds. Give `is_success` in each step's info."
            )
        if _model_of(self.env) and _has_blown_up(self.env.unwrapped):
            raise SimulationError("The physics became unstable.")
        success = bool(info[keys[0]])
        return Step(success or bool(terminated or truncated), success)

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        images, values = _sorted(self.sensed)
        wanted = self.spec.cameras if cameras is None else cameras
        pictures = {name: images[name].copy() if name in images else self._picture(name) for name in wanted}
        state = np.concatenate([np.empty(0), *values.values()])[: len(self.spec.state)]
        return Observation(pictures, self.instruction, state)

    @property
    def all_cameras(self) -> Sequence[str]:
        return _cameras_of(self.env) or self.spec.cameras

    def viewer(self, size: tuple[int, int]) -> Callable[[str], np.ndarray]:
        if not _cameras_of(self.env):
            return partial(self._resized, size)
        inner: Any = self.env.unwrapped
        renderer = make_renderer(self._renderer, inner.model, *size)

        def draw(camera: str) -> np.ndarray:
            renderer.update_scene(inner.data, camera)
            return renderer.render()

        return draw

    def close(self) -> None:
        self.env.close()

    def _picture(self, camera: str) -> np.ndarray:
        if camera == _RENDERED:
            return np.array(self.env.render())
        assert self.spec.image_size
        self._draw = self._draw or self.viewer(self.spec.image_size)
        return self._draw(camera)

    def _resized(self, size: tuple[int, int], camera: str) -> np.ndarray:
        from PIL import Image

        return np.array(Image.fromarray(self.observe([camera]).images[camera]).resize(size[::-1]))


def spec_of(env: gymnasium.Env[Any, Any]) -> Spec:
    """Its `robotrial_spec`, or what its spaces and a first observation tell."""
    if declared := getattr(env.unwrapped, "robotrial_spec", None):
        return declared
    space = env.action_space
    if not isinstance(space, gymnasium.spaces.Box) or len(space.shape) != 1:
        raise ConfigError(f"The environment's action space is {space}. Give it a Box of one dimension.")
    images, values = _sorted(env.reset(seed=0)[0])
    sizes = {name: image.shape[:2] for name, image in images.items()}
    sizes = sizes or dict.fromkeys(_cameras_of(env), (_DEFAULT_SIDE_PX, _DEFAULT_SIDE_PX))
    if not sizes and env.render_mode == "rgb_array":
        sizes = {_RENDERED: np.shape(env.render())[:2]}  # type: ignore[arg-type]
    if len(set(sizes.values())) > 1:
        raise ConfigError(f"The environment's pictures are of several sizes, {sizes}. Give them one.")
    names = tuple(f"action_{column}" for column in range(space.shape[0]))
    step_s = getattr(env.unwrapped, "dt", None)
    control_hz = 1 / step_s if step_s else env.metadata.get("render_fps") or _DEFAULT_HZ
    return Spec(
        ActionSpec(names, "delta", "the environment's own", float(control_hz)),
        cameras=tuple(sizes),
        image_size=next(iter(sizes.values()), None),
        state=tuple(f"{name}_{index}" for name, value in values.items() for index in range(len(value))),
    )


def _sorted(sensed: Any) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """An observation's pictures, and its other numbers flattened, by their keys."""
    images, values = {}, {}
    for name, value in _leaves("observation", sensed):
        if value.dtype == np.uint8 and value.ndim == 3 and value.shape[2] == 3:
            images[name] = value
        elif value.dtype.kind in "biuf":
            values[name] = value.ravel()
    return images, values


def _leaves(name: str, sensed: Any) -> Iterator[tuple[str, np.ndarray]]:
    if not isinstance(sensed, Mapping):
        yield name, np.asarray(sensed)
        return
    for key, inner in sensed.items():
        yield from _leaves(key if name in ("observation", "pixels") else f"{name}.{key}", inner)


def _model_of(env: gymnasium.Env[Any, Any]) -> Any:
    """Its MuJoCo model, if it keeps one as Gymnasium's own do."""
    model = getattr(env.unwrapped, "model", None)
    return model if isinstance(model, mujoco.MjModel) and hasattr(env.unwrapped, "data") else None


def _has_blown_up(inner: Any) -> bool:
    """MuJoCo then resets itself, and goes on."""
    kinds = mujoco.mjtWarning
    return any(
        inner.data.warning[kind].number
        for kind in (kinds.mjWARN_BADQPOS, kinds.mjWARN_BADQVEL, kinds.mjWARN_BADQACC)
    )


def _cameras_of(env: gymnasium.Env[Any, Any]) -> list[str]:
    model = _model_of(env)
    return [name for index in range(model.ncam if model else 0) if (name := model.camera(index).name)]
