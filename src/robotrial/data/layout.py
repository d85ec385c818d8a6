"""Where LeRobot keeps each file, and the error for one that cannot be read."""

import re
from pathlib import Path, PureWindowsPath

from robotrial.core.errors import ConfigError

INFO = "meta/info.json"
STATS = "meta/stats.json"
TASKS = "meta/tasks.parquet"
EPISODES = "meta/episodes/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
DATA = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
NOTES = "meta/robotrial.json"
"""What LeRobot's files have no place for. Only a dataset that we wrote has it."""

FILES_PER_CHUNK = 1000
COUNTERS = {
    "timestamp": "float32",
    "frame_index": "int64",
    "episode_index": "int64",
    "index": "int64",
    "task_index": "int64",
}

_PLAIN_TEMPLATE = re.compile(r"(?:[^{}]|\{[a-z_]+(?::\d{0,2}d)?\})*")


def numbered(number: int) -> dict[str, int]:
    """The template fields of the `number`th file of its kind."""
    return {"chunk_index": number // FILES_PER_CHUNK, "file_index": number % FILES_PER_CHUNK}


def locate(root: Path, template: str, **fields: object) -> Path:
    """Fill in a path template from the dataset's metadata."""
    try:
        if not _PLAIN_TEMPLATE.fullmatch(template):
            raise ValueError(template)
        return inside(root, template.format(**fields))
    except ConfigError:  # Which is a ValueError too.
        raise
    except (KeyError, ValueError, TypeError):
        raise ConfigError(
            f"{root / INFO}: the path {template!r} cannot be filled in. It may use: {', '.join(fields)}."
        ) from None


def inside(root: Path, relative: str) -> Path:
    """Links are not resolved: every file in a Hugging Face snapshot is a link to outside it."""
    path = PureWindowsPath(relative)  # Knows both kinds of separator.
    if path.anchor or ".." in path.parts or "\0" in relative:
        raise ConfigError(
            f"The metadata in {root} names {relative!r}, which lies outside it. Mend that path."
        )
    return root / relative


def unreadable(file: Path, part: str, cause: Exception | str) -> ConfigError:
    if not file.exists():
        return ConfigError(f"{file} is missing. It holds {part}. Copy or download the dataset again.")
    reason = str(getattr(cause, "strerror", None) or cause).strip().rstrip(".")
    return ConfigError(
        f"Cannot read {part} from {file}: {reason}. Restore the file (from Git LFS, with `git lfs pull`)."
    )
