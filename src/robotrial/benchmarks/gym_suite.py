"""What suites of Gymnasium environments share, and the suite of one task that a user's class makes."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import gymnasium

from robotrial.benchmarks.gym_env import GymEnv, spec_of
from robotrial.core.env import PhysicsName, RendererName, SimulatedEnv, TaskInfo
from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.render import renderer_version

DEFAULT_EPISODES, _DEFAULT_STEPS = 50, 1000


@dataclass(frozen=True)
class GymSuite:
    """`name` is `module:Class` or `file.py:Class`, which each worker imports for itself."""

    name: str
    seed: int = 0
    renderer: RendererName = "cpu"
    physics: PhysicsName = "stock"
    worker_memory_bytes: int = 10**9
    max_envs: int = 4
    has_expert: bool = False

    @property
    def spec(self) -> Spec:
        return self._description[0]

    @property
    def tasks(self) -> Sequence[TaskInfo]:
        return [self._description[1]]

    @property
    def rules(self) -> Mapping[str, str]:
        return {
            "starts": "the environment's reset, seeded from the seed, the task and the episode's number",
            "success": "the environment reports it after any step, which ends the episode",
        }

    @property
    def versions(self) -> Mapping[str, str]:
        return {"mujoco": version("mujoco"), "renderer": renderer_version(self.renderer)}

    def make_env(self, task: str) -> GymEnv:
        return GymEnv(self._build(), self.spec, self.tasks[0].instruction, self.seed, self.renderer)

    def make_expert(self, env: SimulatedEnv) -> Policy:
        raise ConfigError(f"{self.name} has no expert. Choose another --policy.")

    @cached_property
    def _description(self) -> tuple[Spec, TaskInfo]:
        with closing(self._build()) as env, blaming(f"{self.name} failed"):
            name, inner = self.name.rpartition(":")[2], env.unwrapped
            limit = getattr(inner, "max_episode_steps", None) or (env.spec and env.spec.max_episode_steps)
            instruction = getattr(inner, "instruction", None) or name
            return spec_of(env), TaskInfo(name, instruction, limit or _DEFAULT_STEPS, DEFAULT_EPISODES)

    def _build(self) -> gymnasium.Env[Any, Any]:
        make = find_class(self.name, "Gymnasium environment", "step")
        can_draw = "rgb_array" in getattr(make, "metadata", {}).get("render_modes", ())
        with blaming(f"Building {self.name} failed"):
            env = make(render_mode="rgb_array") if can_draw else make()
        if not isinstance(env, gymnasium.Env):
            raise ConfigError(
                f"{self.name} gives {type(env).__name__}. Name a gymnasium.Env, or a function that makes one."
            )
        return env
