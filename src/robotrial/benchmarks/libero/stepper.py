"""One control step, in one compiled call."""

from typing import NamedTuple

import numpy as np

from robotrial.benchmarks.libero import engine
from robotrial.benchmarks.libero.controller import Arm, drive_arm, drive_fingers, hold_arm, set_goal
from robotrial.benchmarks.libero.engine import compiled, copy_into
from robotrial.benchmarks.libero.robot import ARM_JOINTS
from robotrial.benchmarks.libero.sleep import Sleep, hold_sleepers, wake_pushed
from robotrial.benchmarks.libero.solver import Solver, remember_inputs, solve

PHYSICS_STEPS = 25
# robosuite's observation timers have been advanced twice by the time an episode starts, so they fire after
# the last physics step but one. MuJoCo's poses then are still those from before that step.
_SEEN_STEP = 23


class Seen(NamedTuple):
    """Where the observed moment is written."""

    qpos: np.ndarray
    hand_m: np.ndarray
    hand_quat_wxyz: np.ndarray
    fingers_m: np.ndarray


@compiled
def control_step(
    arm: Arm, solver: Solver, sleep: Sleep, seen: Seen, action: np.ndarray, is_first: bool
) -> None:
    """`is_first` marks the step after a reset, which robosuite begins on what it measured during the reset."""
    model, data = solver.model, solver.data
    for step in range(PHYSICS_STEPS):
        engine.mj_step1(model, data)
        remember_inputs(solver)
        if step == 0 and is_first:
            hold_arm(arm)
        else:
            if step == 0:
                set_goal(arm, action)
            drive_arm(arm)
        drive_fingers(arm, action[6])

        while True:
            hold_sleepers(sleep)
            solve(solver, sleep.asleep[1:].all())
            if not wake_pushed(sleep):
                break
            engine.mj_step1(model, data)
        engine.mj_checkAcc(model, data)

        if step == _SEEN_STEP:
            copy_into(seen.qpos, arm.qpos)
            copy_into(seen.hand_m, arm.hand_m)
            copy_into(seen.hand_quat_wxyz, arm.hand_quat_wxyz)
        engine.mj_Euler(model, data)
        if step == _SEEN_STEP:
            copy_into(seen.fingers_m, arm.qpos[ARM_JOINTS:])
