"""Against openpi's own package, which needs NumPy 1 and so an environment of its own."""

import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from robotrial.wire.endpoint import Endpoint
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import IMAGE, RecordingPolicy, observation

pytestmark = pytest.mark.exhaustive


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    uv = shutil.which("uv")
    assert uv, "these tests build an environment with uv"
    folder = tmp_path_factory.mktemp("openpi")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    subprocess.run([uv, "venv", folder], check=True)
    packages = ["openpi-client==0.1.2", "typing-extensions"]
    subprocess.run([uv, "pip", "install", "--python", python, *packages], check=True, cwd=folder)
    return [python, "-I", Path(__file__).with_name("openpi_peer.py")]


def test_its_client_and_key_reach_our_server(peer):
    policy = RecordingPolicy()
    with PolicyServer(policy, Endpoint(api_key="key")) as server:
        command = [*peer, server.url.rpartition(":")[2]]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"no_proxy": "*"}
        ) as client:
            line = client.stdout.readline()
            client.kill()
    assert line.strip() == "(1, 4, 7) float32"
    (seen,) = policy.seen
    assert (seen.images["view_0"].mean(), seen.state.tolist(), seen.instruction) == (7, [1, 2], "go")


def test_its_codec_reads_our_request(peer):
    with subprocess.Popen(peer, stdout=subprocess.PIPE, text=True) as server:
        try:
            with closing(RemotePolicy(f"ws://127.0.0.1:{int(server.stdout.readline())}")) as policy:
                (reply,) = policy.infer([observation(state=np.arange(8))])
        finally:
            server.kill()
    assert reply.actions.tolist() == [(np.arange(7) + IMAGE[-1, 0, 0]).tolist()] * 5
