"""Each side of the serving benchmarks, as a process: `python serving_peers.py ROLE ARGUMENT...`.

Peers' roles run in environments of their own, so each role imports what it needs. A server prints its
address, and a client its result.
"""

import asyncio
import math
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

OPENPI = ("openpi-client==0.1.2", "typing-extensions")
VLA_EVAL = ("vla-eval==0.8.0",)
CALL_S, EXAMPLE_S = 0.020, 0.001
TURN_S = 0.03
REPLY_BYTES = 350
PROMPT = "pick up the black bowl and place it on the plate"
STATE = np.zeros(8)


def command(role: Callable, *arguments: object, packages: tuple[str, ...] = ()) -> list[str]:
    python = [sys.executable]
    if packages:
        withs = [f"--with={package}" for package in packages]
        python = [
            "uv",
            "run",
            "-q",
            "--no-project",
            "--isolated",
            f"--python={sys.executable}",
            *withs,
            "python",
        ]
    return [*python, __file__, role.__name__, *map(str, arguments)]


@dataclass(frozen=True)
class Running:
    url: str
    pid: int

    def peak_mib(self) -> float:
        """Of the server itself, which uv runs as its child. Needs Linux."""
        import psutil

        pid = next((child.pid for child in psutil.Process(self.pid).children()), self.pid)
        status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def server(line: list[str]) -> Iterator[Running]:
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=tempfile.gettempdir()) as process:
        try:
            yield Running(process.stdout.readline().strip(), process.pid)
        finally:
            process.terminate()


@contextmanager
def timer(line: list[str]) -> Iterator[Callable[[], float]]:
    """A function that gives a round-trip client a turn, and returns the median of its seconds."""

    def take_turn() -> float:
        print(file=process.stdin, flush=True)
        return float(process.stdout.readline())

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(line, text=True, cwd=tempfile.gettempdir(), **pipes) as process:
        take_turn()
        yield take_turn


def result(line: list[str]) -> float:
    return float(subprocess.check_output(line, text=True, cwd=tempfile.gettempdir()))


def _predict(count: int, cost: str) -> np.ndarray:
    """A free model gives a chunk. A costly one gives one row, so that every step is a request to it."""
    if cost == "free":
        return np.zeros((count, 8, 7), np.float32)
    time.sleep(CALL_S + EXAMPLE_S * count)
    return np.zeros((count, 1, 7), np.float32)


def _set_allocator(allocator: str) -> None:
    if allocator == "warm":
        np.ones(16 * 2**20, np.uint8)


def _unpace(sock: socket.socket) -> None:
    """As ours do on loopback, so that a machine whose default is BBR does not count against the peer."""
    if sys.platform == "linux":
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"reno")


def _images(count: str, height: str, width: str) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [rng.integers(0, 256, (int(height), int(width), 3), np.uint8) for _ in range(int(count))]


def _take_turns(ask: Callable[[], object]) -> None:
    for _ in sys.stdin:
        times_s, deadline = [], time.perf_counter() + TURN_S
        while not times_s or time.perf_counter() < deadline:
            start = time.perf_counter()
            ask()
            times_s.append(time.perf_counter() - start)
        print(statistics.median(times_s), flush=True)


def _bare(sock: socket.socket) -> socket.socket:
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    _unpace(sock)
    return sock


def tcp_server(*shape: str) -> None:
    request = bytearray(3 * math.prod(map(int, shape)))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"tcp://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        with _bare(listener.accept()[0]) as sock:
            while sock.recv_into(request, 0, socket.MSG_WAITALL):
                sock.sendall(bytes(REPLY_BYTES))


def tcp_round_trip(url: str, allocator: str, *shape: str) -> None:
    request = np.array(_images(*shape)).tobytes()
    with _bare(socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))) as sock:
        _take_turns(lambda: sock.sendall(request) or sock.recv(REPLY_BYTES, socket.MSG_WAITALL))


def our_server(cost: str, allocator: str) -> None:
    import logging

    import robotrial

    class Model:
        def predict_action(self, examples, **options):
            return {"actions": _predict(len(examples), cost)}

    logging.disable(logging.WARNING)
    _set_allocator(allocator)
    robotrial.serve(Model, port=0, on_ready=lambda url: print(url, flush=True))


