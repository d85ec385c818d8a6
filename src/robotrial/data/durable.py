"""Renaming into place in a way that outlasts a power cut, so that files appear whole and in order."""

import os
from pathlib import Path


def sync(path: Path) -> None:
    """Return when the file's bytes, or the folder's names, are on disk. Windows cannot do so for a folder."""
    if path.is_dir() and os.name != "posix":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_durably(staged: Path, target: Path) -> None:
    sync(staged)
    new_folders = [folder for folder in target.parents if not folder.exists()]
    target.parent.mkdir(parents=True, exist_ok=True)
    staged.replace(target)
    for changed in (target, *new_folders):
        sync(changed.parent)
