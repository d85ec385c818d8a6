"""A LIBERO suite, and the settings with which its environments are built."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import get_args

from robotrial.benchmarks.libero import catalog
from robotrial.benchmarks.libero.conventions import MUJOCO_VERSION, SETTLING_STEPS, SPEC
from robotrial.benchmarks.libero.installation import installation, robosuite_version
from robotrial.core.env import PhysicsName, RendererName, SimulatedEnv, TaskInfo
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.render import renderer_version


@dataclass(frozen=True)
class LiberoSuite:
    """`physics="stock"` with `renderer="gl"` is LIBERO unmodified. `seed` places the furniture.

    If `only` names any tasks, the suite has no others.
    """

    name: str
    seed: int = 0
    physics: PhysicsName = "fast"
    renderer: RendererName = "cpu"
    only: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for setting, names in (("physics", get_args(PhysicsName)), ("renderer", get_args(RendererName))):
            if getattr(self, setting) not in names:
                raise unknown_name(setting, getattr(self, setting), names)
        catalog.check_suite(self.name)
        robosuite_version()
        if version("mujoco") != MUJOCO_VERSION:
            warnings.warn(
                f"LIBERO is checked with MuJoCo {MUJOCO_VERSION}, and {version('mujoco')} is installed. "
                "Scores may differ: 3.3.3 changes LIBERO's pictures, and 3.4.0 breaks a start scene. "
                f"Install `mujoco=={MUJOCO_VERSION}`.",
                stacklevel=3,
            )

    @property
    def spec(self) -> Spec:
        return SPEC

    @property
    def tasks(self) -> Sequence[TaskInfo]:
        return [catalog.describe(self.name, task) for task in self.only or catalog.task_files(self.name)]

    @property
    def rules(self) -> Mapping[str, str]:
        rewritten = catalog.rewrites_instructions(self.name)
        return {
            "starts": "episode i from LIBERO's stored state i, with furniture placed from the episode's seed",
            "settling": f"{SETTLING_STEPS} idle steps with the gripper open, not counted",
            "instruction": "the text in the task's file" if rewritten else "the task's name, in words",
            "success": "LIBERO's own check holds after any step, which ends the episode",
        }

    @property
    def versions(self) -> Mapping[str, str]:
        return {
            "libero": installation().version,
            "robosuite": robosuite_version(),
            "mujoco": version("mujoco"),
            "renderer": renderer_version(self.renderer),
        }

    @property
    def worker_memory_bytes(self) -> int:
        if self.physics == "stock":  # It compiles the whole model at every reset.
            return 4 * 10**9
        return (2 if self.renderer == "cpu" else 3) * 10**9

    @property
    def max_envs(self) -> int:
        return 8 if self.physics == "fast" else 1

    @property
    def has_expert(self) -> bool:
        return catalog.base_suite(self.name) == "libero_object"

    def make_env(self, task: str) -> SimulatedEnv:
        if task not in catalog.task_files(self.name):
            raise unknown_name(f"{self.name} task", task, catalog.task_files(self.name))
        if self.renderer == "gl":
            from robotrial.render.opengl import select_backend

            select_backend()
        from robotrial.benchmarks.libero.task import SharedTask

        shared = SharedTask.open(self.name, task, self.renderer)
        if self.physics == "stock":
            from robotrial.benchmarks.libero.stock import StockEnv

            return StockEnv(shared, self.seed)
        from robotrial.benchmarks.libero.fast import FastEnv

        return FastEnv(shared, self.seed)

    def make_expert(self, env: SimulatedEnv) -> Policy:
        from robotrial.benchmarks.libero.env import LiberoEnv
        from robotrial.benchmarks.libero.expert import Expert

        if not (self.has_expert and isinstance(env, LiberoEnv)):
            raise ConfigError(f"There is no expert for {self.name}. libero_object and its variants have one.")
        return Expert(env)
