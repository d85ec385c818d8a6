"""Reading a run folder as a user would, without robotrial."""

import json

import numpy as np


def lines(out):
    return [json.loads(line) for line in (out / "episodes.jsonl").read_text("utf-8-sig").splitlines() if line]


def records(out):
    return {(line["task"], line["episode"]): line for line in lines(out)}


def outcomes(out):
    return [line["outcome"] for _, line in sorted(records(out).items())]


def summary(out):
    return json.loads((out / "summary.json").read_text("utf-8"))


def whole_episode(out, number):
    """The record of the first task's episode, and the bytes of its actions and snapshots."""
    record = next(line for (_, episode), line in sorted(records(out).items()) if episode == number)
    with np.load(out / "trajectories" / record["task"] / f"default-{number:03}.npz") as arrays:
        return record, {name: array.tobytes() for name, array in arrays.items()}
