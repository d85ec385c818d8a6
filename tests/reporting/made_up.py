"""Run folders with whatever episodes a test wants, written as a run writes them."""

import json
import re

import numpy as np

from robotrial.core.episode import Episode, Event, Trajectory
from robotrial.evaluation.folder import open_run
from robotrial.evaluation.run import FORMAT, PlannedTask, Run
from tests.reach import SPEC


def episode(task="near", number=0, outcome="success", *, variant="default", events=(), words="go", **more):
    trajectory = Trajectory(np.array([[0.0, 1], [-2, 1], [2, 1]]), np.zeros((1, 2)), np.zeros(1, int))
    happenings = tuple(Event(kind, 1, detail) for kind, detail in events)
    return Episode(task, variant, number, outcome, 3, words, events=happenings, trajectory=trajectory, **more)


def plan(name="near", episodes=3, **more):
    return PlannedTask(name, f"do {name}", 0, episodes, 60, **more)


def describe(tasks, **settings):
    return Run(
        FORMAT, "0", {"policy": "mine", "suite": "made_up", **settings}, {}, {}, SPEC, SPEC, {}, (*tasks,)
    )


def write_run(root, tasks, episodes, **settings):
    with open_run(root, describe(tasks, **settings)) as folder:
        for each in episodes:
            folder.add(each)
    return root


def data_of(page):
    """What the page's script is given."""
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text("utf-8"))[1])
