"""A scripted expert for tasks that put one thing into a container. It reads the simulator's state."""

from collections.abc import Iterator, Sequence

import mujoco
import numpy as np

from robotrial.benchmarks.libero.conventions import CLOSED, FULL_STEP_M, FULL_STEP_RAD, OPEN, SPEC
from robotrial.benchmarks.libero.env import LiberoEnv
from robotrial.core.policy import Observation, Reply, StreamId

_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
_GRASP_DEPTH_M = 0.02  # Below the thing's top: deeper, and the palm presses on it.
_MIN_GRASP_HEIGHT_M = 0.01
_CLEARANCE_M = 0.04
_GAIN = 1.5  # The hand covers about a quarter of a commanded move in one step.
_MAX_MOVE_STEPS = 50
_GRIP_STEPS = 10


class Expert:
    """Grasps the goal's object across its narrowest side, carries it over everything, and lets go.

    It starts again from wherever the object lies if that did not work. One step a reply.
    """

    spec = SPEC

    def __init__(self, env: LiberoEnv) -> None:
        self._env = env
        self._model = env.task.model
        self._data = mujoco.MjData(self._model)
        problem = env.task.problem
        ((_, thing, region),) = problem.parsed_problem["goal_state"]
        self._thing = problem.obj_body_id[thing]
        self._others = [body for name, body in problem.obj_body_id.items() if name != thing]
        self._region = self._data.site(region)
        self._hand = self._data.site(env.task.robot.grip_site)
        self._scripts: dict[StreamId, Iterator[np.ndarray]] = {}

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        self._data.qpos[:] = self._env.sim.data.qpos
        mujoco.mj_kinematics(self._model, self._data)
        scripts = [self._scripts.setdefault(seen.stream, self._script()) for seen in observations]
        return [Reply(actions=next(script)[None].astype(np.float32)) for script in scripts]

    def reset(self, stream: StreamId) -> None:
        self._scripts.pop(stream, None)

    def _script(self) -> Iterator[np.ndarray]:
        while True:
            corners_m = self._corners_m(self._thing)
            bottom_m, top_m = corners_m[:, 2].min(), corners_m[:, 2].max()
            centre_m, rotation = self._plan_grasp(corners_m)
            grasp_m = max(top_m - _GRASP_DEPTH_M, bottom_m + _MIN_GRASP_HEIGHT_M)
            skyline_m = max(self._corners_m(body)[:, 2].max() for body in self._others)
            carry_m = skyline_m + _CLEARANCE_M + grasp_m - bottom_m

            yield from self._move([*centre_m, max(top_m, skyline_m) + _CLEARANCE_M], rotation, OPEN, 0.008)
            yield from self._move([*centre_m, grasp_m], rotation, OPEN, 0.004)
            for _ in range(_GRIP_STEPS):
                yield self._action([*centre_m, grasp_m], rotation, CLOSED)
            yield from self._move([*centre_m, carry_m], rotation, CLOSED, 0.02)
            if self._corners_m(self._thing)[:, 2].min() < bottom_m + _CLEARANCE_M:
                continue
            over_m = self._region.xpos[:2].copy()
            release_m = [*over_m, self._region.xpos[2] + grasp_m - bottom_m]
            yield from self._move([*over_m, carry_m], rotation, CLOSED, 0.01)
            yield from self._move(release_m, rotation, CLOSED, 0.01)
            for _ in range(_GRIP_STEPS):
                yield self._action(release_m, rotation, OPEN)
            yield from self._move([*over_m, carry_m], rotation, OPEN, 0.02)

    def _corners_m(self, body: int) -> np.ndarray:
        """(N, 3) world corners of the boxes round a body's geoms."""
        geoms = self._model.geom_bodyid == body
        boxes = self._model.geom_aabb[geoms]
        local_m = boxes[:, None, :3] + _CORNERS * boxes[:, None, 3:]
        to_world = self._data.geom_xmat[geoms].reshape(-1, 3, 3)
        return (local_m @ to_world.transpose(0, 2, 1) + self._data.geom_xpos[geoms, None]).reshape(-1, 3)

    def _plan_grasp(self, corners_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (2,) centre and (3, 3) rotation of a hand that points down. It closes along its x axis."""
        turns_rad = np.radians(np.arange(-90, 91, 3))
        across = np.column_stack([-np.sin(turns_rad), np.cos(turns_rad)])
        widths_m = np.ptp(corners_m[:, :2] @ across.T, axis=0)
        x, y = across[np.argmin(widths_m + 0.005 * np.abs(turns_rad))]  # Of equal widths, the least turn.
        rotation = np.array([[x, y, 0], [y, -x, 0], [0, 0, -1]])
        flat_m = corners_m[:, :2] @ rotation[:2, :2]
        return rotation[:2, :2] @ (flat_m.min(axis=0) + flat_m.max(axis=0)) / 2, rotation

    def _move(
        self, target_m: Sequence[float], rotation: np.ndarray, grip: float, tolerance_m: float
    ) -> Iterator[np.ndarray]:
        for _ in range(_MAX_MOVE_STEPS):
            before_m = self._hand.xpos.copy()
            yield self._action(target_m, rotation, grip)
            # Both near and slow, or the hand would overshoot into the next move.
            if np.linalg.norm([target_m, before_m] - self._hand.xpos, axis=1).sum() < tolerance_m:
                return

    def _action(self, target_m: Sequence[float], rotation: np.ndarray, grip: float) -> np.ndarray:
        quat_wxyz, turn_rad = np.empty(4), np.empty(3)
        mujoco.mju_mat2Quat(quat_wxyz, (rotation @ self._hand.xmat.reshape(3, 3).T).ravel())
        mujoco.mju_quat2Vel(turn_rad, quat_wxyz, 1.0)
        move = _GAIN * (target_m - self._hand.xpos) / FULL_STEP_M
        turn = _GAIN * turn_rad / FULL_STEP_RAD
        return np.array([*move / max(1, np.abs(move).max()), *turn / max(1, 2 * np.abs(turn).max()), grip])
