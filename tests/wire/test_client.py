import os
import socket
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import ConfigError, PolicyError, ServerLostError
from robotrial.wire import channel, codec
from robotrial.wire.connection import Connection
from robotrial.wire.dialects import vla_eval
from robotrial.wire.remote import RemotePolicy
from tests.wire.support import (
    EXAMPLE,
    GENERATION_2,
    GENERATION_3,
    IMAGE,
    answering_server,
    free_port,
    observation,
    result,
    socket_server,
    wait_until,
)


def keeping(received, reply):
    def answer(frame):
        received.append(codec.decode(frame))
        return reply

    return answer


def test_a_bare_example_is_a_batch_of_one_with_its_options_outside():
    received = []
    with (
        answering_server(GENERATION_2, keeping(received, result(0.5))) as url,
        WebsocketClientPolicy(host="0.0.0.0", port=int(url.rpartition(":")[2])) as client,
    ):
        example = {"image": [Image.fromarray(IMAGE)], "lang": "go", "metadata": {"step": 3}}
        reply = client.predict_action(example | {"do_sample": False}, temperature=0.1)
    assert reply["normalized_actions"][0][0, 0] == reply["data"]["normalized_actions"][0][0, 0] == 0.5
    expected = {"examples": [example | {"image": [IMAGE]}], "do_sample": False, "temperature": 0.1}
    np.testing.assert_equal(received, [expected])


def test_generation_1_is_found_out_once():
    received = []

    def answer(frame):
        received.append(codec.decode(frame))
        missing = codec.encode({"ok": False, "error": {"message": "'batch_images'"}})
        return result() if "payload" in received[-1] else missing

    with answering_server(GENERATION_2, answer) as url, WebsocketClientPolicy(url) as client:
        for _ in range(2):
            assert client.predict_action(EXAMPLE)["normalized_actions"].shape == (1, 4, 7)
    assert ["payload" in request for request in received] == [False, True, True]
    assert received[-1]["payload"]["instructions"] == [EXAMPLE["lang"]]


def test_unnormalised_actions_are_not_passed_off_as_normalised():
    with (
        answering_server(GENERATION_3, lambda _: result(key="actions")) as url,
        WebsocketClientPolicy(url) as client,
    ):
        reply = client.predict_action(EXAMPLE)
    for holder in (reply, reply["data"]):
        assert holder["actions"].shape == (1, 4, 7)
        assert "normalized_actions" not in holder
        with pytest.raises(KeyError, match="un-normalises them itself"):
            holder["normalized_actions"]


def test_a_starvla_batch_has_state_metadata_and_key_and_no_reset():
    received = []
    with answering_server(GENERATION_3, keeping(received, result(key="actions", batch=2))) as url:
        with closing(RemotePolicy(url, unnorm_key="franka")) as policy:
            policy.reset("a")
            assert (
                len(policy.infer([observation(state=np.ones(8), metadata={"step": 1}), observation()])) == 2
            )
        with pytest.raises(ConfigError, match="Choose from: franka"):
            RemotePolicy(url, unnorm_key="bridge")
    (request,) = received
    first, second = request["examples"]
    assert (first["state"].shape, first["state"].dtype, first["metadata"]) == (
        (1, 8),
        np.float32,
        {"step": 1},
    )
    assert (list(second), request["unnorm_key"], policy.max_batch) == (["image", "lang"], "franka", None)


def test_openpi_is_asked_again_after_it_closes_on_an_error():
    def answer(frame):
        request = codec.decode(frame)
        return (
            codec.encode({"actions": np.ones((5, 7))})
            if request["prompt"]
            else "Traceback\nValueError: empty"
        )

    with answering_server({}, answer) as url, closing(RemotePolicy(url)) as policy:
        with pytest.raises(PolicyError, match="ValueError: empty"):
            policy.infer([observation("")])
        assert [reply.actions.shape for reply in policy.infer([observation()] * 2)] == [(5, 7)] * 2
        assert (policy.dialect, policy.max_batch) == ("openpi", 1)


