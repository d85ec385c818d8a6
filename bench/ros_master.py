"""A real ROS master of our own, on loopback and a free port, for the tests and the benchmarks."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from xmlrpc.client import ServerProxy


@dataclass(frozen=True)
class Master:
    """`variables` point a process at it."""

    variables: dict[str, str]
    process: subprocess.Popen

    def forget_all(self) -> None:
        """Strike off whatever nodes that were killed still have on its lists."""
        with ServerProxy(self.variables["ROS_MASTER_URI"]) as master:
            publishers, subscribers, services = master.getSystemState("/cleaner")[2]
            for service, (node,) in services:
                master.unregisterService(node, service, master.lookupService("/cleaner", service)[2])
            for listed, strike in (
                (publishers, master.unregisterPublisher),
                (subscribers, master.unregisterSubscriber),
            ):
                for topic, node in ((topic, node) for topic, nodes in listed for node in nodes):
                    strike(node, topic, master.lookupNode("/cleaner", node)[2])


def wait_until(condition: Callable[[], object], limit_s: float = 60):
    """The condition's first true value."""
    deadline_s = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"still waiting after {limit_s:g} s"
        time.sleep(0.01)
    return value


@contextmanager
def private_master(home: Path) -> Iterator[Master]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    uri = f"http://127.0.0.1:{port}"
    variables = {"ROS_MASTER_URI": uri, "ROS_IP": "127.0.0.1", "ROS_HOME": str(home)}
    inherited = {name: value for name, value in os.environ.items() if name != "ROS_HOSTNAME"}
    command = ["rosmaster", "--core", "-p", str(port)]

    def is_up() -> bool:
        assert process.poll() is None, "rosmaster has ended"
        with suppress(ConnectionError), ServerProxy(uri) as master:
            return master.getPid("/starter")[2] == process.pid
        return False

    with subprocess.Popen(command, env=inherited | variables, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(is_up)
            yield Master(variables, process)
        finally:
            process.kill()
