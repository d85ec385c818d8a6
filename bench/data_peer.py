"""LeRobot's side of data_speed.py: its streaming writer, then its loader, with their defaults."""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

SAMPLES = 300


def main(job_file: Path) -> None:
    job = json.loads(job_file.read_text(encoding="utf-8"))
    pictures, fps, root = np.load(job["pictures"]), job["fps"], job["root"]
    camera = {"dtype": "video", "shape": pictures.shape[2:], "names": ["height", "width", "channels"]}
    vector = {"dtype": "float32", "shape": (job["vector_size"],), "names": None}
    features = dict.fromkeys(job["vectors"], vector) | dict.fromkeys(job["cameras"], camera)
    rng = np.random.default_rng(0)

    started = perf_counter()
    dataset = LeRobotDataset.create("local/bench", fps, features, root, streaming_encoding=True)
    for _ in range(job["episodes"]):
        for views in pictures:
            vectors = {key: rng.random(job["vector_size"], np.float32) for key in job["vectors"]}
            dataset.add_frame({"task": "task", **vectors, **dict(zip(job["cameras"], views, strict=True))})
        dataset.save_episode()
    dataset.finalize()
    steps_per_s = job["episodes"] * len(pictures) / (perf_counter() - started)

    window = {"action": (np.arange(job["horizon"]) / fps).tolist()}
    dataset = LeRobotDataset("local/bench", root, delta_timestamps=window)
    dataset[0]
    started = perf_counter()
    for index in rng.integers(len(dataset), size=SAMPLES).tolist():
        dataset[index]
    print(json.dumps([steps_per_s, SAMPLES / (perf_counter() - started)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
