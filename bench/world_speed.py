"""Time the built-in world beside a loop of `mj_step` and `mujoco.Renderer` on the same scene.

    python bench/world_speed.py [TASK ...] [--episodes N] [--seed S] [--size HxW] [--shadows]

Both sides play the expert's episodes again, and draw every camera. Ours goes through the loop that `eval`
uses, resets, conditions and consequences included. The plain loop has none of those: it is handed each step's
controls. Times are CPU, of all threads.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np

from robotrial.render.opengl import select_backend

select_backend()  # Before MuJoCo is imported.

import mujoco  # noqa: E402

from robotrial import Renderer, load_suite  # noqa: E402
from robotrial.actions.conventions import resolve_conventions  # noqa: E402
from robotrial.cli.options import read_size  # noqa: E402
from robotrial.core.episode import Episode, EpisodeId  # noqa: E402
from robotrial.core.policy import Reply  # noqa: E402
from robotrial.core.spec import Spec  # noqa: E402
from robotrial.evaluation.rollout import play, rollout  # noqa: E402
from robotrial.sim.env import WorldEnv  # noqa: E402
from robotrial.sim.suite import WorldSuite  # noqa: E402

PLAIN_LOOP_STEPS = 24
"""Spread evenly over the episode. OpenGL is too slow to be given them all."""
LIGHT_DISTANCE_M = 1.5
"""Above the robot and below the ceiling. Nothing behind a light casts a shadow."""
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class Replay:
    """A policy that costs nothing: an episode's actions, in chunks."""

    def __init__(self, spec: Spec, episode: Episode, chunk_steps: int) -> None:
        self.spec, self._actions, self._chunk_steps = spec, episode.trajectory.actions, chunk_steps

    def infer(self, observations: list) -> list[Reply]:
        return [Reply(self._actions[each.step :][: self._chunk_steps]) for each in observations]

    def reset(self, stream: str) -> None:
        pass


def cast_shadows(env: WorldEnv) -> None:
    """Hang the room's light over the table, and let it cast shadows as MuJoCo's lights do by default."""
    model = env.world.model
    model.light_castshadow[:] = True
    model.light_pos[:] = model.stat.center - LIGHT_DISTANCE_M * model.light_dir


def expert_episodes(suite: WorldSuite, env: WorldEnv, numbers: range) -> list[Episode]:
    conventions = resolve_conventions(suite.spec, policy=Spec(suite.spec.action))
    episodes = (EpisodeId(suite.tasks[0].name, number) for number in numbers)
    return [
        play(rollout(env, each, conventions, env.task.max_steps), suite.make_expert(env)) for each in episodes
    ]


def ours_s(suite: WorldSuite, env: WorldEnv, episodes: list[Episode], chunk_steps: int) -> float:
    """CPU a step."""
    conventions, started_s = resolve_conventions(suite.spec, policy=suite.spec), time.process_time()
    for episode in episodes:
        again = play(
            rollout(env, episode.id, conventions, episode.steps), Replay(suite.spec, episode, chunk_steps)
        )
        assert (again.outcome, again.steps) == (episode.outcome, episode.steps)
    return (time.process_time() - started_s) / sum(episode.steps for episode in episodes)


def plain_s(suite: WorldSuite, env: WorldEnv, episode: Episode) -> float:
    """CPU a step."""
    model, data, states = env.world.model, mujoco.MjData(env.world.model), []
    env.reset(episode.id)
    for action in episode.trajectory.actions:
        env.step(action)
        states.append(env.world.snapshot()[1:])
    with mujoco.Renderer(model, *suite.spec.image_size) as renderer:
        for index in np.linspace(0, len(states) - 1, PLAIN_LOOP_STEPS + 1).astype(int):
            mujoco.mj_setState(model, data, states[index], _STATE)
            mujoco.mj_step(model, data, env.world.scene.substeps)
            for camera in suite.spec.cameras:
                renderer.update_scene(data, camera)
                renderer.render()
            if index == 0:  # The first frames compile shaders.
                started_s = time.process_time()
    return (time.process_time() - started_s) / PLAIN_LOOP_STEPS


@contextmanager
def engines_clock() -> Iterator[list[float]]:
    """Adds up the seconds spent in MuJoCo's stepping and in the renderer."""
    spent_s = [0.0]

    def clocked(function: Callable) -> Callable:
        def call(*arguments: object) -> object:
            started_s = time.process_time()
            result = function(*arguments)
            spent_s[0] += time.process_time() - started_s
            return result

        return call

    with ExitStack() as patches:
        for owner, name in [
            (mujoco, "mj_step"),
            (mujoco, "mj_forward"),
            (Renderer, "update_scene"),
            (Renderer, "render"),
        ]:
            patches.enter_context(patch.object(owner, name, clocked(getattr(owner, name))))
        yield spent_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*", help="by default every task of kuavo and tabletop")
    parser.add_argument("--episodes", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=read_size, default=(224, 224))
    parser.add_argument("--shadows", action="store_true", help="on both sides; the world itself has none")
    options = parser.parse_args()
    tasks = options.tasks or [task.name for name in ("kuavo", "tabletop") for task in load_suite(name).tasks]

    print(f"{'':20} {'every step, ms':^24} {'8-step chunks':^30}")
    print(f"{'task':20} {'plain':>7} {'ours':>7} {'ratio':>8} {'ms':>7} {'real time':>10} {'outside':>9}")
    ratios = []
    for task in tasks:
        suite = load_suite(task, seed=options.seed, image_size=options.size)
        env = suite.make_env(suite.tasks[0].name)
        if options.shadows:
            cast_shadows(env)
        warm_up, *episodes = expert_episodes(suite, env, range(options.episodes + 1))
        ours_s(suite, env, [warm_up], 8)
        every_s, plain = ours_s(suite, env, episodes, 1), plain_s(suite, env, episodes[0])
        with engines_clock() as engines_s:
            chunks_s = ours_s(suite, env, episodes, 8)
        outside = 1 - engines_s[0] / sum(episode.steps for episode in episodes) / chunks_s
        ratios.append(plain / every_s)
        print(
            f"{task:20} {1e3 * plain:7.1f} {1e3 * every_s:7.2f} {ratios[-1]:7.1f}x {1e3 * chunks_s:7.2f} "
            f"{env.world.step_s / chunks_s:9.1f}x {outside:9.0%}",
            flush=True,
        )
    print(f"Geometric mean: {geometric_mean(ratios):.1f}x less CPU; at least {min(ratios):.1f}x.")


if __name__ == "__main__":
    main()
