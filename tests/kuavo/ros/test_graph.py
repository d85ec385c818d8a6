import os
import socket
import subprocess
import sys
import threading

import pytest
from ros_master import private_master, wait_until

from robotrial.core.errors import ConfigError, RobotError
from robotrial.kuavo.messages import MessageError
from robotrial.kuavo.ros import graph as graph_module
from robotrial.kuavo.ros.classes import class_as_published, message_class
from robotrial.kuavo.ros.graph import Graph
from robotrial.kuavo.ros.system import ros_folders, ros_module

pytestmark = pytest.mark.ros
MODE = "kuavo_msgs/changeArmCtrlMode"


@pytest.mark.parametrize(
    ("name", "release", "md5"),
    [
        ("sensorsData", "usual", "35fff741b8e115992c1ac46e99c1084f"),
        ("sensorsData", "old", "54439d3ac2ef33d46fd7cf6d324860c3"),
        ("sensorsData", "forces", "f9f437eb06511eb4cb60f115760b94e5"),
        ("jointCmd", "usual", "9ed16f87b9f90b25cdeeb417f3c21f9e"),
        ("lejuClawCommand", "usual", "57c40e80f90e7a289ae0b2488552e043"),
        ("lejuClawState", "usual", "71c0eb8f4803a00f5667de51a2f70aac"),
        ("robotHandPosition", "usual", "ee45ac8dfb6e0c9a4c7712025fd69d4f"),
        ("robotHeadMotionData", "usual", "400001e7cf73111efbced59084cb481a"),
    ],
)
def test_our_classes_have_the_vendors_sums(name, release, md5):
    assert message_class(f"kuavo_msgs/{name}", release)._md5sum == md5


def test_only_ros_is_taken_from_the_system():
    assert ros_module("rospy").__file__.startswith(tuple(ros_folders()))
    assert not set(ros_folders()) & set(sys.path)


@pytest.mark.parametrize("release", ["usual", "old", "forces"])
def test_any_release_is_read(graph, release):
    kind, received = message_class("kuavo_msgs/sensorsData", release), []
    sent = kind()
    sent.joint_data.joint_q, sent.header.stamp = [1.0, 2.0], graph.rospy.Time(7, 500_000_000)
    graph.publisher(f"/{release}", kind, latch=True).publish(sent)
    graph.subscribe(f"/{release}", received.append)
    first, *_ = wait_until(lambda: received)
    assert (first.message.joint_data.joint_q, first.stamp_s) == ((1, 2), 7.5)


def test_a_definition_gives_nothing_but_its_layout():
    assert not hasattr(class_as_published("a/B", "string NOTE='''\n# '''\nint8 x"), "NOTE")
    for name, definition in [("a/B", "int8 x()"), ("a/B()", "int8 x"), ("a/B", "Unknown x")]:
        with pytest.raises(MessageError, match="definition"):
            class_as_published(name, definition)


def test_a_service_answers_or_is_named(graph):
    released = threading.Event()
    graph.serve("/mode", MODE, lambda request: {"result": True, "mode": request.control_mode})
    graph.serve("/stuck", MODE, lambda request: {"result": released.wait()})
    assert graph.call("/mode", MODE, 30, control_mode=2).mode == 2
    with pytest.raises(RobotError, match="No node offered the service /absent"):
        graph.call("/absent", MODE, 0.1)
    with pytest.raises(RobotError, match="/mode failed"):
        graph.call("/mode", "std_srvs/Trigger", 30)
    with pytest.raises(RobotError, match="/stuck gave no answer"):
        graph.call("/stuck", MODE, 0.1)
    released.set()


def test_a_master_that_is_absent_mute_or_misspelt_is_named(no_master, monkeypatch):
    with pytest.raises(RobotError, match=f"No ROS master answers at {no_master}"):
        Graph("test")
    monkeypatch.setattr(graph_module, "MASTER_TIMEOUT_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("ROS_MASTER_URI", f"http://127.0.0.1:{mute.getsockname()[1]}")
        with pytest.raises(RobotError, match="no reply in"):
            Graph("test")
    monkeypatch.setenv("ROS_MASTER_URI", no_master.removeprefix("http://"))
    with pytest.raises(ConfigError, match="http://HOST:PORT"):
        Graph("test")


FREEZES_ITS_MASTER = """
import os, signal, sys
from robotrial.kuavo.ros import graph
node = graph.Graph("leaver")
node.publisher("/out", "std_msgs/Bool")
node.subscribe("/in", print)
graph.MASTER_TIMEOUT_S = 0.3
os.kill(int(sys.argv[1]), signal.SIGSTOP)
node.close()
"""


def test_a_process_can_end_while_its_master_is_frozen(tmp_path):
    with private_master(tmp_path) as master:
        command = [sys.executable, "-c", FREEZES_ITS_MASTER, str(master.process.pid)]
        subprocess.run(command, env=os.environ | master.variables, check=True, timeout=30)
