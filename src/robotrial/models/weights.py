"""Choosing a StarVLA run's weights file, and checking any weights before a model is built for them."""

import pickle
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from robotrial.actions.checkpoint import STARVLA_STATISTICS
from robotrial.core.errors import ConfigError

WEIGHTS_SUFFIXES = (".pt", ".safetensors")
_NAMES_SHOWN = 3
_LAYOUT = f"A StarVLA run holds config.yaml, {STARVLA_STATISTICS} and checkpoints/NAME.pt or .safetensors."


def find_weights(ckpt_path: str | Path) -> Path:
    """The weights file that `ckpt_path` is, or the only one in that run or folder of checkpoints."""
    path = Path(ckpt_path).expanduser().absolute()  # Not resolved: a model cache links files out of the run.
    if not path.exists():
        raise ConfigError(f"There is no checkpoint {path}. Give a run's weights file, or its folder.")
    if path.is_dir():
        path = _only_weights_in(path)
    if path.suffix not in WEIGHTS_SUFFIXES:
        raise ConfigError(f"{path} is not named as weights are. {_LAYOUT}")
    run = path.parent.parent
    if missing := [name for name in ("config.yaml", STARVLA_STATISTICS) if not (run / name).is_file()]:
        raise ConfigError(f"{run} has no {' or '.join(missing)}, which {path.name} needs. {_LAYOUT}")
    return path


def _only_weights_in(folder: Path) -> Path:
    files = [file for inner in (".", "checkpoints", "final_model") for file in (folder / inner).glob("[!.]*")]
    found = sorted(file for file in files if file.suffix in WEIGHTS_SUFFIXES)
    if not found:
        raise ConfigError(f"{folder} has no weights. {_LAYOUT}")
    if len(found) > 1:
        names = ", ".join(file.relative_to(folder).as_posix() for file in found)
        raise ConfigError(f"{folder} has {len(found)} weights files. Give the path of one: {names}.")
    return found[0]


def name_weights(weights: Path, config_overrides: Sequence[str]) -> str:
    """`run/file@checksum`. Runs reuse file names, so the checksum covers the weights and their config."""
    run = weights.parent.parent
    return f"{run.resolve().name}/{weights.name}@{checksum((run / 'config.yaml', weights), config_overrides)}"


def checksum(files: Sequence[Path], settings: Sequence[str]) -> str:
    total = zlib.crc32("\n".join(settings).encode())
    for file in files:
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                total = zlib.crc32(block, total)
    return f"{total:08x}"


def check_weights(weights: Path) -> None:
    """Refuse a damaged file, or a pickle that would run code. Tensors are mapped, not read, so it is quick.

    StarVLA leaves `weights_only` to torch's default, which depends on its version and the environment.
    """
    import torch

    try:
        with weights.open("rb") as stream:
            if stream.read(64).startswith(b"version https://git-lfs"):
                raise ValueError("it is a Git LFS pointer, which `git lfs pull` replaces")
        if weights.suffix == ".safetensors":
            from safetensors import safe_open

            with safe_open(weights, framework="pt"):
                return
        if not zipfile.is_zipfile(weights):
            raise ValueError("it is not a whole archive, as torch.save writes")
        content = torch.load(str(weights), map_location="cpu", weights_only=True, mmap=True)
    except pickle.UnpicklingError as error:
        raise ConfigError(
            f"{weights} holds pickled objects other than tensors, and loading those can run any code. "
            "Save the model's state_dict() alone."
        ) from error
    except Exception as error:
        raise ConfigError(
            f"{weights} is cut short, damaged or unreadable: {error}. Copy it again from the training run."
        ) from error
    if not isinstance(content, dict) or not any(map(torch.is_tensor, content.values())):
        raise ConfigError(f"{weights} is not a map of names to tensors. Save the model's state_dict() alone.")


def misfits(error: RuntimeError) -> str | None:
    """A few of the tensors that torch could not load, or None if `error` is about something else.

    torch lists every missing or unexpected tensor in one line, and gives each misshapen one its own.
    """
    heading, *faults = str(error).splitlines() or [""]
    if "loading state_dict" not in heading:
        return None
    lines = [_first_few(fault.strip(" \t."), r'(?<="), ', ", ") for fault in faults]
    return _first_few("\n".join(lines), "\n", ". ") + "."


def _first_few(text: str, separator: str, joiner: str) -> str:
    items = re.split(separator, text)
    hidden = len(items) - _NAMES_SHOWN
    return joiner.join(items[:_NAMES_SHOWN]) + (f" and {hidden} more" if hidden > 0 else "")
