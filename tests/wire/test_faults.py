"""Bad clients and bad models: each gets a short error in its own dialect, and everyone else is served."""

import io
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise

import fuzz
import msgpack
import numpy as np
import pytest
import soak
from PIL import Image
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode

from robotrial import WebsocketClientPolicy
from robotrial.core.policy import Reply
from robotrial.wire import codec, memory
from robotrial.wire import server as server_module
from robotrial.wire.server import PolicyServer
from tests.wire.support import EXAMPLE, IMAGE, RecordingPolicy, talking, wait_until

WRITERS = {
    "starvla": lambda image, state, text: {"examples": [{"image": [image], "state": state, "lang": text}]},
    "openpi": lambda image, state, text: {"images": {"front": image}, "state": state, "prompt": text},
    "vla-eval": lambda image, state, text: {
        "type": "observation",
        "payload": {"images": {"front": image}, "state": state, "task_description": text},
        "seq": 2,
        "timestamp": 0.0,
    },
}


def error_in(reply, dialect):
    if dialect == "openpi":
        return reply if isinstance(reply, str) else None
    return reply.get("error", {}).get("message") if dialect == "starvla" else reply["payload"].get("error")


def picture(size, kind="png", claims=None, label="png"):
    data = io.BytesIO()
    Image.new("RGB", size).save(data, kind)
    return {
        "__image__": True,
        "format": label,
        "data": data.getvalue(),
        "shape": claims or [size[1], size[0], 3],
    }


def misbehave(seen):
    if seen.instruction == "raise":
        raise OSError(
            "cannot open '/home/me/run/weights.pt' or runs/a/b.json\nTraceback (most recent call last)"
        )
    return Reply(np.full((1, 7), np.inf if seen.instruction == "overflow" else 1.0))


@pytest.mark.parametrize("dialect", WRITERS)
def test_each_fault_gets_a_short_error_in_the_clients_dialect(dialect):
    def request(image=IMAGE, state=(0.0,), text="go"):
        return WRITERS[dialect](image, state, text)

    def raw(dtype, shape):
        return {b"__ndarray__": True, b"data": bytes(8), b"dtype": dtype, b"shape": shape}

    faults = [
        ("text", "binary frame"),
        (b"\xc1", "Cannot read"),
        (b"\x91" * 40 + b"\x80", "Cannot read"),
        (request(raw("|O", [1])), "not allowed"),
        (request(raw("|u1", [224, 224, 3])), "does not match"),
        (request(np.zeros((1, 5000, 3), np.uint8)), "4096"),
        (request(np.full((2, 2, 3), np.nan)), "NaN"),
        (request("file.png"), "array"),
        (request(state=[np.nan]), "NaN"),
        (request(state=np.array([1e300])), "float32"),
        (request(state=["high"]), "numbers"),
        (request(text=3), "string"),
        (request(text="raise"), "OSError: cannot open '<path>' or <path>"),
        (request(text="overflow"), "infinity"),
    ]
    with PolicyServer(RecordingPolicy(misbehave)) as server, talking(server) as ask:
        for frame, expected in faults:
            assert error_in(ask(request()), dialect) is None
            message = error_in(ask(frame), dialect)
            assert expected in message
            assert (len(message) <= 400, "Traceback" in message) == (True, False)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (picture((4097, 1)), "4096 pixels a side"),
        ([picture((1, 1))] * 257, "256 pictures"),
        (picture((2, 2), claims=[9, 9, 3]), "match its shape"),
        (picture((2, 2), "gif"), "not a valid png"),
        (picture((2, 2), "gif", label="gif"), "png, jpeg or raw"),
        (picture((64, 64)) | {"data": picture((64, 64))["data"][:50]}, "not a valid png"),
    ],
)
def test_bad_pictures_are_refused(value, message):
    with pytest.raises(codec.CodecError, match=message):
        codec.decode(msgpack.packb({"x": value}))


