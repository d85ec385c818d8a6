"""CPU a step on Meta-World, with 8-step chunks: `robotrial eval` beside stock's loop on software OpenGL.

    uv run --extra metaworld python bench/metaworld_speed.py

Ours is the whole call, with its start-up, worker, socket, preset and run folder. Stock is its steps and
pictures alone. Both play the same wandering actions.
"""

import argparse
import os
import random
import tempfile
import time

os.environ["MUJOCO_GL"] = "osmesa"

import numpy as np

import robotrial
from robotrial.benchmarks.metaworld import INSTRUCTIONS, stock_env
from robotrial.evaluation.folder import read_run

CHUNK_STEPS = 8


def wander(step: int) -> np.ndarray:
    return np.tile(np.random.default_rng(step).uniform(-1, 1, 4), (CHUNK_STEPS, 1)).astype(np.float32)


class Wanderer:
    def predict_action(self, examples: list[dict], **options: object) -> dict:
        return {"actions": np.array([wander(example["metadata"]["step"]) for example in examples])}


def ours_s(tasks: list[str], episodes: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        before_s = sum(os.times()[:4])
        robotrial.evaluate(
            "metaworld",
            Wanderer(),
            out,
            tasks=tasks,
            episodes=episodes,
            preset="starvla-metaworld",
            workers=1,
            videos="none",
        )
        return (sum(os.times()[:4]) - before_s) / sum(each.steps for each in read_run(out).episodes.values())


def stock_s(task: str, steps: int, draw_every: int) -> float:
    env = stock_env(task, render_mode="rgb_array", camera_name="corner2")
    env.reset()
    env.render()
    before_s = time.process_time()
    for step in range(steps):
        if step % draw_every == 0:
            env.render()
        env.step(wander(step - step % CHUNK_STEPS)[0])
    spent_s = time.process_time() - before_s
    env.close()
    return spent_s / steps


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tasks", type=int, default=4, help="how many, drawn at random")
    parser.add_argument("--episodes", type=int, default=5)
    options = parser.parse_args()
    chosen = random.sample([*INSTRUCTIONS], options.tasks)
    ours_s(chosen[:1], 1)  # Compiles the renderer.
    print(
        f"{', '.join(chosen)}\nrobotrial: {1000 * (ours := ours_s(chosen, options.episodes)):.2f} ms a step"
    )
    for name, every in (
        ("drawing every step, as StarVLA and LeRobot do", 1),
        ("drawing on demand", CHUNK_STEPS),
    ):
        stock = np.mean([stock_s(task, 48 * min(every, 4), every) for task in chosen])
        print(f"stock, {name}: {1000 * stock:.1f} ms, {stock / ours:.1f}x")
