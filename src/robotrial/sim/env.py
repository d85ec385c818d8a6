"""A built-in task as an environment."""

from collections.abc import Sequence

import numpy as np

from robotrial.core.env import Language, Step
from robotrial.core.episode import EpisodeId
from robotrial.core.policy import Observation
from robotrial.sim.cameras import Cameras
from robotrial.sim.conditions.judge import Judge
from robotrial.sim.consequences import Consequences
from robotrial.sim.fit import check_fit
from robotrial.sim.layout import draw_layout
from robotrial.sim.scene import Scene
from robotrial.sim.task import Task
from robotrial.sim.world import World


class WorldEnv:
    """Environments of one task may share `scene` and `cameras`."""

    def __init__(
        self,
        task: Task,
        scene: Scene,
        cameras: Cameras,
        seed: int = 0,
        language: Language = "en",
        depth: bool = False,
    ) -> None:
        check_fit(task, scene)
        self.task, self.cameras = task, cameras
        self.world = World(scene)
        self.consequences = Consequences(self.world)
        self.judge = Judge(task, self.world, self.consequences)
        self.seed, self._language, self._depth = seed, language, depth
        self.instruction = ""

    def reset(self, episode: EpisodeId) -> None:
        self.world.reset(draw_layout(self.task, self.world.scene, episode.start_seed(self.seed)))
        self.consequences.reset()
        self.judge.reset()
        self.instruction = self.world.layout.instruction(self._language)

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        images, depths_m = {}, {}
        for camera in self.world.scene.robot.spec.cameras if cameras is None else cameras:
            self.cameras.aim(self.world.data, camera, self.consequences.draw)
            images[camera] = self.cameras.colour()
            if self._depth:
                depths_m[camera] = self.cameras.depth_m()
        return Observation(images, self.instruction, self.world.robot.state(), depths_m)

    def step(self, action: np.ndarray) -> Step:
        self.world.advance(action)
        events = (*self.consequences.advance(), *self.judge.advance())
        return Step(self.judge.success, self.judge.success, events, self.judge.score)

    def snapshot(self) -> np.ndarray:
        parts = (self.world, self.consequences, self.judge)
        world, consequences, judge = (part.snapshot() for part in parts)
        head = self.world.layout.seed, len(world), len(world) + len(consequences)
        return np.concatenate([head, world, consequences, judge])

    def restore(self, snapshot: np.ndarray) -> None:
        seed, *ends = map(int, snapshot[:3])
        world, consequences, judge = np.split(snapshot[3:], ends)
        self.world.restore(draw_layout(self.task, self.world.scene, seed), world)
        self.consequences.restore(consequences)
        self.judge.restore(judge)
        self.instruction = self.world.layout.instruction(self._language)

    def close(self) -> None:
        """The renderer goes with the last environment that shares it."""
