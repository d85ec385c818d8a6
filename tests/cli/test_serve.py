import os
import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from robotrial import WebsocketClientPolicy, serve
from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, ServerLostError
from robotrial.wire.remote import RemotePolicy
from tests.commands import ROBOTRIAL
from tests.models import stand_in
from tests.wire.support import EXAMPLE, observation, write_run


@contextmanager
def serving(*arguments, **options):
    command = [*ROBOTRIAL, "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            yield process, re.search(r"ws://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_and_stops_cleanly(stop):
    with serving("random") as (process, url), WebsocketClientPolicy(url) as client:
        steps = client.get_server_metadata()["action_chunk_size"]
        reply = client.predict_action(EXAMPLE)
        assert reply["normalized_actions"][0].shape == reply["data"]["actions"][0].shape == (steps, 7)
        process.send_signal(stop)
        out, log = process.communicate(timeout=20)
        assert (out, process.returncode) == ("", 0)
        assert all(line.startswith("INFO: ") for line in log.splitlines())


def test_a_checkpoint_is_served_with_starvlas_own_flags(tmp_path):
    stand_in.install(tmp_path / "site", 3)
    weights = stand_in.write_run(tmp_path / "run")
    flags = [
        "--use_bf16",
        "--idle_timeout",
        2,
        "--config_override",
        "framework.action_model.action_horizon=3",
    ]
    flags += ["--config_override", "datasets.vla_data.obs_image_size=[96,96]"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    with serving("--ckpt_path", weights, *flags, env=environment) as (process, url):
        with WebsocketClientPolicy(f"starvla+{url}") as client:
            greeting = client.get_server_metadata()
            data = client.predict_action({"examples": [EXAMPLE], "unnorm_key": None})["data"]
        assert (process.wait(20), "--idle_timeout" in process.stderr.read()) == (0, True)
    assert (greeting["action_chunk_size"], greeting["training_obs_image_size"]) == (3, [96, 96])
    assert (greeting["default_unnorm_key"], list(data)) == ("franka", ["normalized_actions", "actions"])
    assert str(tmp_path) not in str(greeting)


def test_a_class_is_served_with_statistics(tmp_path):
    write_run(tmp_path, "my_own_robot", {"small": 1, "large": 2})
    flags = ["--checkpoint", tmp_path, "--preset", "starvla-libero", "--unnorm-key", "large", "--verbose"]
    with (
        serving("tests.wire.support:LiberoModel", *flags) as (process, url),
        WebsocketClientPolicy(url) as client,
    ):
        assert (
            client.predict_action(EXAMPLE | {"metadata": {"trial": 7}})["actions"][0, 2].tolist() == [1] * 7
        )
        process.terminate()
        assert "{'trial': 7}" in process.stderr.read()


def test_an_entry_point_gives_a_served_policy_a_name(tmp_path, monkeypatch):
    def ask(url):
        with WebsocketClientPolicy(url) as client:
            replies.append(client.predict_action(EXAMPLE))

    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine", "utf-8")
    (info / "entry_points.txt").write_text(
        "[robotrial.policies]\nmine = tests.wire.support:LiberoModel", "utf-8"
    )
    monkeypatch.syspath_prepend(tmp_path)
    replies = []
    serve("mine", port=0, idle_timeout_s=0.01, on_ready=ask)
    assert replies[0]["normalized_actions"].shape == (1, 4, 7)


def test_a_killed_server_is_lost():
    with serving("idle", "--preset", "openpi-libero") as (process, url), closing(RemotePolicy(url)) as policy:
        assert policy.model_name == "idle"
        assert policy.spec.action == get_preset("openpi-libero").spec.action
        assert policy.infer([observation()])[0].actions[0, 6] == -1
        process.kill()
        process.wait()
        with pytest.raises(ServerLostError):
            policy.infer([observation()])


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        ("expert", {}, "cannot be served"),
        ("ws://127.0.0.1:10093", {}, "not an address"),
        ("randon", {}, "mean 'random'"),
        ("run/missing.pt", {}, "no checkpoint"),
        ("random", {"use_bf16": True}, "only for a checkpoint"),
        ("random", {"norm_mode": "q99"}, "--checkpoint"),
        ("random", {"max_batch": 0}, "--max-batch"),
        ("random", {"max_connections": 1.5}, "--max-connections"),
        ("random", {"tls_cert": ""}, "--tls-cert"),
    ],
)
def test_what_cannot_be_served(policy, options, message):
    with pytest.raises(ConfigError, match=message):
        serve(policy, port=0, **options)
