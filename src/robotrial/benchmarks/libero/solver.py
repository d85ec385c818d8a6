"""Reaches the contact forces that robosuite reaches, with fewer solves.

robosuite runs MuJoCo's solver three times a physics step, each going on from the last result: twice with the
old torques, then with the new ones. That matters. One solve at the model's tolerance leaves a light object
up to 1e-3 from where stock has it after a control step. One tight solve is right for the robot alone, but
with an object in its hand stock's last solve can stop short of the answer, so that one is repeated as it is.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.benchmarks.libero import engine
from robotrial.benchmarks.libero.engine import compiled, copy_into

_TIGHT_TOLERANCE = 1e-12


class Solver(NamedTuple):
    """Addresses, views of the data and room for copies. `stock_model` differs only in its tolerance."""

    model: int
    stock_model: int
    data: int
    ctrl: np.ndarray
    qacc_warmstart: np.ndarray
    old_ctrl: np.ndarray
    new_ctrl: np.ndarray
    old_warmstart: np.ndarray


def prepare_solver(model: mujoco.MjModel, data: mujoco.MjData, stock_model: mujoco.MjModel) -> Solver:
    """Tightens the tolerance of `model`, which is a copy of `stock_model`."""
    model.opt.tolerance = _TIGHT_TOLERANCE
    addresses = (model._address, stock_model._address, data._address)
    copies = (data.ctrl.copy(), data.ctrl.copy(), data.qacc_warmstart.copy())
    return Solver(*addresses, data.ctrl, data.qacc_warmstart, *copies)


@compiled
def remember_inputs(solver: Solver) -> None:
    """Before the controller writes this physics step's torques."""
    copy_into(solver.old_ctrl, solver.ctrl)
    copy_into(solver.old_warmstart, solver.qacc_warmstart)


@compiled
def solve(solver: Solver, robot_is_alone: bool) -> None:
    copy_into(solver.qacc_warmstart, solver.old_warmstart)
    if robot_is_alone:
        _solve_once(solver.model, solver.data)
        return
    copy_into(solver.new_ctrl, solver.ctrl)
    copy_into(solver.ctrl, solver.old_ctrl)
    _solve_once(solver.model, solver.data)
    copy_into(solver.ctrl, solver.new_ctrl)
    _solve_once(solver.stock_model, solver.data)


@compiled
def _solve_once(model: int, data: int) -> None:
    engine.mj_fwdActuation(model, data)
    engine.mj_fwdAcceleration(model, data)
    engine.mj_fwdConstraint(model, data)
