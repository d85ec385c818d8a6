"""Any Gymnasium environment as one of ours.

Its state may lie anywhere in Python, so only its start can be a snapshot. Later frames are reached by playing
the actions again. Whatever it raises ends that episode alone, as an error.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import mujoco
import numpy as np

from robotrial.benchmarks.gym_actions import action_in
from robotrial.benchmarks.gym_spec import cameras_of, model_of, sorted_out
from robotrial.core.env import RendererName, Step
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import SimulationError
from robotrial.core.imports import blaming
from robotrial.core.policy import Observation
from robotrial.core.spec import Spec
from robotrial.render import make_renderer

# After any of these MuJoCo resets itself, and goes on.
_BLOW_UPS = [int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{what}")) for what in ("QPOS", "QVEL", "QACC")]


class GymEnv:
    """Pictures are the observation's; or else ours, of a MuJoCo model's cameras; or else `render()`'s.

    With `least_return`, success is to have earned that when the environment ends the episode.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        spec: Spec,
        instruction: str,
        seed: int,
        renderer: RendererName,
        least_return: float | None = None,
    ) -> None:
        self.env, self.spec, self.instruction = env, spec, instruction
        self._seed, self._renderer, self._least_return = seed, renderer, least_return
        self._inner: Any = env.unwrapped
        self._start_seed: int | None = None
        self._draw: Callable[[str], np.ndarray] | None = None

    def reset(self, episode: EpisodeId) -> None:
        self.restore(np.array([episode.start_seed(self._seed)], np.float64))

    def snapshot(self) -> np.ndarray:
        return np.array([] if self._start_seed is None else [self._start_seed], np.float64)

    def restore(self, snapshot: np.ndarray) -> None:
        self._start_seed, self._return = int(snapshot[0]), 0.0
        with blaming("The environment's reset failed", SimulationError):
            self.sensed, info = self.start(self._start_seed)
        if model_of(self.env):
            self._inner.data.warning.number[_BLOW_UPS] = 0
        said = info.get("instruction") or getattr(self._inner, "instruction", None)
        self.instruction = str(said or self.instruction)

    def start(self, seed: int) -> tuple[Any, dict[str, Any]]:
        return self.env.reset(seed=seed)

    def step(self, action: np.ndarray) -> Step:
        self._start_seed, action = None, action_in(self.env.action_space, action)
        with blaming("The environment's step failed", SimulationError):
            self.sensed, reward, terminated, truncated, info = self.env.step(action)
        if model_of(self.env) and self._inner.data.warning.number[_BLOW_UPS].any():
            raise SimulationError("The physics became unstable.")
        has_ended = bool(terminated or truncated)
        if self._least_return is None:
            success = bool(success_in(info))
            return Step(success or has_ended, success)
        self._return += float(reward)
        return Step(has_ended, has_ended and self._return >= self._least_return, score=self._return)

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        images, values = sorted_out(self.sensed)
        wanted = self.spec.cameras if cameras is None else cameras
        pictures = {name: images[name].copy() if name in images else self._picture(name) for name in wanted}
        state = np.concatenate([np.empty(0), *values.values()])[: len(self.spec.state)]
        return Observation(pictures, self.instruction, state)

    @property
    def all_cameras(self) -> Sequence[str]:
        return [*dict.fromkeys([*self.spec.cameras, *cameras_of(self.env)])]

    def viewer(self, size: tuple[int, int]) -> Callable[[str], np.ndarray]:
        renderer = None

        def draw(camera: str) -> np.ndarray:
            nonlocal renderer
            if camera not in (cameras := cameras_of(self.env)):
                return self._resized(size, camera)
            if renderer is None or renderer.model is not self._inner.model:  # A reset may build another.
                renderer = make_renderer(self._renderer, self._inner.model, *size)
            renderer.update_scene(self._inner.data, cameras[camera])
            return renderer.render()

        return draw

    def close(self) -> None:
        self.env.close()

    def _picture(self, camera: str) -> np.ndarray:
        if camera not in cameras_of(self.env):
            with blaming("The environment's render failed", SimulationError):
                return np.array(self.env.render())
        assert self.spec.image_size
        self._draw = self._draw or self.viewer(self.spec.image_size)
        return self._draw(camera)

    def _resized(self, size: tuple[int, int], camera: str) -> np.ndarray:
        from PIL import Image

        return np.array(Image.fromarray(self.observe([camera]).images[camera]).resize(size[::-1]))


def success_in(info: Mapping[str, Any]) -> Any:
    """None if it does not say."""
    return info.get("is_success", info.get("success"))
