"""Where task files lie. A suite is a folder, and a task is named after its file.

The one exception is `task_config.json`, which holds many tasks by name.

The user's folder has the layout of ours, SUITE/TASK.yaml, and adds to it. Nothing here loads MuJoCo.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited

FORMAT = 1
CONFIG_NAME = "task_config.json"
MAX_CONFIG_BYTES = 64 << 20
SUFFIXES = (".yaml", ".yml", ".json")
_TASK_NAME = re.compile(r'(?![. ])[^\\/:*?"<>|\0-\x1f]{1,200}')
_BUILT_IN = Path(__file__).parent / "tasks"


@dataclass(frozen=True, eq=False)
class Entry:
    """One task of a `task_config.json`, as plain data."""

    file: Path
    name: str
    data: Any

    def __str__(self) -> str:
        return f"{self.name} in {self.file}"


def user_folder() -> Path:
    if not (named := os.environ.get("ROBOTRIAL_TASKS")):
        return user_data_path("robotrial", appauthor=False) / "tasks"
    if not (folder := Path(named).expanduser()).is_dir():
        raise ConfigError(
            f"ROBOTRIAL_TASKS is {named}, which is no folder. Name one that holds SUITE/TASK.yaml."
        )
    return folder


def suite_folders() -> dict[str, list[Path]]:
    """Each named suite's folders, ours first."""
    suites: dict[str, list[Path]] = {}
    for root in (_BUILT_IN, user_folder()):
        for folder in sorted(root.glob("[!._]*")):
            if folder.is_dir():
                suites.setdefault(folder.name.lower(), []).append(folder)
    return suites


def task_files(places: Iterable[Path]) -> dict[str, Path | Entry]:
    """The tasks in these folders or files, by name."""
    found: dict[str, Path | Entry] = {}
    for place in places:
        for file in sorted(place.glob("[!.]*")) if place.is_dir() else [place]:
            for name, source in _tasks_in(file).items():
                if found.setdefault(name.lower(), source) != source:
                    raise ConfigError(f"{source} has the name of {found[name.lower()]}. Rename one of them.")
    return found


def read_config(file: Path) -> dict[str, Any]:
    """The tasks of a `task_config.json`, by name, as plain data."""
    content = read_limited(file, MAX_CONFIG_BYTES)
    try:
        config = json.loads(content, object_pairs_hook=_once_each)
        if not (
            isinstance(config, dict)
            and isinstance(config.get("format"), int)
            and isinstance(config.get("tasks"), dict)
        ):
            raise ConfigError(
                'It should read {"format": 1, "tasks": {NAME: TASK}}. Write one with `robotrial scenario`.'
            )
        check_format(config["format"])
        if unfit := [name for name in config["tasks"] if not _TASK_NAME.fullmatch(name)]:
            raise ConfigError(
                f"{unfit[0]!r:.80} cannot name a task, whose results are kept in a folder of that name. "
                "Use letters, digits and `_`."
            )
    except (ValueError, RecursionError, ConfigError) as error:
        invalid = (
            f"It is not valid JSON in UTF-8: {error}. JSON has no comments, and no comma before a bracket."
        )
        fault = error if isinstance(error, ConfigError) else invalid
        raise ConfigError(f"{file}: {fault}") from None
    return config["tasks"]


def check_format(found: int) -> None:
    if found > FORMAT:
        raise ConfigError(f"It has format {found}, and this robotrial reads up to {FORMAT}. Upgrade it.")


def _tasks_in(file: Path) -> Mapping[str, Path | Entry]:
    if file.name.lower() == CONFIG_NAME:
        return {name: Entry(file, name, data) for name, data in read_config(file).items()}
    return {file.stem: file} if file.suffix.lower() in SUFFIXES else {}


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ConfigError(f"{key!r} is given twice. Remove one.")
    return found
