"""Joining a running Ray cluster, and finding room on it for a job."""

import logging
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent import futures
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray

from robotrial.cluster.inspection import sound_nodes
from robotrial.cluster.node import Host, Relayed
from robotrial.cluster.worker import TRIES, Crew
from robotrial.core.env import Suite
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.thinker import in_background
from robotrial.core.workers import Site
from robotrial.sim.assets.imported import assets_folder
from robotrial.sim.suite import WorldSuite

CONNECT_TIMEOUT_S = 30.0
_REACH_TIMEOUT_S = 5.0
_JOIN = "Run this on one of its nodes; `ray start --address=HOST:PORT --num-cpus=0` makes this machine one."


class Cluster:
    def __init__(self) -> None:
        self._relayed: list[Callable[[], Any]] = []
        self._crews: list[Crew] = []

    def room_for(self, suite: Suite, asked: int | None = None) -> int:
        """How many workers: one a CPU, as each node's memory allows. Some may have to wait for other jobs."""
        room = sum(_room_on(node, suite) for node in ray.nodes())
        if room < (asked or 1):
            remedy = "Lower --workers, or add nodes." if room else "Add a node that has both."
            raise ConfigError(
                f"The Ray cluster has room for {room} workers, not {asked or 1}. Each needs a CPU and "
                f"{suite.worker_memory_bytes / 1e9:.2g} GB of memory. {remedy}"
            )
        return asked or room

    def relay(self, make: Callable[[], Any]) -> Callable[[], Any]:
        """For workers to call in place of `make`. What it makes stays here, and is closed when they end."""
        self._relayed.append(make)
        return Relayed(len(self._relayed) - 1)

    def site(
        self,
        suite: Suite,
        root: Path,
        cargo: object = None,
        classes: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Site:
        """For a job whose files go under `root`. See `sound_nodes` for `cargo` and `classes`."""
        roomy = {
            node["NodeID"]: f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']})"
            for node in ray.nodes()
            if _room_on(node, suite)
        }
        if not (nodes := sound_nodes(roomy, suite, cargo, classes)):
            raise RobotrialError("No node of the Ray cluster could start a process. See `ray status`.")
        actor = ray.remote(Host).options(
            num_cpus=1,
            memory=suite.worker_memory_bytes,
            max_concurrency=3,
            label_selector={"ray.io/node-id": f"in({','.join(nodes)})"},
        )
        crew = Crew(actor.remote, root, variables or {}, _asset_files(suite), self._relayed)
        self._crews.append(crew)
        return Site(crew.start, TRIES)

    def close(self) -> None:
        workers = [worker for crew in self._crews for worker in crew.workers]
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()


@contextmanager
def joined(address: str) -> Iterator[Cluster]:
    """A connection that the caller made is used, and left open."""
    if was_connected := ray.is_initialized():
        if address not in ("auto", present := ray.get_runtime_context().gcs_address):
            raise ConfigError(f"This process is connected to Ray at {present}. Give that address, or auto.")
    else:
        _connect(address)
    cluster = Cluster()
    try:
        yield cluster
    finally:
        cluster.close()
        if not was_connected:
            ray.shutdown()


def _connect(address: str) -> None:
    """Ray itself would try for many minutes, and on the main thread it would take over SIGTERM."""
    if address != "auto":
        _reach(address)
    connecting = in_background(partial(ray.init, address, logging_level=logging.ERROR))
    try:
        connecting.result(CONNECT_TIMEOUT_S)
    except futures.TimeoutError:
        raise RobotrialError(
            f"Could not join a Ray cluster at {address} in {CONNECT_TIMEOUT_S:g} s. Check that this is its "
            f"head's address. {_JOIN}"
        ) from None
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise RobotrialError(f"Cannot join a Ray cluster at {address}: {reason}. {_JOIN}") from None


def _reach(address: str) -> None:
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.netloc != address or "@" in address:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _REACH_TIMEOUT_S).close()
    except ValueError:
        raise ConfigError(f"--ray takes the head's HOST:PORT, such as head:6379, or auto. {_JOIN}") from None
    except OSError as error:
        raise RobotrialError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). "
            "Give the address that `ray start --head` printed."
        ) from None


def _room_on(node: Mapping[str, Any], suite: Suite) -> int:
    has = node["Resources"] if node["Alive"] else {}
    return int(min(has.get("CPU", 0), has.get("memory", 0) // suite.worker_memory_bytes))


def _asset_files(suite: Suite) -> list[Path]:
    names = suite.own_assets if isinstance(suite, WorldSuite) else ()
    return [file for name in names for file in (assets_folder() / name).rglob("*") if file.is_file()]
