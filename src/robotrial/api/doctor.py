"""Find out why a policy scores badly."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from itertools import count
from os import PathLike
from pathlib import Path

from robotrial.actions.conventions import Conventions, resolve_conventions
from robotrial.actions.evidence import Evidence, UnsettledError
from robotrial.actions.presets import SUFFIXES, Preset, PresetSource
from robotrial.api.arguments import read_count, read_destination
from robotrial.api.resolve.entrants import Entrant, enter
from robotrial.api.resolve.suites import find_suite
from robotrial.api.running.manner import Manner, read_hints
from robotrial.api.running.playing import drawn_for, plan_contest, worker_count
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
    max_episodes, file = read_count("max_episodes", max_episodes), _preset_file(out)
    hints = read_hints(preset, checkpoint, unnorm_key, norm_mode)
    manner = Manner(max_steps, timeout_s, "none", hints, workers, max_batch)
    world = {"robot": robot, "language": language, "image_size": image_size, "depth": depth, "unseen": unseen}
    suite, chosen = find_suite(
        suite, tasks, hints["preset"], seed=seed, physics=physics, renderer=renderer, **world
    )
    entering = partial(enter, policy, suite, manner.timeout_s, manner.max_batch, **hints)
    with _guessing(entering) as (entered, guesses):
        suite, entrant = drawn_for(suite, entered)
        contest = plan_contest(suite, entrant, manner)
        patient = _patient(entrant, contest, chosen, guesses)
        with closing(Pool(suite, worker_count(suite, entrant, manner.workers))) as pool, _one_traceback():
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
    """Checked now, since the search may take an hour."""
    file = read_destination("out", out)
    if file.suffix.lower() not in SUFFIXES:
        raise ConfigError(f"--out is {out}, but names the preset to write. End it in .yaml.")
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
