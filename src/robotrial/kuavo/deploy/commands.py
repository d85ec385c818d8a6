"""The messages and calls that move a Kuavo, in its own units. Only `Robot` sends them, behind its guard."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.deploy.config import EnvSection
from robotrial.kuavo.deploy.waiting import Doze, comes_true
from robotrial.kuavo.messages import ARM_NAMES, SIDES
from robotrial.kuavo.ros.graph import Graph

_JOINT_STATE, _TWIST = "sensor_msgs/JointState", "geometry_msgs/Twist"
_GRIP_TYPES = {
    "rq2f85": _JOINT_STATE,
    "leju_claw": "kuavo_msgs/lejuClawCommand",
    "qiangnao": "kuavo_msgs/robotHandPosition",
}
_CLAW_VELOCITY, _CLAW_EFFORT = 90.0, 1.0
_THUMB_SWING = 1


class Commands:
    """`gripper_state_type` tells the simulator of August 2025, which has types of its own."""

    def __init__(self, graph: Graph, config: EnvSection, gripper_state_type: str) -> None:
        self._graph, self._config, self._gripper = graph, config, config.layout.end_effector
        is_2025 = gripper_state_type.endswith("/Rq2f85ClawState")
        grip_type = "kuavo_msgs/Rq2f85ClawCmd" if is_2025 else _GRIP_TYPES[config.eef_type]
        self._arms = graph.publisher(topics.ARM_COMMAND, _JOINT_STATE)
        self._grips = graph.publisher(self._gripper.command.name, grip_type)
        self._needed = [self._arms, self._grips]
        if config.head_init is not None:
            self._head = graph.publisher(topics.HEAD_COMMAND, "kuavo_msgs/robotHeadMotionData", latch=True)
        if not config.only_arm:
            self._base = graph.publisher(topics.BASE_COMMAND, _TWIST)
            self._base_speed = graph.publisher(topics.BASE_SPEED_COMMAND, _TWIST)
            self._gait = graph.publisher(topics.GAIT_COMMAND, "kuavo_msgs/switchGaitByName")
            self._needed.append(self._base)

    def unheard(self) -> list[str]:
        """The topics that must have a subscriber, and have none."""
        return [f"{each.name} ({each.type})" for each in self._needed if not each.get_num_connections()]

    def await_listeners(self, doze: Doze) -> None:
        limit_s = self._config.connect_timeout_s
        if not comes_true(lambda: not self.unheard(), limit_s, doze) and (unheard := self.unheard()):
            raise RobotError(
                f"Nothing subscribed in {limit_s:g} s to {', '.join(unheard)}. Check eef_type and "
                "only_arm, and that the robot can reach this computer at its ROS_IP."
            )

    def take_arms(self, doze: Doze) -> None:
        """A controller agrees at once and changes over later, so its mode is read back where it can be."""
        services = topics.SET_ARM_MODE_SERVICE, topics.NEWER_ARM_MODE_SERVICE
        wanted = topics.EXTERNAL_ARM_MODE
        self._set_mode(next(filter(self._graph.provider, services), services[0]), wanted)
        getter, limit_s = topics.GET_ARM_MODE_SERVICE, self._config.connect_timeout_s

        def is_taken() -> bool:
            return bool(self._graph.call(getter, topics.ARM_MODE, limit_s).mode == wanted)

        if self._graph.provider(getter) and not comes_true(is_taken, limit_s, doze):
            raise RobotError(
                f"{getter} did not report mode {wanted} in {limit_s:g} s, so the arms would ignore their "
                "commands. Check that nothing else, such as teleoperation, holds them."
            )
        if self._config.direct_to_wbc:
            self._set_mode(topics.DIRECT_CONTROL_SERVICE, 1)

    def motors(self, grip: float) -> np.ndarray:
        """One gripper's, from 0 (open) to 1 (closed). A hand's thumb stays opposite its fingers."""
        motors = np.full(len(self._gripper.motors["left"]), grip)
        motors[_THUMB_SWING : _THUMB_SWING + 1] = 1
        return motors

    def arms(self, arms_rad: np.ndarray) -> None:
        """(2, 7), left and right."""
        self._send(self._arms, name=ARM_NAMES, position=np.degrees(arms_rad).ravel().tolist())

    def grips(self, motors: np.ndarray) -> None:
        """(2, M) from 0 to 1, left and right."""
        left, right = positions = motors * self._gripper.command.closed
        names, flat = [self._gripper.motors[side][0] for side in SIDES], positions.ravel().tolist()
        message = self._grips.data_class()
        if hasattr(message, "left_hand_position"):
            message.left_hand_position, message.right_hand_position = (
                np.rint(hand).astype(np.uint8).tobytes() for hand in (left, right)
            )
        elif hasattr(message, "left_cmd"):
            message.left_cmd, message.right_cmd = flat
        elif hasattr(message, "data"):
            claws = message.data
            claws.name, claws.position = names, flat
            claws.velocity, claws.effort = [_CLAW_VELOCITY] * 2, [_CLAW_EFFORT] * 2
        else:
            message.name, message.position = names, flat
        self._publish(self._grips, message)

    def head(self, yaw_pitch_rad: Sequence[float]) -> None:
        self._send(self._head, joint_data=np.degrees(yaw_pitch_rad).tolist())

    def walk_to(self, x_m: float, y_m: float, yaw_rad: float) -> None:
        target = self._base.data_class()
        target.linear.x, target.linear.y, target.angular.z = x_m, y_m, yaw_rad
        self._publish(self._base, target)

    def stand(self) -> None:
        self._send(self._base_speed)
        self._send(self._gait, gait_name="stance")

    def _set_mode(self, service: str, mode: int) -> None:
        reply = self._graph.call(service, topics.ARM_MODE, self._config.connect_timeout_s, control_mode=mode)
        if not reply.result:
            raise RobotError(f"{service} refused mode {mode}: {reply.message!r:.200}. Check the controller.")

    def _send(self, publisher: Any, **fields: Any) -> None:
        self._publish(publisher, publisher.data_class(**fields))

    def _publish(self, publisher: Any, message: Any) -> None:
        if message._has_header:
            message.header.stamp = self._graph.rospy.Time.from_sec(time.time())
        publisher.publish(message)
