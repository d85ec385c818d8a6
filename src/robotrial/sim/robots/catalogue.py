"""The robots, by name."""

from robotrial.core.typed_yaml import choose
from robotrial.sim.robots.franka import FRANKA, FRANKA_JOINTS, FRANKA_LIBERO
from robotrial.sim.robots.kuavo import KUAVO, KUAVO_LEFT, KUAVO_RIGHT
from robotrial.sim.robots.robot import RobotModel

_ROBOTS = {
    robot.name: robot for robot in (FRANKA, FRANKA_JOINTS, FRANKA_LIBERO, KUAVO, KUAVO_LEFT, KUAVO_RIGHT)
}


def robot_names() -> list[str]:
    return list(_ROBOTS)


def find_robot(name: str) -> RobotModel:
    return _ROBOTS[choose("robot", name, _ROBOTS)]
