"""Against openpi's and vla-eval's own packages from PyPI, each in an environment of its own."""

import json
import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from robotrial import evaluate
from robotrial.core.errors import PolicyError
from robotrial.models.loading import load_policy
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.offer import Offer
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests import runs
from tests.wire.support import IMAGE, LIBERO_ROWS, LiberoModel, observation, write_run

pytestmark = pytest.mark.exhaustive


def install(folder, script, *packages):
    uv = shutil.which("uv")
    assert uv, "these tests build an environment with uv"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # openpi-client needs NumPy 1, which has no wheel for Python 3.13.
    subprocess.run([uv, "venv", "--python", ">=3.10,<3.13", folder], check=True, cwd=folder)
    subprocess.run([uv, "pip", "install", "--python", python, *packages], check=True, cwd=folder)
    return [python, "-I", Path(__file__).with_name(script)]


@pytest.fixture(scope="module")
def openpi(tmp_path_factory):
    return install(
        tmp_path_factory.mktemp("openpi"), "openpi_peer.py", "openpi-client==0.1.2", "typing-extensions"
    )


@pytest.fixture(scope="module")
def vla_eval(tmp_path_factory):
    return install(tmp_path_factory.mktemp("vla-eval"), "vla_eval_peer.py", "vla-eval==0.8.0")


def play(peer, argument):
    return json.loads(
        subprocess.check_output([*peer, argument], env=os.environ | {"no_proxy": "*"}, timeout=60)
    )


@contextmanager
def peers_server(peer):
    with subprocess.Popen(peer, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"ws://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


def check_inputs(model):
    for (example,), _ in model.calls:
        assert [(view.shape, view.mean()) for view in example["image"]] == [
            ((224, 224, 3), 10),
            ((224, 224, 3), 20),
        ]
        assert "state" not in example


def test_openpis_client_plays_episodes_with_a_starvla_model(openpi, tmp_path):
    model = LiberoModel()
    with PolicyServer(
        load_policy(model), Endpoint(api_key="key"), Offer(checkpoint=write_run(tmp_path))
    ) as server:
        played = play(openpi, server.url.rpartition(":")[2])
    assert played["actions"] == [[LIBERO_ROWS[row] for row in (0, 1, 2, 0, 1)]] * 2
    assert "needs the images ['observation/image', 'observation/wrist_image']" in played["error"]
    assert len(model.calls) == 4
    check_inputs(model)


def test_vla_evals_runner_plays_episodes_with_a_starvla_model(vla_eval, tmp_path):
    model = LiberoModel()
    with PolicyServer(load_policy(model), offer=Offer(checkpoint=write_run(tmp_path))) as server:
        played = play(vla_eval, server.url)
    assert played["actions"] == [[LIBERO_ROWS[row] for row in (0, 1, 2, 3, 0)]] * 2
    assert played["mismatches"] == []
    assert "needs the images ['agentview', 'wrist']" in played["error"]
    assert [call[0][0]["metadata"] for call in model.calls] == [
        {"task": {"name": "go"}, "step": n} for n in (0, 4)
    ] * 2
    check_inputs(model)


def test_openpis_codec_reads_our_request(openpi):
    with peers_server(openpi) as url, closing(RemotePolicy(url)) as policy:
        (reply,) = policy.infer([observation(state=np.arange(8))])
    assert reply.actions.tolist() == [(np.arange(7) + IMAGE[-1, 0, 0]).tolist()] * 5


@pytest.mark.parametrize("prefix", ["", "vla-eval+"])
def test_our_client_keeps_episodes_apart_on_vla_evals_server(vla_eval, prefix):
    with peers_server(vla_eval) as url, closing(RemotePolicy(prefix + url)) as policy:

        def rows_and_steps(streams):
            replies = policy.infer([observation(stream=name, state=np.zeros(8)) for name in streams])
            assert all(reply.actions[0, 2:5].tolist() == [2, 4, 0] for reply in replies)
            return [tuple(reply.actions[0, :2]) for reply in replies]

        assert (policy.dialect, policy.model_name) == ("vla-eval", "Model")
        assert rows_and_steps("abab") == [(0, 0), (0, 0), (1, 0), (1, 0)]
        policy.reset("a")
        assert rows_and_steps("cbb") == [(0, 0), (2, 0), (0, 3)]
        with pytest.raises(PolicyError, match="empty instruction"):
            policy.infer([observation("", stream="d")])
        assert rows_and_steps("c") == [(1, 0)]


@pytest.mark.libero
def test_eval_plays_libero_against_vla_evals_server(vla_eval, tmp_path):
    with peers_server(vla_eval) as url:
        options = {"episodes": 2, "max_steps": 4, "workers": 1, "videos": "none"}
        evaluate("libero_object:0", f"vla-eval+{url}", tmp_path, preset="vla-eval-libero", **options)
    assert runs.outcomes(tmp_path) == ["failure"] * 2
