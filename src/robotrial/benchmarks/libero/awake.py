"""The model in which an episode is stepped: the whole one, or one in which only the robot has joints.

Both have all the bodies, geoms and sites. The episodes of a task share them, and they keep nothing from one
use to the next.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.benchmarks.libero.controller import prepare_arm
from robotrial.benchmarks.libero.engine import contact_views
from robotrial.benchmarks.libero.robot import Robot
from robotrial.benchmarks.libero.scene import physics_model
from robotrial.benchmarks.libero.solver import TIGHT_TOLERANCE, prepare_solver

_QPOS_SIZES = np.array([7, 4, 1, 1])  # Of free, ball, slide and hinge joints.
_POSES = ("xpos", "xquat", "site_xpos", "site_xmat")  # What LIBERO's success checks read.


class Contacts(NamedTuple):
    """Views that stay valid from step to step: `geoms[: ncon[0]]` are the (N, 2) geoms that touch."""

    ncon: np.ndarray
    geoms: np.ndarray


class AwakeModel:
    def __init__(self, xml: str, whole: mujoco.MjModel, robot: Robot, is_welded: np.ndarray) -> None:
        """`is_welded` masks the joints to take out."""
        self._welded_bodies = np.unique(whole.jnt_bodyid[is_welded])
        self._model = model = physics_model(xml, {whole.body(body).name for body in self._welded_bodies})
        if is_welded.any():
            model.opt.tolerance = TIGHT_TOLERANCE
        # MuJoCo works out the air's drag on every body that has a mass, even where nothing can move.
        model.body_mass[~np.isin(model.body_rootid, model.body_rootid[model.dof_bodyid])] = 0
        self._data = data = mujoco.MjData(model)
        # Each new MjData turns on a profiler that reads the clock 600 times a step.
        mujoco.set_mjcb_time(None)

        self.qpos_index = np.flatnonzero(np.repeat(~is_welded, _QPOS_SIZES[whole.jnt_type]))
        dof_index = np.flatnonzero(~is_welded[whole.dof_jntid])
        indexes = {
            "qpos": self.qpos_index,
            "qvel": dof_index,
            "qacc_warmstart": dof_index,
            "ctrl": slice(None),
        }
        self._state = [(name, getattr(data, name), index) for name, index in indexes.items()]
        self.arm = prepare_arm(model, data, robot)
        self.solver = prepare_solver(model, data)
        self.contacts = Contacts(*contact_views(data))

    def load(self, model: mujoco.MjModel, data: mujoco.MjData, resting_poses: np.ndarray) -> None:
        """Take over an episode from its whole model. `resting_poses` are (nbody, 7), each in its parent."""
        self._model.body_pos[:], self._model.body_quat[:] = model.body_pos, model.body_quat
        poses = resting_poses[self._welded_bodies]
        self._model.body_pos[self._welded_bodies] = poses[:, :3]
        self._model.body_quat[self._welded_bodies] = poses[:, 3:]
        self._data.warning.number[:] = 0  # MuJoCo reports only the first warning of each kind.
        for name, part, index in self._state:
            part[:] = getattr(data, name)[index]

    def store(self, data: mujoco.MjData) -> None:
        """Hand the episode back."""
        for name, part, index in self._state:
            getattr(data, name)[index] = part
        for name in _POSES:
            getattr(data, name)[:] = getattr(self._data, name)


def poses_in_parents(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """(nbody, 7) positions and wxyz quaternions, with the joints' present turns and slides built in."""
    poses, to_parent_m, to_parent_wxyz = np.zeros((model.nbody, 7)), np.empty(3), np.empty(4)
    for body in np.flatnonzero(model.body_jntnum):
        parent, pose = model.body_parentid[body], poses[body]
        mujoco.mju_negPose(to_parent_m, to_parent_wxyz, data.xpos[parent], data.xquat[parent])
        mujoco.mju_mulPose(pose[:3], pose[3:], to_parent_m, to_parent_wxyz, data.xpos[body], data.xquat[body])
    return poses
