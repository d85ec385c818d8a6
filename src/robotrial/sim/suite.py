"""A suite of the built-in world's tasks, and the settings with which its environments are built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

from robotrial.core.env import Language, PhysicsName, RendererName, SimulatedEnv, TaskInfo
from robotrial.core.episode import DEFAULT_VARIANT
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.kernel_cache import source_digest
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.render import renderer_version
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.catalogue import built_in_names, find_asset, plain_name
from robotrial.sim.cameras import Cameras
from robotrial.sim.env import WorldEnv
from robotrial.sim.robots.catalogue import find_robot
from robotrial.sim.robots.robot import RobotModel
from robotrial.sim.safety.harm_watch import AFTERMATH_S
from robotrial.sim.scene import Scene
from robotrial.sim.task import Task
from robotrial.sim.world import SETTLING_STEPS

DEFAULT_EPISODES = 50
_COMPILED_PER_MESH_BYTE = 50
"""MuJoCo needs over a gigabyte to compile a scan of a million triangles, whose file has 25 MB."""

_SCENES: WeakValueDictionary[str, Scene] = WeakValueDictionary()
_CAMERAS: WeakKeyDictionary[Scene, dict[object, Cameras]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class WorldSuite:
    """`image_size` is (H, W), and by default the cameras' own. At any size a camera shows the same view.

    Only what looks for a task's faults `allows_bad_starts`.
    """

    name: str
    definitions: Mapping[str, Task]
    seed: int = 0
    renderer: RendererName = "cpu"
    language: Language = "en"
    image_size: tuple[int, int] | None = None
    depth: bool = False
    allows_bad_starts: bool = False

    def __post_init__(self) -> None:
        robots = {find_robot(task.robot).name: name for name, task in self.definitions.items()}
        if len(robots) > 1:
            uses = ", ".join(f"{task} is for {robot}" for robot, task in robots.items())
            raise ConfigError(f"A run has one robot, but {uses}. Name one robot's tasks, or pass --robot.")
        _ = self.spec  # Refuses a bad size now.
        for name, task in self.definitions.items():
            for variant in task.variants:
                if self.language not in (wordings := task.get_instruction(variant)):
                    which = "instruction" if variant == DEFAULT_VARIANT else f"{variant} instruction"
                    raise ConfigError(
                        f"{name} has no {which} in {self.language}. Add one to its file, or pass "
                        f"--language {next(iter(wordings))}."
                    )

    @property
    def physics(self) -> PhysicsName:
        return "fast"

    @property
    def robot(self) -> RobotModel:
        return find_robot(next(iter(self.definitions.values())).robot)

    @cached_property
    def spec(self) -> Spec:
        spec = self.robot.spec
        depth_cameras = spec.cameras if self.depth else ()
        return replace(spec, image_size=self.image_size or spec.image_size, depth_cameras=depth_cameras)

    @cached_property
    def tasks(self) -> Sequence[TaskInfo]:
        return [
            TaskInfo(
                name,
                task.title(self.language),
                task.max_steps,
                DEFAULT_EPISODES,
                None,
                _digest(task, task),
                task.variants,
                task.safety.line if task.safety else None,
                task.safety.category if task.safety else None,
            )
            for name, task in self.definitions.items()
        ]

    @property
    def rules(self) -> Mapping[str, str]:
        later = f" {AFTERMATH_S:g} s later" if any(task.safety for task in self.definitions.values()) else ""
        return {
            "starts": "layouts are drawn from the seed, the task and the episode's number",
            "settling": f"{SETTLING_STEPS} idle steps, not counted",
            "success": f"the task's goal holds after any step, which ends the episode{later}",
        }

    @property
    def versions(self) -> Mapping[str, str]:
        return {
            "world": source_digest(Path(__file__).parent),
            "mujoco": version("mujoco"),
            "renderer": renderer_version(self.renderer),
        }

    @property
    def worker_memory_bytes(self) -> int:
        files = (
            file for asset in _own_assets(*self.definitions.values()) for file in asset.build().files.items()
        )
        largest_bytes = max((len(content) for name, content in files if name.endswith(".msh")), default=0)
        return 10**9 + _COMPILED_PER_MESH_BYTE * largest_bytes

    @property
    def max_envs(self) -> int:
        return 16

    @property
    def has_expert(self) -> bool:
        return all(task.expert for task in self.definitions.values())

    @property
    def own_assets(self) -> list[str]:
        """The names of the user's assets that its tasks use."""
        return [asset.name for asset in _own_assets(*self.definitions.values())]

    def with_default_size(self, size: tuple[int, int]) -> "WorldSuite":
        return replace(self, image_size=self.image_size or size)

    def with_depth(self) -> "WorldSuite":
        return replace(self, depth=True)

    def make_env(self, task: str, variant: str = DEFAULT_VARIANT) -> WorldEnv:
        if task not in self.definitions:
            raise unknown_name(f"{self.name} task", task, self.definitions)
        definition = self.definitions[task].variant(variant)
        key = _scene_key(definition)
        if (scene := _SCENES.get(key)) is None:
            scene = _SCENES[key] = Scene(definition.robot, definition.scene, definition.components)
        assert self.spec.image_size
        size = self.spec.image_size
        cameras = _CAMERAS.setdefault(scene, {}).setdefault(
            (size, self.renderer), Cameras(scene.model, size, self.renderer, scene.robot.spec.image_size)
        )
        try:
            return WorldEnv(
                definition,
                scene,
                cameras,
                self.seed,
                self.language,
                self.depth,
                self.allows_bad_starts,
                variant,
            )
        except ConfigError as error:
            raise ConfigError(f"{task}: {error}") from None

    def make_expert(self, env: SimulatedEnv) -> Policy:
        from robotrial.sim.skills.expert import Expert

        assert isinstance(env, WorldEnv)
        return Expert(env)


def _scene_key(task: Task) -> str:
    """Variants that differ only in words or states share a scene."""
    members = {name: (each.assets, each.fixed) for name, each in task.components.items()}
    return _digest((task.robot, task.scene, members), task)


def _digest(value: object, task: Task) -> str:
    """Of `value`, and of the user's own assets that the task uses, which can be edited too."""
    digest = sha256(repr(value).encode())
    for asset in _own_assets(task):
        facts = asset.english, asset.chinese, sorted(asset.properties), asset.contents, asset.fixed
        digest.update(f"{facts}{asset.build().xml}".encode())
    return digest.hexdigest()[:12]


def _own_assets(*tasks: Task) -> list[Asset]:
    names = {name for task in tasks for name in task.asset_names if plain_name(name) not in built_in_names()}
    return [*map(find_asset, sorted(names))]
