"""The command that repeats a run, quoted for a POSIX shell. It never holds a key."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robotrial.evaluation.run import Run

HIDDEN = "HIDDEN"

_FLAGS = {"latency_ms": "latency", "timeout_s": "timeout"}
_FOR_DOCTOR = (
    *("suite", "tasks", "policy", "preset", "checkpoint", "unnorm_key", "norm_mode", "max_steps"),
    *("timeout_s", "max_batch", "renderer", "physics", "robot", "language", "image_size", "depth", "unseen"),
)
_PASSWORD = re.compile(r"(?<=://)[^/\s]*@")
# A key may go by any name in an address, so only what is known to be harmless is kept.
_QUERY_VALUE = re.compile(
    r"([?&;](?!model=|(?:few_shot|max_tokens)=\d+\b)[^=&\s]*=|[?&](?=[^=&\s]+(?:&|$)))(?!(?:true|false)(?:&|$))[^&#\s]*",
    re.I,
)
_SECRET_SETTING = re.compile(r"^([\w.+-]*(?:api_?key|token|secret|password)\w*=).*", re.I | re.S)


@dataclass(frozen=True)
class Command:
    """`objects` were given in Python and have no name in a shell: their types, by the word left for each."""

    text: str
    objects: dict[str, str]

    @property
    def hides_something(self) -> bool:
        return HIDDEN in self.text


def without_secrets(text: str) -> str:
    """An address or a `name=value`, with whatever may be a key replaced."""
    if "://" in text:
        text = _QUERY_VALUE.sub(rf"\1{HIDDEN}", _PASSWORD.sub("", text))
    return _SECRET_SETTING.sub(rf"\1{HIDDEN}", text)


def repeat_command(run: Run, root: Path) -> Command | None:
    """It writes to a new folder, since the run's own would only be resumed. None if the call was not kept."""
    call = run.options.get("call")
    return call and _command(call["command"], call["arguments"] | {"out": f"{root}-again"}, run)


def doctor_command(run: Run) -> str:
    call = run.options.get("call") or {}
    given = call["arguments"] if call.get("command") == "eval" else {"suite": "SUITE", "policy": "POLICY"}
    return _command("doctor", {name: given[name] for name in _FOR_DOCTOR if name in given}, run).text


def _command(name: str, arguments: dict[str, Any], run: Run) -> Command:
    objects = {name.upper(): value["object"] for name, value in arguments.items() if isinstance(value, dict)}
    arguments = arguments | {word.lower(): word for word in objects}
    words = ["robotrial", name, *([_suite(arguments, run)] if "suite" in arguments else [])]
    overrides = arguments.pop("overrides", [])
    for option, value in arguments.items():
        words += _option(option, value)
    return Command(shlex.join([*words, *overrides]), objects)


def replay_prefix(root: Path) -> str:
    return shlex.join(["robotrial", "replay", str(root)])


def _suite(arguments: dict[str, Any], run: Run) -> str:
    suite, is_chosen = arguments.pop("suite"), arguments.pop("tasks", None) is not None
    return f"{suite_source(suite, run)}:{','.join(task.name for task in run.tasks)}" if is_chosen else suite


def suite_source(suite: str, run: Run) -> str:
    """SUITE, of the SUITE[:TASK,...] that gave `run`. A path or a `module:Class` has a colon of its own."""
    source, colon, tasks = suite.rpartition(":")
    if not colon or f":{tasks}" in run.settings["suite"]:
        return suite
    names, listed = {task.name.lower() for task in run.tasks}, tasks.lower().split(",")
    return source if all(it.strip() in names | {""} or it.strip().isdigit() for it in listed) else suite


def _option(name: str, value: Any) -> Iterator[str]:
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    if name == "image_size":
        value = "x".join(map(str, value))
    if isinstance(value, bool):
        yield from [flag] * value
        return
    for each in value if isinstance(value, list) else [value]:
        yield from (flag, str(each).removesuffix(".0") if isinstance(each, float) else str(each))
