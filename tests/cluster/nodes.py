"""A real Ray cluster on loopback, whose nodes can be killed."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import psutil

ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_NODE = """
import sys, threading
from ray._private.node import Node
from ray._private.parameter import RayParams

# Even with the dashboard and statistics off, this would start a process that asks clouds' metadata servers.
Node.start_api_server = lambda *args, **options: None
home, *address = sys.argv[1:]
role = {"gcs_address": address[0]} if address else {
    "no_monitor": True, "_system_config": {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}
}
size = {"num_cpus": 1, "num_gpus": 0, "memory": 1_500_000_000, "object_store_memory": 80_000_000}
node = Node(RayParams(temp_dir=home, min_worker_port=0, max_worker_port=0, **size, **role), head=not address)
print(node.gcs_address, flush=True)
threading.Event().wait()
"""


def until(condition, timeout_s=60):
    deadline_s = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.1)
    return found


class Node:
    """With no `address` it is the head. Its working folder and temporary files are in `home`."""

    def __init__(self, home, address=None, first_on_path=()):
        self.home = home
        path = os.pathsep.join(map(str, [*first_on_path, Path(__file__).parents[2], *sys.path]))
        variables = {name: value for name, value in os.environ.items() if "ROBOTRIAL" not in name}
        variables |= {"PYTHONPATH": path, "TMPDIR": str(home), **ON_LOOPBACK}
        command = [sys.executable, "-c", _NODE, home, *filter(None, [address])]
        self._process = psutil.Popen(command, cwd=home, env=variables, stdout=subprocess.PIPE, text=True)
        with self._process.stdout as output:
            self.address = output.readline().strip()
        assert self.address.startswith("127.0.0.1:")

    def processes(self, word=""):
        found = []
        for process in self._process.children(recursive=True) if self._process.poll() is None else ():
            with suppress(psutil.Error):
                found += [process] if word in " ".join(process.cmdline()) else []
        return found

    def workers(self):
        return self.processes("robotrial.cluster.node")

    def is_idle(self):
        return not (self.workers() or self.processes("ray::Host"))

    def is_clean(self):
        return self.is_idle() and not [*self.home.glob("robotrial-*")]

    def kill(self):
        """As a power cut does: no process sees another end."""
        processes = [*self.processes(), self._process]
        for end, process in product((psutil.Process.suspend, psutil.Process.kill), processes):
            with suppress(psutil.NoSuchProcess):
                end(process)
        self._process.wait()
