"""A round trip with a model that costs nothing: ours, beside openpi's client and a server like openpi's.

Every figure comes from fresh processes. In the warm rows each has first freed a large array, after which
glibc keeps freed memory, as it would in a process that had loaded a model. Needs uv.
"""

import os
from statistics import median

from serving_peers import (
    OPENPI,
    command,
    openpi_round_trip,
    our_round_trip,
    our_server,
    plain_server,
    result,
    server,
)

SHAPES = ((2, 224, 224), (3, 480, 640))
REPEATS = 3


def round_trips_s(allocator: str, shape: tuple[int, int, int]) -> tuple[float, float]:
    with server(command(plain_server, "free", allocator, packages=OPENPI)) as url:
        theirs = result(command(openpi_round_trip, url, allocator, *shape, packages=OPENPI))
    with server(command(our_server, "free", allocator)) as url:
        return theirs, result(command(our_round_trip, url, allocator, *shape))


if __name__ == "__main__":
    # Compiling a module frees large blocks too, so a process is only fresh once its bytecode is on disk.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    round_trips_s("fresh", SHAPES[0])
    print(f"{'allocator':10}{'images':12}{'openpi, ms':>12}{'ours, ms':>10}{'ratio':>7}")
    for allocator in ("fresh", "warm"):
        for shape in SHAPES:
            runs = [round_trips_s(allocator, shape) for _ in range(REPEATS)]
            theirs, ours = map(median, zip(*runs, strict=True))
            images = "{} x {}x{}".format(*shape)
            print(f"{allocator:10}{images:12}{theirs * 1e3:12.3f}{ours * 1e3:10.3f}{theirs / ours:7.2f}")
