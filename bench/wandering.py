"""The actions that every side plays in the LIBERO benchmarks, and stand-in models that serve them."""

import os
from functools import cache

import numpy as np

STEPS = 220
RECORDED = "BENCH_ACTIONS"
"""This variable may name a .npy file of (episodes, STEPS, 7) actions, which servers and peers then play."""
_STEPS_PER_KNOT = 20
_STEPS_PER_GRIP = 40


@cache
def wandering_actions(episode: int) -> np.ndarray:
    """(STEPS, 7): the hand drifts smoothly down among the objects, opening and closing."""
    knots = np.random.default_rng(episode).uniform(-0.6, 0.6, (STEPS // _STEPS_PER_KNOT + 2, 6))
    knots = knots * [1, 1, 1, 0.2, 0.2, 0.2] - [0, 0, 0.15, 0, 0, 0]
    step = np.arange(STEPS)
    moves = [np.interp(step / _STEPS_PER_KNOT, range(len(knots)), column) for column in knots.T]
    return np.column_stack([*moves, step // _STEPS_PER_GRIP % 2 * 2 - 1])


@cache
def played_actions(episode: int) -> np.ndarray:
    return np.load(os.environ[RECORDED])[episode] if RECORDED in os.environ else wandering_actions(episode)


class Chunk8:
    """Answers as a StarVLA model does, for which a gripper of 1 is open."""

    action_chunk_size = 8

    def predict_action(self, examples: list[dict]) -> dict[str, np.ndarray]:
        chunks = []
        for example in examples:
            assert [image.shape for image in example["image"]] == [(224, 224, 3)] * 2
            steps = example["metadata"]["step"] + np.arange(self.action_chunk_size)
            chunk = played_actions(example["metadata"]["episode"]).take(steps, axis=0, mode="clip")
            chunk[:, -1] = chunk[:, -1] < 0
            chunks.append(chunk)
        return {"actions": np.array(chunks)}


class Chunk1(Chunk8):
    action_chunk_size = 1
