"""What workers cost on LIBERO: the gain from a second one, their memory, and the time to the first step."""

import argparse
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

import numpy as np
import psutil
from commands import time_eval, wandering_server


def scaling(suite: str) -> None:
    one, two = (time_eval(suite, "--policy=random", f"--workers={count}").wall_s for count in (1, 2))
    print(f"A whole suite, random policy: {one:.1f} s on one worker, {two:.1f} s on two, {one / two:.2f}x")


def memory(suite: str) -> None:
    samples_mb = []
    with wandering_server(8) as options, ThreadPoolExecutor(1) as thread:
        run = thread.submit(time_eval, suite, *options, "--episodes=20", "--workers=1")
        while wait([run], timeout=0.05).not_done:
            sizes = psutil.process_iter(["ppid", "memory_info"])
            commands = {child.pid for child in psutil.Process().children()}
            samples_mb += [
                each.info["memory_info"].rss / 1e6 for each in sizes if each.info["ppid"] in commands
            ]
        run.result()
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(samples_mb, 10))
    print(f"One worker's peak MB in each tenth of 200 episodes over ten tasks: {peaks}")


def start(suite: str) -> None:
    with wandering_server(8) as options:
        walls_s = [
            time_eval(f"{suite}:0", *options, "--episodes=1", "--max-steps=1").wall_s for _ in range(4)
        ]
    print(f"A later start, one observed step and the exit: {median(walls_s[1:]):.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, memory, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--suite", default="libero_spatial")
    args = parser.parse_args()
    for name in args.only:
        parts[name](args.suite)
