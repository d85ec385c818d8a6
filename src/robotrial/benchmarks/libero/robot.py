"""Where the Panda is in a model's arrays."""

from typing import Any, NamedTuple

import numpy as np

ARM_JOINTS = 7
"""robosuite puts the robot first in qpos, qvel and ctrl alike: the arm's joints, then the two fingers."""


class Robot(NamedTuple):
    grip_site: int
    hand_body: int
    home_rad: np.ndarray


def find_robot(problem: Any) -> Robot:
    robot = problem.robots[0]
    hand_body = problem.sim.model.body_name2id(robot.robot_model.eef_name)
    return Robot(int(robot.eef_site_id), int(hand_body), np.array(robot.init_qpos, dtype=np.float64))
