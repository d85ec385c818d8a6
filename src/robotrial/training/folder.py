"""A run's folder, in Kuavo's layout: `run_<timestamp>/epoch<N>` and `epochbest`."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from robotrial.core.changes import changes
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import replacing
from robotrial.data.durable import sync
from robotrial.data.info import read_json, to_json
from robotrial.training.settings import WITHOUT_EFFECT, Settings

FORMAT = 1
SETTINGS = "train.json"

_SCRATCH = ".scratch"
_MAY_CHANGE = {
    *("task", "method", "timestamp", "dataset.root", "dataset.repo_id", "dataset.cache_gb"),
    *(f"training.{name}" for name in ("max_epoch", "max_training_step", "max_minutes", "output_directory")),
    *(f"training.{name}" for name in ("device", "save_freq_epoch", "log_freq", "resume", "resume_timestamp")),
    *(f"training.{name}" for name in WITHOUT_EFFECT),
}


def run_to_resume(settings: Settings) -> Path:
    """The one that is named, or else the last by timestamp."""
    parent, named = settings.runs_folder, settings.training.resume_timestamp
    runs = {file.parent.name: file.parent for file in sorted(parent.glob(f"run_*/{SETTINGS}"))}
    if not runs:
        raise ConfigError(
            f"{parent} has no run of robotrial's to resume. To go on from a LeRobot checkpoint, "
            "give it as policy.pretrained_path instead."
        )
    if named is None:
        return runs[max(runs)]
    name = f"run_{named.removeprefix('run_')}"
    if name not in runs:
        raise unknown_name(f"run in {parent} called", name, runs)
    return runs[name]


def check_unused(settings: Settings) -> None:
    if settings.timestamp is not None and (run := _named_run(settings, settings.timestamp)).exists():
        raise ConfigError(f"{run} exists. Pass --resume to go on with it, or give another timestamp.")


def make_run(settings: Settings, facts: Mapping[str, Any]) -> Path:
    """A new folder. `facts` are JSON values that a resumed run must share, besides its settings."""
    settings.runs_folder.mkdir(parents=True, exist_ok=True)
    for seconds in count():
        check_unused(settings)
        now = (datetime.now() + timedelta(seconds=seconds)).strftime("%Y%m%d_%H%M%S")
        run = _named_run(settings, settings.timestamp or now)
        with suppress(FileExistsError):
            run.mkdir()
            break
    with replacing(run / SETTINGS) as scratch:
        scratch.write_bytes(to_json(_described(settings, facts)))
    return run


def check_unchanged(run: Path, settings: Settings, facts: Mapping[str, Any]) -> None:
    then = read_json(run / SETTINGS, dict[str, Any])
    lines = [
        f"  {key} was {was!s:.100}, and is now {now!s:.100}"
        for path, was, now in changes(then, _described(settings, facts))
        if (key := ".".join(path)) not in _MAY_CHANGE
    ]
    if lines:
        raise ConfigError(
            "\n".join([f"{run} cannot be resumed:", *lines, "Give the same settings, or start a new run."])
        )


@contextmanager
def holding(run: Path) -> Iterator[None]:
    """Keep other jobs out of the run. What a killed one left half written is removed."""
    lock = FileLock(run / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ConfigError(f"Another job is training in {run}. Wait for it, or stop it.") from None
    try:
        shutil.rmtree(run / _SCRATCH, ignore_errors=True)
        yield
    finally:
        shutil.rmtree(run / _SCRATCH, ignore_errors=True)
        lock.release()


@contextmanager
def publishing(run: Path, name: str) -> Iterator[Path]:
    """Yield an empty folder, whose files then appear in `run / name`, each one whole.

    A new folder appears all at once. One that exists cannot be swapped in one move, so its files are, and
    it holds a model that loads at every moment.
    """
    scratch, target = run / _SCRATCH, run / name
    scratch.mkdir()
    yield scratch
    files = [file for file in scratch.rglob("*") if file.is_file()]
    for file in files:
        sync(file)
    if not target.exists():
        scratch.rename(target)
        return
    for file in files:
        (place := target / file.relative_to(scratch)).parent.mkdir(parents=True, exist_ok=True)
        file.replace(place)
    shutil.rmtree(scratch)


def _named_run(settings: Settings, timestamp: str) -> Path:
    return settings.runs_folder / f"run_{timestamp.removeprefix('run_')}"


def _described(settings: Settings, facts: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in vars(settings).items() if value is not None}
    return {"format": FORMAT, **given, **facts}
