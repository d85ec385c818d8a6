"""What the robot touches and grasps, from contacts alone. A thing is a tree of joints: a bowl, a drawer."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import mujoco
import numpy as np

from robotrial.core.watching import Touch

_ROBOT_TREE = 0


class Touches:
    """For any copy of `model`. `problem` is LIBERO's task object."""

    def __init__(self, model: mujoco.MjModel, problem: Any) -> None:
        self._trees = model.body_treeid[model.geom_bodyid]
        self._roots = {
            int(tree): body for body, tree in reversed([*enumerate(model.body_treeid)]) if tree > _ROBOT_TREE
        }
        self._centres_m = model.body_ipos.copy()
        geoms = problem.robots[0].gripper.important_geoms
        self._fingers = [
            {model.geom(name).id for name in geoms[f"{side}_finger"]} for side in ("left", "right")
        ]
        # Each predicate names first what it is about, such as the bowl of ["on", bowl, plate].
        subjects = {_body_of(model, problem, goal[1]) for goal in problem.parsed_problem["goal_state"]}
        for body in range(model.nbody):  # Parents come before their children.
            if model.body_parentid[body] in subjects:
                subjects.add(body)
        self._subjects = [*subjects]
        self._wanted = set(model.body_treeid[self._subjects].tolist())

    def gap_m(self, hand_m: np.ndarray, data: mujoco.MjData) -> float:
        """To the nearest part of what the goal needs handled."""
        return float(np.linalg.norm(data.xpos[self._subjects] - hand_m, axis=1).min())

    def among(self, contacts: np.ndarray, data: mujoco.MjData) -> Iterator[Touch]:
        """`contacts` are (N, 2) geoms."""
        trees = self._trees[contacts]
        is_robot = trees == _ROBOT_TREE
        rows = (is_robot[:, 0] != is_robot[:, 1]).nonzero()[0]
        touching: dict[int, set[int]] = {}
        for row in rows.tolist():
            side = int(is_robot[row, 1])
            if (tree := trees.item(row, 1 - side)) > _ROBOT_TREE:
                touching.setdefault(tree, set()).add(contacts.item(row, side))
        for tree, geoms in touching.items():
            body, centre_m = self._roots[tree], np.empty(3)
            mujoco.mju_rotVecQuat(centre_m, self._centres_m[body], data.xquat[body])
            is_grasped = all(geoms & finger for finger in self._fingers)
            yield Touch(tree, tree in self._wanted, is_grasped, (data.xpos[body] + centre_m)[None])


def share_of_goal(problem: Any) -> float:
    return fmean(bool(problem._eval_predicate(goal)) for goal in problem.parsed_problem["goal_state"])


def _body_of(model: mujoco.MjModel, problem: Any, name: str) -> int:
    """Of an object, a fixture or a region such as a drawer's."""
    if thing := (problem.objects_dict | problem.fixtures_dict).get(name):
        return model.body(thing.root_body).id
    return model.site(name).bodyid.item()