def test_a_starvla_server_with_an_empty_greeting_is_recognised():
    error = codec.encode({"ok": False, "type": "inference_result", "error": {"message": "no examples"}})
    with (
        answering_server({}, lambda frame: result() if "examples" in codec.decode(frame) else error) as url,
        closing(RemotePolicy(url)) as policy,
    ):
        assert policy.infer([observation()])[0].normalized_actions.shape == (4, 7)
    assert (policy.dialect, policy.max_batch) == ("starvla-2", None)


@pytest.mark.parametrize(
    "reply",
    [
        b"\xc1",
        codec.encode({"ok": True}),
        codec.encode({"ok": True, "data": {"other": 1}}),
        codec.encode({"ok": True, "data": {"actions": np.zeros((1, 7))}}),
        codec.encode({"ok": True, "data": {"actions": np.zeros((1, 0, 7))}}),
        codec.encode({"ok": True, "data": {"actions": [[["a"]]]}}),
        codec.encode({"ok": True, "data": {"actions": [[[1], [1, 2]]]}}),
        result(batch=2),
    ],
    ids=["rubbish", "no data", "no actions", "no steps axis", "no steps", "text", "ragged", "batch"],
)
def test_unusable_replies_are_policy_errors(reply):
    with (
        answering_server(GENERATION_2, lambda _: reply) as url,
        closing(RemotePolicy(url)) as policy,
        pytest.raises(PolicyError),
    ):
        policy.infer([observation()])


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:80",
        "http://localhost",
        "ws://",
        "ws://a:port",
        "ws://a:99999",
        "ws://me:secret@a",
        "ws://a..b",
    ],
)
def test_bad_addresses(url):
    with pytest.raises(ConfigError, match="address") as error:
        RemotePolicy(url)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/data/runs/demo/checkpoints/1.pt", "demo/checkpoints/1.pt"),
        (r"D:\runs\demo\checkpoints\1.pt", "demo/checkpoints/1.pt"),
        ("/1.pt", "1.pt"),
        (None, None),
    ],
)
def test_the_model_is_named_by_the_end_of_its_path(path, name):
    with (
        answering_server(GENERATION_3 | {"ckpt_path": path}, None) as url,
        closing(RemotePolicy(url)) as policy,
    ):
        assert policy.model_name == name


def test_starvlas_server_for_openpi_models():
    def answer(frame):
        if not codec.decode(frame)["prompt"]:
            return codec.encode({"ok": False, "type": "inference_result", "error": {"message": "empty"}})
        return codec.encode({"ok": True, "data": {"actions": np.ones((5, 7))}})

    with (
        answering_server({"env": "starvla_openpi_server"}, answer) as url,
        closing(RemotePolicy(url)) as policy,
    ):
        with pytest.raises(PolicyError, match="empty"):
            policy.infer([observation("")])
        assert (policy.infer([observation()])[0].actions.shape, policy.dialect) == ((5, 7), "openpi")


def test_frames_of_every_size_class_arrive_whole():
    rng = np.random.default_rng(0)
    sizes = [edge - offset for edge in (130, 2**16, 2**19, 2**20) for offset in range(12)]
    with (
        answering_server({}, lambda frame: frame, max_size=None) as url,
        WebsocketClientPolicy(url) as client,
    ):
        for size in sizes:
            message = {"x": rng.bytes(size)}
            assert client.infer(message) == message
            with pytest.raises(codec.CodecError):
                client.infer({"x": {size}})


@pytest.mark.parametrize("timeout_s", [0, float("nan"), 1e12])
def test_bad_timeouts(timeout_s):
    with pytest.raises(ConfigError, match="timeout"):
        WebsocketClientPolicy(port=free_port(), timeout_s=timeout_s)


def test_no_server():
    with pytest.raises(ServerLostError, match="Check that it is running"):
        RemotePolicy(f"ws://127.0.0.1:{free_port()}", connect_timeout_s=0.1)


def test_a_server_that_is_still_loading_is_waited_for(caplog):
    port, clients = free_port(), []
    threading.Thread(target=lambda: clients.append(WebsocketClientPolicy(port=port)), daemon=True).start()
    wait_until(lambda: "Waiting up to" in caplog.text)
    with answering_server(GENERATION_2, None, port=port):
        wait_until(lambda: clients)
        clients[0].close()


