"""Checking a call's arguments. Numbers come back as Python's own, since NumPy's cannot be saved."""

import os
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, get_args

from robotrial.core.errors import ConfigError, unknown_name

_MAX_WAIT_S = 86_400
_Count = TypeVar("_Count", int, int | None)


def read_count(name: str, count: _Count, least: int = 1) -> _Count:
    if count is None:
        return count
    if not isinstance(count, Integral) or count < least:
        raise ConfigError(f"{name} is {count!r}, but must be a whole number of at least {least}.")
    return int(count)


def read_timeout(timeout_s: float) -> float:
    if not (isinstance(timeout_s, Real) and 0 < timeout_s <= _MAX_WAIT_S):
        raise ConfigError(
            f"The timeout is {timeout_s!r}, but must be above 0 and up to {_MAX_WAIT_S} seconds."
        )
    return float(timeout_s)


def read_latency(latency_ms: float) -> float:
    most_ms = 1000 * _MAX_WAIT_S
    if not (isinstance(latency_ms, Real) and 0 <= latency_ms <= most_ms):
        raise ConfigError(f"The latency is {latency_ms!r}, but must be from 0 to {most_ms} milliseconds.")
    return float(latency_ms)


def read_path(name: str, path: str | PathLike[str]) -> Path:
    """In full, since loading a model may change the working folder."""
    if not isinstance(path, str | PathLike) or path == "":
        raise ConfigError(f"{name} is {path!r}, but must be a path.")
    return Path(path).expanduser().absolute()


def read_destination(name: str, path: str | PathLike[str]) -> Path:
    """A file to write. A place that will not do is refused now, and not after the work."""
    whole = read_path(name, path)
    folder = next(filter(os.path.lexists, whole.parents), whole)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        flag = f"--{name.replace('_', '-')}"
        raise ConfigError(f"{flag} is {path}, but nothing can be written in {folder}. Choose another place.")
    return whole


def check_choice(kind: str, choice: str, literal: Any) -> None:
    if choice not in get_args(literal):
        raise unknown_name(kind, choice, get_args(literal))
