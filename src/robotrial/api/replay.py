"""Draw an episode again."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from robotrial.api.arguments import read_count, read_destination
from robotrial.api.resolve.suites import load_suite
from robotrial.core.env import SimulatedEnv, Suite, make_env_for
from robotrial.core.episode import DEFAULT_VARIANT, Episode, EpisodeId, Trajectory
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import saving
from robotrial.core.watching import Viewable
from robotrial.evaluation.folder import RunRecord, load_trajectory, read_run
from robotrial.evaluation.run import PlannedTask, Run
from robotrial.evaluation.videos import frames, moments, write_video
from robotrial.reporting.command import HIDDEN, suite_source
from robotrial.reporting.rows import replay_path

logger = logging.getLogger(__name__)

_MAX_VIDEO_WIDTH = 16_384  # The encoder's.


def replay(
    run: str | PathLike[str],
    task: str | int,
    episode: int,
    *,
    variant: str = DEFAULT_VARIANT,
    camera: str | Sequence[str] = (),
    image_size: tuple[int, int] | None = None,
    out: str | PathLike[str] | None = None,
    suite: str | PathLike[str] | Suite | None = None,
) -> Path:
    """Draw an episode of the folder `run` again, and return the video's path. No policy is needed.

    `task` is a name, or an index among the run's tasks. Several cameras go side by side, each at the (H, W)
    `image_size`. `suite` is for one that has moved, or was an object. A change since the run is logged.
    """
    record = read_run(run)
    if record.run.settings.get("simulator", "builtin") != "builtin":
        raise ConfigError(
            f"{record.root} was played in real time, so it cannot be drawn again. See its videos."
        )
    planned = _find_task(record.run, str(task))
    played = _find_episode(record, planned, read_count("episode", episode, least=0), variant.strip().lower())
    size = image_size and replace(record.run.env_spec, image_size=image_size).image_size
    listed = [camera] if isinstance(camera, str) else camera
    cameras = [*dict.fromkeys(name.strip() for each in listed for name in each.split(",") if name.strip())]
    tags = [*cameras, *(["{}x{}".format(*size)] if size else [])]
    path = replay_path(record.paths, played, *tags) if out is None else read_destination("out", out)
    if path.suffix.lower() != ".mp4" or path.is_dir():
        raise ConfigError(f"--out is {out}. Give the name of a file that ends in .mp4.")
    trajectory = _trajectory(record, played)
    if suite is None or isinstance(suite, str | PathLike):
        suite = _load_suite(record.run, planned.name, suite)
    changes = [*_changes(record.run, planned, suite)]
    with closing(make_env_for(suite, played.id)) as env:
        env.reset(played.id)
        if env.snapshot().shape != trajectory.snapshots.shape[1:]:
            raise ConfigError(
                f"The saved states do not fit {planned.name}: {'; '.join(changes) or 'it is another task'}. "
                "Go back to what the run used, or play the run again."
            )
        if changes:
            logger.warning("Since the run, %s. The video may differ from what happened.", "; ".join(changes))
        pictures = _pictures(env, trajectory, suite, cameras, size)
        with saving(path) as scratch:
            write_video(scratch, pictures, record.run.env_spec.action.control_hz, lambda: None)
    return path


def _find_task(run: Run, wanted: str) -> PlannedTask:
    spellings = {str(index): task for index, task in enumerate(run.tasks)}
    spellings |= {task.name.lower(): task for task in run.tasks}
    if not (task := spellings.get(wanted.strip().lower())):
        indexes = f"an index from 0 to {len(run.tasks) - 1}"
        raise unknown_name("task in this run called", wanted, [indexes, *(task.name for task in run.tasks)])
    return task


def _find_episode(record: RunRecord, task: PlannedTask, number: int, variant: str) -> Episode:
    if variant not in task.variants:
        raise unknown_name(f"variant of {task.name} called", variant, task.variants)
    if number not in task.numbers:
        raise ConfigError(
            f"{task.name} has no episode {number}. Choose one from {task.numbers[0]} to {task.numbers[-1]}."
        )
    if not (episode := record.episodes.get(EpisodeId(task.name, number, variant))):
        raise ConfigError(f"Episode {number} of {task.name} has not been played. Let the run finish first.")
    return episode


def _trajectory(record: RunRecord, episode: Episode) -> Trajectory:
    path = record.paths.trajectory(episode.id)
    trajectory = load_trajectory(path, "Restore it") if path.exists() or not episode.error else None
    if trajectory is None or not len(trajectory.snapshots):
        raise ConfigError(f"{episode.id} left nothing to draw. Its error was: {episode.error}")
    return trajectory


def _load_suite(run: Run, task: str, source: str | PathLike[str] | None) -> Suite:
    """As the run had it, but for the task alone, and drawn by the renderer that works everywhere."""
    call = run.options.get("call") or {"command": None, "arguments": {}}
    given = call["arguments"]
    try:
        if source is None and call["command"] == "deploy":
            return _deployed_suite(given.get("config"), given.get("overrides", []), run.tasks[0].instruction)
        if source is None:
            named = given.get("suite")
            source = suite_source(named, run) if isinstance(named, str) else str(run.settings["suite"])
        world = {name: given[name] for name in ("robot", "language", "unseen") if name in given}
        return load_suite(
            source, tasks=task, seed=run.settings["seed"], physics=run.settings["physics"], **world
        )
    except ConfigError as error:
        raise ConfigError(
            f"Cannot load the run's suite. {error} If it has moved, give it as --suite."
        ) from None


def _deployed_suite(config: str | None, overrides: Sequence[str], instruction: str) -> Suite:
    """An `instruction` that is not the config's or the task's is the one that the policy was taught."""
    from robotrial.api.deploying.tasks import builtin_suite
    from robotrial.kuavo.deploy.config_file import read_deploy_config

    kept = [override for override in overrides if HIDDEN not in override]
    settings = read_deploy_config(Path(config) if config else None, kept)
    suite = builtin_suite(settings, taught=None)
    return suite if suite.tasks[0].instruction == instruction else builtin_suite(settings, instruction)


def _changes(run: Run, task: PlannedTask, suite: Suite) -> Iterator[str]:
    if not (now := next((each for each in suite.tasks if each.name == task.name), None)):
        raise unknown_name(f"{suite.name} task", task.name, (each.name for each in suite.tasks))
    if (now.digest, now.instruction) != (task.digest, task.instruction):
        yield "the task has been changed"
    for name, version in suite.versions.items():
        if name != "renderer" and run.versions.get(name) != version:
            yield f"the simulator has changed ({name} was {run.versions.get(name)}, and is {version})"


def _pictures(
    env: SimulatedEnv, trajectory: Trajectory, suite: Suite, cameras: list[str], size: tuple[int, int] | None
) -> Iterator[np.ndarray]:
    known = env.all_cameras if isinstance(env, Viewable) else suite.spec.cameras
    if unknown := [camera for camera in cameras if camera not in known]:
        raise unknown_name("camera", unknown[0], known)
    if not (cameras := cameras or [*suite.spec.cameras]):
        raise ConfigError(f"{suite.name} has no camera, so there is nothing to draw.")
    if size is None and set(cameras) <= set(suite.spec.cameras):
        return frames(env, trajectory, cameras)
    if not (isinstance(env, Viewable) and (size := size or suite.spec.image_size)):
        raise ConfigError(f"{suite.name} is drawn at one size only. Leave out --image-size.")
    if len(cameras) * size[1] > _MAX_VIDEO_WIDTH:
        raise ConfigError(
            f"A video is at most {_MAX_VIDEO_WIDTH} wide. Give fewer cameras, or a smaller size."
        )
    draw = env.viewer(size)
    return (np.hstack([*map(draw, cameras)]) for _ in moments(env, trajectory))