def test_a_port_that_never_shakes_hands():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        pytest.raises(ServerLostError, match="no greeting"),
    ):
        RemotePolicy(f"ws://127.0.0.1:{listener.getsockname()[1]}", timeout_s=0.1)


def test_a_server_that_never_greets():
    with (
        socket_server(lambda connection: connection.recv()) as url,
        pytest.raises(ServerLostError, match="no greeting"),
    ):
        RemotePolicy(url, timeout_s=0.1)


def test_another_kind_of_server():
    with (
        socket_server(None, process_request=lambda connection, _: connection.respond(404, "")) as url,
        pytest.raises(ServerLostError, match="HTTP 404"),
    ):
        RemotePolicy(url)
    with (
        socket_server(lambda connection: connection.send("hello")) as url,
        pytest.raises(ServerLostError, match="does not greet"),
    ):
        RemotePolicy(url)


def test_a_handshake_may_outlast_the_wait_for_a_listener():
    def busy(connection, request):
        threading.Event().wait(0.4)

    with (
        answering_server(GENERATION_2, None, process_request=busy) as url,
        closing(RemotePolicy(url, connect_timeout_s=0.01)) as policy,
    ):
        assert policy.greeting == GENERATION_2


def test_sending_to_a_server_that_does_not_read():
    done = threading.Event()

    def stall(connection):
        connection.send(codec.encode({}))
        connection.recv_messages.pause()
        done.wait(10)
        connection.recv_messages.resume()

    with socket_server(stall, max_size=None) as url, WebsocketClientPolicy(url, timeout_s=0.3) as client:
        with pytest.raises(ServerLostError, match="no answer"):
            client.infer({"image": np.zeros(50 * 2**20, np.uint8)})
        done.set()


@pytest.mark.parametrize("interruption", [ServerLostError, KeyboardInterrupt])
def test_a_late_reply_is_not_taken_for_the_next(interruption, monkeypatch):
    given_up = threading.Event()

    def answer(frame):
        number = int(codec.decode(frame)["examples"][0]["lang"])
        given_up.wait(10)
        return result(number)

    def interrupt(*_):
        raise KeyboardInterrupt

    with answering_server(GENERATION_2, answer) as url, closing(RemotePolicy(url, timeout_s=0.5)) as policy:
        with monkeypatch.context() as patch:
            if interruption is KeyboardInterrupt:
                patch.setattr(Connection, "receive", interrupt)
            with pytest.raises(interruption):
                policy.infer([observation("1")])
        given_up.set()
        assert policy.infer([observation("2")])[0].normalized_actions[0, 0] == 2


def test_a_server_that_drops_every_request_is_lost():
    def drop(connection):
        connection.send(codec.encode(GENERATION_2))
        connection.recv()

    with (
        socket_server(drop) as url,
        closing(RemotePolicy(url)) as policy,
        pytest.raises(ServerLostError, match="Lost the connection"),
    ):
        policy.infer([observation()])


def test_another_checkpoint_on_the_same_port_is_noticed():
    checkpoints = iter("ab")

    def greet(connection):
        connection.send(codec.encode(GENERATION_3 | {"ckpt_path": next(checkpoints)}))

    with (
        socket_server(greet) as url,
        closing(RemotePolicy(url)) as policy,
        pytest.raises(ServerLostError, match="another model"),
    ):
        policy.infer([observation()])


def test_keep_alive_drops_neither_a_slow_answer_nor_an_idle_client():
    ended = []

    def converse(connection):
        try:
            connection.send(codec.encode(GENERATION_2))
            for _ in connection:
                threading.Event().wait(0.5)
                connection.send([result(1)[:9], result(1)[9:]])
        finally:
            ended.append(connection)

    with (
        socket_server(converse, ping_interval=0.05, ping_timeout=0.3) as url,
        closing(RemotePolicy(url)) as policy,
    ):
        wait_until(lambda: ended)
        assert policy.infer([observation()])[0].normalized_actions[0, 0] == 1
        assert len(ended) == 1