def test_pictures_count_towards_one_limit_of_pixels(monkeypatch):
    monkeypatch.setattr(codec, "MAX_PIXELS", 250)
    assert len(codec.decode(msgpack.packb({"x": [picture((10, 10))] * 2}))["x"]) == 2
    with pytest.raises(codec.CodecError, match="250 in all"):
        codec.decode(msgpack.packb({"x": [picture((10, 10))] * 3}))


def test_damaged_requests_are_answered_or_refused():
    rng, target = np.random.default_rng(0), fuzz.Target()
    for seed in (seeds := fuzz.seed_frames()):
        target(seed)
    assert target.refused == 0
    for _ in range(3000):
        frame = np.frombuffer(seeds[rng.integers(len(seeds))], np.uint8).copy()
        frame[rng.integers(len(frame), size=2)] = rng.integers(256, size=2)
        target(frame.tobytes())
    target.runner.stop(1)
    assert 300 < target.refused < 2900


@contextmanager
def plain_socket(server, data=b""):
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 10) as sock:
        sock.sendall(data)
        yield sock


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (Frame(Opcode.BINARY, b"\x80").serialize(mask=False), 1002),
        (b"\xc2\x80" + bytes(4), 1002),
        (Frame(Opcode.CONT, b"").serialize(mask=True), 1002),
        (b"\x02\x80" + bytes(4) + b"\x82\x80" + bytes(4), 1002),
        (b"\x82\xff" + b"\x7f" * 8 + bytes(4), 1009),
    ],
    ids=["unmasked", "reserved bit", "stray fragment", "message inside another", "vast"],
)
def test_a_broken_websocket_frame_ends_only_its_connection(data, code):
    with PolicyServer(RecordingPolicy()) as server, talking(server) as good, talking(server) as bad:
        bad.client.socket.sendall(data)
        with pytest.raises(ConnectionClosed, match=str(code)):
            bad.client.recv(10)
        assert good(EXAMPLE)["ok"]


def test_messages_arrive_whole_however_they_are_cut():
    rng, policy = np.random.default_rng(0), RecordingPolicy()
    sizes = [edge + offset for edge in (0, 4000, 2**16, 2**19) for offset in range(4)]
    sent = [rng.bytes(size) for size in sizes]
    with PolicyServer(policy) as server, talking(server) as ask, WebsocketClientPolicy(server.url) as ours:
        for blob in sent:
            request = EXAMPLE | {"blob": np.frombuffer(blob, np.uint8)}
            ours.predict_action(request)
            frame = codec.encode(request)
            assert ask([frame[:7], frame[7:]])["ok"]
            whole = Frame(Opcode.BINARY, frame).serialize(mask=True)
            for start, end in pairwise([0, 1, 3, *sorted(rng.integers(3, len(whole), 5)), len(whole)]):
                ask.client.socket.sendall(whole[start:end])
            assert codec.decode(ask.client.recv(10))["ok"]
    assert [seen.extras["blob"].tobytes() for seen in policy.seen] == [
        blob for blob in sent for _ in range(3)
    ]


def test_clients_that_stall_hold_up_nobody(monkeypatch):
    monkeypatch.setattr(server_module, "MAX_HANDSHAKES", 3)
    large = Reply(np.zeros((10**6, 7)))
    policy = RecordingPolicy(lambda seen: large if seen.instruction == "large" else Reply(np.zeros((1, 7))))
    with PolicyServer(policy, stop_wait_s=0.1) as server, ExitStack() as stack:
        mid_frame, deaf = (stack.enter_context(WebsocketClientPolicy(server.url)) for _ in range(2))
        mid_frame._channel._connection._socket.sendall(b"\x82\xfe\xff\xff" + bytes(20))
        for _ in range(5):
            deaf._channel.notify(EXAMPLE | {"lang": "large"})
        wait_until(lambda: policy.seen)
        silent = [stack.enter_context(plain_socket(server, b"GET / HT")) for _ in range(5)]
        with talking(server) as ask:
            assert all(ask(EXAMPLE)["ok"] for _ in range(3))
        with suppress(ConnectionResetError):
            assert silent[0].recv(1) == b""
        # Back-pressure: while it takes no reply, no more of its requests are read.
        assert [seen.instruction for seen in policy.seen].count("large") == 1


