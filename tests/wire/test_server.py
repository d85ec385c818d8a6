import socket
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from robotrial import WebsocketClientPolicy
from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, PolicyError, ServerLostError
from robotrial.core.policy import Reply
from robotrial.models.loading import load_policy
from robotrial.wire import codec, streams
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import EXAMPLE, IMAGE, RecordingPolicy, observation, wait_until


class Counter:
    def reset(self):
        self.count = 0

    def predict_action(self, examples):
        self.count += 1
        return {"actions": np.full((1, 1, 7), self.count)}


def test_observations_and_the_spec_survive_the_trip():
    local = RecordingPolicy()
    local.spec = get_preset("openpi-libero").spec
    sent = observation(
        state=np.linspace(0, 1, 8),
        depth_m={"agentview": np.ones((4, 6), np.float32)},
        stream="task/default/7",
        step=16,
        metadata={"episode": 7, "step": "theirs"},
    )
    with PolicyServer(local) as server, closing(RemotePolicy(server.url)) as remote:
        remote.infer([sent, observation(images={})])
    assert server.url.startswith("ws://127.0.0.1:")
    assert (remote.spec, remote.dialect, remote.max_batch) == (local.spec, "robotrial", None)
    np.testing.assert_equal({name: getattr(local.seen[0], name) for name in vars(sent)}, vars(sent))
    assert list(local.seen[0].images) == list(sent.images)
    assert (local.seen[1].images, local.seen[1].state) == ({}, None)


def test_replies_of_every_kind_survive_in_one_batch():
    replies = [
        Reply(actions=np.ones((2, 7)), alerts=("hot",)),
        Reply(normalized_actions=np.full((3, 7), 0.5, np.float32)),
        Reply(refusal="unsafe"),
    ]
    with PolicyServer(RecordingPolicy(lambda seen: replies[seen.step])) as server:
        with closing(RemotePolicy(server.url)) as remote:
            received = remote.infer([observation(step=step) for step in range(3)])
        with WebsocketClientPolicy(server.url) as client:
            assert list(client.predict_action(EXAMPLE)["data"]) == ["actions", "alerts"]
            assert list(client.predict_action(EXAMPLE)["data"]) == ["normalized_actions"]
            with pytest.raises(PolicyError, match="refused: unsafe"):
                client.predict_action(EXAMPLE)
    np.testing.assert_equal([vars(reply) for reply in received], [vars(reply) for reply in replies])


def test_streams_are_reset_on_request_and_with_their_connection():
    local = RecordingPolicy()
    with PolicyServer(local) as server:
        with closing(RemotePolicy(server.url)) as remote:
            remote.infer([observation(stream=name) for name in "abc"])
            remote.reset("b")
            assert local.resets == ["b"]
        wait_until(lambda: local.resets == ["b", "a", "c"])


def test_a_client_cannot_open_streams_without_end(monkeypatch):
    monkeypatch.setattr(streams, "MAX_STREAMS_PER_CLIENT", 2)
    with (
        PolicyServer(RecordingPolicy()) as server,
        closing(RemotePolicy(server.url)) as remote,
        pytest.raises(PolicyError, match="2 streams"),
    ):
        remote.infer([observation(stream=name) for name in "abc"])


def test_clients_playing_the_same_episode_do_not_share_state():
    with (
        PolicyServer(load_policy(Counter)) as server,
        closing(RemotePolicy(server.url)) as first,
        closing(RemotePolicy(server.url)) as second,
    ):
        counts = []
        for remote in (first, second, first, None, second, first):
            if remote is None:
                second.reset("same")
            else:
                counts.append(remote.infer([observation(stream="same")])[0].actions[0, 0])
    assert counts == [1, 1, 2, 1, 3]
    assert (first.stateful, first.max_batch, first.max_streams) == (True, 1, None)


def test_every_generations_request_reaches_the_model_with_its_options():
    calls = []

    class Model:
        def predict_action(self, examples, **options):
            calls.append((examples, options))
            return {"normalized_actions": np.zeros((len(examples), 4, 7))}

    example = EXAMPLE | {"state": np.ones((2, 8)), "metadata": {"episode": 1}, "extra": 5}
    old = {"batch_images": [EXAMPLE["image"]], "instructions": [EXAMPLE["lang"]], "cfg_scale": 1.5}
    requests = [
        {"examples": [example], "cfg_scale": 1.5},
        {"type": "predict_action", "request_id": "r", "payload": {"examples": [example], "cfg_scale": 1.5}},
        {"payload": old, "type": "infer"},
        example | {"cfg_scale": 1.5},
    ]
    with PolicyServer(load_policy(Model)) as server, connect(server.url, proxy=None) as client:
        client.recv(5)
        for request in requests:
            client.send(codec.encode(request))
            reply = codec.decode(client.recv(5))
            assert list(reply["data"]) == ["normalized_actions"]
            assert reply["request_id"] == request.get("request_id", "default")
    assert reply["normalized_actions"].shape == (1, 4, 7)
    np.testing.assert_equal(
        calls, [([each], {"cfg_scale": 1.5}) for each in (example, example, EXAMPLE, example)]
    )


