"""Compare the CPU renderer's pictures with OpenGL's. Exits with 1 if a bound is broken.

    python bench/pictures.py [SUITE[:TASK] ...] [--no-features] [--save DIR]

LIBERO's frames come from the start of an episode, from reaching for and gripping the task's objects, and from
wandering among them. The built-in world's are spread over an episode of the expert. The feature check needs
the `bench` dependency group, and downloads DINOv2.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image
from wandering import wandering_actions

from robotrial import load_suite
from robotrial.benchmarks.libero import LiberoSuite
from robotrial.core.env import PhysicsName
from robotrial.core.episode import EpisodeId

MEAN_PSNR_BOUND_DB, WORST_PSNR_BOUND_DB, COSINE_BOUND = 36, 33, 0.98
RUMMAGING_FRAMES, WANDERING_FRAMES = (0, 25, 50, 69), (70, 140, 210)


def picture_pairs(suite: str, task: str, reference_physics: PhysicsName = "stock") -> np.ndarray:
    """(frames, cameras, 2, H, W, 3): our picture and then OpenGL's, of the same state."""
    from physics import rummaging_actions

    with (
        closing(LiberoSuite(suite).make_env(task)) as ours,
        closing(LiberoSuite(suite, physics=reference_physics, renderer="gl").make_env(task)) as theirs,
    ):
        plays = [
            (rummaging_actions(ours, max(RUMMAGING_FRAMES) + 1, seed=0), RUMMAGING_FRAMES),
            (wandering_actions(1), WANDERING_FRAMES),
        ]
        pairs = []
        for episode, (actions, frames) in enumerate(plays):
            ours.reset(EpisodeId(task, episode))
            for step, action in enumerate(actions):
                ours.step(action)
                if step in frames:
                    theirs.restore(ours.snapshot())
                    pairs.append([list(env.observe().images.values()) for env in (ours, theirs)])
    return np.array(pairs).swapaxes(1, 2)


def world_pairs(name: str, task: str) -> np.ndarray:
    """As `picture_pairs`, at 256x256 too."""
    from world_speed import expert_episodes

    suites = [load_suite(name, tasks=task, image_size=(256, 256), renderer=each) for each in ("cpu", "gl")]
    ours, theirs = (suite.make_env(task) for suite in suites)
    (episode,) = expert_episodes(suites[0], ours, range(1))
    frames, pairs = np.linspace(0, episode.steps - 1, 7).astype(int), []
    ours.reset(episode.id)
    for step, action in enumerate(episode.trajectory.actions):
        ours.step(action)
        if step in frames:
            theirs.restore(ours.snapshot())
            pairs.append([list(env.observe().images.values()) for env in (ours, theirs)])
    return np.array(pairs).swapaxes(1, 2)


def psnr_db(pairs: np.ndarray) -> np.ndarray:
    """(frames, cameras), and 100 for equal pictures."""
    errors = np.square(pairs[:, :, 0].astype(float) - pairs[:, :, 1]).mean(axis=(2, 3, 4))
    return -10 * np.log10(np.maximum(errors / 255**2, 1e-10))


def feature_cosines() -> Callable[[np.ndarray], np.ndarray]:
    """A function from pairs to their mean cosines between DINOv2's tokens.

    Call it before anything imports MuJoCo: PyTorch's Triton crashes if OSMesa was loaded first.
    """
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()

    def cosines(pairs: np.ndarray) -> np.ndarray:
        pictures = pairs.reshape(-1, *pairs.shape[-3:])
        small = np.array([Image.fromarray(picture).resize((224, 224)) for picture in pictures]) / 255
        normalised = (small - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        with torch.no_grad():
            tokens = model(torch.tensor(normalised).permute(0, 3, 1, 2).float()).last_hidden_state
        return torch.cosine_similarity(tokens[::2], tokens[1::2], dim=-1).mean(dim=1).numpy()

    return cosines


def chosen_tasks(choices: list[str]) -> Iterator[tuple[str, int, str]]:
    from physics import MAIN_SUITES

    for choice in choices or MAIN_SUITES:
        suite = choice.partition(":")[0]
        names = [task.name for task in load_suite(suite).tasks]
        yield from ((suite, names.index(task.name), task.name) for task in load_suite(choice).tasks)


def save_sheet(pairs: np.ndarray, path: Path) -> None:
    """A column for each frame. For each camera: our picture, and 8 times its difference from OpenGL's."""
    differences = (128 + 8 * (pairs[:, :, 0].astype(int) - pairs[:, :, 1])).clip(0, 255).astype(np.uint8)
    columns = np.stack([pairs[:, :, 0], differences], axis=2).reshape(len(pairs), -1, *pairs.shape[-2:])
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.hstack(list(columns))).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*", help="by default all tasks of the four main suites")
    parser.add_argument("--no-features", action="store_true", help="skip the feature check")
    parser.add_argument("--save", type=Path, metavar="DIR", help="write each task's pictures and differences")
    arguments = parser.parse_args()
    cosines = None if arguments.no_features else feature_cosines()

    print("task               mean PSNR, front / wrist   worst frame   feature cosine")
    holds, all_psnr, all_cosines = True, [], []
    for suite, index, task in chosen_tasks(arguments.tasks):
        pairs = (picture_pairs if suite.startswith("libero") else world_pairs)(suite, task)
        psnr, cosine = psnr_db(pairs), cosines(pairs).mean() if cosines else np.nan
        front, wrist = psnr[:, 0].mean(), psnr[:, 1:].mean(axis=0).min()
        good = min(front, wrist) >= MEAN_PSNR_BOUND_DB and psnr.min() >= WORST_PSNR_BOUND_DB
        good &= not cosines or cosine >= COSINE_BOUND
        figures = f"{front:17.1f} / {wrist:4.1f} {psnr.min():13.1f} {cosine:16.4f}"
        print(f"{f'{suite}:{index}':18} {figures}", "" if good else "BROKEN", flush=True)
        holds &= good
        all_psnr.extend(psnr.ravel())
        all_cosines.append(cosine)
        if arguments.save:
            save_sheet(pairs, arguments.save / f"{suite}_{index}.png")
    print(
        f"{np.size(all_psnr)} pictures: mean PSNR {np.mean(all_psnr):.1f} dB, "
        f"worst {np.min(all_psnr):.1f} dB, feature cosine {np.mean(all_cosines):.4f}"
    )
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
