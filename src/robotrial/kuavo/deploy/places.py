"""Where Kuavo keeps a run's checkpoints and its results, from the working folder."""

import json
from contextlib import suppress
from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.kuavo.deploy.config import InferenceSection

_MAX_NAMES_SHOWN = 20


def find_epoch(inference: InferenceSection) -> Path:
    """The folder of weights. A wrong name is an error that lists those that exist."""
    if inference.checkpoint_run_dir:
        run = Path(inference.checkpoint_run_dir).expanduser().absolute()
        if not run.is_dir():
            raise _not_found("checkpoint_run_dir", run.parent, run.name)
    else:
        run = Path("outputs", "train").absolute()
        for key in ("task", "method", "timestamp"):
            name = getattr(inference, key)
            # Flat files leave out the prefix of a run's folder.
            spellings = [name, f"run_{name}"] if name and key == "timestamp" else [name] if name else []
            if not (found := [run / each for each in spellings if (run / each).is_dir()]):
                raise _not_found(key, run, name)
            run = found[0]
    if not (epoch := run / _epoch_name(inference)).is_dir():
        raise _not_found("epoch", run, epoch.name, "epoch")
    return epoch


def results_folder(inference: InferenceSection) -> Path:
    if inference.checkpoint_run_dir:
        return (
            Path(inference.checkpoint_run_dir).expanduser().absolute()
            / "eval_output"
            / _epoch_name(inference)
        )
    parts = filter(None, (inference.task, inference.method, inference.timestamp))
    return Path("outputs", "eval", *parts, _epoch_name(inference)).absolute()


def apart_from_others(folder: Path, simulator: str) -> Path:
    """`folder`; or one beside it, if it holds the results of another simulator or of Kuavo's own script."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if json.loads((folder / "run.json").read_text("utf-8-sig"))["settings"]["simulator"] != simulator:
            return folder.with_name(f"{folder.name}-{simulator}")
    is_kuavos = any(folder.glob("*.log")) and not (folder / "run.json").exists()
    return folder.with_name(f"{folder.name}-{simulator}") if is_kuavos else folder


def _epoch_name(inference: InferenceSection) -> str:
    return f"epoch{inference.epoch.lower()}"


def _not_found(key: str, folder: Path, name: str | None, prefix: str = "") -> ConfigError:
    names = [each.name.removeprefix(prefix) for each in folder.glob(f"{prefix}*") if each.is_dir()]
    newest = sorted(names, key=lambda name: (len(name), name))[-_MAX_NAMES_SHOWN:]
    problem = f"there is no folder {folder / name}" if name else "it is not set"
    remedy = (
        f"Choose from: {', '.join(newest)}."
        if names
        else f"Nothing was trained in {folder}. Run this where `train` was run, or pass --policy."
    )
    return ConfigError(f"inference.{key}: {problem}. {remedy}")
