"""A stand-in for a trained model: it finds the red disc in the picture, and plans a line to it."""

import numpy as np

CHUNK_STEPS = 16
STEP_M = 0.015


class Reacher:
    def predict_action(self, examples, **options):
        return {"actions": np.array([self.plan(each["image"][0], each["state"][0]) for each in examples])}

    def plan(self, image, hand_m):
        redness = (image[..., 0].astype(float) - image[..., 2]).clip(0)
        row, column = (np.indices(redness.shape) * redness).sum(axis=(1, 2)) / redness.sum()
        goal_m = np.array([column + 0.5, len(image) - row - 0.5]) / len(image) - 0.5
        distance_m = max(np.linalg.norm(goal_m - hand_m), STEP_M)
        shares = np.minimum(np.arange(1, CHUNK_STEPS + 1) * STEP_M / distance_m, 1)
        return hand_m + shares[:, None] * (goal_m - hand_m)
