import socket
from contextlib import closing

import pytest
from ros_master import private_master

from robotrial.kuavo.ros.graph import Graph

CONFIG = """\
rosbag: {rosbag_dir: bags, lerobot_dir: out}
dataset:
  eef_type: rq2f85
  which_arm: both
  task_description: 分拣玩具
  resize: {width: 32, height: 24}
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A config file in the working folder, beside an empty `bags`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bags").mkdir()
    (tmp_path / "convert.yaml").write_text(CONFIG, encoding="utf-8")
    return tmp_path / "convert.yaml"


@pytest.fixture(autouse=True)
def no_master(monkeypatch):
    """Unless a test asks for `ros_master`, ROS_MASTER_URI is a port that is ours and refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ROS_MASTER_URI", uri := f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("ROS_IP", "127.0.0.1")
        monkeypatch.delenv("ROS_HOSTNAME", raising=False)
        yield uri


@pytest.fixture(scope="session")
def _master(tmp_path_factory):
    """One for all tests, since rospy joins one master in a process's life."""
    with private_master(tmp_path_factory.mktemp("ros")) as master:
        yield master


@pytest.fixture
def ros_master(_master, no_master, monkeypatch):
    """A real master of our own, to which this process and those that it starts are pointed."""
    for name, value in _master.variables.items():
        monkeypatch.setenv(name, value)
    _master.forget_all()
    return _master


@pytest.fixture
def graph(ros_master):
    """The test's own node on that master."""
    with closing(Graph("test")) as graph:
        yield graph
