"""From nothing to a scored compact policy: collect, train, and play it on starts that it has not seen.

    python bench/learning.py TASK --out DIR [--renderer gl]

Runs the manual's two commands and times them. Then plays the policy as it is, with blank pictures, and on
`pick_place` with the wrong instruction. With `--renderer gl` it learns from OpenGL's pictures, and is played
under both renderers from the same starts. Needs the `data` and `train` extras.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from commands import ROBOTRIAL, measure

import robotrial
from robotrial.api.resolve.trained import load_trained, trained_in

RECIPES = {"pick_place": (600, 3000), "sim_task1": (800, 6000), "sim_task2": (200, 2500)}
"""Demonstrations, and training steps."""
EPISODES, PAIRED_EPISODES = 100, 200
OTHER_WORD = {"red": "green", "green": "blue", "blue": "red", "bowl": "basket", "basket": "bowl"}


class Misled:
    """The policy, shown something else."""

    stateful = False

    def __init__(self, run: Path, change) -> None:
        self._policy, self._change = load_trained(trained_in(run)), change
        self.spec, self.reset = self._policy.spec, self._policy.reset

    def infer(self, observations):
        return self._policy.infer([*map(self._change, observations)])


def blank(seen):
    return replace(seen, images={camera: 0 * picture for camera, picture in seen.images.items()})


def wrong_instruction(seen):
    return replace(
        seen, instruction=" ".join(OTHER_WORD.get(word, word) for word in seen.instruction.split())
    )


def timed_command(*arguments: object) -> None:
    cost, words = measure([*ROBOTRIAL, *arguments]), " ".join(map(str, arguments))
    print(f"{cost.wall_s / 60:.1f} min, {cost.cpu_s / 60:.1f} of CPU: robotrial {words}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=RECIPES)
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--renderer", choices=("cpu", "gl"), default="cpu")
    parser.add_argument("--seed", type=int, default=0, help="of the starts that are played")
    options = parser.parse_args()
    task, out, (samples, steps) = options.task, options.out, RECIPES[options.task]
    out.mkdir(parents=True)

    timed_command(
        *("collect", "--task-name", task, "--n-sample", samples, "--image-size", "96x96"),
        *("--renderer", options.renderer, "--save-dir", out / "data"),
    )
    timed_command(
        "train", "--dataset", out / "data", "--output_dir", out, f"training.max_training_step={steps}"
    )
    (run,) = out.glob("run_*")

    def play(name: str, policy: object, episodes: int = EPISODES, **settings: str) -> Path:
        settings |= {"episodes": episodes, "seed": options.seed, "videos": "none"}
        print(f"{name}: {robotrial.evaluate(task, policy, out / name, **settings)}", flush=True)
        return out / name

    if options.renderer == "gl":
        ours, theirs = (play(name, run, PAIRED_EPISODES, renderer=name) for name in ("cpu", "gl"))
        print(*robotrial.compare(theirs, ours))
    else:
        play("cpu", run)
    play("blank", Misled(run, blank))
    if task == "pick_place":
        play("wrong_instruction", Misled(run, wrong_instruction))


if __name__ == "__main__":
    main()