def plain_server(cost: str, allocator: str) -> None:
    """As openpi's and StarVLA's are: the websockets library, with the model on its event loop."""
    from openpi_client import msgpack_numpy
    from websockets.asyncio.server import serve
    from websockets.exceptions import ConnectionClosed

    async def converse(connection):
        _unpace(connection.transport.get_extra_info("socket"))
        packer = msgpack_numpy.Packer()
        try:
            await connection.send(packer.pack({}))
            while True:
                _observation = msgpack_numpy.unpackb(await connection.recv())
                await connection.send(packer.pack({"actions": _predict(1, cost)[0]}))
        except ConnectionClosed:
            pass

    async def run():
        async with serve(converse, "127.0.0.1", 0, compression=None, max_size=None) as listening:
            print(f"ws://127.0.0.1:{listening.sockets[0].getsockname()[1]}", flush=True)
            await listening.serve_forever()

    _set_allocator(allocator)
    asyncio.run(run())


def vla_eval_server(max_batch_size: str, max_wait_s: str) -> None:
    import logging

    import anyio
    from vla_eval.model_servers.predict import PredictModelServer
    from vla_eval.model_servers.serve import serve_async

    class Model(PredictModelServer):
        def predict_batch(self, obs_batch, ctx_batch):
            return [{"actions": chunk[0]} for chunk in _predict(len(obs_batch), "costly")]

    async def run():
        model = Model(max_batch_size=int(max_batch_size), max_wait_time=float(max_wait_s))
        async with anyio.create_task_group() as tasks:
            print(f"ws://127.0.0.1:{await tasks.start(serve_async, model, '127.0.0.1', 0)}", flush=True)

    logging.disable(logging.WARNING)
    _set_allocator("warm")
    anyio.run(run)


def our_round_trip(url: str, allocator: str, idle_clients: str, *shape: str) -> None:
    from robotrial import WebsocketClientPolicy

    _set_allocator(allocator)
    request = {"examples": [{"image": _images(*shape), "lang": PROMPT, "state": STATE[None]}]}
    client, *_company = (WebsocketClientPolicy(url) for _ in range(1 + int(idle_clients)))
    _take_turns(lambda: client.predict_action(request)["actions"])


def _openpi_request(*shape: str) -> dict:
    images = {f"observation/image_{index}": image for index, image in enumerate(_images(*shape))}
    return images | {"observation/state": STATE, "prompt": PROMPT}


def openpi_round_trip(url: str, allocator: str, *shape: str) -> None:
    from openpi_client.websocket_client_policy import WebsocketClientPolicy

    _set_allocator(allocator)
    request, client = _openpi_request(*shape), WebsocketClientPolicy(*url.removeprefix("ws://").split(":"))
    _unpace(client._ws.socket)
    _take_turns(lambda: client.infer(request)["actions"])
    client._ws.close()  # It has no close of its own, and its thread would keep the process alive.


def _rate(ends_s: list[float], start_s: float) -> float:
    """Replies a second after the first half second, between the starts of two bursts of replies."""
    ends = np.sort([end for end in ends_s if end > start_s + 0.5])
    bursts = np.flatnonzero(np.diff(ends) > 0.010) + 1
    return (bursts[-1] - bursts[0]) / (ends[bursts[-1]] - ends[bursts[0]])


def our_throughput(url: str, count: str, seconds: str) -> None:
    from robotrial import WebsocketClientPolicy

    def play(client):
        with client:
            while time.perf_counter() < start_s + float(seconds):
                client.infer(request)["actions"]
                ends_s.append(time.perf_counter())

    request, ends_s = _openpi_request("2", "224", "224"), []
    clients = [WebsocketClientPolicy(url) for _ in range(int(count))]
    start_s = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(play, clients))
    print(_rate([end for end in ends_s if end < start_s + float(seconds)], start_s))


def vla_eval_throughput(url: str, count: str, seconds: str) -> None:
    from vla_eval.connection import Connection
    from vla_eval.protocol.numpy_codec import set_image_format

    async def play():
        async with Connection(url) as connection:
            await connection.start_episode({"task": {}})
            while time.perf_counter() < start_s + float(seconds):
                (await connection.act(observation))["actions"]
                ends_s.append(time.perf_counter())

    async def run():
        await asyncio.gather(*(play() for _ in range(int(count))))

    set_image_format("raw")  # Its default, PNG, is far slower on loopback.
    _set_allocator("warm")
    images = dict(zip(("agentview", "wrist"), _images("2", "224", "224"), strict=True))
    observation, ends_s = {"images": images, "task_description": PROMPT, "states": STATE}, []
    start_s = time.perf_counter()
    asyncio.run(run())
    print(_rate([end for end in ends_s if end < start_s + float(seconds)], start_s))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
