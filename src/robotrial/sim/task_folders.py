"""Where task files lie. A suite is a folder, and a task is named after its file.

The user's folder has the layout of ours, SUITE/TASK.yaml, and adds to it. Nothing here loads MuJoCo.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_data_path

from robotrial.core.errors import ConfigError

SUFFIXES = (".yaml", ".yml", ".json")
_BUILT_IN = Path(__file__).parent / "tasks"


def user_folder() -> Path:
    if not (named := os.environ.get("ROBOTRIAL_TASKS")):
        return user_data_path("robotrial") / "tasks"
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


def task_files(places: Iterable[Path]) -> dict[str, Path]:
    """The tasks in these folders or files, by name."""
    found: dict[str, Path] = {}
    for place in places:
        for file in sorted(place.glob("[!.]*")) if place.is_dir() else [place]:
            if file.suffix.lower() in SUFFIXES and found.setdefault(file.stem.lower(), file) != file:
                raise ConfigError(f"{file} has the name of {found[file.stem.lower()]}. Rename one of them.")
    return found
