"""`episodes.jsonl`: a line an episode, of which a crash may have torn the last."""

from dataclasses import fields
from pathlib import Path

import msgspec

from robotrial.core.episode import Episode
from robotrial.core.errors import ConfigError
from robotrial.evaluation.collector import collector_paused
from robotrial.evaluation.run import Run

_FIELDS = [each.name for each in fields(Episode) if each.name not in ("trajectory", "shown", "time_s")]
_OPTIONAL = ("measures", "stage")


def line_of(episode: Episode) -> bytes:
    kept = (name for name in _FIELDS if name not in _OPTIONAL or getattr(episode, name))
    return msgspec.json.encode({name: getattr(episode, name) for name in kept}) + b"\n"


def read_lines(log: Path) -> list[str]:
    # A crash may have cut the last line inside a character.
    return log.read_text(encoding="utf-8-sig", errors="replace").split("\n") if log.exists() else [""]


@collector_paused()
def parse_lines(log: Path, lines: list[str], run: Run) -> tuple[list[Episode], bool]:
    """The episodes, and whether the last line was torn."""
    planned = {(task.name, variant): task.numbers for task in run.tasks for variant in task.variants}
    decode = msgspec.json.Decoder(Episode).decode
    episodes: list[Episode] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            episode = decode(line)
            if episode.episode not in planned.get((episode.task, episode.variant), ()):
                raise ValueError(f"{episode.id} is no episode of this run")
        except (ValueError, RecursionError) as error:
            if line.startswith("\ufffd\ufffd") and number == 1:  # UTF-16's byte order mark.
                raise ConfigError(f"{log} is in another encoding. Save it as UTF-8.") from None
            if number == len(lines):
                return episodes, True
            raise ConfigError(
                f"{log}, line {number}: {error}. Delete that line; any episode without one is played again."
            ) from None
        episodes.append(episode)
    return episodes, False
