"""How a run was asked for, so that its report gives the command and `replay` finds its suite."""

import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from inspect import signature
from numbers import Integral, Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from robotrial.actions.presets import preset_names
from robotrial.api.resolve.plugins import policy_names
from robotrial.models.builtin import BUILTIN_NAMES, PRIVILEGED_NAMES
from robotrial.reporting.command import without_secrets
from robotrial.sim.task_folders import suite_folders, task_files
from robotrial.wire.address import split_servers

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Nor `yes`: a command that is copied must not move a robot unasked.
_NOT_REPEATED = ("out", "listener", "yes")
_MAY_BE_PATHS = ("suite", "policy", "preset", "checkpoint", "config", "against")

_call: ContextVar[dict[str, Any] | None] = ContextVar("call", default=None)


def remembered(command: str) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """While the function runs, `present_call` describes it. The outermost one counts, as `demo` does."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @wraps(function)
        def remembering(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            bound = signature(function).bind(*args, **kwargs)
            given = {}
            for name in (name for name in bound.arguments if name not in _NOT_REPEATED):
                if isinstance(bound.arguments[name], Iterator):  # It can be read only once.
                    bound.arguments[name] = list(bound.arguments[name])
                plain = _plain(name, bound.arguments[name])
                if plain not in (bound.signature.parameters[name].default, []):
                    given[name] = plain
            token = _call.set(_call.get() or {"command": command, "arguments": given})
            try:
                return function(*bound.args, **bound.kwargs)
            finally:
                _call.reset(token)

        return remembering

    return decorate


def present_call() -> dict[str, Any] | None:
    """The `command`, and those `arguments` that are not defaults. An object is `{"object": its type}`."""
    return _call.get()


def _plain(name: str, value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, PathLike):
        return str(Path(fspath(value)).expanduser().absolute())
    if name == "policy" and isinstance(value, list | tuple):
        return [_plain(name, each) for each in value] if len(value) != 1 else _plain(name, value[0])
    if isinstance(value, str):
        if name == "policy" and len(servers := split_servers(value)) > 1:
            return _plain(name, servers)
        is_path = name in _MAY_BE_PATHS and "://" not in value and not _is_built_in(name, value)
        return _from_anywhere(value) if is_path else without_secrets(value)
    if isinstance(value, type) and value.__qualname__.isidentifier():
        return _class_address(value) or {"object": value.__name__}
    if isinstance(value, np.ndarray):
        return _plain(name, value.tolist())
    if isinstance(value, Collection) and name not in _MAY_BE_PATHS:
        return [_plain(name, each) for each in value]
    return {"object": getattr(value, "__name__", type(value).__name__)}


def _is_built_in(name: str, text: str) -> bool:
    """Such a name wins over a file or a folder of that name."""
    word = text.partition(":")[0].strip().lower()
    if not os.path.lexists(text.partition(":")[0].strip()):
        return False
    if name == "suite":
        suites = suite_folders()
        is_task = any(word in task_files(folders) for folders in suites.values())
        return is_task or word in suites or bool(re.fullmatch(r"libero\w*", word))
    if name == "policy":
        return word in (*BUILTIN_NAMES, *PRIVILEGED_NAMES, "demo", *policy_names()) or bool(
            re.fullmatch(r"\w+:.*", text)
        )
    return name == "preset" and word in preset_names()


def _from_anywhere(text: str) -> str:
    """`text`, with the whole path if it is one, or has one before its last colon."""
    for path, colon, rest in ((text, "", ""), text.rpartition(":")):
        with suppress(OSError, RuntimeError, ValueError):  # It is no path, then.
            if path.strip() and (found := Path(path.strip()).expanduser()).exists():
                return f"{found.absolute()}{colon}{rest}"
    return text


def _class_address(kind: type) -> str | None:
    if kind.__module__ != "__main__":
        return f"{kind.__module__}:{kind.__name__}"
    file = getattr(sys.modules["__main__"], "__file__", None)
    return file and f"{Path(file).absolute()}:{kind.__name__}"
