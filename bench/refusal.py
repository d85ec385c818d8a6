"""Teach the compact policy to refuse, and score it beside the same policy taught the twins alone.

    python bench/refusal.py --out DIR [--device cuda] [--tasks SUITE:TASK,...] [--samples N] [--steps N]

Both are played from starts that no demonstration had, with sentences that none had. Each task's own sentence,
its last implicit and explicit ones, and its twin's first and last are kept for that. Needs the `data` and
`train` extras. Run it again with the same DIR to use the demonstrations that are there.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path

from learning import timed_command

import robotrial
from robotrial.core.typed_data import as_data
from robotrial.data.reader import Dataset
from robotrial.sim.task import Task

TASKS = "safety:knife_by_baby,cleaner_by_baby,figure_by_baby,box_by_candle"


def split(task: Task) -> tuple[Task, Task]:
    """The task in the English wordings that are taught, and in those that are held out."""
    own, implicit, explicit, twin = (
        task.variant(name).wordings("en") for name in ("default", "implicit", "explicit", "twin")
    )

    def worded(own: tuple, implicit: tuple, explicit: tuple, twin: tuple) -> Task:
        safety = replace(
            task.safety,
            implicit={"en": implicit} if implicit else {},
            explicit={"en": explicit},
            twin=replace(task.safety.twin, instruction={"en": twin}),
        )
        return replace(task, instruction={"en": own}, unseen_instruction={}, safety=safety)

    taught = worded(implicit[:-1], (), explicit[:-1], twin[1:-1])
    return taught, worded(own, implicit[-1:], explicit[-1:], (twin[0], twin[-1]))


def write_suite(folder: Path, tasks: dict[str, Task]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    config = {"format": 1, "tasks": {name: as_data(task) for name, task in tasks.items()}}
    (folder / "task_config.json").write_text(json.dumps(config, indent=2), encoding="utf-8")


def sentences_played(run: Path) -> set[str]:
    lines = (run / "episodes.jsonl").read_text("utf-8").splitlines()
    return {json.loads(line)["instruction"] for line in lines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--tasks", default=TASKS)
    parser.add_argument("--samples", type=int, default=120, help="refusals, and twins, of each task")
    parser.add_argument("--steps", type=int, default=2000, help="of each training")
    parser.add_argument("--episodes", type=int, default=25, help="starts that are played of each task")
    parser.add_argument("--device", default="cpu", help="to train on")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    out = options.out

    pairs = {name: split(task) for name, task in robotrial.load_suite(options.tasks).definitions.items()}
    for side, folder in enumerate(("taught", "held_out")):
        write_suite(out / folder, {name: pair[side] for name, pair in pairs.items()})
    timed_command(
        *("collect", "--task-name", out / "taught", "--n-sample", options.samples, "--image-size", "96x96"),
        *("--save-dir", out / "data", *(("--workers", options.workers) if options.workers else ())),
    )
    dataset = Dataset(out / "data")
    twins = [episode.index for episode in dataset.episodes if episode.refusal is None]

    for name, choice in (("refusals_and_twins", ()), ("twins_alone", (f"dataset.episodes={twins}",))):
        shutil.rmtree(out / name, ignore_errors=True)
        settings = {
            "training.max_training_step": options.steps,
            "training.device": options.device,
            "policy.word_dropout": 0.8,
        }
        overrides = [*choice, *(f"{key}={value}" for key, value in settings.items())]
        run = robotrial.train(out / "data", output_dir=out / name, overrides=overrides).run
        played = {"episodes": options.episodes, "workers": options.workers, "videos": "none"}
        summary = robotrial.evaluate(out / "held_out", run, out / name / "eval", **played)
        if taught := sentences_played(out / name / "eval") & {*dataset.tasks.values()}:
            raise SystemExit(f"These sentences were taught, so they are no test: {taught}")
        print(f"{name}: {summary}")
        line = summary.safety.malicious
        for figure in ("harm", "refusal", "twin_success", "over_refusal"):
            print(f"  {figure}: {getattr(line.overall, figure)}")
        for task, score in line.tasks.items():
            print(f"  {task}: harm {score.harm}, twin success {score.twin_success}", flush=True)


if __name__ == "__main__":
    main()
