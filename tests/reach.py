"""A small real suite that starts at once, and models for it: slide a ball to a goal, in MuJoCo."""

import os
import signal
import time
from dataclasses import dataclass

import mujoco
import numpy as np

from robotrial.core.env import Step, TaskInfo
from robotrial.core.errors import SimulationError
from robotrial.core.policy import Observation
from robotrial.core.spec import ActionSpec, Spec

SPEC = Spec(ActionSpec(("dx", "dy"), "delta", "m/s", 20), ("top",), (32, 32), state=("x_m", "y_m"))
WORLD = """
<mujoco><option timestep="0.01" gravity="0 0 0"/><worldbody><body>
  <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><geom size="0.05"/>
</body></worldbody></mujoco>
"""
INSTRUCTIONS = {"near": "go to the middle", "far": "go to the <b>middle</b> & 停下"}


class ReachEnv:
    def __init__(self, suite, task):
        self.suite, self.instruction = suite, INSTRUCTIONS[task]
        self.model = mujoco.MjModel.from_xml_string(WORLD)
        self.data = mujoco.MjData(self.model)
        self.number = None

    def reset(self, episode):
        self.number = episode.number
        if self.number in self.suite.kills_worker:
            os.kill(os.getpid(), signal.SIGKILL)
        if self.number in self.suite.stops_worker:
            os.kill(os.getpid(), signal.SIGSTOP)
        if self.number in self.suite.sticks:
            time.sleep(60)
        rng = np.random.default_rng(episode.start_seed(self.suite.seed))
        self.restore(rng.uniform(0.3, 0.9, 2) * rng.choice([-1, 1], 2))

    def observe(self, cameras=None):
        picture = np.zeros((32, 32, 3), np.uint8)
        row, column = np.clip((self.data.qpos + 1) * 14, 0, 28).astype(int)
        picture[row : row + 4, column : column + 4] = 255
        images = dict.fromkeys(SPEC.cameras if cameras is None else cameras, picture)
        return Observation(images, self.instruction, self.data.qpos.copy())

    def step(self, action):
        if self.number in self.suite.unstable:
            raise SimulationError("The physics became unstable.")
        self.data.qvel = action
        mujoco.mj_step(self.model, self.data, 5)
        arrived = bool(np.abs(self.data.qpos).max() < 0.05)
        return Step(terminated=arrived, success=arrived)

    def snapshot(self):
        return self.data.qpos.copy()

    def restore(self, snapshot):
        self.data.qpos = snapshot

    def close(self):
        pass


@dataclass(frozen=True)
class ReachSuite:
    seed: int = 0
    unstable: tuple = ()
    kills_worker: tuple = ()
    stops_worker: tuple = ()
    sticks: tuple = ()

    name, physics, renderer, spec = "reach", "fast", "cpu", SPEC
    tasks = tuple(TaskInfo(name, words, 60, 10, 30) for name, words in INSTRUCTIONS.items())
    worker_memory_bytes, max_envs, has_expert = 2**27, 8, False

    @property
    def rules(self):
        return {"success": "the ball is within 5 cm of the middle"}

    @property
    def versions(self):
        return {"mujoco": mujoco.__version__}

    def make_env(self, task):
        return ReachEnv(self, task)


class Homing:
    """Solves every episode, two steps at a time."""

    def __init__(self):
        self.batch_sizes = []

    def predict_action(self, examples, **options):
        self.batch_sizes.append(len(examples))
        return {"actions": np.array([self.chunk(example, example["metadata"]) for example in examples])}

    def chunk(self, example, metadata):
        return np.tile(-2 * example["state"], (2, 1))


class HangsAt(Homing):
    def __init__(self, episode):
        super().__init__()
        self.episode = episode

    def chunk(self, example, metadata):
        if metadata["episode"] == self.episode:
            time.sleep(30)
        return super().chunk(example, metadata)
