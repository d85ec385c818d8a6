"""What the open environments of one task share: LIBERO's description of it, its models and its renderer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import mujoco
import numpy as np

from robotrial.benchmarks.libero.awake import AwakeModel
from robotrial.benchmarks.libero.catalog import describe, task_files
from robotrial.benchmarks.libero.installation import quiet
from robotrial.benchmarks.libero.robot import Robot, find_robot
from robotrial.benchmarks.libero.scene import Cameras, physics_model, physics_xml
from robotrial.benchmarks.libero.sleep import Things
from robotrial.benchmarks.libero.start_states import read_start_states
from robotrial.benchmarks.libero.upstream import libero_envs
from robotrial.core.env import RendererName
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError


class SharedTask:
    """`problem` is LIBERO's own task object, cut down to its scene, samplers and success check."""

    def __init__(self, suite: str, name: str, renderer: RendererName) -> None:
        files = task_files(suite)[name]
        self.info = describe(suite, name)
        self.definition = files.definition
        self.renderer = renderer
        self.problem = _load_problem(str(files.definition))
        self.model: mujoco.MjModel = self.problem.sim.model._model
        self.robot: Robot = find_robot(self.problem)
        self.things = Things(self.model)
        self._starts = read_start_states(files.start_states)
        if self._starts.shape[1] != 1 + self.model.nq + self.model.nv:
            raise ConfigError(
                f"The start states in {files.start_states} have {self._starts.shape[1]} values, but "
                f"{files.definition} needs {1 + self.model.nq + self.model.nv}. Restore both from LIBERO."
            )
        self._furniture_samplers = [
            sampler
            for sampler in self.problem.placement_initializer.samplers.values()
            if self.problem.is_fixture(sampler.mujoco_objects[0].name)
        ]
        self.furniture_bodies = np.array(
            [
                self.problem.obj_body_id[sampler.mujoco_objects[0].name]
                for sampler in self._furniture_samplers
            ],
            dtype=np.intp,
        )
        self._cameras: Cameras | None = None
        self._awake_models: dict[bool, AwakeModel] = {}
        self._contact_geoms: dict[str, np.ndarray] = {}
        self._users = 0

    @classmethod
    def open(cls, suite: str, name: str, renderer: RendererName) -> SharedTask:
        """The task, built unless it is open already. Each call is to be matched by one of `close`."""
        task = _open_tasks.get((suite, name, renderer))
        if task is None or not task._users:
            task = _open_tasks[suite, name, renderer] = cls(suite, name, renderer)
        task._users += 1
        return task

    def close(self) -> None:
        self._users -= 1
        if self._users:
            return
        self._awake_models.clear()
        if self._cameras is not None:
            self._cameras.close()
            self._cameras = None

    @property
    def cameras(self) -> Cameras:
        if self._cameras is None:
            self._cameras = Cameras(self.problem.xml, self.renderer, self.furniture_bodies)
        return self._cameras

    def awake_model(self, asleep: bool) -> AwakeModel:
        """The robot alone if things are asleep, and otherwise everything."""
        if asleep not in self._awake_models:
            is_welded = self.things.joints & asleep
            self._awake_models[asleep] = AwakeModel(
                self.problem.physics_xml, self.model, self.robot, is_welded
            )
        return self._awake_models[asleep]

    def contact_geoms(self, thing: Any) -> np.ndarray:
        """An (ngeom,) mask of the geoms by which one of robosuite's objects is touched."""
        if thing.name not in self._contact_geoms:
            names = [self.model.geom(geom).name for geom in range(self.model.ngeom)]
            self._contact_geoms[thing.name] = np.isin(names, thing.contact_geoms)
        return self._contact_geoms[thing.name]

    def start_state(self, episode: EpisodeId) -> np.ndarray:
        """(1 + nq + nv,) time, qpos and qvel."""
        if not 0 <= episode.number < len(self._starts):
            raise ConfigError(
                f"LIBERO stores {len(self._starts)} start states for {self.info.name!r}, so there is no "
                f"episode {episode.number}. Choose one from 0 to {len(self._starts) - 1}."
            )
        return self._starts[episode.number]

    def sample_furniture(self, seed: int) -> np.ndarray:
        """(F, 7) poses of `furniture_bodies`, from the samplers that a stock reset uses."""
        with global_seed(seed):
            placements = [sampler.sample().popitem()[1] for sampler in self._furniture_samplers]
        return np.array([[*position, *quat_wxyz] for position, quat_wxyz, _ in placements]).reshape(-1, 7)


_open_tasks: WeakValueDictionary[tuple[str, str, str], SharedTask] = WeakValueDictionary()


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Lend LIBERO the global NumPy generator, which is the only one it can draw from."""
    before = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(before)  # noqa: NPY002


def _load_problem(definition: str) -> Any:
    envs = libero_envs()
    with quiet(), global_seed(0):
        problem_class = envs.TASK_MAPPING[envs.bddl_utils.get_problem_info(definition)["problem_name"]]
        return _cut_down(problem_class)(definition, robots=["Panda"], use_camera_obs=False)


@cache
def _cut_down(problem_class: Any) -> Any:
    from robosuite.utils.binding_utils import MjSim

    class CutDownProblem(problem_class):  # type: ignore[misc]
        """Has no controller, observations or renderer. It judges whichever simulation is its `sim`."""

        def _assert_problem_name(self) -> None:
            pass

        def _initialize_sim(self) -> None:
            self.xml = self.model.get_xml()
            self.physics_xml = physics_xml(self.xml)
            self.sim = MjSim(physics_model(self.physics_xml))

        def _reset_internal(self) -> None:
            things = self.objects_dict | self.fixtures_dict
            self.obj_body_id = {
                name: self.sim.model.body_name2id(it.root_body) for name, it in things.items()
            }
            self.robots[0].reset_sim(self.sim)
            self.robots[0].setup_references()
            self.visualize(dict.fromkeys(self._visualizations, False))

        def _setup_observables(self) -> dict[str, Any]:
            return {}

    return CutDownProblem
