import socket
import sys
import threading
from contextlib import ExitStack, closing

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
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
from tests.wire.support import EXAMPLE, IMAGE, RecordingPolicy, observation, talking, wait_until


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
    untimed = [vars(reply) | {"model_s": None} for reply in received]
    np.testing.assert_equal(untimed, [vars(reply) for reply in replies])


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


def test_a_hung_model_holds_up_neither_greetings_nor_leaving(monkeypatch):
    monkeypatch.setattr("robotrial.wire.server._LINGER_S", 0.1)
    release, errors = threading.Event(), []
    local = RecordingPolicy(lambda _: release.wait(60))

    def ask():
        with pytest.raises(ServerLostError) as error:
            remote.infer([observation()])
        errors.append(error)

    with PolicyServer(local, stop_wait_s=0.1) as server:
        remote = RemotePolicy(server.url)
        threading.Thread(target=ask, daemon=True).start()
        wait_until(lambda: local.seen)
        with WebsocketClientPolicy(server.url, timeout_s=5) as other:
            assert other.predict_action({"type": "ping"})["type"] == "ping"
    wait_until(lambda: errors)
    with pytest.raises(ServerLostError, match="has gone"):
        remote.infer([observation()])
    release.set()


def test_warm_up_comes_before_listening_on_the_policys_own_thread():
    class Model(Counter):
        spec = get_preset("openpi-libero").spec

        def predict_action(self, examples):
            calls.append((threading.get_ident(), hasattr(server, "url"), examples[0]))
            return super().predict_action(examples)

    calls, server = [], PolicyServer(load_policy(Model), warms_up=True)
    with server, WebsocketClientPolicy(server.url) as client:
        assert client.get_server_metadata()["action_chunk_size"] == 1
        assert client.predict_action(EXAMPLE)["actions"][0, 0, 0] == 1
    (thread, was_listening, example), real = calls
    assert (thread, was_listening, example["metadata"]["warm_up"]) == (real[0], False, True)
    assert (np.shape(example["image"]), example["state"].shape) == ((2, 224, 224, 3), (1, 8))


def test_a_failed_warm_up_stops_start_up_unless_its_inputs_were_guessed(caplog):
    policy = RecordingPolicy(lambda _: 1 / 0)
    with PolicyServer(policy, warms_up=True):
        assert "not warmed up" in caplog.text
    policy.spec = get_preset("starvla-libero").spec
    with pytest.raises(ConfigError, match="ZeroDivisionError"), PolicyServer(policy, warms_up=True):
        pass


def test_a_request_in_flight_is_answered_before_the_server_stops():
    policy = RecordingPolicy(lambda _: threading.Event().wait(0.5) or Reply(np.ones((1, 7))))
    with ExitStack() as clients:
        with PolicyServer(policy, stop_wait_s=20) as server:
            busy, idle = (clients.enter_context(talking(server)) for _ in range(2))
            busy(EXAMPLE, has_reply=False)
            wait_until(lambda: policy.seen)
        assert codec.decode(busy.client.recv(5))["ok"]
        for ask in (busy, idle):
            with pytest.raises(ConnectionClosed, match="1001"):
                ask.client.recv(5)


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ConfigError, match="Cannot listen"):
        PolicyServer(RecordingPolicy(), Endpoint(port=taken.getsockname()[1])).serve_forever()


def test_vla_evals_episodes_each_start_with_a_fresh_model():
    with (
        PolicyServer(load_policy(Counter)) as server,
        closing(RemotePolicy(f"vla-eval+{server.url}")) as remote,
    ):
        counts = [remote.infer([observation(stream=name)])[0].actions[0, 0] for name in "aba"]
        remote.reset("a")
        counts += [remote.infer([observation(stream=name)])[0].actions[0, 0] for name in "cb"]
    assert counts == [1, 1, 2, 1, 2]
