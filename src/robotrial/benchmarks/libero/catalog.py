"""The suites and their tasks, read from LIBERO's files.

`libero.libero.benchmark` is not imported, because in a checkout it loads torch.
"""

import re
import runpy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from robotrial.benchmarks.libero.conventions import DEFAULT_EPISODES, MAX_STEPS
from robotrial.benchmarks.libero.installation import installation, is_installed
from robotrial.benchmarks.libero.start_states import read_start_states
from robotrial.core.env import TaskInfo
from robotrial.core.errors import ConfigError, unknown_name

_PRO_BASES = ("libero_spatial", "libero_object", "libero_goal", "libero_10")
_PRO_SUFFIXES = ("_lan", "_object", "_swap", "_task")
_BASE_SUITES = {name: name for name in MAX_STEPS} | {
    base + suffix: base for base in _PRO_BASES for suffix in _PRO_SUFFIXES
}


@dataclass(frozen=True)
class TaskFiles:
    name: str
    definition: Path
    start_states: Path


def suite_names() -> list[str]:
    """The suites whose files are all installed. Without LIBERO, those that the `libero` extra would bring."""
    if not is_installed():
        return list(_BASE_SUITES)
    return [name for name in _BASE_SUITES if _is_complete(name)]


def check_suite(name: str) -> None:
    if name not in _BASE_SUITES:
        raise unknown_name("LIBERO suite", name, suite_names())
    if not _is_complete(name):
        raise ConfigError(
            f"The LIBERO in {installation().code} lacks task files or start states of {name!r}. "
            f"Its complete suites are: {', '.join(suite_names()) or 'none'}."
        )


def base_suite(name: str) -> str:
    """The standard suite that a LIBERO-PRO suite varies; a standard suite is its own."""
    return _BASE_SUITES[name]


def rewrites_instructions(suite: str) -> bool:
    """These suites change the wording inside each task file, and keep the file's old name."""
    return suite.endswith(("_lan", "_task"))


@cache
def task_files(suite: str) -> dict[str, TaskFiles]:
    """By task name, in LIBERO's order."""
    folders = installation()
    files = {}
    for name in _task_names().get(suite, ()):
        states = folders.start_states / suite / f"{name}.pruned_init"
        converted = states.with_name(f"{states.name}.npz")
        definition = folders.task_files / suite / f"{name}.bddl"
        files[name] = TaskFiles(name, definition, converted if converted.is_file() else states)
    return files


@cache
def describe(suite: str, task: str) -> TaskInfo:
    files = task_files(suite)[task]
    stored = len(read_start_states(files.start_states))
    instruction = _written_instruction(files) if rewrites_instructions(suite) else _named_instruction(task)
    return TaskInfo(task, instruction, MAX_STEPS[base_suite(suite)], min(DEFAULT_EPISODES, stored), stored)


@cache
def _task_names() -> dict[str, list[str]]:
    table = installation().code / "benchmark" / "libero_suite_task_map.py"
    return runpy.run_path(str(table))["libero_task_map"]


def _is_complete(suite: str) -> bool:
    files = task_files(suite).values()
    return bool(files) and all(task.definition.is_file() and task.start_states.is_file() for task in files)


def _named_instruction(task: str) -> str:
    """LIBERO's `task.language`, which policies are trained and evaluated with."""
    return re.sub(r"^[A-Z_]*SCENE\d+_", "", task).replace("_", " ")


def _written_instruction(files: TaskFiles) -> str:
    """LIBERO's `env.language_instruction`: the task file's own words, in lower case."""
    found = re.search(r"\(:language\s([^()]+)\)", files.definition.read_text(encoding="utf-8").lower())
    if not found:
        raise ConfigError(f"{files.definition} has no `(:language ...)`. Restore it from LIBERO.")
    return " ".join(found[1].split())
