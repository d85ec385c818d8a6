"""Preparing a job for a Ray cluster: what its nodes ask for themselves, and what through this machine."""

import os
import socket
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from robotrial.api.resolve.entrants import Entrant
from robotrial.core.env import Suite
from robotrial.core.imports import require_extra
from robotrial.core.workers import Site
from robotrial.evaluation.interleave import Contest
from robotrial.models.language.endpoint import KEY_VARIABLE, key_for
from robotrial.wire.address import API_KEY_VARIABLE, find_api_key

if TYPE_CHECKING:
    from robotrial.cluster.cluster import Cluster


def cluster_at(address: str | None) -> AbstractContextManager["Cluster | None"]:
    if address is None:
        return nullcontext()
    require_extra("ray", "ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Or under `uv run`, Ray would upload the working folder and install it on every node.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    from robotrial.cluster.cluster import joined

    return joined(str(address).strip())


def send_abroad(
    cluster: "Cluster", contests: Sequence[Contest], servers: Sequence[Entrant], root: Path
) -> tuple[list[Contest], Site]:
    """`contests`, one for each of `servers`, as the nodes can play them."""
    abroad, keys = [], {}
    for contest, server in zip(contests, servers, strict=True):
        if server.local or (server.address and is_loopback(server.address)):
            abroad.append(_relayed(contest, cluster))
            continue
        abroad.append(contest)
        if server.address and server.in_worker:
            keys[KEY_VARIABLE] = key_for(server.address)
        elif server.address:
            keys[API_KEY_VARIABLE] = find_api_key(None) or ""
    suite, controller = contests[0].suite, contests[0].conventions.preset.controller
    classes = [*_class_named_by(suite), *([controller.source] if controller else [])]
    return abroad, cluster.site(suite, root, abroad, classes, keys)


def is_loopback(url: str) -> bool:
    """Whether a node would find itself at that address."""
    try:
        found = socket.getaddrinfo(urlsplit(url.strip()).hostname, None, type=socket.SOCK_STREAM)
    except socket.gaierror:  # A language model may have a name that only a proxy knows.
        return False
    return any((address := ip_address(each[4][0])).is_loopback or address.is_unspecified for each in found)


def _relayed(contest: Contest, cluster: "Cluster") -> Contest:
    if contest.make_policy:
        return replace(contest, make_policy=cluster.relay(contest.make_policy))
    from robotrial.models.planning.planner import Planner

    planner = contest.make_expert
    assert isinstance(planner, Planner)
    return replace(contest, make_expert=replace(planner, connect=cluster.relay(planner.connect_directly)))


def _class_named_by(suite: Suite) -> list[str]:
    from robotrial.benchmarks.gym_suite import GymSuite

    return [suite.source] if type(suite) is GymSuite and not suite.is_registered else []
