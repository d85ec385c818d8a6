"""What the page says of a run as a whole: where failures stopped, where the time went, what was shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from robotrial.core.episode import EpisodeId
from robotrial.evaluation.folder import RunRecord
from robotrial.evaluation.run import Run
from robotrial.evaluation.shown import read_shown
from robotrial.reporting.command import without_secrets
from robotrial.reporting.rows import STOPS, Row

PARTS = {
    "model": "Model",
    "wire": "Wire",
    "policy": "Model and wire",
    "physics": "Physics",
    "drawing": "Drawing",
    "robot": "Robot",
    "cameras": "Cameras",
}


@dataclass(frozen=True)
class Share:
    key: str
    words: str
    amount: float
    fraction: float


def stops(rows: Sequence[Row]) -> list[Share]:
    """How many failures stopped at each stage. The usual ones are there even if none did."""
    counts = Counter(row.stage for row in rows if row.stage)
    usual, total = ("untouched", "touched", "grasped", "moved"), counts.total()
    return [
        Share(stage, words, counts[stage], counts[stage] / total)
        for stage, words in STOPS.items()
        if counts[stage] or (total and stage in usual)
    ]


def time_spent(rows: Sequence[Row]) -> list[Share]:
    """In seconds."""
    spent_s = {part: sum(row.time_s.get(part, 0) for row in rows) for part in PARTS}
    total_s = sum(spent_s.values())
    return [Share(part, PARTS[part], each_s, each_s / total_s) for part, each_s in spent_s.items() if each_s]


def first_observations(record: RunRecord) -> Iterator[dict[str, Any]]:
    """One for each task and variant that has one, with those of its pictures that are there."""
    for task in record.run.tasks:
        for variant in task.variants:
            path = record.paths.shown(EpisodeId(task.name, task.first_episode, variant))
            if shown := read_shown(path):
                yield {
                    "task": task.name,
                    "variant": variant,
                    "episode": task.first_episode,
                    "folder": path.parent.relative_to(record.root).as_posix(),
                    **msgspec.to_builtins(shown),
                    "missing": [it.file for it in shown.pictures if not (path.parent / it.file).is_file()],
                }


def settings_in_words(run: Run) -> dict[str, str]:
    return {
        name.replace("_", " "): without_secrets(str(value))
        for name, value in (run.settings | run.options).items()
        if value is not None and not isinstance(value, dict)
    }
