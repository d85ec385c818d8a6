"""Find out why a policy scores badly."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from robotrial.actions.conventions import Conventions, resolve_conventions
from robotrial.actions.evidence import Evidence, UnsettledError
from robotrial.actions.presets import SUFFIXES, Preset, PresetSource, get_preset
from robotrial.api.arguments import read_count, read_timeout
from robotrial.api.entrants import Entrant, enter, with_depth_for
from robotrial.api.evaluate import at_size_of_policy, find_suite, plan_contest, worker_count
from robotrial.api.suites import fitted_to, listed_tasks
from robotrial.core.env import Language, PhysicsName, RendererName, Suite, TaskInfo
from robotrial.core.errors import ConfigError
from robotrial.diagnosis.examination import Examination, Patient
from robotrial.diagnosis.findings import Diagnosis, DoctorListener
from robotrial.evaluation.interleave import Contest
from robotrial.evaluation.pool import Pool
from robotrial.reporting.command import without_secrets
from robotrial.wire import runner


def doctor(
    suite: str | PathLike[str] | Suite,
    policy: object,
    out: str | PathLike[str] = "doctor.yaml",
    *,
    tasks: Sequence[str | int] | str | int = (),
    max_episodes: int = 500,
    max_steps: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    preset: PresetSource | None = None,
    checkpoint: str | PathLike[str] | None = None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
    timeout_s: float = 120.0,
    max_batch: int | None = None,
    renderer: RendererName = "cpu",
    physics: PhysicsName = "fast",
    robot: str | None = None,
    language: Language = "en",
    image_size: tuple[int, int] | None = None,
    depth: bool = False,
    unseen: bool = False,
    listener: DoctorListener | None = None,
) -> Diagnosis:
    """Check `policy` on `suite`, and try the usual mistakes in its conventions. Arguments are `evaluate`'s.

    If some change is confirmed to help, the preset with it is written to `out`, or beside it if that exists.
    The search starts nothing new once `max_episodes` are played.
    """
    max_episodes, max_steps = read_count("max_episodes", max_episodes), read_count("max_steps", max_steps)
    workers, max_batch = read_count("workers", workers), read_count("max_batch", max_batch)
    seed, timeout_s = read_count("seed", seed, least=0), read_timeout(timeout_s)
    file = _preset_file(out)
    world = {"robot": robot, "language": language, "image_size": image_size, "depth": depth, "unseen": unseen}
    suite, chosen = find_suite(
        suite, listed_tasks(tasks), seed=seed, physics=physics, renderer=renderer, **world
    )
    preset = None if preset is None else get_preset(preset)
    suite, chosen = fitted_to(preset, robot, suite, chosen)
    hints: dict[str, Any] = {"preset": preset, "unnorm_key": unnorm_key, "norm_mode": norm_mode}
    checkpoint = None if checkpoint is None else Path(checkpoint).expanduser()
    entering = partial(enter, policy, suite, timeout_s, max_batch, checkpoint=checkpoint, **hints)
    with _guessing(entering) as (entered, guesses):
        suite, entrant = at_size_of_policy(with_depth_for(entered.conventions.spec, suite), entered)
        contest = replace(plan_contest(suite, entrant, max_steps, max_batch), make_expert=entrant.make_expert)
        patient = _patient(entrant, contest, chosen, guesses)
        with closing(Pool(suite, worker_count(suite, entrant, workers))) as pool, _one_traceback():
            return Examination(patient, pool, listener or DoctorListener()).run(file, max_episodes)


@contextmanager
def _guessing(
    entering: Callable[..., AbstractContextManager[Entrant]],
) -> Iterator[tuple[Entrant, dict[str, str]]]:
    """Where `eval` asks for a preset, a key or a mode, start from a guess: episodes will tell."""
    guesses: dict[str, str] = {}
    with ExitStack() as stack:
        while True:
            try:
                entrant = stack.enter_context(entering(**guesses))
                break
            except UnsettledError as error:
                if not error.guess or error.option in guesses:
                    raise
                guesses[error.option] = error.guess
        yield entrant, guesses


@contextmanager
def _one_traceback() -> Iterator[None]:
    """A model that is loaded here may raise at each wrong guess, and the rest would bury the findings."""
    failures = count()

    def is_news(record: logging.LogRecord) -> bool:
        return not record.exc_info or next(failures) == 0

    runner.logger.addFilter(is_news)
    try:
        yield
    finally:
        runner.logger.removeFilter(is_news)


def _preset_file(out: str | PathLike[str]) -> Path:
    """Checked now, since the search may take an hour. Loading a model may change the working folder."""
    file = Path(out).expanduser().absolute()
    if file.suffix.lower() not in SUFFIXES:
        raise ConfigError(f"--out is {out}, but names the preset to write. End it in .yaml.")
    folder = next(each for each in file.parents if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ConfigError(f"--out is {out}, but nothing can be written in {folder}. Choose another place.")
    return file


def _patient(
    entrant: Entrant, contest: Contest, tasks: Sequence[TaskInfo], guesses: Mapping[str, str]
) -> Patient:
    told = entrant.settled_by
    evidence = Evidence(told.get("greeting"), told.get("dialect"), told.get("checkpoint"))
    # The preset must hold the key and the mode itself, so that it is all that `eval` needs.
    known = {**told, "checkpoint": evidence.checkpoint, "unnorm_key": None, "norm_mode": None}

    def settle(preset: Preset) -> Conventions:
        return resolve_conventions(contest.suite.spec, **{**known, "preset": preset})

    keys = dict.fromkeys(key for offered in evidence.offered_keys.values() for key in offered)
    name = entrant.name + (f" at {without_secrets(entrant.address)}" if entrant.address else "")
    return Patient(name, contest, tasks, settle, evidence.checkpoint, [*keys], guesses)
