"""A round trip with a model that costs nothing: ours, beside openpi's client and a server like openpi's.

The floor is bare TCP with as many bytes: no WebSocket, no encoding and no checks. "In company" has a second
client connected, so that each request goes from its connection's thread to the policy's and back.

Every row has its own processes, which take short turns so that all meet the same noise. In the warm rows each
has first freed a large array, after which glibc keeps freed memory, as in a process that has loaded a model.
Needs uv.
"""

import os
from contextlib import ExitStack
from statistics import median

from serving_peers import (
    OPENPI,
    command,
    openpi_round_trip,
    our_round_trip,
    our_server,
    plain_server,
    server,
    tcp_round_trip,
    tcp_server,
    timer,
)

SHAPES = ((2, 224, 224), (3, 480, 640))
TURNS = 25


def round_trips_s(allocator: str, shape: tuple[int, int, int], turns: int = TURNS) -> dict[str, float]:
    sides = {
        "floor": (command(tcp_server, *shape), tcp_round_trip, (), ()),
        "openpi": (command(plain_server, "free", allocator, packages=OPENPI), openpi_round_trip, (), OPENPI),
        "ours": (command(our_server, "free", allocator), our_round_trip, (0,), ()),
        "in company": (command(our_server, "free", allocator), our_round_trip, (1,), ()),
    }
    with ExitStack() as stack:
        timers = []
        for line, client, options, packages in sides.values():
            url = stack.enter_context(server(line)).url
            timers.append(
                stack.enter_context(
                    timer(command(client, url, allocator, *options, *shape, packages=packages))
                )
            )
        rounds = [[take_turn() for take_turn in timers] for _ in range(turns)]
    return dict(zip(sides, map(median, zip(*rounds, strict=True)), strict=True))


if __name__ == "__main__":
    # Compiling a module frees large blocks too, so a process is only fresh once its bytecode is on disk.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    names = list(round_trips_s("fresh", SHAPES[0], turns=1))
    print(f"{'milliseconds':20}", *(f"{name:>11}" for name in (*names, "openpi/ours", "ours/floor")))
    for allocator in ("fresh", "warm"):
        for shape in SHAPES:
            took_s = round_trips_s(allocator, shape)
            ratios = took_s["openpi"] / took_s["ours"], took_s["ours"] / took_s["floor"]
            print(
                "{:7}{} x {}x{}  ".format(allocator, *shape),
                *(f"{each * 1e3:11.3f}" for each in took_s.values()),
                *(f"{each:11.2f}" for each in ratios),
                flush=True,
            )
