"""Reaches the contact forces that robosuite reaches, with fewer solves.

robosuite runs MuJoCo's solver three times a physics step, each going on from the last result: twice with the
old torques, then with the new ones. That matters. One solve at the model's tolerance leaves a light object
up to 1e-3 from where stock has it after a control step; one tight solve does not. But while the robot touches
an object, stock's last solve can itself stop short of the answer, so then that one is repeated as it is.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.benchmarks.libero import engine
from robotrial.benchmarks.libero.engine import compiled, copy_into

_TIGHT_TOLERANCE = 1e-12


class Solver(NamedTuple):
    """The addresses of a model and its data, views of them, and room for the last and next `ctrl`."""

    model: int
    data: int
    stock_tolerance: float
    tolerance: np.ndarray
    ctrl: np.ndarray
    old_ctrl: np.ndarray
    new_ctrl: np.ndarray


def prepare_solver(model: mujoco.MjModel, data: mujoco.MjData) -> Solver:
    tolerance = engine.field_view(model.opt, "tolerance", np.float64, model._address, model.opt.gravity)
    ctrls = (data.ctrl, data.ctrl.copy(), data.ctrl.copy())
    return Solver(model._address, data._address, model.opt.tolerance, tolerance, *ctrls)


@compiled
def solve(solver: Solver, robot_touches_object: bool) -> None:
    if not robot_touches_object:
        _solve_once(solver, _TIGHT_TOLERANCE)
        return
    copy_into(solver.new_ctrl, solver.ctrl)
    copy_into(solver.ctrl, solver.old_ctrl)
    _solve_once(solver, _TIGHT_TOLERANCE)
    copy_into(solver.ctrl, solver.new_ctrl)
    _solve_once(solver, solver.stock_tolerance)


@compiled
def _solve_once(solver: Solver, tolerance: float) -> None:
    solver.tolerance[0] = tolerance
    engine.mj_fwdActuation(solver.model, solver.data)
    engine.mj_fwdAcceleration(solver.model, solver.data)
    engine.mj_fwdConstraint(solver.model, solver.data)
