"""The physics steps of one control step, in one compiled call."""

from typing import NamedTuple

import numpy as np

from robotrial.benchmarks.libero import engine
from robotrial.benchmarks.libero.awake import Contacts
from robotrial.benchmarks.libero.controller import Arm, Goal, drive_arm, drive_fingers, hold_arm, set_goal
from robotrial.benchmarks.libero.engine import copy_into, kernel
from robotrial.benchmarks.libero.robot import ARM_JOINTS
from robotrial.benchmarks.libero.sleep import touch
from robotrial.benchmarks.libero.solver import Solver, solve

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


@kernel
def play(
    arm: Arm,
    solver: Solver,
    contacts: Contacts,
    qpos_index: np.ndarray,
    goal: Goal,
    asleep: np.ndarray,
    robot_geoms: np.ndarray,
    thing_geoms: np.ndarray,
    seen: Seen,
    action: np.ndarray,
    steps_done: int,
    follows_reset: bool,
) -> int:
    """Go on until the control step is over or things wake. Returns how many physics steps are done."""
    model, data = solver.model, solver.data
    for step in range(steps_done, PHYSICS_STEPS):
        engine.mj_step1(model, data)
        if asleep[0] and touch(contacts.geoms[: contacts.ncon[0]], robot_geoms, thing_geoms):
            asleep[0] = False
            return step

        copy_into(solver.old_ctrl, arm.ctrl)
        if step == 0 and follows_reset:  # robosuite's controller still believes that the arm rests at home.
            hold_arm(arm)
        else:
            if step == 0:
                set_goal(arm, goal, action)
            drive_arm(arm, goal)
        drive_fingers(arm, goal, action[6])
        solve(solver, asleep[0] != 0)
        engine.mj_checkAcc(model, data)

        if step == _SEEN_STEP:
            for own, whole in enumerate(qpos_index):
                seen.qpos[whole] = arm.qpos[own]
            copy_into(seen.hand_m, arm.hand_m)
            copy_into(seen.hand_quat_wxyz, arm.hand_quat_wxyz)
        engine.mj_Euler(model, data)
        if step == _SEEN_STEP:
            copy_into(seen.fingers_m, arm.qpos[ARM_JOINTS:])
    return PHYSICS_STEPS
