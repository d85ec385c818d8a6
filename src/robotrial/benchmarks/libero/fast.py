"""LIBERO's task on our compiled control loop."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import mujoco
import numpy as np

from robotrial.benchmarks.libero.awake import poses_in_parents
from robotrial.benchmarks.libero.controller import Goal
from robotrial.benchmarks.libero.env import LiberoEnv
from robotrial.benchmarks.libero.goals import share_of_goal, touches_of
from robotrial.benchmarks.libero.robot import ARM_JOINTS
from robotrial.benchmarks.libero.sleep import touch
from robotrial.benchmarks.libero.stepper import PHYSICS_STEPS, Seen, play
from robotrial.benchmarks.libero.task import SharedTask
from robotrial.core.watching import Touch


class FastEnv(LiberoEnv):
    """Keeps its episode in a whole model of its own, and steps it in the task's model of what is awake."""

    def __init__(self, task: SharedTask, seed: int) -> None:
        from robosuite.utils.binding_utils import MjSim

        super().__init__(task, seed)
        self._sim = MjSim(copy.copy(task.model))
        self._model = self._sim.model._model
        self._data = self._sim.data._data
        fields = self._fields
        self._goal = Goal(np.zeros(3), fields["goal_rotation"], fields["finger_command"])
        self._asleep = fields["asleep"]
        self._seen = Seen(*(fields[f"seen_{name}"] for name in Seen._fields))
        self._follows_reset = False
        self._touches = touches_of(task.model, task.problem)
        self._note_sleepers()

    @property
    def sim(self) -> Any:
        return self._sim

    def restore(self, snapshot: np.ndarray) -> None:
        super().restore(snapshot)
        self._follows_reset = False
        self._note_sleepers()

    def touches(self) -> Iterable[Touch]:
        things = self.task.things
        if self._asleep[0] or not touch(self._contacts, things.robot_geoms, things.geoms):
            return ()
        return self._touches.among(self._contacts, self._data)

    def goal_progress(self) -> float:
        with self._judging() as problem:
            return share_of_goal(problem)

    def _start(self, start: np.ndarray, seed: int) -> None:
        model, data = self._model, self._data
        mujoco.mj_resetData(model, data)
        self._place_furniture()
        model.site_rgba[:] = self.task.model.site_rgba
        # A stock reset takes the controller's goal from the home pose, before the stored state is loaded.
        data.qpos[:ARM_JOINTS] = self.task.robot.home_rad
        mujoco.mj_kinematics(model, data)
        hand = data.site(self.task.robot.grip_site)
        self._goal.position_m[:], self._goal.rotation[:] = hand.xpos, hand.xmat.reshape(3, 3)
        self._sim.set_state_from_flattened(start)
        self._follows_reset = True
        self.task.problem.sim = self._sim
        self.task.problem._post_process()

    def _advance(self, action: np.ndarray) -> bool:
        data, things, steps_done = self._data, self.task.things, 0
        episode = (self._goal, self._asleep, things.robot_geoms, things.geoms, self._seen, action)
        follows_reset, self._follows_reset = self._follows_reset, False
        self._seen.qpos[:] = data.qpos
        while steps_done < PHYSICS_STEPS:
            awake = self.task.awake_model(bool(self._asleep[0]))
            awake.load(self._model, data, self._resting_poses)
            parts = (awake.arm, awake.solver, awake.contacts, awake.qpos_index, *episode)
            steps_done = play(*parts, steps_done, follows_reset)
            awake.store(data)
        if self._asleep[0]:
            return self._judge(self._resting_contacts)
        contacts = awake.contacts.geoms[: awake.contacts.ncon[0]].copy()
        success = self._judge(contacts)
        if things.lull(data, contacts):
            self._asleep[0] = True
            self._note_sleepers()
        return success

    def _judge(self, contacts: np.ndarray) -> bool:
        self._contacts = contacts
        with self._judging() as problem:
            success = problem._check_success()
        problem._post_process()
        return success

    @contextmanager
    def _judging(self) -> Iterator[Any]:
        """LIBERO's own checks. Only robosuite's search of the contacts, by name, is replaced."""
        problem, geoms_of = self.task.problem, self.task.contact_geoms

        def check_contact(first: Any, second: Any) -> bool:
            return touch(self._contacts, geoms_of(first), geoms_of(second))

        problem.sim, problem.check_contact = self._sim, check_contact
        try:
            yield problem
        finally:
            del problem.check_contact

    def _note_sleepers(self) -> None:
        """Record where things lie and what they touch. That holds for as long as they sleep."""
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        self._resting_poses = poses_in_parents(self._model, self._data)
        self._contacts = self._resting_contacts = self._data.contact.geom.copy().reshape(-1, 2)
