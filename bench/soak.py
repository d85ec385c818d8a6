"""Many clients on loopback, some dying mid-request and some sending rubbish: `python bench/soak.py`.

Each good request carries a number of its own, which the model echoes, so a crossed answer is noticed. The
server is the real command, in a process of its own, whose memory is sampled.
"""

import argparse
import random
import socket
import struct
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import psutil
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import PolicyError
from robotrial.wire import codec

IMAGE = np.zeros((224, 224, 3), np.uint8)


class Echo:
    """Fails its whole batch if any example asks it to, as a real model would."""

    def predict_action(self, examples, **options):
        time.sleep(0.005 + 0.0002 * len(examples))
        words = [example["lang"] for example in examples]
        if "raise" in words:
            raise RuntimeError("asked to")
        numbers = [np.nan if "nan" in words else float(word) if word.isdigit() else 0 for word in words]
        return {"actions": np.array(numbers)[:, None, None] * np.ones((1, 1, 7))}


@dataclass(frozen=True)
class Outcome:
    counts: Counter
    rss_mib: list[float]
    threads_left: int
    exit_status: int


def good(url: str, rng: random.Random, end_s: float, counts: Counter) -> None:
    dialect = rng.choice(["starvla", "openpi", "vla-eval"])
    with WebsocketClientPolicy(f"{dialect}+{url}", timeout_s=60) as client:
        while time.monotonic() < end_s:
            number = rng.randrange(2**24)
            try:
                if dialect == "starvla":
                    reply = client.predict_action({"image": [IMAGE, IMAGE], "lang": str(number)})
                elif dialect == "openpi":
                    reply = client.infer({"a": IMAGE, "b": IMAGE, "prompt": str(number)})
                else:
                    reply = client.infer(
                        {"images": {"a": IMAGE, "b": IMAGE}, "task_description": str(number)}
                    )
                counts["answered" if (reply["actions"] == number).all() else "crossed"] += 1
            except PolicyError:
                counts["failed"] += 1


def dying(url: str, rng: random.Random, end_s: float, counts: Counter) -> None:
    """Resets its connection, as the system does for a killed process: mid-frame, or awaiting the answer."""
    frame = Frame(Opcode.BINARY, codec.encode({"image": [IMAGE, IMAGE], "lang": "1"})).serialize(mask=True)
    host, port = url.removeprefix("ws://").split(":")
    upgrade = b"GET / HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    upgrade += b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    while time.monotonic() < end_s:
        with socket.create_connection((host, int(port)), 60) as sock:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            sock.sendall(upgrade)
            assert sock.recv(4096).startswith(b"HTTP/1.1 101")
            sock.sendall(frame[: rng.choice([rng.randrange(len(frame)), len(frame)])])
            time.sleep(rng.uniform(0, 0.02))
        counts["died"] += 1
        time.sleep(rng.uniform(0, 0.5))


def rubbish(url: str, rng: random.Random, end_s: float, counts: Counter) -> None:
    poisons = [codec.encode({"image": [IMAGE, IMAGE], "lang": word}) for word in ("raise", "nan")]
    while time.monotonic() < end_s:
        with (
            connect(url, proxy=None, compression=None, close_timeout=0.1) as client,
            suppress(ConnectionClosed),
        ):
            client.recv(60)
            for frame in rng.choices(
                [*poisons, "text", rng.randbytes(rng.randrange(10**5)), poisons[0][:-9]], k=5
            ):
                client.send(frame)
                reply = client.recv(60)
                counts[
                    "refused" if isinstance(reply, str) or not codec.decode(reply)["ok"] else "accepted"
                ] += 1
                time.sleep(rng.uniform(0, 0.2))
            client.socket.sendall(rng.randbytes(100))


def soak(clients: int, seconds: float) -> Outcome:
    """A tenth of the clients die again and again, and a tenth send rubbish."""
    command = [sys.executable, "-m", "robotrial", "serve", f"{__file__}:Echo", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if word.startswith("ws://"))
            process, end_s = psutil.Process(server.pid), time.monotonic() + seconds
            threads_at_start, rss_mib = process.num_threads(), []
            roles: list[Callable] = [[dying, rubbish, *[good] * 8][index % 10] for index in range(clients)]
            tallies = [Counter() for _ in roles]
            with ThreadPoolExecutor(clients) as pool:
                running = [
                    pool.submit(role, url, random.Random(seed), end_s, tallies[seed])
                    for seed, role in enumerate(roles)
                ]
                for _ in range(12):
                    time.sleep(seconds / 12)
                    rss_mib.append(process.memory_info().rss / 2**20)
            for each in running:
                each.result()
            deadline_s = time.monotonic() + 10
            while process.num_threads() > threads_at_start and time.monotonic() < deadline_s:
                time.sleep(0.05)
            threads_left = process.num_threads() - threads_at_start
        finally:
            server.terminate()
    return Outcome(sum(tallies, Counter()), rss_mib, threads_left, server.returncode)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=120)
    outcome = soak(**vars(parser.parse_args()))
    print(dict(outcome.counts))
    print("server memory, MiB:", *(f"{each:.0f}" for each in outcome.rss_mib))
    print(f"threads left over: {outcome.threads_left}; exit status: {outcome.exit_status}")
    growth = max(outcome.rss_mib[8:]) / max(outcome.rss_mib[2:6])
    faults = sum(outcome.counts[name] for name in ("crossed", "failed", "accepted")) + outcome.threads_left
    sys.exit(1 if faults or growth > 1.1 else 0)
