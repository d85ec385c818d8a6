"""A light stand-in for a Kuavo and its simulator: its arms are wherever they were last told to be.

As a script it plays one round and exits, as the vendor's simulator does.
"""

import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from io import BytesIO

import numpy as np
from PIL import Image

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.ros.classes import message_class, service_class
from robotrial.kuavo.ros.graph import Graph

START_RAD = np.array([0.3, 0.2, 0.1, -1.0, 0.4, 0.2, 0.1, 0.2, -0.2, -0.1, -0.8, -0.4, -0.2, -0.1])
CAMERAS = ("head_cam_h", "wrist_cam_l", "wrist_cam_r")
COLOURS = dict(zip(CAMERAS, [(200, 30, 30), (30, 200, 30), (30, 30, 200)], strict=True))
GRIPS = (0.25, 0.75)
CLOCK_HZ, CLOCK_TICK_RAD = 50, 1 / 256
_COMMANDS = (
    topics.ARM_COMMAND,
    topics.HEAD_COMMAND,
    topics.BASE_COMMAND,
    topics.BASE_SPEED_COMMAND,
    topics.GAIT_COMMAND,
)


def encoded(pixels, kind):
    Image.fromarray(pixels).save(data := BytesIO(), kind)
    return data.getvalue()


class MockRobot:
    """Names in `absent` are never offered or heard. Those put in `silent`, `frozen` or `behind` go bad.

    A camera in `stuck` gives one picture with new stamps.
    `succeeds` says, of a round's number and its count of commands, whether it has succeeded.
    With `shows_time`, the head's grey and the fifth joint both count their own stamps, at `CLOCK_HZ`.
    The arms' mode is read `mode_lag` times before it has changed.
    """

    def __init__(self, eef="rq2f85", release="usual", absent=(), succeeds=None):
        self.eef, self.succeeds = eef, succeeds or (lambda number, commands: False)
        self.arms_rad, self.follows, self.shows_time = START_RAD.copy(), True, False
        self.has_told_success, self.resetter = False, None
        self.silent, self.frozen, self.behind, self.payloads = set(), set(), {}, {}
        self.heard, self.calls, self.stuck = defaultdict(list), [], set()
        self._stamps, self._started_at, self._owes_init = {}, None, True
        self._ended = threading.Event()
        self._graph = graph = Graph("mock")
        self.gripper = topics.END_EFFECTORS[eef.removesuffix("_2025")]
        gripper_type = {"leju_claw": "kuavo_msgs/lejuClawState", "rq2f85_2025": "kuavo_msgs/Rq2f85ClawState"}
        offers = {
            topics.JOINTS: (message_class("kuavo_msgs/sensorsData", release), self._joints),
            self.gripper.state.name: (gripper_type.get(eef, "sensor_msgs/JointState"), self._grips),
            topics.SUCCESS: ("std_msgs/Bool", self._success),
        }
        png = encoded(np.full((48, 64), 700, np.uint16), "PNG")
        for camera, colour in COLOURS.items():
            jpeg = encoded(np.full((48, 64, 3), colour, np.uint8), "JPEG")
            self.payloads[topics.colour_topics(camera)[0]] = "rgb8; jpg compressed", jpeg
            self.payloads[topics.depth_topics(camera)[0]] = "16UC1; compressedDepth png", bytes(12) + png
        offers |= dict.fromkeys(self.payloads, ("sensor_msgs/CompressedImage", self._picture))
        self._offers = {
            topic: (graph.publisher(topic, kind), fill)
            for topic, (kind, fill) in offers.items()
            if topic not in absent
        }
        for topic in {*_COMMANDS, self.gripper.command.name} - {*absent}:
            graph.subscribe(topic, lambda received, topic=topic: self._hear(topic, received.message))
        mode, mode_service = service_class(topics.ARM_MODE), topics.SET_ARM_MODE_SERVICE
        if release == "forces":
            mode = type("Newer", (mode,), {"_md5sum": "c9b154cca802a6580a2e018ad49b7c5b"})
            mode_service = topics.NEWER_ARM_MODE_SERVICE
        for service in {mode_service, topics.DIRECT_CONTROL_SERVICE} - {*absent}:
            graph.serve(service, mode, lambda request, service=service: self._mode(service, request))
        self.mode_readings, self.mode_lag = 0, 1
        if release != "old":
            graph.serve(topics.GET_ARM_MODE_SERVICE, mode, self._read_mode)
        for service in {topics.START_SERVICE, topics.RESET_SERVICE} - {*absent}:
            graph.serve(service, topics.TRIGGER, lambda _, service=service: self._trigger(service))
        self._calls_init = topics.INIT_SERVICE not in absent
        self._threads = [threading.Thread(target=each, daemon=True) for each in (self._publish, self._init)]
        for thread in self._threads:
            thread.start()

    @property
    def commands_rad(self):
        """(N, 14)."""
        return np.radians([each.position for each in self.heard[topics.ARM_COMMAND]]).reshape(-1, 14)

    @property
    def grip_commands(self):
        return self.heard[self.gripper.command.name]

    def close(self):
        self._ended.set()
        for thread in self._threads:
            thread.join()
        self._graph.close()

    def _publish(self):
        while not self._ended.wait(0.025):
            for topic, (publisher, fill) in self._offers.items():
                if topic not in self.silent and publisher.get_num_connections():
                    if topic not in self.frozen:
                        self._stamps[topic] = self._graph.rospy.Time(time.time() - self.behind.get(topic, 0))
                    fill(message := publisher.data_class(), topic)
                    if message._has_header:
                        message.header.stamp = self._stamps[topic]
                    publisher.publish(message)

    def _init(self):
        while self._calls_init and not self._ended.wait(0.02):
            with suppress(RobotError):
                if self._owes_init and self._graph.provider(topics.INIT_SERVICE):
                    self._owes_init = False
                    self._graph.call(topics.INIT_SERVICE, topics.TRIGGER, 1)

    def _clock(self, topic):
        return round(self._stamps[topic].to_sec() * CLOCK_HZ) % 256

    def _joints(self, message, topic):
        message.joint_data.joint_q = [*np.zeros(12), *self.arms_rad, 0, 0]
        if self.shows_time:
            message.joint_data.joint_q[12 + 4] = self._clock(topic) * CLOCK_TICK_RAD

    def _grips(self, message, _):
        left, right = (grip * self.gripper.state.closed for grip in GRIPS)
        if self.eef == "rq2f85_2025":
            message.left_position, message.right_position = left, right
            return
        motors, state = self.gripper.motors, getattr(message, "data", message)
        state.name = [*motors["right"], *motors["left"]]  # The names decide, and not the order.
        state.position = np.repeat([right, left], len(motors["left"])).tolist()

    def _picture(self, message, topic):
        message.format, message.data = self.payloads[topic]
        if topic not in self.stuck:
            message.data += os.urandom(4)  # For a sensor's noise. It follows the picture's end.
        if self.shows_time and topic == topics.colour_topics("head_cam_h")[0]:
            message.data = encoded(np.full((48, 64, 3), self._clock(topic), np.uint8), "PNG")

    def _success(self, message, _):
        if (first := self._started_at) is not None:
            number = self.calls.count(topics.START_SERVICE) - 1
            message.data = self.succeeds(number, len(self.heard[topics.ARM_COMMAND]) - first)
            self.has_told_success |= message.data

    def _hear(self, topic, message):
        self.heard[topic].append(message)
        if topic == topics.ARM_COMMAND and self.follows:
            self.arms_rad = np.radians(message.position)

    def _mode(self, service, request):
        self.calls.append((service, request.control_mode))
        return {"result": True, "mode": request.control_mode}

    def _read_mode(self, _):
        self.mode_readings += 1
        return {"result": True, "mode": 2 if self.mode_readings > self.mode_lag else 1}

    def _trigger(self, service):
        self.calls.append(service)
        self._started_at = len(self.heard[topics.ARM_COMMAND]) if service == topics.START_SERVICE else None
        if service == topics.RESET_SERVICE:
            self._owes_init = not self.exits_on_reset
            self.resetter = threading.current_thread()
        return {"success": True}

    exits_on_reset = False


if __name__ == "__main__":
    MockRobot.exits_on_reset = True
    robot = MockRobot(succeeds=lambda _, commands: sys.argv[1] == "success" and commands > 2)
    while not robot.resetter:
        time.sleep(0.02)
    robot.resetter.join()  # It ends once the reply has left.
    os._exit(0)  # With no farewell to the master, which goes on listing its services.
