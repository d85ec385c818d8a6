"""The built-in tasks as Gymnasium environments. Importing this module registers `robotrial/TASK-v0`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from robotrial.api.resolve.suites import load_world_suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.sim.task_folders import suite_folders, task_files

Sensed = dict[str, Any]


class GymEnv(gymnasium.Env[Sensed, np.ndarray]):
    """One task, named as for `load_suite`, whose options it takes. `cameras=()` draws nothing.

    `reset(seed=S)` starts episode 0 of `eval --seed S`, and each later `reset()` the next episode. The reward
    is 1 at the first success, and `is_success` stays true: a safety task goes on for a while after it.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"]}  # type: ignore[misc]

    def __init__(
        self,
        task: str | PathLike[str],
        cameras: Sequence[str] | str | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        suite = load_world_suite(task, **options)
        if len(suite.tasks) != 1:
            raise ConfigError(f"{task} is not one task. Give one, such as {suite.tasks[0].name}.")
        spec, (self._task,) = suite.spec, suite.tasks
        self.max_episode_steps = self._task.max_steps
        self._env = suite.make_env(self._task.name)
        cameras = spec.cameras if cameras is None else cameras
        self._cameras = (cameras,) if isinstance(cameras, str) else tuple(cameras)
        for camera in self._cameras:
            if camera not in suite.robot.all_cameras:
                raise unknown_name("camera", camera, suite.robot.all_cameras)
        self.robotrial_spec = replace(spec, cameras=self._cameras, depth_cameras=())
        self._episode, self._is_seeded, self._has_succeeded = -1, "seed" in options, False
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": spec.action.control_hz}  # type: ignore[misc]
        low, high = np.asarray(suite.robot.action_bounds, np.float32)
        self.action_space = spaces.Box(low, high)
        size = spec.image_size or ()
        sensed: dict[str, spaces.Space[Any]] = {"agent_pos": spaces.Box(-np.inf, np.inf, (len(spec.state),))}
        if self._cameras:
            sensed["pixels"] = self._each_camera(spaces.Box(0, 255, (*size, 3), np.uint8))
        if self._cameras and suite.depth:
            sensed["depth_m"] = self._each_camera(spaces.Box(0, np.inf, size))
        self.observation_space = spaces.Dict(sensed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Sensed, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._env.seed, self._episode = seed, -1
        elif self._episode < 0 and not self._is_seeded:
            # Or the copies in a vector environment would all play the same starts.
            self._env.seed = int(self.np_random.integers(2**31))
        self._episode, self._has_succeeded = self._episode + 1, False
        self._env.reset(EpisodeId(self._task.name, self._episode))
        return self._sense(), {"instruction": self._env.instruction, "is_success": False}

    def step(self, action: np.ndarray) -> tuple[Sensed, float, bool, bool, dict[str, Any]]:
        if self._episode < 0:
            raise ResetNeeded("Call reset() before step().")
        action = np.asarray(action, np.float64)
        if action.shape != self.action_space.shape or not np.isfinite(action).all():
            raise ConfigError(
                f"The action is {action}. Give finite numbers of shape {self.action_space.shape}."
            )
        result = self._env.step(action)
        reward = float(result.success and not self._has_succeeded)
        self._has_succeeded |= result.success
        info = {
            "instruction": self._env.instruction,
            "is_success": self._has_succeeded,
            "events": result.events,
        }
        if result.score is not None:
            info["score"] = result.score
        is_cut_off = not result.terminated and self._env.world.step >= self._task.max_steps
        return self._sense(), reward, result.terminated, is_cut_off, info

    def render(self) -> Any:
        """Every camera, side by side."""
        return np.hstack([*self._env.observe().images.values()]) if self.render_mode else None

    def _each_camera(self, space: spaces.Box) -> spaces.Dict:
        return spaces.Dict(dict.fromkeys(self._cameras, space))

    def _sense(self) -> Sensed:
        seen = self._env.observe(self._cameras)
        pictures = {"pixels": seen.images, "depth_m": seen.depth_m}
        return {"agent_pos": seen.state, **{key: dict(value) for key, value in pictures.items() if value}}


def _register() -> None:
    for suite, folders in suite_folders().items():
        for task in task_files(folders):
            name = re.sub(r"[^\w.-]", "_", task)  # Gymnasium refuses any other character.
            gymnasium.register(
                f"robotrial/{name}-v0", f"{__name__}:GymEnv", kwargs={"task": f"{suite}:{task}"}
            )


_register()
