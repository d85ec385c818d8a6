"""Writing a dataset and drawing shuffled samples from it, beside LeRobot, on the same rendered pictures.

Both sides write three cameras, a state and an action from one process, and may use every core. Each then
draws samples of the current frames and a window of actions on one thread. Ours come at 224x224; LeRobot's are
left at full size, which spares it a resize. Start-up and imports are left out on both sides.
"""

import argparse
import json
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import av
import numpy as np
from wandering import wandering_actions

from robotrial.actions.images import ImageTransform
from robotrial.api.resolve.suites import load_suite
from robotrial.core.episode import EpisodeId
from robotrial.data.frame_cache import CacheSettings
from robotrial.data.names import ACTION, KUAVO_CAMERAS, STATE, image_key
from robotrial.data.reader import Dataset
from robotrial.data.samples import Samples
from robotrial.data.schema import Feature, Schema
from robotrial.data.writer import DatasetWriter

FPS, STEPS, HORIZON, VECTOR_SIZE, BATCH_SIZE = 10, 200, 16, 16, 32
SIZE, SAMPLE_SIZE = (480, 640), (224, 224)
CAMERAS = [image_key(camera) for camera in KUAVO_CAMERAS]


def render(task: str, size: tuple[int, int] = SIZE) -> np.ndarray:
    """(steps, 3, H, W, 3) of the expert at work, or in LIBERO of a wandering hand, enlarged to `size`."""
    suite = load_suite(task)
    name = suite.tasks[0].name
    env = suite.make_env(name)
    env.reset(EpisodeId(name, 0))
    expert = suite.make_expert(env) if suite.has_expert else None
    actions = [] if expert else list(wandering_actions(0))
    steps = []
    for _ in range(STEPS):
        observation = env.observe()
        views = list(map(ImageTransform(size=size), observation.images.values()))
        steps.append(list(islice(cycle(views), len(CAMERAS))))
        actions = actions or list(expert.infer([observation])[0].actions)
        if env.step(actions.pop(0)).terminated:
            break
    return np.array(steps)


def write(root: Path, pictures: np.ndarray, episodes: int) -> float:
    features = dict.fromkeys([STATE, ACTION], Feature("float32", (VECTOR_SIZE,)))
    schema = Schema(FPS, features | dict.fromkeys(CAMERAS, Feature.picture(pictures.shape[2:4])))
    rng = np.random.default_rng(0)
    started = perf_counter()
    with DatasetWriter(root, schema) as writer:
        for number in range(episodes):
            with writer.recorder.episode(str(number), "task") as episode:
                for views in pictures:
                    vectors = {key: rng.random(VECTOR_SIZE, np.float32) for key in features}
                    episode.add(vectors | dict(zip(CAMERAS, views, strict=True)))
                writer.commit(episode.finish())
    return episodes * len(pictures) / (perf_counter() - started)


def sample(root: Path, cache: Path) -> tuple[float, float, int]:
    """Samples a second, and the cache's build time in seconds and size in bytes."""
    started = perf_counter()
    samples = Samples(
        Dataset(root), image_size=SAMPLE_SIZE, action_steps=range(HORIZON), cache=CacheSettings(cache)
    )
    built = perf_counter()
    drawn = sum(len(batch[ACTION]) for epoch in range(10) for batch in samples.batches(BATCH_SIZE, 0, epoch))
    return drawn / (perf_counter() - built), built - started, samples.frames.bytes


def run_lerobot(python: str, root: Path, pictures: Path, episodes: int) -> list[float]:
    job = {"root": str(root), "pictures": str(pictures), "episodes": episodes, "fps": FPS, "horizon": HORIZON}
    job |= {"cameras": CAMERAS, "vectors": [STATE, ACTION], "vector_size": VECTOR_SIZE}
    root.with_suffix(".json").write_text(json.dumps(job), encoding="utf-8")
    command = [python, Path(__file__).with_name("data_peer.py"), root.with_suffix(".json")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"LeRobot failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def measure_videos(root: Path, pictures: np.ndarray) -> tuple[list[float], int, float]:
    """The first episode's PSNR in dB by camera, the longest keyframe interval, and all videos' size in MB."""
    dataset = Dataset(root)
    psnr_db, interval = [], 0
    for key, originals in zip(CAMERAS, pictures.swapaxes(0, 1), strict=True):
        pairs = zip(dataset.frames(0, key), originals, strict=True)
        error = np.mean([np.square(np.subtract(*pair, dtype=np.float32)).mean() for pair in pairs])
        psnr_db.append(10 * np.log10(255**2 / error))
        with av.open(str(dataset.episodes[0].file_of(key))) as container:
            keyframes = np.flatnonzero([packet.is_keyframe for packet in container.demux(video=0)])
        interval = max(interval, np.diff(keyframes).max())
    return psnr_db, interval, sum(file.stat().st_size for file in root.rglob("*.mp4")) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="kuavo:sim_task2", help="or such as libero_spatial:0")
    parser.add_argument("--pictures", type=Path, help="a .npy file that keeps the pictures between runs")
    parser.add_argument("--peer-python", default=sys.executable, help="where lerobot[dataset] is installed")
    parser.add_argument("--episodes", type=int, default=3)
    parser.add_argument(
        "--noise", type=float, default=0, help="a sensor's standard deviation, in levels of 255"
    )
    args = parser.parse_args()

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = args.pictures or folder / "pictures.npy"
        if not file.exists():
            np.save(file, render(args.task))
        pictures = np.load(file)
        if args.noise:
            rng = np.random.default_rng(0)
            for views in pictures:
                views[:] = (
                    (views + args.noise * rng.standard_normal(views.shape, np.float32)).round().clip(0, 255)
                )
            np.save(file := folder / "noisy.npy", pictures)
        write(folder / "warm", pictures[:2], 1)
        sample(folder / "warm", folder / "cache")
        written = write(folder / "ours", pictures, args.episodes)
        sampled, build_s, cache_bytes = sample(folder / "ours", folder / "cache")
        peer_written, peer_sampled = run_lerobot(args.peer_python, folder / "lerobot", file, args.episodes)
        (psnr_db, interval, size_mb), (peer_psnr_db, peer_interval, peer_size_mb) = (
            measure_videos(folder / side, pictures) for side in ("ours", "lerobot")
        )

    print(f"{args.episodes} episodes of {len(pictures)} steps")
    print(f"{'':28}{'robotrial':>10}{'LeRobot':>10}{'ratio':>8}")
    for name, ours, theirs in (
        ("steps written a second", written, peer_written),
        ("videos, MB", size_mb, peer_size_mb),
        ("keyframe interval", interval, peer_interval),
        *zip((f"PSNR of camera {number}, dB" for number in (1, 2, 3)), psnr_db, peer_psnr_db, strict=True),
        ("samples a second", sampled, peer_sampled),
    ):
        print(f"{name:28}{ours:10.2f}{theirs:10.2f}{ours / theirs:8.2f}")
    print(f"The cache takes {build_s:.2f} s to build, and {cache_bytes / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