@pytest.mark.parametrize("is_fragmented", [False, True])
def test_large_requests_share_one_bound_that_spares_small_ones(monkeypatch, is_fragmented):
    monkeypatch.setattr(memory, "OWN_BYTES", 10**5)
    monkeypatch.setattr(memory, "SHARED_BYTES", 4 * 10**6)
    large = codec.encode(EXAMPLE | {"blob": bytes(10**6)})
    large = [large[:9], large[9:]] if is_fragmented else large
    hoard = Frame(Opcode.BINARY, bytes(4 * 10**6)).serialize(mask=True)[:-1]
    with PolicyServer(RecordingPolicy()) as server, talking(server) as ask:
        assert all(ask(large)["ok"] for _ in range(5))
        wait_until(lambda: server._memory._free_bytes == memory.SHARED_BYTES)
        with talking(server, close_timeout=0) as hoarder, talking(server) as latecomer:
            hoarder.client.socket.sendall(hoard)
            wait_until(lambda: server._memory._free_bytes < 2 * 10**5)
            for packed in (picture((500, 500)), [0] * 10**4):
                assert "too many large requests" in ask(EXAMPLE | {"blob": packed})["error"]["message"]
            with pytest.raises(ConnectionClosed, match=r"1013.*too many large requests"):
                latecomer(large)
            assert ask(EXAMPLE)["ok"]
        wait_until(lambda: server._memory._free_bytes == memory.SHARED_BYTES)
        assert ask(large)["ok"]


@pytest.mark.parametrize("stall", ["mid_frame", "between_fragments", "deaf"])
def test_a_large_request_that_stalls_gives_its_memory_back(monkeypatch, stall):
    monkeypatch.setattr(memory, "OWN_BYTES", 10**5)
    monkeypatch.setattr(memory, "MAX_TRANSFER_S", 0.5)
    body = codec.encode(EXAMPLE | {"blob": bytes(10**6)})
    frame = Frame(Opcode.BINARY, body, fin=stall != "between_fragments").serialize(mask=True)
    policy = RecordingPolicy(lambda _: Reply(np.zeros((10**6, 7))))
    with PolicyServer(policy) as server, WebsocketClientPolicy(server.url) as client:
        client._channel._connection._socket.sendall(frame[:-1] if stall == "mid_frame" else frame)
        wait_until(lambda: not server._admitted)
        assert server._memory._free_bytes == memory.SHARED_BYTES


def test_a_large_request_may_wait_for_a_slow_model_and_its_client_may_then_idle(monkeypatch):
    monkeypatch.setattr(memory, "OWN_BYTES", 10**4)
    monkeypatch.setattr(memory, "MAX_TRANSFER_S", 0.5)
    slow = RecordingPolicy(lambda _: threading.Event().wait(0.6) or Reply(np.ones((1, 7))))
    with PolicyServer(slow) as server, talking(server, ping_interval=0.05) as ask:
        assert ask(EXAMPLE | {"blob": bytes(10**5)})["ok"]
        threading.Event().wait(0.6)
        assert ask(EXAMPLE)["ok"]


def test_a_model_slower_than_the_clients_keep_alive_still_answers():
    slow = RecordingPolicy(lambda _: threading.Event().wait(1.5) or Reply(np.ones((1, 7))))
    with PolicyServer(slow) as server, talking(server, ping_interval=0.05, ping_timeout=1) as ask:
        assert ask(EXAMPLE)["ok"]


def test_a_brief_soak():
    outcome = soak.soak(clients=40, seconds=2)
    assert set(outcome.counts) == {"answered", "died", "refused"}
    assert outcome.threads_left == 0
