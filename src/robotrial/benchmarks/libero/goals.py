"""What LIBERO's goals need handled, and how much of them holds."""

from statistics import fmean
from typing import Any

import mujoco

from robotrial.benchmarks.touches import Touches


def touches_of(model: mujoco.MjModel, problem: Any) -> Touches:
    """`problem` is LIBERO's task object."""
    geoms = problem.robots[0].gripper.important_geoms
    fingers = [{model.geom(name).id for name in geoms[f"{side}_finger"]} for side in ("left", "right")]
    # Each predicate names first what it is about, such as the bowl of ["on", bowl, plate].
    subjects = {_body_of(model, problem, goal[1]) for goal in problem.parsed_problem["goal_state"]}
    for body in range(model.nbody):  # Parents come before their children.
        if model.body_parentid[body] in subjects:
            subjects.add(body)
    return Touches(model, fingers, [*subjects])


def share_of_goal(problem: Any) -> float:
    return fmean(bool(problem._eval_predicate(goal)) for goal in problem.parsed_problem["goal_state"])


def _body_of(model: mujoco.MjModel, problem: Any, name: str) -> int:
    """Of an object, a fixture or a region such as a drawer's."""
    if thing := (problem.objects_dict | problem.fixtures_dict).get(name):
        return model.body(thing.root_body).id
    return model.site(name).bodyid.item()
