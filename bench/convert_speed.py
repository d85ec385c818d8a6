"""Converting bags, beside a plain loop over `rosbags` and LeRobot's writer; and memory by a bag's length.

The bags have the topics and rates of Kuavo's simulator, with 640x480 pictures of the expert at work. Ours is
timed as a whole command; the plain loop's start-up and imports are left out. Both may use every core.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from commands import ROBOTRIAL
from kuavo_bags import (
    DEPTHS,
    HEAD,
    LEFT,
    RIGHT,
    Stream,
    camera_depth,
    encoded,
    joints_rad,
    kuavo_streams,
    write_bag,
)

from robotrial.api.resolve.suites import load_suite
from robotrial.core.episode import EpisodeId
from robotrial.data.names import ACTION, KUAVO_CAMERAS, STATE
from robotrial.data.reader import Dataset

MAX_STEPS, STEP_HZ = 100, 10


def film(task: str) -> dict[str, list[dict]]:
    """By topic, the fields of a picture at each of the expert's steps."""
    suite = load_suite(task, depth=True)
    env = suite.make_env(suite.tasks[0].name)
    env.reset(EpisodeId(suite.tasks[0].name, 0))
    expert, actions = suite.make_expert(env), []
    pictures = {topic: [] for topic in (HEAD, LEFT, RIGHT, *DEPTHS)}
    for _ in range(MAX_STEPS):
        seen = env.observe()
        for camera, colour, depth in zip(KUAVO_CAMERAS, (HEAD, LEFT, RIGHT), DEPTHS, strict=True):
            pictures[colour].append({"format": "jpeg", "data": encoded(seen.images[camera], quality=90)})
            pictures[depth].append(camera_depth((1000 * seen.depth_m[camera]).clip(0, 65535)))
        actions = actions or list(expert.infer([seen])[0].actions)
        if env.step(actions.pop(0)).terminated:
            break
    return pictures


def record(folder: Path, task: str, bags: int, duration_s: float) -> None:
    def looped(pictures: list[dict]) -> Callable[[float], dict]:
        return lambda time_s: pictures[round(time_s * STEP_HZ) % len(pictures)]

    streams = kuavo_streams(hz=500)
    streams["/joint_cmd"] = Stream("kuavo_msgs/jointCmd", lambda t: {"joint_q": joints_rad(t)}, 500)
    for topic in ("/kuavo_arm_traj", "/gripper/command"):
        streams[topic].hz = 100
    streams |= {
        topic: Stream("sensor_msgs/CompressedImage", looped(it), 30) for topic, it in film(task).items()
    }
    for name, count, length_s in (
        ("many", bags, duration_s),
        ("short", 1, duration_s),
        ("long", 1, 10 * duration_s),
    ):
        (folder / name).mkdir(parents=True)
        for number in range(count):
            write_bag(folder / name / f"{number:03}.bag", streams, length_s)


def run(command: list) -> tuple[float, float, str]:
    """Seconds, the peak of its own resident memory in MB, and its output."""
    started, peak_bytes = time.perf_counter(), 0
    with TemporaryDirectory() as scratch, Path(scratch, "log").open("w+", encoding="utf-8") as log:
        process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            sys.exit(process.stdout.read() + log.read())
    return time.perf_counter() - started, peak_bytes / 1e6, process.stdout.read()


def convert(bags: Path, out: Path, args: argparse.Namespace) -> tuple[float, float, str]:
    settings = {"eef_type": "rq2f85", "which_arm": "both", "sample_drop": 10, "use_depth": args.depth}
    settings |= {"depth_range": "[0,1500]", "resize.width": args.size[0], "resize.height": args.size[1]}
    overrides = [f"dataset.{key}={value}" for key, value in settings.items()]
    return run([*ROBOTRIAL, "convert", f"rosbag.rosbag_dir={bags}", f"rosbag.lerobot_dir={out}", *overrides])


def compare_speed(bags: Path, out: Path, args: argparse.Namespace) -> None:
    ours_s, _, _ = convert(bags, out, args)
    job = {"bags": str(bags), "out": str(out / "plain"), "use_depth": args.depth}
    job["width"], job["height"] = args.size
    _, _, printed = run([args.peer_python, Path(__file__).with_name("convert_peer.py"), json.dumps(job)])
    plain_s = float(printed.split()[-1])
    ours, plain = Dataset(out / "lerobot"), Dataset(out / "plain")
    gap = max(np.abs(ours.values(0)[key] - plain.values(0)[key]).max() for key in (STATE, ACTION))
    frames = [sum(episode.length for episode in dataset.episodes) for dataset in (ours, plain)]
    print(f"robotrial   {frames[0]} frames in {ours_s:5.1f} s: {frames[0] / ours_s:6.1f} a second")
    print(f"plain loop  {frames[1]} frames in {plain_s:5.1f} s: {frames[1] / plain_s:6.1f} a second")
    print(f"{plain_s / ours_s:.1f} times as fast. States and actions differ by at most {gap:.1g}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "memory"])
    parser.add_argument("--task", default="kuavo:sim_task2")
    parser.add_argument("--bags", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=15, help="of each bag")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("W", "H"))
    parser.add_argument("--depth", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the bags between runs")
    parser.add_argument("--peer-python", default=sys.executable, help="where lerobot[dataset] is installed")
    args = parser.parse_args()

    with TemporaryDirectory() as scratch:
        out = Path(scratch)
        folder = (args.keep or out / "bags").absolute()
        if not folder.exists():
            record(folder, args.task, args.bags, args.seconds)
        if args.what == "speed":
            compare_speed(folder / "many", out, args)
        else:
            for name in ("short", "long"):
                _, peak_mb, _ = convert(folder / name, out / name, args)
                size_mb = (folder / name / "000.bag").stat().st_size / 1e6
                print(f"A bag of {size_mb:5.0f} MB takes {peak_mb:.0f} MB of memory.")


if __name__ == "__main__":
    main()
