"""Stand-in servers and policies on real sockets."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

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
