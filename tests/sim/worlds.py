"""Small worlds for tests, from the text of a task file."""

import tempfile
import textwrap
from pathlib import Path

from robotrial.core.episode import EpisodeId
from robotrial.sim.cameras import Cameras
from robotrial.sim.env import WorldEnv
from robotrial.sim.scene import Scene
from robotrial.sim.task_file import read_task

DEFAULTS = {
    "format": "1",
    "robot": "franka",
    "scene": "kitchen",
    "instruction": "{en: Do it}",
    "goal": "{any_of: []}",
}


def task_text(text):
    """`text`, with a default for each required field that it lacks."""
    text = "\n" + textwrap.dedent(text)
    return "".join(f"{key}: {value}\n" for key, value in DEFAULTS.items() if f"\n{key}:" not in text) + text


def make_task(text):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "task.yaml")
        file.write_text(task_text(text), encoding="utf-8")
        return read_task(file)


def make_env(text, episode=0, size=(240, 320), **options):
    task = make_task(text)
    scene = Scene(task.robot, task.scene, task.components)
    env = WorldEnv(task, scene, Cameras(scene.model, size), **options)
    env.reset(EpisodeId("test", episode))
    return env


def wait(env, steps):
    """Hold the robot still, and return the events."""
    return [event for _ in range(steps) for event in env.step(env.world.robot.action_for({})).events]