def test_bad_requests_get_a_short_error_and_the_connection_goes_on():
    bad = [
        {},
        {"type": "x" * 5000},
        {"payload": [1]},
        {"examples": []},
        {"examples": [1]},
        {"examples": [EXAMPLE] * 257},
        {"examples": [{"image": [IMAGE]}]},
        {"examples": [EXAMPLE | {"image": ["file.png"]}]},
        {"examples": [EXAMPLE | {"image": np.zeros((2**40, 0, 1, 1))}]},
        {"examples": [EXAMPLE | {"state": "high"}]},
        {"examples": [EXAMPLE | {"metadata": 1}]},
        {"examples": [EXAMPLE | {"robotrial": {"stream": 1}}]},
        {"batch_images": [[IMAGE]], "instructions": []},
        {"batch_images": 1},
        {"type": "reset", "stream": [1]},
    ]
    with PolicyServer(RecordingPolicy()) as server, connect(server.url, proxy=None) as client:
        client.recv(5)
        client.send(codec.encode({"type": "ping"}))
        client.recv(5)
        for frame in ["text", b"\xc1", *map(codec.encode, bad)]:
            client.send(frame)
            reply = codec.decode(client.recv(5))
            assert reply["ok"] is False
            assert len(reply["error"]["message"]) <= 400
        client.send(codec.encode(EXAMPLE))
        assert codec.decode(client.recv(5))["ok"]


def test_an_oversized_frame_ends_only_its_own_connection(monkeypatch):
    monkeypatch.setattr(codec, "MAX_FRAME_BYTES", 5000)
    with PolicyServer(RecordingPolicy()) as server, closing(RemotePolicy(server.url)) as remote:
        with connect(server.url, proxy=None) as client:
            client.recv(5)
            client.send(b"\0" * 5001)
            with pytest.raises(ConnectionClosed, match="1009"):
                client.recv(5)
        assert len(remote.infer([observation()])) == 1


@pytest.mark.parametrize(
    ("fail", "message"), [(lambda _: 1 / 0, "ZeroDivisionError"), (sys.exit, "SystemExit")]
)
def test_a_failing_policy_is_reported_without_a_traceback(fail, message):
    with (
        PolicyServer(RecordingPolicy(lambda seen: fail(3))) as server,
        closing(RemotePolicy(server.url)) as remote,
    ):
        for _ in range(2):
            with pytest.raises(PolicyError, match=message) as error:
                remote.infer([observation()])
            assert ".py" not in str(error.value)


def test_a_hung_model_holds_up_neither_greetings_nor_leaving():
    release, errors = threading.Event(), []
    local = RecordingPolicy(lambda _: release.wait(60))

    def ask():
        with pytest.raises(ServerLostError) as error:
            remote.infer([observation()])
        errors.append(error)

    with PolicyServer(local) as server:
        remote = RemotePolicy(server.url)
        threading.Thread(target=ask, daemon=True).start()
        wait_until(lambda: local.seen)
        with WebsocketClientPolicy(server.url, timeout_s=5) as other:
            assert other.predict_action({"type": "ping"})["type"] == "ping"
    wait_until(lambda: errors)
    with pytest.raises(ServerLostError, match="has gone"):
        remote.infer([observation()])
    release.set()


def test_the_key_is_checked_and_never_printed(monkeypatch):
    monkeypatch.delenv("ROBOTRIAL_API_KEY", raising=False)
    with PolicyServer(RecordingPolicy(), Endpoint(api_key="right-secret")) as server:
        for key, message in [
            (None, "needs an API key"),
            ("wrong-secret", "refused"),
            ("a\nsecret", "one line"),
        ]:
            with pytest.raises(ConfigError, match=message) as error:
                RemotePolicy(server.url, api_key=key)
            assert "secret" not in str(error.value)
        monkeypatch.setenv("ROBOTRIAL_API_KEY", "right-secret")
        with closing(RemotePolicy(server.url)) as remote:
            assert len(remote.infer([observation()])) == 1


def test_browsers_are_refused():
    with (
        PolicyServer(RecordingPolicy()) as server,
        pytest.raises(InvalidStatus, match="403"),
        connect(server.url, origin="http://localhost", proxy=None),
    ):
        pass


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ConfigError, match="Cannot listen"):
        PolicyServer(RecordingPolicy(), Endpoint(port=taken.getsockname()[1])).serve_forever()
