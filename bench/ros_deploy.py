"""`deploy` against `kuavo-sim` on a private master, and against the same world in process.

python bench/ros_deploy.py clock [--depth] [--steps 600]   ticks missed, our own time, the cameras' rate
python bench/ros_deploy.py builtin CHECKPOINT              100 episodes of sim_task2 against real time
python bench/ros_deploy.py alike CHECKPOINT --out DIR      sim_task1 both ways, from the same starts; resumes
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ros_master import private_master

import robotrial
from robotrial.core.policy import Reply
from robotrial.evaluation.comparing.judging import results
from robotrial.evaluation.comparing.pairs import Pairs
from robotrial.evaluation.folder import read_run
from robotrial.sim.robots.specs import kuavo_spec

ROBOTRIAL = [sys.executable, "-m", "robotrial"]
SEED = 42
AS_SHIPPED = ["head_init=[0,0.209]", "frame_alignment=false", f"seed={SEED}"]


class Swaying:
    """Takes every picture at every step, and thinks for no time, so that all the time taken is ours."""

    def __init__(self, depth: bool) -> None:
        spec = kuavo_spec()
        self.spec = replace(spec, depth_cameras=spec.cameras if depth else ())

    def infer(self, observations):
        (seen,) = observations
        action = seen.state.copy()
        action[::8] += 0.02 if seen.step // 10 % 2 else -0.02
        return [Reply(action[None])]

    def reset(self, stream) -> None:
        pass


@contextmanager
def simulator(task: str, scratch: Path, *options: str) -> Iterator[None]:
    with private_master(scratch) as master:
        os.environ.pop("ROS_HOSTNAME", None)
        os.environ.update(master.variables)
        command = [
            *ROBOTRIAL,
            "kuavo-sim",
            task,
            f"--seed={SEED}",
            f"--score-file={scratch}/score.json",
            *options,
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node:
            try:
                assert "is ready" in node.stdout.readline()
                yield
            finally:
                node.terminate()


def episodes_of(run: Path) -> list[dict]:
    return [*map(json.loads, (run / "episodes.jsonl").read_text(encoding="utf-8").splitlines())]


def clock(arguments: argparse.Namespace, scratch: Path) -> None:
    changes = [*AS_SHIPPED, f"max_episode_steps={arguments.steps}"]
    with simulator("sim_task1", scratch):
        robotrial.deploy(
            "auto_test", None, changes, policy=Swaying(arguments.depth), out=scratch, videos="none"
        )
    (episode,) = episodes_of(scratch)
    print(
        "Three 640x480 cameras{depth}: {missed_ticks:g} of {steps} ticks missed; from taking the newest "
        "messages to the command, {response_ms} ms at the median and {response_p99_ms} ms at the 99th "
        "percentile; the slowest camera gave {camera_hz} Hz".format(
            depth=" with depth" * arguments.depth, steps=episode["steps"], **episode["measures"]
        )
    )


def builtin(arguments: argparse.Namespace, scratch: Path) -> None:
    options = "--task=auto_test", "--simulator=builtin", f"--policy={arguments.policy}", f"--out={scratch}"
    changes = *AS_SHIPPED, "sim_task=sim_task2", "eval_episodes=100", "max_episode_steps=200"
    started_s = time.perf_counter()
    subprocess.run([*ROBOTRIAL, "deploy", *options, *changes], check=True, stdout=subprocess.DEVNULL)
    wall_s, steps = time.perf_counter() - started_s, sum(each["steps"] for each in episodes_of(scratch))
    print(
        f"{steps} steps, {steps / 10:.0f} s of real time, took {wall_s:.1f} s with start-up and videos: "
        f"{steps / 10 / wall_s:.1f}x less. {read_run(scratch).summary().successes} of 100 succeeded"
    )


def alike(arguments: argparse.Namespace, scratch: Path) -> None:
    out = arguments.out or scratch
    changes = [*AS_SHIPPED, "task=sim_task1", f"eval_episodes={arguments.episodes}"]
    changes.append(f"max_episode_steps={arguments.steps}")
    options = {"policy": arguments.policy, "videos": "none"}
    print(
        "In process:",
        robotrial.deploy("auto_test", None, changes, simulator="builtin", out=out / "builtin", **options),
    )
    with simulator("sim_task1", out):
        print("Over ROS:  ", robotrial.deploy("auto_test", None, changes, out=out / "ros", **options))
    # `compare` refuses a run in real time, but this node was given the same seed.
    builtin, ros = (results(read_run(out / name)) for name in ("builtin", "ros"))
    starts = builtin.keys() & ros.keys()
    pairs = Pairs.of(map(builtin.get, starts), map(ros.get, starts))
    difference, (low, high) = pairs.difference, pairs.interval()
    print(f"ROS less in process: {difference:+.1%}, with a 95% interval of {low:+.1%} to {high:+.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measures = {each.__name__: each for each in (clock, builtin, alike)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("policy", nargs="?")
    parser.add_argument("--depth", action="store_true")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        measures[arguments.measure](arguments, Path(folder))
