"""Stand-in servers and policies on real sockets."""

import json
import socket
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve

from robotrial.actions.checkpoint import read_checkpoint
from robotrial.core.policy import Observation, Reply
from robotrial.wire import codec

IMAGE = np.arange(72, dtype=np.uint8).reshape(4, 6, 3)
EXAMPLE = {"image": [IMAGE, IMAGE[::-1]], "lang": "pick up the red block"}
GENERATION_2 = {"env": "simpler_env"}
GENERATION_3 = {"env": "starvla_policy_server", "action_chunk_size": 4, "available_unnorm_keys": ["franka"]}


def observation(instruction="pick up the red block", **fields):
    images = {"agentview": IMAGE, "robot0_eye_in_hand": IMAGE[::-1]}
    return Observation(**{"images": images, "instruction": instruction} | fields)


def result(value=0.0, key="normalized_actions", batch=1):
    return codec.encode({"ok": True, "data": {key: np.full((batch, 4, 7), value, np.float32)}})


def wait_until(condition, timeout_s=10):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def socket_server(handler, port=0, **options):
    """Yields the address of a server that gives each connection to `handler`."""

    def converse(connection):
        with suppress(ConnectionClosed):
            handler(connection)

    with serve(converse, "127.0.0.1", port, compression=None, close_timeout=0.1, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def answering_server(greeting, answer, **options):
    """Greets, then sends `answer(frame)` for each frame. Like the peers, it closes after a text frame."""

    def converse(connection):
        connection.send(greeting if isinstance(greeting, bytes) else codec.encode(greeting))
        for frame in connection:
            reply = answer(frame)
            connection.send(reply)
            if isinstance(reply, str):
                connection.close(1011)

    return socket_server(converse, **options)


class RecordingPolicy:
    spec = None
    action_chunk_size = 4

    def __init__(self, reply=None):
        self.seen, self.resets = [], []
        self.reply = reply or (lambda _: Reply(np.ones((4, 7), np.float32), np.zeros((4, 7), np.float32)))

    def infer(self, observations):
        self.seen += observations
        return [self.reply(each) for each in observations]

    def reset(self, stream):
        self.resets.append(stream)


class LiberoModel:
    """Gives normalised actions only. Row r moves by r / 4, and opens the gripper if r is even."""

    def __init__(self):
        self.calls = []

    def predict_action(self, examples, **options):
        self.calls.append((examples, options))
        chunk = [[row / 4] * 6 + [0.9 if row % 2 == 0 else 0.1] for row in range(4)]
        return {"normalized_actions": np.array([chunk] * len(examples), np.float32)}


LIBERO_ROWS = [[row / 2] * 6 + [-1 if row % 2 == 0 else 1] for row in range(4)]
"""What LIBERO must be given for that model's chunk."""


def write_run(folder, data_mix="libero_all", limits=None):
    """A StarVLA run with no weights. Each key's actions lie within plus and minus its limit."""
    statistics = {}
    for key, limit in (limits or {"franka": 2}).items():
        low, high = [-limit] * 6 + [0], [limit] * 6 + [1]
        action = {"min": low, "max": high, "q01": low, "q99": high, "mask": [True] * 6 + [False]}
        statistics[key] = {"action": action, "state": {"q01": [0] * 8, "q99": [4] * 8}}
    (folder / "dataset_statistics.json").write_text(json.dumps(statistics), encoding="utf-8")
    config = {
        "framework": {"name": "QwenOFT", "action_model": {"action_horizon": 4}},
        "datasets": {"vla_data": {"data_mix": data_mix, "obs_image_size": [224, 224]}},
    }
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    return read_checkpoint(folder)


@contextmanager
def talking(server, **options):
    """A function that sends one frame through the websockets library's client, and decodes the reply."""
    with connect(server.url, proxy=None, **options) as client:
        greeting = codec.decode(client.recv(10))

        def ask(message, has_reply=True):
            client.send(codec.encode(message) if isinstance(message, dict) else message)
            reply = client.recv(10) if has_reply else None
            return codec.decode(reply) if isinstance(reply, bytes) else reply

        ask.greeting, ask.client = greeting, client
        yield ask
