"""LIBERO as its users run it, behind our interface: the yardstick for the fast path."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import mujoco
import numpy as np

from robotrial.benchmarks.libero.conventions import IMAGE_SIZE, SPEC
from robotrial.benchmarks.libero.env import LiberoEnv
from robotrial.benchmarks.libero.goals import share_of_goal, touches_of
from robotrial.benchmarks.libero.installation import quiet
from robotrial.benchmarks.libero.task import SharedTask, global_seed
from robotrial.benchmarks.libero.upstream import libero_envs
from robotrial.core.episode import EpisodeId
from robotrial.core.watching import Touch


class StockEnv(LiberoEnv):
    """With the `gl` renderer, pictures are LIBERO's own, drawn at every step. With `cpu` they are ours."""

    def __init__(self, task: SharedTask, seed: int) -> None:
        super().__init__(task, seed)
        self._draws = task.renderer == "gl"
        self._started = False
        self._images: dict[str, np.ndarray] = {}
        with quiet(), global_seed(0):
            self.libero = libero_envs().env_wrapper.ControlEnv(
                bddl_file_name=str(task.definition),
                camera_heights=IMAGE_SIZE[0],
                camera_widths=IMAGE_SIZE[1],
                use_camera_obs=self._draws,
                has_offscreen_renderer=self._draws,
                ignore_done=True,  # Or robosuite refuses the 1,001st step.
            )
        self.libero.env.add_observable(_seen_qpos_observable(self.libero.env))
        self._touches = touches_of(self.sim.model._model, self.libero.env)

    @property
    def sim(self) -> Any:
        return self.libero.sim

    def restore(self, snapshot: np.ndarray) -> None:
        if not self._started:  # The observation timers get their phase from a reset and a step.
            self.reset(EpisodeId(self.task.info.name, 0))
        super().restore(snapshot)
        self.sim.data.warning.number[:] = 0  # MuJoCo reports only the first warning of each kind.
        robot = self.libero.robots[0]
        robot.controller.goal_ori = self._fields["goal_rotation"].copy()
        robot.gripper.current_action = self._fields["finger_command"].copy()
        self._images = {}

    def touches(self) -> Iterable[Touch]:
        data = self.sim.data._data
        return self._touches.among(data.contact.geom.reshape(-1, 2), data)

    def goal_progress(self) -> float:
        return share_of_goal(self.libero.env)

    def close(self) -> None:
        if self._open:
            self._use_gl_context()
            self.libero.close()
        super().close()

    def _start(self, start: np.ndarray, seed: int) -> None:
        self._use_gl_context()
        with quiet(), global_seed(seed):
            _reset(self.libero.env)
        # How many numbers LIBERO draws before it places the furniture depends on the resets so far.
        self._place_furniture()
        self.libero.set_init_state(start)
        self._started = True

    def _advance(self, action: np.ndarray) -> bool:
        self._use_gl_context()
        observation, _, success, _ = self.libero.step(action)
        robot, fields = self.libero.robots[0], self._fields
        fields["goal_rotation"][:] = robot.controller.goal_ori
        fields["finger_command"][:] = robot.gripper.current_action
        fields["asleep"][:] = 0
        fields["seen_qpos"][:] = observation["seen_qpos"]
        fields["seen_hand_m"][:] = observation["robot0_eef_pos"]
        fields["seen_hand_quat_wxyz"][:] = np.roll(observation["robot0_eef_quat"], 1)
        fields["seen_fingers_m"][:] = observation["robot0_gripper_qpos"]
        self._images = {camera: observation[f"{camera}_image"] for camera in SPEC.cameras if self._draws}
        return success

    def _pictures(self, cameras: Sequence[str]) -> dict[str, np.ndarray]:
        if not self._draws:
            return super()._pictures(cameras)
        self._images = self._images or self._draw_again()
        return {camera: self._images[camera][::-1].copy() for camera in cameras}

    def _draw_again(self) -> dict[str, np.ndarray]:
        """After a restore, have LIBERO draw the moment that it had seen."""
        now = self.snapshot()
        self.sim.data.qpos[:] = self._fields["seen_qpos"]
        self.sim.model.site_rgba[:, 3] = self._fields["seen_site_alpha"]
        mujoco.mj_fwdPosition(self.sim.model._model, self.sim.data._data)
        self._use_gl_context()
        images = {camera: self.sim.render(*IMAGE_SIZE[::-1], camera_name=camera) for camera in SPEC.cameras}
        self.restore(now)
        return images

    def _use_gl_context(self) -> None:
        """robosuite draws in, and frees from, whichever context is current, which may be another task's."""
        if self._draws:
            self.sim._render_context_offscreen.gl_ctx.make_current()


def _reset(problem: Any) -> None:
    """As LIBERO's wrapper resets, except that it also swallows every other error, and Ctrl-C, for ever."""
    from robosuite.utils.errors import RandomizationError

    while True:
        with suppress(RandomizationError):
            problem.reset()
            return


def _seen_qpos_observable(problem: Any) -> Any:
    """Samples, on the cameras' timer, the qpos that they show: MuJoCo's poses lag it by a physics step."""
    from robosuite.utils.observables import Observable, sensor

    previous_qpos = problem.sim.data.qpos.copy()

    class Lagging(Observable):  # type: ignore[misc]
        def update(self, *args: Any, **kwargs: Any) -> None:
            super().update(*args, **kwargs)
            previous_qpos[:] = problem.sim.data.qpos

    return Lagging("seen_qpos", sensor("seen")(lambda _: previous_qpos), sampling_rate=problem.control_freq)
