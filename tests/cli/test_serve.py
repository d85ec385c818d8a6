import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from robotrial import WebsocketClientPolicy
from robotrial.actions.presets import get_preset
from robotrial.api.serve import serve
from robotrial.core.errors import ConfigError, ServerLostError
from robotrial.wire.remote import RemotePolicy
from tests.wire.support import EXAMPLE, observation

COMMAND = [sys.executable, "-c", "import typer; from robotrial.cli.serve import serve; typer.run(serve)"]


@contextmanager
def serving(*arguments):
    command = [*COMMAND, *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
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
        assert process.communicate(timeout=20) == ("", "")
        assert process.returncode == 0


def test_a_killed_server_is_lost():
    with serving("idle", "--preset", "openpi-libero") as (process, url), closing(RemotePolicy(url)) as policy:
        assert policy.model_name == "idle"
        assert policy.spec.action == get_preset("openpi-libero").spec.action
        assert policy.infer([observation()])[0].actions[0, 6] == -1
        process.kill()
        process.wait()
        with pytest.raises(ServerLostError):
            policy.infer([observation()])


@pytest.mark.parametrize(("policy", "message"), [("expert", "cannot be served"), ("randon", "mean 'random'")])
def test_what_cannot_be_served(policy, message):
    with pytest.raises(ConfigError, match=message):
        serve(policy, port=0)
