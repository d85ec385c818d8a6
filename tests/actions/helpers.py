import json

import numpy as np

from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.presets import Preset
from robotrial.core.policy import Reply
from robotrial.core.spec import ActionSpec, Spec

ACTION_STATISTICS = {
    "min": [-0.8] * 6 + [0.0],
    "max": [0.4] * 6 + [1.0],
    "q01": [-0.4] * 6 + [0.0],
    "q99": [0.2] * 6 + [1.0],
    "mean": [0.1] * 6 + [0.5],
    "std": [0.3] * 6 + [0.5],
    "mask": [True] * 6 + [False],
}
STATE_STATISTICS = {"q01": [0.0] * 8, "q99": [8.0] * 8}


def write_run(folder, config="datasets: {vla_data: {data_mix: libero_all}}", keys=("franka",), **changes):
    """A StarVLA run folder. A change of None removes that field from the actions' statistics."""
    action = {name: values for name, values in (ACTION_STATISTICS | changes).items() if values is not None}
    (folder / "checkpoints").mkdir(parents=True, exist_ok=True)
    (folder / "checkpoints" / "steps_10.pt").write_bytes(b"weights")
    entry = {"action": action, "state": STATE_STATISTICS, "num_transitions": 10}
    (folder / "dataset_statistics.json").write_text(json.dumps(dict.fromkeys(keys, entry), indent=1), "utf-8")
    if config is not None:
        (folder / "config.yaml").write_text(config, "utf-8")
    return folder


def write_openpi(folder, asset="physical-intelligence/libero"):
    """An openpi checkpoint, whose statistics are padded to 32 columns."""
    actions = {name: ACTION_STATISTICS[name] + [0.0] * 25 for name in ("mean", "std", "q01", "q99")}
    file = folder / "assets" / asset / "norm_stats.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"norm_stats": {"actions": actions}}), "utf-8")
    return folder


def robot(width, mode="delta", grippers=()):
    """A robot with no cameras, whose state is named like its actions."""
    names = tuple(f"joint{column}" for column in range(width))
    return Spec(ActionSpec(names, mode, "rad", 10.0, grippers=grippers), state=names)


def player_for(policy, env=None, **steps):
    return resolve_conventions(env or policy, preset=Preset("test", policy, **steps)).player()


def play(player, chunks, steps, states=None):
    """The actions played, and the steps at which a chunk was asked for."""
    actions, asked_at = [], []
    for step in range(steps):
        if player.needs_reply:
            chunk = np.asarray(chunks[len(asked_at)])
            player.accept(Reply(actions=chunk), None if states is None else np.asarray(states[step]))
            asked_at.append(step)
        actions.append(player.next_action())
    return np.array(actions), asked_at
