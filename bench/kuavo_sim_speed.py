"""What `kuavo-sim` delivers to a client that replays the expert at 10 Hz and decodes what it sees.

python bench/kuavo_sim_speed.py [--task sim_task1] [--episodes 2] [--depth]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from kuavo_client import COLOUR, DEPTH, SUCCESS, Client
from ros_master import private_master, wait_until

import robotrial
from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import EpisodeId
from robotrial.evaluation.rollout import play, rollout
from robotrial.kuavo import pictures
from robotrial.kuavo.ros.graph import Graph

TICK_S = 0.1


def expert_actions(task, number, seed=0):
    suite = robotrial.load_suite(task, image_size=(1, 1), seed=seed)
    env, conventions = suite.make_env(task), resolve_conventions(suite.spec, policy=suite.spec)
    steps = rollout(env, EpisodeId(task, number), conventions, env.task.max_steps)
    return play(steps, suite.make_expert(env)).trajectory.actions


def replay(client, actions, cameras):
    """Each tick's lateness in publishing, and the age of its oldest picture."""
    client.call("/simulator/start")
    began_s = time.monotonic()
    for step, action in enumerate(actions):
        time.sleep(max(began_s + step * TICK_S - time.monotonic(), 0))
        seen = {topic: client.newest[topic] for topic in cameras}
        age_s = time.time() - min(each.header.stamp.to_sec() for each in seen.values())
        for topic, message in seen.items():
            (pictures.colour if topic in COLOUR else pictures.depth_m)(message, (480, 640))
        client.act(action)
        yield time.monotonic() - began_s - step * TICK_S, age_s
    time.sleep(TICK_S / 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="sim_task1")
    parser.add_argument("--episodes", type=int, default=2)
    parser.add_argument("--depth", action="store_true")
    options = parser.parse_args()
    plans = [expert_actions(options.task, number) for number in range(options.episodes)]
    cameras = COLOUR + DEPTH * options.depth
    ticks, counts, played_s, cpu_s = [], Counter(), 0, 0
    with TemporaryDirectory() as folder, private_master(Path(folder)) as master:
        os.environ.pop("ROS_HOSTNAME", None)
        os.environ.update(master.variables)
        Graph("bench")
        client = Client([*cameras, "/sensors_data_raw", "/gripper/state", SUCCESS])
        with subprocess.Popen(
            [sys.executable, "-m", "robotrial", "kuavo-sim", options.task], cwd=folder
        ) as node:
            try:
                for actions in plans:
                    client.await_init()
                    wait_until(lambda: all(map(client.fresh, cameras)))
                    counts.subtract(dict(client.counts))
                    played_s -= time.monotonic()
                    cpu_s -= sum(psutil.Process(node.pid).cpu_times()[:2])
                    ticks += replay(client, actions, cameras)
                    cpu_s += sum(psutil.Process(node.pid).cpu_times()[:2])
                    played_s += time.monotonic()
                    counts.update(dict(client.counts))
                    client.reset()
            finally:
                node.terminate()
        rounds = json.loads(Path(folder, "score.json").read_text(encoding="utf-8"))["rounds"]
        client.close()
    late_s, age_s = np.transpose(ticks)
    for topic, count in sorted(counts.items()):
        print(f"{count / played_s:6.1f} Hz  {topic}")
    print(f"Ticks missed: {(late_s > TICK_S).sum()} of {len(ticks)}. Node: {cpu_s / played_s:.2f} cores.")
    print(f"Oldest picture's age, median and p99: {np.percentile(1e3 * age_s, [50, 99]).round()} ms")
    print(f"Steps to success: {[each['steps'] for each in rounds]}; in process {[*map(len, plans)]}")


if __name__ == "__main__":
    main()
