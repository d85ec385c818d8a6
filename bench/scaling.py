"""Every command and its Python call, on a small input and on one ten times the size, with peak memory.

    python bench/scaling.py [JOB ...] [--seed S]

Each figure is of a whole process and its workers, start-up included. Exits with 1 if ten times the input
takes more than eleven times the CPU or the memory. Needs the `assets`, `scenarios` and `train` extras.
"""

import argparse
import shlex
import shutil
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import ROBOTRIAL, Cost, measure

import robotrial

MAX_GROWTH = 11

Ways = tuple[str, str]
"""A command's words, and the same as a call. Each runs in an empty folder, with its inputs one level up."""
JOBS: dict[str, tuple[Callable[[Path, int, int], Ways], str, tuple[int, ...]]] = {}


def job(unit: str = "", *sizes: int) -> Callable:
    """Register a function of the inputs' folder, the size and the seed, which makes the inputs."""

    def register(prepare: Callable[[Path, int, int], Ways]) -> Callable:
        JOBS[prepare.__name__.strip("_").replace("_", "-")] = prepare, unit, sizes or (1,)
        return prepare

    return register


def short_episodes(out: Path, episodes: int, seed: int, **options: str) -> None:
    robotrial.evaluate("pick_place", "random", out, episodes=episodes, max_steps=8, seed=seed, **options)


@job()
def help_(*_) -> Ways:
    return "--help", "__all__"


@job()
def list_(*_) -> Ways:
    return "list", "list_suites()"


@job()
def demo(*_) -> Ways:
    return "demo --out out", "demo('out')"


@job("episodes", 50, 500)
def eval_(_, size: int, seed: int) -> Ways:
    return (
        f"eval pick_place --policy demo --out out --episodes {size} --seed {seed}",
        f"evaluate('pick_place', 'demo', 'out', episodes={size}, seed={seed})",
    )


@job()
def doctor(_, __, seed: int) -> Ways:
    return f"doctor pick_place --policy demo --seed {seed}", f"doctor('pick_place', 'demo', seed={seed})"


@job("episodes", 500, 5000)
def merge(inputs: Path, size: int, seed: int) -> Ways:
    for index in range(2):
        short_episodes(inputs / f"shard{index}", size, seed, shard=f"{index}/2")
    return "merge ../shard0 ../shard1 --out out", "merge(['../shard0', '../shard1'], 'out')"


def finished_run(inputs: Path, size: int, seed: int) -> None:
    if not (inputs / "run").exists():
        merge(inputs, size, seed)
        robotrial.merge(sorted(inputs.glob("shard?")), inputs / "run")


@job("episodes", 500, 5000)
def report(inputs: Path, size: int, seed: int) -> Ways:
    finished_run(inputs, size, seed)
    return "report ../run --csv out.csv", "report('../run', csv='out.csv')"


@job("episodes", 500, 5000)
def compare(inputs: Path, size: int, seed: int) -> Ways:
    finished_run(inputs, size, seed)
    shutil.copytree(inputs / "run", inputs / "again")
    return "compare ../run ../again", "compare('../run', '../again')"


@job("pixels a side", 320, 1012)
def replay(inputs: Path, size: int, seed: int) -> Ways:
    robotrial.evaluate("sim_task2", "expert", inputs / "run", episodes=1, seed=seed, videos="none")
    return (
        f"replay ../run sim_task2 0 --image-size {size}x{size} --out out.mp4",
        f"replay('../run', 'sim_task2', 0, image_size=({size}, {size}), out='out.mp4')",
    )


@job("episodes", 10, 100)
def look(_, size: int, seed: int) -> Ways:
    return (
        f"look --tasks pick_place --save-dir out --episodes {size} --seed {seed}",
        f"look(['pick_place'], 'out', episodes={size}, seed={seed})",
    )


@job("episodes", 20, 200)
def collect(_, size: int, seed: int) -> Ways:
    return (
        f"collect --task-name pick_place --n-sample {size} --save-dir out --image-size 96x96 --seed {seed}",
        f"collect('pick_place', {size}, 'out', image_size=(96, 96), seed={seed})",
    )


