"""What suites of Gymnasium environments share, and the suite of one task that a user's class makes."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import PurePath
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator

from robotrial.benchmarks.gym_actions import idle_action
from robotrial.benchmarks.gym_env import GymEnv, success_in
from robotrial.benchmarks.gym_spec import sorted_out, spec_of
from robotrial.core.env import PhysicsName, RendererName, SimulatedEnv, TaskInfo
from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class, find_module
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.render import renderer_version

DEFAULT_EPISODES, _DEFAULT_STEPS = 50, 1000
STARTS_RULE = "the environment's reset, seeded from the seed, the task and the episode's number"
SUCCESS_RULE = "the environment reports it after any step, which ends the episode"


class _Description(NamedTuple):
    spec: Spec
    task: TaskInfo
    least_return: float | None


@dataclass(frozen=True)
class GymSuite:
    """`source` is `module:Class`, `file.py:Class` or `module:Id-v0`, which each worker imports for itself."""

    source: str
    seed: int = 0
    renderer: RendererName = "cpu"
    physics: PhysicsName = "stock"
    worker_memory_bytes: int = 10**9
    max_envs: int = 4
    has_expert: bool = False

    @property
    def name(self) -> str:
        """It is the same wherever the file lies."""
        location, colon, name = self.source.rpartition(":")
        return f"{PurePath(location).name}{colon}{name}"

    @property
    def is_registered(self) -> bool:
        return not self.source.rpartition(":")[2].replace(".", "").isidentifier()

    @property
    def spec(self) -> Spec:
        return self._description.spec

    @property
    def tasks(self) -> Sequence[TaskInfo]:
        return [self._description.task]

    @property
    def rules(self) -> Mapping[str, str]:
        least = self._description.least_return
        by_return = f"the environment ends the episode with a return of {least} or more, its reward_threshold"
        return {"starts": STARTS_RULE, "success": SUCCESS_RULE if least is None else by_return}

    @property
    def versions(self) -> Mapping[str, str]:
        return {"mujoco": version("mujoco"), "renderer": renderer_version(self.renderer)}

    def make_env(self, task: str) -> GymEnv:
        spec, info, least_return = self._description
        return GymEnv(self._build(), spec, info.instruction, self.seed, self.renderer, least_return)

    def make_expert(self, env: SimulatedEnv) -> Policy:
        raise ConfigError(f"{self.name} has no expert. Choose another --policy.")

    @cached_property
    def _description(self) -> _Description:
        with closing(self._build()) as env, blaming(f"{self.name} failed"):
            spec, name, inner = spec_of(env), self.source.rpartition(":")[2], env.unwrapped
            limits = (getattr(each, "max_episode_steps", None) for each in (env.spec, inner))
            limit = min(filter(None, limits), default=_DEFAULT_STEPS)
            _check_seeded(env)
            instruction = env.reset(seed=0)[1].get("instruction") or getattr(inner, "instruction", None)
            digest = _digest(name if self.is_registered else self._maker(), type(inner))
            task = TaskInfo(name, str(instruction or name), limit, DEFAULT_EPISODES, digest=digest)
            return _Description(spec, task, _least_return(env, limit))

    def _maker(self) -> Callable[..., Any]:
        if not self.is_registered:
            return find_class(self.source, "Gymnasium environment", "step")
        location, _, name = self.source.rpartition(":")
        find_module(location)  # Which registers it.
        with blaming(f"Finding {name} failed"):
            entry = gymnasium.spec(name).entry_point
            kind = load_env_creator(entry) if isinstance(entry, str) else entry
        return partial(gymnasium.make, name, **_for_drawing(kind))

    def _build(self) -> gymnasium.Env[Any, Any]:
        make = self._maker()
        with blaming(f"Building {self.name} failed"):
            env = make(**_for_drawing(make))
        if not isinstance(env, gymnasium.Env):
            raise ConfigError(
                f"{self.name} gives {type(env).__name__}. Name a gymnasium.Env, or a function that makes one."
            )
        return env


def _for_drawing(kind: object) -> dict[str, Any]:
    metadata = getattr(kind, "metadata", None)  # In a wrapper's class it is a property.
    can_draw = isinstance(metadata, Mapping) and "rgb_array" in metadata.get("render_modes", ())
    return {"render_mode": "rgb_array"} if can_draw else {}


def _check_seeded(env: gymnasium.Env[Any, Any]) -> None:
    """Or workers, resumed runs and videos would each meet other starts."""
    first, again = (np.concatenate([[], *sorted_out(env.reset(seed=0)[0])[1].values()]) for _ in range(2))
    if not np.allclose(first, again, atol=1e-6, equal_nan=True):
        raise ConfigError(
            "The environment starts differently from one seed. In its reset, call "
            "super().reset(seed=seed), draw only from self.np_random, and keep nothing of the last episode."
        )


def _least_return(env: gymnasium.Env[Any, Any], limit: int) -> float | None:
    """None if it reports success itself, which some do only as an episode ends."""
    for _ in range(limit):
        *_, terminated, truncated, info = env.step(idle_action(env.action_space))
        if success_in(info) is not None:
            return None
        if terminated or truncated:
            break
    if env.spec is None or env.spec.reward_threshold is None:
        raise ConfigError(
            "The environment does not say when it succeeds. Give `is_success`, true or false, in its "
            "step's info, or register it with a reward_threshold."
        )
    return float(env.spec.reward_threshold)


def _digest(*parts: Any) -> str:
    """Of the code that was named, and not of its whole file, where a policy may be edited."""
    texts = []
    for part in parts:
        texts.append(getattr(part, "__name__", part if isinstance(part, str) else ""))
        with suppress(OSError, TypeError):  # It has no source.
            texts.append(inspect.getsource(part))
    return sha256("".join(texts).encode()).hexdigest()[:12]
