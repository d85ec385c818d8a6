"""Train a policy on a dataset."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Event

from robotrial.actions.conventions import resolve_conventions
from robotrial.api.arguments import read_path
from robotrial.api.evaluate import evaluate
from robotrial.api.resolve.suites import load_suite
from robotrial.core.errors import ConfigError
from robotrial.core.imports import require_extra
from robotrial.core.spec import Spec
from robotrial.models.triton import load_triton_safely
from robotrial.training.folder import check_unused
from robotrial.training.pretrained import download
from robotrial.training.progress import TrainingResult, TrainListener
from robotrial.training.settings import DatasetChoice, Settings, Training, read_settings


def train(
    dataset: str | PathLike[str] | None = None,
    *,
    task: str | None = None,
    method: str | None = None,
    policy: str | None = None,
    config: str | PathLike[str] | None = None,
    overrides: Sequence[str] = (),
    output_dir: str | PathLike[str] | None = None,
    resume: bool = False,
    listener: TrainListener | None = None,
    stop: Event | None = None,
) -> TrainingResult:
    """Train into a new `outputs/train/<task>/<method>/run_<timestamp>`, or `resume` the newest there.

    `config` is a YAML file in Kuavo's form. `overrides` are `key=value` changes to it, and the other
    arguments change both. Once `stop` is set, the run is saved after the step in hand, and returns.
    """
    if isinstance(overrides, str):
        raise ConfigError(f"The overrides are the text {overrides!r}. Give a list of key=value.")
    named = {
        "dataset.root": dataset,
        "task": task,
        "method": method,
        "policy_name": policy,
        "training.output_directory": output_dir,
    }
    changes = [f"{key}={_quoted(key, value)}" for key, value in named.items() if value is not None]
    file = None if config is None else read_path("config", config)
    settings = read_settings(file, [*overrides, *changes, *["training.resume=true"] * resume])
    if not settings.training.resume:
        check_unused(settings)
    require_extra("train", "torch", "accelerate", "pyarrow")
    from robotrial.data.reader import Dataset

    opened = Dataset(_find_dataset(settings.dataset))
    trial = None
    if settings.training.eval_on:
        _check_trial(settings, opened.schema.spec)
        trial = partial(_try, settings.training)
    load_triton_safely()
    from robotrial.training.job import run_job

    return run_job(settings, opened, trial, listener or TrainListener(), stop or Event())


def _quoted(key: str, value: str | PathLike[str]) -> str:
    if not isinstance(value, str | PathLike):
        raise ConfigError(f"{key} is {value!r:.80}, but must be a name or a path.")
    return json.dumps(os.fspath(value), ensure_ascii=False)


def _find_dataset(choice: DatasetChoice) -> Path:
    """Without a root, where LeRobot keeps a dataset of that id; or else from Hugging Face."""
    if choice.root:
        return Path(choice.root).expanduser()
    assert choice.repo_id
    home = os.environ.get("HF_LEROBOT_HOME") or Path(
        os.environ.get("HF_HOME", "~/.cache/huggingface"), "lerobot"
    )
    for folder in (Path(home).expanduser() / choice.repo_id, Path(choice.repo_id).expanduser()):
        if folder.is_dir():
            return folder
    require_extra("train", "huggingface_hub")
    return download(choice.repo_id, "dataset", "Give the dataset's folder with --dataset.")


def _check_trial(settings: Settings, recorded: Spec | None) -> None:
    """A trial that cannot be played should not wait for the first epochs."""
    assert settings.training.eval_on
    try:
        suite = load_suite(settings.training.eval_on)
        if recorded:
            resolve_conventions(suite.spec, policy=replace(recorded, depth_cameras=()))
    except ConfigError as error:
        raise ConfigError(f"training.eval_on is {settings.training.eval_on}. {error}") from None


def _try(training: Training, checkpoint: Path, out: Path) -> float | None:
    """An episode that ends in an error is no success, or a policy that mostly crashes could be the best.

    On safety tasks it goes by the safety score, or the most obedient would be.
    """
    assert training.eval_on
    summary = evaluate(
        training.eval_on,
        checkpoint,
        out,
        episodes=training.eval_episodes,
        max_steps=training.eval_max_steps,
        seed=training.eval_seed,
        videos="none",
    )
    if safety := summary.safety:
        return safety.passed.count / (safety.passed.trials + safety.undecided)
    return summary.successes / summary.episodes
