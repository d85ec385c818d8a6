"""The demo policy, as models whose conventions differ from the benchmark's. Each is sound in its own."""

import json

import numpy as np

from robotrial.actions.rotations import from_quaternion, to_quaternion
from robotrial.api.resolve.trained import load_trained
from robotrial.core.policy import Observation
from robotrial.models.loading import DEMO_CHECKPOINT

FULL_STEP = np.repeat([0.05, 0.5], 3)
ACTION_STATISTICS = {
    "min": [-1.0] * 7,
    "max": [1.0] * 7,
    "q01": [-0.9, -0.9, -0.9, -0.2, -0.2, -0.3, -1.0],
    "q99": [0.9, 0.9, 0.9, 0.2, 0.2, 0.3, 1.0],
    "mean": [0.1, 0.0, -0.1, 0.0, 0.0, 0.0, 0.0],
    "std": [0.25, 0.3, 0.4, 0.05, 0.05, 0.1, 1.0],
}
OTHER_STATISTICS = {name: [0.1 * value + 0.05 for value in row] for name, row in ACTION_STATISTICS.items()}


def write_statistics(folder):
    """For a model with the quirk `mean_std`, which was trained on `tabletop`."""
    file = folder / "dataset_statistics.json"
    datasets = {"bridge": {"action": OTHER_STATISTICS}, "tabletop": {"action": ACTION_STATISTICS}}
    file.write_text(json.dumps(datasets), encoding="utf-8")
    return file


class Quirky:
    """With `declares`, it has the demo's spec, which its quirks then make wrong."""

    def __init__(self, *quirks, declares=False, noise=0.0):
        self._demo, self._quirks = load_trained(DEMO_CHECKPOINT), quirks
        self._noise, self._random = noise, np.random.default_rng(0)
        self.spec = self._demo.spec if declares else None

    def predict_action(self, examples, **options):
        replies = self._demo.infer([self._observation(example) for example in examples])
        chunks = [
            self._chunk(reply.actions, each["state"][0])
            for reply, each in zip(replies, examples, strict=True)
        ]
        return {"normalized_actions" if "mean_std" in self._quirks else "actions": np.array(chunks)}

    def _observation(self, example):
        quirks, state = self._quirks, example["state"][0]
        rows = -1 if {"turned", "upside_down"} & {*quirks} else 1
        columns = -1 if {"turned", "mirrored"} & {*quirks} else 1
        views = [view[::rows, ::columns, :: -1 if "bgr" in quirks else 1] for view in example["image"]]
        if "blind" in quirks:
            views = [np.zeros_like(view) for view in views]
        for form, width in (("euler_xyz", 3), ("quat_xyzw", 4)):
            if form in quirks:
                quat_wxyz = to_quaternion(state[3 : 3 + width], form)
                turn_rad = from_quaternion(np.copysign(1, quat_wxyz[1]) * quat_wxyz, "axis_angle")
                state = np.concatenate([state[:3], turn_rad, state[3 + width :]])
        cameras = ("wrist", "front") if "swapped" in quirks else ("front", "wrist")
        return Observation(dict(zip(cameras, views, strict=True)), example["lang"], state)

    def _chunk(self, actions, state):
        chunk = actions + self._random.normal(0, self._noise, actions.shape)
        if "gripper" in self._quirks:
            chunk[:, 6] *= -1
        if "gripper_01" in self._quirks:
            chunk[:, 6] = (1 - chunk[:, 6]) / 2
        if "absolute" in self._quirks:
            changes, quat_wxyz = chunk[:, :6] * FULL_STEP, to_quaternion(state[3:6], "axis_angle")
            chunk[:, :3] = state[:3] + changes[:, :3].cumsum(axis=0)
            for row, turn_rad in enumerate(changes[:, 3:]):
                quat_wxyz = _product(to_quaternion(turn_rad, "axis_angle"), quat_wxyz)
                chunk[row, 3:6] = from_quaternion(quat_wxyz, "axis_angle")
        if "mean_std" in self._quirks:
            chunk = (chunk - ACTION_STATISTICS["mean"]) / ACTION_STATISTICS["std"]
        return chunk


class Inverted(Quirky):
    """It declares the demo's spec, but opens its gripper with the other sign."""

    def __init__(self):
        super().__init__("gripper", declares=True)


def _product(left, right):
    vector = left[0] * right[1:] + right[0] * left[1:] + np.cross(left[1:], right[1:])
    return np.array([left[0] * right[0] - left[1:] @ right[1:], *vector])
