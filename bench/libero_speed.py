"""CPU time a control step of a whole `robotrial eval`, beside other projects' LIBERO loops.

All sides play the same actions from the same starts, with two 256x256 cameras. Ours asks a server over a
socket and resizes the images; the server's own time is left out. So is start-up, on all sides: for ours, the
cost of the same command playing a single step is subtracted.

The wandering hand leaves objects at rest half of the time. With `--actions handling` it holds one for most of
each episode, which is the dearest case for our physics.
"""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import numpy as np
from commands import time_eval, wandering_server
from libero_handling import handling_actions
from libero_peers import PEERS
from wandering import RECORDED

SUITES = ("libero_spatial", "libero_object", "libero_goal", "libero_10")
CHUNKS = (8, 1)


def our_ms_per_step(task: str, chunk_steps: int, episodes: int, repeats: int) -> float:
    with wandering_server(chunk_steps) as options:
        command = [task, *options, "--workers=1"]
        starts = [time_eval(*command, "--episodes=1", "--max-steps=1") for _ in range(4)][1:]
        runs = [time_eval(*command, f"--episodes={episodes}") for _ in range(repeats)]
    return 1e3 * (median(run.cpu_s for run in runs) - median(run.cpu_s for run in starts)) / runs[0].steps


def peer_ms_per_step(python: str, peer: str, task: str, episodes: int) -> float:
    command = [python, Path(__file__).with_name("libero_peers.py"), peer, *task.split(":"), str(episodes)]
    backend = os.environ.get("MUJOCO_GL", "osmesa")
    environment = {**os.environ, "MUJOCO_GL": backend, "PYOPENGL_PLATFORM": backend}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{peer} failed:\n{done.stderr}")
    return float(done.stdout.splitlines()[-1])


def time_task(task: str, args: argparse.Namespace) -> tuple[list[float], str]:
    """Ours for each of CHUNKS and then each peer, and a remark on the actions."""
    remark = ""
    with TemporaryDirectory() as folder:
        if args.actions == "handling":
            suite, index = task.split(":")
            actions, touching = handling_actions(suite, int(index), args.episodes)
            os.environ[RECORDED] = str(Path(folder, "actions.npy"))
            np.save(os.environ[RECORDED], actions)
            remark = f"{touching:.0%} touching"
        ours = [our_ms_per_step(task, chunk, args.episodes, args.repeats) for chunk in CHUNKS]
        peers = [peer_ms_per_step(args.peer_python, peer, task, args.peer_episodes) for peer in args.peers]
    return ours + peers, remark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="SUITE:INDEX", help="by default, drawn at random")
    parser.add_argument("--per-suite", type=int, default=2, help="how many tasks to draw from each suite")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--actions", choices=("wandering", "handling"), default="wandering")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["stock"])
    parser.add_argument("--peer-python", default=sys.executable, help="where the peers are installed")
    parser.add_argument("--episodes", type=int, default=8, help="that ours plays")
    parser.add_argument("--peer-episodes", type=int, default=1, help="how many of those each peer plays")
    parser.add_argument("--repeats", type=int, default=1, help="of ours, for a median")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    tasks = args.tasks or [f"{suite}:{i}" for suite in SUITES for i in rng.sample(range(10), args.per_suite)]

    rows = []
    print_row("CPU ms a step", [*(f"ours, chunk {chunk}" for chunk in CHUNKS), *args.peers])
    for task in tasks:
        row, remark = time_task(task, args)
        rows.append(row)
        print_row(task, [*(f"{ms:.2f}" for ms in row), remark])
    means = [geometric_mean(column) for column in zip(*rows, strict=True)]
    print_row("geometric mean", [f"{ms:.2f}" for ms in means])
    for chunk, ours_ms in zip(CHUNKS, means, strict=False):
        print_row(f"times ours, chunk {chunk}", [f"{ms / ours_ms:.1f}x" for ms in means])


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:22}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
