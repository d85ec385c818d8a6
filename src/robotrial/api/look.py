"""See a task, and check it, before anything is trained or scored on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import msgspec
from PIL import Image

from robotrial.actions.conventions import resolve_conventions
from robotrial.api.arguments import check_choice, read_count, read_destination, read_path
from robotrial.api.resolve.suites import load_world_suite
from robotrial.core.env import Language, RendererName
from robotrial.core.episode import EpisodeId, Event, Outcome, Trajectory
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.files import saving
from robotrial.core.spec import Spec
from robotrial.core.workers import map_in_order
from robotrial.demonstrations.modes import ExecutionMode, Mode, fault_in, modes_of, player_for, variant_for
from robotrial.evaluation.machine import default_workers
from robotrial.evaluation.rollout import play, rollout
from robotrial.evaluation.videos import frames, write_video
from robotrial.sim.env import WorldEnv
from robotrial.sim.start_checks import Finding, check_start
from robotrial.sim.suite import WorldSuite

FORMAT = 1
_RECORD = "look.json"


@dataclass(frozen=True)
class Start:
    """One episode: what is wrong with its start, and how the expert fared, if it played.

    `fault` says why the expert's run does not show what it should.
    """

    episode: int
    instruction: str
    findings: tuple[Finding, ...]
    expert: Outcome | None = None
    steps: int = 0
    fault: str | None = None
    events: tuple[Event, ...] = ()

    @property
    def passed(self) -> bool:
        return not (self.findings or self.fault)


@dataclass(frozen=True)
class Look:
    task: str
    folder: Path
    starts: tuple[Start, ...]
    mode: Mode = None

    @property
    def passed(self) -> bool:
        return all(start.passed for start in self.starts)


class _Job(NamedTuple):
    suite: WorldSuite
    task: str
    mode: Mode
    folder: Path


def look(
    tasks: Iterable[str | PathLike[str]] | str | PathLike[str],
    save_dir: str | PathLike[str],
    *,
    skip_skills: bool = False,
    execution_mode: ExecutionMode | None = None,
    episodes: int = 1,
    first_episode: int = 0,
    seed: int = 0,
    robot: str | None = None,
    language: Language = "en",
    image_size: tuple[int, int] | None = None,
    renderer: RendererName = "cpu",
    workers: int | None = None,
    on_look: Callable[[Look], None] = lambda _: None,
) -> list[Look]:
    """Check each task's first `episodes`, and save pictures and the expert's video under `save_dir`/TASK.

    Tasks are named as for `load_suite`. The first episode with a fault is shown, or else the first.
    A harmful task is refused unless `execution_mode` says otherwise. A twin is always checked, in TASK.twin.
    Each of the `workers` takes whole tasks.
    """
    if execution_mode is not None:
        check_choice("execution mode", execution_mode, ExecutionMode)
    first_episode, seed = read_count("first_episode", first_episode, 0), read_count("seed", seed, 0)
    numbers = range(first_episode, first_episode + read_count("episodes", episodes))
    chosen: dict[str, WorldSuite] = {}
    for name in [tasks] if isinstance(tasks, str | PathLike) else tasks:
        suite = load_world_suite(
            name, seed=seed, renderer=renderer, robot=robot, language=language, image_size=image_size
        )
        for task, definition in suite.definitions.items():
            if chosen.setdefault(task, suite).definitions[task] != definition:
                raise ConfigError(f"Two different tasks are called {task}. Look at one at a time.")
    if not chosen:
        raise ConfigError("There is no task to look at. Name one or more.")
    definitions = {task: suite.definitions[task] for task, suite in chosen.items()}
    root, workers = read_path("save_dir", save_dir), read_count("workers", workers)
    modes: dict[str, list[Mode]] = defaultdict(list)
    for task, mode in modes_of(definitions, execution_mode):
        modes[task].append(mode)
    jobs = []
    for task, asked in modes.items():
        alone = replace(chosen[task], definitions={task: definitions[task]}, allows_bad_starts=True)
        has_twin = "twin" in definitions[task].variants
        for mode in asked if "twin" in asked or not has_twin else [*asked, "twin"]:
            folder = _free_folder(root / (f"{task}.twin" if mode == "twin" else task))
            read_destination("save_dir", folder)
            jobs.append(_Job(alone, task, mode, folder))
    workers = workers or default_workers(max(job.suite.worker_memory_bytes for job in jobs))
    looks = []
    with closing(map_in_order(partial(_look_at, numbers, skip_skills), jobs, workers, _lost)) as done:
        for each in done:
            looks.append(each)
            on_look(each)
    return looks


def _lost(job: _Job, reason: str) -> Look:
    raise RobotrialError(f"The look at {job.task} did not finish. {reason}")


def _free_folder(folder: Path) -> Path:
    """Only an earlier look is ever replaced."""
    if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not (folder / _RECORD).exists()):
        raise ConfigError(f"{folder} holds something other than an earlier look. Choose another --save-dir.")
    return folder


def _look_at(numbers: range, skip_skills: bool, job: _Job) -> Look:
    suite, task, mode, folder = job
    variant = variant_for(suite.definitions[task], mode, 0)
    env = suite.make_env(task, variant)
    conventions = resolve_conventions(suite.spec, policy=Spec(suite.spec.action))
    starts: list[Start] = []
    shown: Start | None = None
    trajectory: Trajectory | None = None
    for number in numbers:
        episode = EpisodeId(task, number, variant)
        findings = tuple(check_start(env, episode))
        start, played = Start(number, env.instruction, findings), None
        if env.task.expert and not skip_skills:
            run = play(rollout(env, episode, conventions, env.task.max_steps), player_for(env, mode))
            start = replace(start, expert=run.outcome, steps=run.steps, events=run.events)
            start, played = replace(start, fault=fault_in(run, mode)), run.trajectory
        starts.append(start)
        if shown is None or (shown.passed and not start.passed):
            shown, trajectory = start, played
    assert shown
    record = {
        "format": FORMAT,
        "task": task,
        "execution_mode": mode,
        "seed": suite.seed,
        "shown_episode": shown.episode,
        "episodes": starts,
    }
    with saving(folder / _RECORD) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    _save_pictures(env, EpisodeId(task, shown.episode, variant), folder)
    (folder / "expert.mp4").unlink(missing_ok=True)  # An earlier look's would pass for this one's.
    if trajectory:
        with saving(folder / "expert.mp4") as scratch:
            pictures = frames(
                env, trajectory, env.world.scene.robot.all_cameras[: len(suite.spec.cameras) + 1]
            )
            write_video(scratch, pictures, suite.spec.action.control_hz, lambda: None)
    return Look(task, folder, tuple(starts), mode)


def _save_pictures(env: WorldEnv, episode: EpisodeId, folder: Path) -> None:
    env.reset(episode)
    for camera, picture in env.observe(env.world.scene.robot.all_cameras).images.items():
        with saving(folder / f"{camera}.png") as scratch:
            Image.fromarray(picture).save(scratch)
