"""Reaches the contact forces that robosuite reaches.

robosuite runs MuJoCo's solver three times a physics step, each going on from the last result: twice with the
old torques, then with the new ones. That matters: one solve leaves a light object up to 1e-3 from where stock
has it after a control step. So while things are awake they are repeated, but for the second if the first has
left it nothing to do. For the robot alone, one solve to a tight tolerance gets to the same place.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.benchmarks.libero import engine
from robotrial.benchmarks.libero.engine import compiled, copy_into

TIGHT_TOLERANCE = 1e-12


class Solver(NamedTuple):
    """The addresses of a model and its data, views of `ctrl` and of the last solve's record, and room."""

    model: int
    data: int
    ctrl: np.ndarray
    iterations: np.ndarray
    gradients: np.ndarray
    old_ctrl: np.ndarray
    new_ctrl: np.ndarray


def prepare_solver(model: mujoco.MjModel, data: mujoco.MjData) -> Solver:
    views = data.ctrl, data.solver_niter, data.solver.gradient
    return Solver(model._address, data._address, *views, data.ctrl.copy(), data.ctrl.copy())


@compiled
def solve(solver: Solver, robot_alone: bool) -> None:
    if not robot_alone:
        copy_into(solver.new_ctrl, solver.ctrl)
        copy_into(solver.ctrl, solver.old_ctrl)
        _solve_once(solver)
        if solver.iterations[0] and solver.gradients[solver.iterations[0] - 1] > TIGHT_TOLERANCE:
            engine.mj_fwdConstraint(solver.model, solver.data)
        copy_into(solver.ctrl, solver.new_ctrl)
    _solve_once(solver)


@compiled
def _solve_once(solver: Solver) -> None:
    engine.mj_fwdActuation(solver.model, solver.data)
    engine.mj_fwdAcceleration(solver.model, solver.data)
    engine.mj_fwdConstraint(solver.model, solver.data)
