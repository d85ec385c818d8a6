"""Pictures of a task and of its twin, before and after the expert, and videos of the expert."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import DEFAULT_VARIANT, EpisodeId
from robotrial.core.errors import RobotrialError, StorageError
from robotrial.core.files import saving, storage_errors
from robotrial.core.spec import Spec
from robotrial.evaluation.rollout import play, rollout
from robotrial.evaluation.videos import frames, write_video
from robotrial.sim.suite import WorldSuite
from robotrial.sim.task_file import read_task
from robotrial.sim.task_folders import Entry

_SHOWN = {"task": DEFAULT_VARIANT, "twin": "twin"}
_FILES = [f"{stem}{ending}" for stem in _SHOWN for ending in ("_start.png", "_end.png", ".mp4")]


def previews_of(root: Path, task: str) -> list[Path]:
    """Those that exist."""
    return [file for name in _FILES if (file := _folder(root, task) / name).exists()]


def remove_previews(root: Path, task: str) -> None:
    for file in previews_of(root, task):
        with storage_errors(file):
            file.unlink()


def draw_previews(entry: Entry) -> str | None:
    """Of the task as it runs, with the user's edits. Returns why not, if they cannot be drawn."""
    try:
        task = read_task(entry)
        suite = WorldSuite("previews", {entry.name: task}, allows_bad_starts=True)
        for stem, variant in _SHOWN.items():
            if variant in task.variants:
                _draw(suite, EpisodeId(entry.name, 0, variant), _folder(entry.file.parent, entry.name) / stem)
    except StorageError:
        raise
    except RobotrialError as error:
        return str(error)
    return None


def _folder(root: Path, task: str) -> Path:
    return root / "previews" / task


def _draw(suite: WorldSuite, episode: EpisodeId, stem: Path) -> None:
    env = suite.make_env(episode.task, episode.variant)
    conventions = resolve_conventions(suite.spec, policy=Spec(suite.spec.action))
    played = play(rollout(env, episode, conventions, env.task.max_steps), suite.make_expert(env))
    if not (trajectory := played.trajectory):
        raise RobotrialError(played.error)
    ends: dict[str, np.ndarray] = {}

    def pictures() -> Iterator[np.ndarray]:
        for picture in frames(
            env, trajectory, env.world.scene.robot.all_cameras[: len(suite.spec.cameras) + 1]
        ):
            ends.setdefault("start", picture)
            ends["end"] = picture
            yield picture

    with saving(stem.with_suffix(".mp4")) as scratch:
        write_video(scratch, pictures(), suite.spec.action.control_hz, lambda: None)
    for moment, picture in ends.items():
        with saving(stem.with_name(f"{stem.name}_{moment}.png")) as scratch:
            Image.fromarray(picture).save(scratch)
