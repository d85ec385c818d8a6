"""A client of Kuavo's simulator in plain rospy, with typed subscribers, for the tests and the benchmark."""

import threading
from collections import defaultdict

import numpy as np
from ros_master import wait_until

from robotrial.kuavo.ros.classes import message_class, service_class
from robotrial.kuavo.ros.system import ros_module

JOINT_STATE, PICTURE = "sensor_msgs/JointState", "sensor_msgs/CompressedImage"
COLOUR = [f"/cam_{name}/color/image_raw/compressed" for name in "hlr"]
DEPTH = [
    "/cam_h/depth/image_raw/compressedDepth",
    *(f"/cam_{name}/depth/image_rect_raw/compressedDepth" for name in "lr"),
]
SUCCESS = "/simulator/success"
TYPES = {
    **dict.fromkeys(COLOUR + DEPTH, PICTURE),
    "/sensors_data_raw": "kuavo_msgs/sensorsData",
    "/joint_cmd": "kuavo_msgs/jointCmd",
    "/gripper/state": JOINT_STATE,
    "/kuavo_arm_traj_synced": JOINT_STATE,
    "/cmd_pose_world_synced": "geometry_msgs/TwistStamped",
    SUCCESS: "std_msgs/Bool",
}
COMMANDS = {
    "/kuavo_arm_traj": JOINT_STATE,
    "/gripper/command": JOINT_STATE,
    "/robot_head_motion_data": "kuavo_msgs/robotHeadMotionData",
    "/cmd_pose_world": "geometry_msgs/Twist",
}


class Client:
    """In a process that is a node already. `newest` and `counts` are by topic."""

    def __init__(self, topics=tuple(TYPES)):
        self.rospy = rospy = ros_module("rospy")
        self.newest, self.counts, self.init = {}, defaultdict(int), threading.Event()
        self.publishers = {
            topic: rospy.Publisher(topic, message_class(kind), queue_size=10, tcp_nodelay=True)
            for topic, kind in COMMANDS.items()
        }
        self.subscribers = {
            topic: rospy.Subscriber(topic, message_class(TYPES[topic]), self._hear, topic, tcp_nodelay=True)
            for topic in topics
        }
        self._service = rospy.Service("/simulator/init", service_class("std_srvs/Trigger"), self._on_init)

    def call(self, service, kind="std_srvs/Trigger", **request):
        return self.rospy.ServiceProxy(service, service_class(kind))(**request)

    def await_init(self):
        wait_until(self.init.is_set, 120)
        wait_until(lambda: all(each.get_num_connections() for each in self.publishers.values()))

    def reset(self):
        """Clears the flag too late, as Kuavo's own client does."""
        reply = self.call("/simulator/reset")
        self.init.clear()
        return reply

    def fresh(self, topic):
        """A message stamped after this call."""
        now = self.rospy.Time.now()
        return wait_until(lambda: (each := self.newest.get(topic)) and each.header.stamp > now and each)

    def state(self):
        arms_rad = np.reshape(self.fresh("/sensors_data_raw").joint_data.joint_q[12:26], (2, 7))
        return np.column_stack([arms_rad, np.divide(self.fresh("/gripper/state").position, 0.8)]).ravel()

    def act(self, action):
        arms = np.reshape(action, (2, 8)).astype(float)
        names = [f"arm_joint_{number}" for number in range(1, 15)]
        self.publishers["/kuavo_arm_traj"].publish(name=names, position=np.degrees(arms[:, :7]).ravel())
        names = ["left_gripper_joint", "right_gripper_joint"]
        self.publishers["/gripper/command"].publish(name=names, position=255 * arms[:, 7])

    def close(self):
        self._service.shutdown()
        for each in (*self.subscribers.values(), *self.publishers.values()):
            each.unregister()

    def _hear(self, message, topic):
        self.newest[topic] = message
        self.counts[topic] += 1

    def _on_init(self, _):
        self.init.set()
        return {"success": True}