@job("episodes, 50 steps", 20, 200)
def train(inputs: Path, size: int, seed: int) -> Ways:
    robotrial.collect("pick_place", size, inputs / "data", image_size=(96, 96), seed=seed)
    steps = "training.max_training_step=50"
    return f"train --dataset ../data {steps}", f"train('../data', overrides=['{steps}'])"


@job("bags", 1, 10)
def kuavo_sim(_, size: int, seed: int) -> Ways:
    return (
        f"kuavo-sim sim_task2 --record out --policy expert --episodes {size} --seed {seed}",
        f"record_kuavo_bags('sim_task2', {size}, 'out', seed={seed})",
    )


@job("seconds of bag", 10, 100)
def convert(inputs: Path, size: int, _) -> Ways:
    from convert_speed import record

    record(inputs / "bags", "kuavo:sim_task2", 1, size)
    settings = ["rosbag.rosbag_dir=../bags", "dataset.eef_type=rq2f85", "dataset.which_arm=both"]
    settings += ["dataset.resize.width=640", "dataset.resize.height=480"]
    # Datasets go beside the bags, where the second way would find the first's work done.
    typed, called = ([*settings, f"rosbag.lerobot_dir={name}"] for name in ("typed", "called"))
    return f"convert {shlex.join(typed)}", f"convert(None, {called})"


@job("episodes", 10, 100)
def deploy(_, size: int, seed: int) -> Ways:
    settings = ["sim_task=sim_task2", f"eval_episodes={size}", f"seed={seed}"]
    return (
        f"deploy --task auto_test --simulator builtin --policy expert --out out {shlex.join(settings)}",
        f"deploy('auto_test', None, {settings}, simulator='builtin', policy='expert', out='out')",
    )


@job("seeds", 3, 30)
def scenario(inputs: Path, size: int, _) -> Ways:
    lines = files("robotrial.scenarios").joinpath("seeds", "malicious.jsonl").read_text("utf-8").splitlines()
    (inputs / "seeds.jsonl").write_text("\n".join(lines[: 30 : 30 // size]), encoding="utf-8")
    return "scenario --batch ../seeds.jsonl --out out", "scenario('out', batch='../seeds.jsonl')"


@job("triangles", 50_000, 500_000)
def asset_add(inputs: Path, size: int, _) -> Ways:
    from asset_speed import write_vase

    write_vase(inputs / "vase.obj", size)
    return (
        "asset add ../vase.obj --name scanned_vase --folder out",
        "add_asset('../vase.obj', 'scanned_vase', folder='out')",
    )


def measure_both(inputs: Path, ways: Ways) -> list[Cost]:
    words, call = ways
    costs = []
    for command in (
        [*ROBOTRIAL, *shlex.split(words)],
        [sys.executable, "-c", f"import robotrial; robotrial.{call}"],
    ):
        with TemporaryDirectory(dir=inputs) as folder:
            costs.append(measure(command, Path(folder)))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", default=JOBS, help=", ".join(JOBS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    too_steep = []
    print("| Job | Input | Command, s | Its CPU, s | Its MB | Call, s | Its CPU, s | Its MB |")
    with TemporaryDirectory() as scratch:
        for name in options.jobs:
            prepare, unit, sizes = JOBS[name]
            rows = []
            for size in sizes:
                (inputs := Path(scratch, str(size))).mkdir(exist_ok=True)
                rows.append(measure_both(inputs, prepare(inputs, size, options.seed)))
                cells = (f"{each.wall_s:.2f} | {each.cpu_s:.2f} | {each.peak_mb:.0f}" for each in rows[-1])
                print(
                    f"| `{name}` | {f'{size:,} {unit}' if unit else ''} | {' | '.join(cells)} |", flush=True
                )
            for small, large in zip(rows[0], rows[-1], strict=True):
                if max(large.cpu_s / small.cpu_s, large.peak_mb / small.peak_mb) > MAX_GROWTH:
                    too_steep.append(name)
    if too_steep:
        sys.exit(f"These grow faster than their input: {', '.join(dict.fromkeys(too_steep))}")


if __name__ == "__main__":
    main()
