"""Actions with which the hand takes hold of an object, and carries it about for the rest of the episode."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np
from wandering import STEPS, wandering_actions

from robotrial.benchmarks.libero import LiberoSuite
from robotrial.benchmarks.libero.conventions import CLOSED, FULL_STEP_M, OPEN
from robotrial.benchmarks.libero.env import LiberoEnv
from robotrial.core.episode import EpisodeId

_HELD_SHARE = 0.7  # The first quarter of an episode goes in reaching.


def handling_actions(suite_name: str, index: int, episodes: int) -> tuple[np.ndarray, float]:
    """(episodes, STEPS, 7) actions, and the share of them after which the hand touches an object."""
    suite = LiberoSuite(suite_name)
    task = suite.tasks[index].name
    with closing(suite.make_env(task)) as env:
        shares, actions = zip(*(_best_try(env, EpisodeId(task, n)) for n in range(episodes)), strict=True)
    return np.array(actions), float(np.mean(shares))


def _best_try(env: LiberoEnv, episode: EpisodeId) -> tuple[float, list[np.ndarray]]:
    env.reset(episode)
    start, tries = env.snapshot(), []
    env.restore(start)  # Which works out where each geom is.
    for grasp_m in list(_grasps_m(env)):
        env.restore(start)
        actions, touches = [], 0
        for action in islice(_script(env, grasp_m, episode.number), STEPS):
            env.step(action)
            actions.append(action)
            touches += any(env.touches())
        tries.append((touches / STEPS, actions))
        if touches / STEPS >= _HELD_SHARE:
            break
    return max(tries, key=lambda each: each[0])


def _grasps_m(env: LiberoEnv) -> Iterator[np.ndarray]:
    """Each object by its middle and by either rim, beginning with those that the task is about."""
    problem, model, data = env.task.problem, env.task.model, env.sim.data
    for name in sorted(problem.objects_dict, key=lambda name: name not in problem.obj_of_interest):
        centres_m = data.geom_xpos[model.geom_bodyid == problem.obj_body_id[name]]
        (x_m, middle_m, _), top_m = np.median(centres_m, axis=0), centres_m[:, 2].max()
        for y_m in (middle_m, centres_m[:, 1].max(), centres_m[:, 1].min()):
            yield np.array([x_m, y_m, top_m])


def _script(env: LiberoEnv, grasp_m: np.ndarray, episode: int) -> Iterator[np.ndarray]:
    hand_m = env.sim.data.site_xpos[env.task.robot.grip_site]

    def towards(offset_m: np.ndarray | tuple[float, ...], grip: float) -> np.ndarray:
        move = 1.5 * (grasp_m + offset_m - hand_m) / FULL_STEP_M
        return np.array([*move / max(1, abs(move).max()), 0, 0, 0, grip], np.float32)

    for steps, height_m, grip in ((30, 0.08, OPEN), (15, 0, OPEN), (10, 0, CLOSED), (15, 0.15, CLOSED)):
        for _ in range(steps):
            yield towards((0, 0, height_m), grip)
    for drift in wandering_actions(episode):
        yield towards(drift[:3] * (0.25, 0.25, 0.1) + (0, 0, 0.15), CLOSED)