def test_proxy_variables_are_neither_used_nor_removed(monkeypatch):
    for name in ("http_proxy", "HTTPS_PROXY", "all_proxy", "ws_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    before = dict(os.environ)
    with answering_server(GENERATION_2, lambda _: result()) as url, WebsocketClientPolicy(url) as client:
        assert client.predict_action(EXAMPLE)["ok"]
        assert dict(os.environ) == before


def test_the_client_imports_nothing_heavy():
    code = "import sys; from robotrial import WebsocketClientPolicy; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"mujoco", "numba", "torch"} & set(modules.split())


def vla_eval_server(received, params=None, fails_to_start=False):
    def converse(connection):
        for request in map(codec.decode, connection):
            received.append(request)
            reply = {
                "hello": ("hello", {"model_server": "Demo", "observation_params": params}),
                "observation": ("action", {"actions": np.zeros(7)}),
                "episode_start": fails_to_start and ("error", {"error": "no such task"}),
            }.get(request["type"])
            if reply:
                connection.send(codec.encode(vla_eval.write_message(*reply, request["seq"]), text_keys=True))

    return socket_server(converse)


def test_a_silent_server_is_greeted_and_a_slow_one_is_not_misread(monkeypatch):
    monkeypatch.setattr(channel, "_SILENCE_S", 0.05)
    with vla_eval_server([]) as url, closing(RemotePolicy(url)) as policy:
        assert (policy.dialect, policy.model_name, policy.max_batch) == ("vla-eval", "Demo", 1)

    def slow(connection):
        threading.Event().wait(0.2)
        connection.send(codec.encode(GENERATION_3))
        for frame in connection:
            connection.send(result(1 if "examples" in codec.decode(frame) else 2, "actions"))

    with socket_server(slow) as url, closing(RemotePolicy(url)) as policy:
        assert policy.infer([observation()])[0].actions[0, 0] == 1
        with pytest.raises(ConfigError, match="not vla-eval's"):
            RemotePolicy(f"vla-eval+{url}")


@pytest.mark.parametrize(
    ("params", "query", "cameras", "rotation"),
    [
        (None, "", ["agentview"], None),
        ({"send_state": True}, "?send_wrist_image=true", ["agentview", "wrist"], 3.5 - 2 * np.pi),
        ({"send_state": True, "quat_no_antipodal": True}, "", ["agentview"], 3.5),
    ],
)
def test_vla_evals_server_is_sent_what_it_asks_for(params, query, cameras, rotation):
    received = []
    with vla_eval_server(received, params) as url, closing(RemotePolicy(f"vla-eval+{url}{query}")) as policy:
        policy.infer([observation(state=np.array([0, 0, 0, 3.5, 0, 0, 0, 0]))])
    payload = received[-1]["payload"]
    assert list(payload["images"]) == cameras
    assert payload["states"][3] == pytest.approx(rotation) if rotation else "states" not in payload


def test_what_a_vla_eval_server_cannot_be_given():
    with vla_eval_server([], {"absolute_action": True}) as url:
        for address, message in [
            (f"vla-eval+{url}", "absolute_action"),
            (f"vla-eval+{url}?send_wrist=true", "send_wrist_image"),
            (f"vlaeval+{url}", "mean 'vla-eval'"),
        ]:
            with pytest.raises(ConfigError, match=message):
                RemotePolicy(address)
    with vla_eval_server([], fails_to_start=True) as url, closing(RemotePolicy(f"vla-eval+{url}")) as policy:
        for _ in range(2):
            with pytest.raises(PolicyError, match="no such task"):
                policy.infer([observation()])


def test_a_robot_of_ones_own_names_its_openpi_keys():
    received, keys = [], {"top": "observation/top", "state": "joints"}
    with (
        answering_server({}, keeping(received, codec.encode({"actions": np.ones((1, 7))}))) as url,
        closing(RemotePolicy(url, request_keys=keys)) as policy,
    ):
        policy.infer([observation(images={"top": IMAGE}, state=np.ones(2))])
    assert list(received[0]) == ["observation/top", "joints", "prompt"]
