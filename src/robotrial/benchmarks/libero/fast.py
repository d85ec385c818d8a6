"""LIBERO's task on our compiled control loop."""

import copy
from typing import Any

import mujoco
import numpy as np

from robotrial.benchmarks.libero.contacts import Contacts
from robotrial.benchmarks.libero.controller import prepare_arm
from robotrial.benchmarks.libero.env import LiberoEnv
from robotrial.benchmarks.libero.robot import ARM_JOINTS
from robotrial.benchmarks.libero.sleep import lull_still, mask_collisions, prepare_sleep
from robotrial.benchmarks.libero.solver import prepare_solver
from robotrial.benchmarks.libero.stepper import Seen, control_step
from robotrial.benchmarks.libero.task import SharedTask


class FastEnv(LiberoEnv):
    def __init__(self, task: SharedTask, seed: int) -> None:
        from robosuite.utils.binding_utils import MjSim

        super().__init__(task, seed)
        self._sim = MjSim(copy.copy(task.model))
        self._model = model = self._sim.model._model
        self._data = data = self._sim.data._data
        fields = self._fields
        self._arm = prepare_arm(model, data, task.robot, fields["goal_rotation"], fields["finger_command"])
        self._solver = prepare_solver(model, data, task.model)
        self._seen = Seen(*(fields[f"seen_{name}"] for name in Seen._fields))
        self._sleep = prepare_sleep(model, data, fields["asleep"])
        self._contacts = Contacts(model, data, self._sleep)
        self._is_first = False

    @property
    def sim(self) -> Any:
        return self._sim

    def restore(self, snapshot: np.ndarray) -> None:
        super().restore(snapshot)
        self._is_first = False
        self._contacts.note_sleepers()

    def _start(self, start: np.ndarray, seed: int) -> None:
        model, data = self._model, self._data
        mujoco.mj_resetData(model, data)
        mask_collisions(self._sleep)
        self._place_furniture()
        model.site_rgba[:] = self.task.model.site_rgba
        data.qpos[:ARM_JOINTS] = self._arm.home_rad
        mujoco.mj_kinematics(model, data)
        self._arm.goal_m[:] = self._arm.hand_m
        self._arm.goal_rotation[:] = self._arm.hand_rotation
        self._is_first = True
        self._sim.set_state_from_flattened(start)
        mujoco.mj_forward(model, data)
        self._judge()

    def _advance(self, action: np.ndarray) -> bool:
        control_step(self._arm, self._solver, self._sleep, self._seen, action, self._is_first)
        self._is_first = False
        success = self._judge()
        if lull_still(self._sleep, self._contacts.current()):
            self._contacts.note_sleepers()
        return success

    def _judge(self) -> bool:
        problem = self.task.problem
        problem.sim, problem.check_contact = self._sim, self._contacts.touch
        success = problem._check_success()
        problem._post_process()
        return success
