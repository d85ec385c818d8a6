"""Joining a ROS master, or starting one, without opening a port to the network unasked."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from ipaddress import ip_address
from shutil import which

from robotrial.core.errors import ConfigError, RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.ros.graph import DEFAULT_MASTER, Graph, address_of
from robotrial.kuavo.ros.system import INSTALL

NODE_NAME = "kuavo_sim"

_STARTING_S = 30.0


@contextmanager
def joined(start_master: bool) -> Iterator[Graph]:
    """With `start_master`, a master is started if none answers, and ends with the block."""
    uri = os.environ.get("ROS_MASTER_URI") or DEFAULT_MASTER
    host, port = address_of(uri)
    if not {"ROS_IP", "ROS_HOSTNAME"} & os.environ.keys():
        if not is_loopback(host):
            raise ConfigError(
                f"ROS_MASTER_URI is {uri}, which is not on loopback. To open the simulator to that network, "
                "set ROS_IP to this machine's address on it."
            )
        os.environ["ROS_IP"] = "127.0.0.1"
    with ExitStack() as stack:
        try:
            graph = Graph(NODE_NAME)
        except RobotError:
            if not start_master:
                raise RobotError(
                    f"No ROS master answers at {uri}. Pass --start-master, or run "
                    f"`rosmaster --core -p {port}` first, or set ROS_MASTER_URI."
                ) from None
            graph = _await_master(stack.enter_context(_own_master(port)), uri)
        stack.enter_context(closing(graph))
        _refuse_a_rival(graph)
        yield graph


def is_loopback(host: str) -> bool:
    with suppress(OSError, UnicodeError):
        return ip_address(socket.gethostbyname(host)).is_loopback
    return False


@contextmanager
def _own_master(port: int) -> Iterator[subprocess.Popen[bytes]]:
    if not (program := which("rosmaster")):
        raise ConfigError(f"There is no rosmaster on the PATH. {INSTALL}")
    # In a session of its own it does not hear Ctrl-C, and so is still there for the node to leave.
    command = [program, "--core", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.kill()


def _await_master(process: subprocess.Popen[bytes], uri: str) -> Graph:
    deadline_s = time.monotonic() + _STARTING_S
    while process.poll() is None and time.monotonic() < deadline_s:
        with suppress(RobotError):
            return Graph(NODE_NAME)
        time.sleep(0.05)
    raise RobotError(f"rosmaster did not come up at {uri}. Give ROS_MASTER_URI a free port on this machine.")


def _refuse_a_rival(graph: Graph) -> None:
    """A real robot's controller must never hear these joints, even if its own are silent for now."""
    if rivals := graph.live_publishers(topics.JOINTS):
        raise ConfigError(
            f"{rivals[0]}, a robot or another simulator, already publishes {topics.JOINTS} on "
            f"{graph.master_uri}. Stop it, or give this one a master of its own with ROS_MASTER_URI and "
            "--start-master."
        )
