"""Converting bags, beside a plain loop over `rosbags` and LeRobot's writer.

The bags have the topics and rates of Kuavo's simulator, with 640x480 pictures of the expert at work. Ours is
timed as a whole command; the plain loop's start-up and imports are left out. Both may use every core.
With depth it runs twice: storing 8 lossy bits as Kuavo does, and LeRobot's lossless 12 as we do.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import ROBOTRIAL, measure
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
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(bags):
        write_bag(folder / f"{number:03}.bag", streams, duration_s)


def time_ours(bags: Path, out: Path, args: argparse.Namespace) -> float:
    settings = {"eef_type": "rq2f85", "which_arm": "both", "sample_drop": 10, "use_depth": args.depth}
    settings |= {"depth_range": "[0,1500]", "resize.width": args.size[0], "resize.height": args.size[1]}
    overrides = [f"dataset.{key}={value}" for key, value in settings.items()]
    places = f"rosbag.rosbag_dir={bags}", f"rosbag.lerobot_dir={out}"
    return measure([*ROBOTRIAL, "convert", *places, *overrides]).wall_s


def compare(bags: Path, out: Path, args: argparse.Namespace) -> None:
    def show(name: str, dataset: Dataset, time_s: float) -> None:
        frames = sum(episode.length for episode in dataset.episodes)
        size_mb = sum(file.stat().st_size for file in dataset.root.rglob("*.mp4")) / 1e6
        print(
            f"{name:28}{frames} frames in {time_s:5.1f} s: {frames / time_s:6.1f} a second, {size_mb:.0f} MB"
        )

    ours_s = time_ours(bags, out, args)
    show("robotrial", ours := Dataset(out / "lerobot"), ours_s)
    for depth in ("lossy", "lossless") if args.depth else ("no",):
        job = {"bags": str(bags), "out": str(out / depth), "depth": depth}
        job["width"], job["height"] = args.size
        peer = [args.peer_python, Path(__file__).with_name("convert_peer.py"), json.dumps(job)]
        plain_s = float(measure(peer).printed.split()[-1])
        show(f"plain loop, {depth} depth", plain := Dataset(out / depth), plain_s)
        gap = max(np.abs(ours.values(0)[key] - plain.values(0)[key]).max() for key in (STATE, ACTION))
        print(
            f"  Ours is {plain_s / ours_s:.1f} times as fast. States and actions differ by at most {gap:.1g}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="kuavo:sim_task2")
    parser.add_argument("--bags", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=15, help="of each bag")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("W", "H"))
    parser.add_argument("--depth", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the bags between runs")
    parser.add_argument("--peer-python", default=sys.executable, help="where lerobot[dataset] is installed")
    args = parser.parse_args()

    with TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch, "bags")).absolute()
        if not folder.exists():
            record(folder, args.task, args.bags, args.seconds)
        compare(folder, Path(scratch), args)


if __name__ == "__main__":
    main()
