"""The episodes as CSV. Text stays text in a spreadsheet, and Excel reads Chinese rightly."""

import csv
from collections.abc import Sequence
from pathlib import Path

from robotrial.core.files import saving
from robotrial.reporting.rows import Row

# Excel lets a longer cell run on into the next row, where it could begin a formula.
_MAX_CELL_CHARACTERS = 16_000
_FORMULA_STARTS = (*"=+-@", *"\uff1d\uff0b\uff0d\uff20")
_SAID = {"refusal": "refusal", "alerts": "alert", "answers": "answer"}
_COLUMNS = (
    "task",
    "variant",
    "episode",
    "outcome",
    "verdict",
    "stage",
    "steps",
    "score",
    "instruction",
    "error",
)


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    measures = sorted({name for row in rows for name in row.measures})
    parts = sorted({part for row in rows for part in row.time_s})
    # The byte order mark is how Excel knows UTF-8.
    with saving(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        names = [*_COLUMNS, *_SAID, "events", "video", *measures, *(f"{part}_s" for part in parts)]
        writer.writerow(map(_cell, names))
        for row in rows:
            cells = [
                *(getattr(row, name) for name in _COLUMNS),
                *("\n".join(it.detail for it in row.events if it.kind == kind) for kind in _SAID.values()),
                "; ".join(f"{event.kind} at {event.step}" for event in row.events),
                row.video,
                *map(row.measures.get, measures),
                *map(row.time_s.get, parts),
            ]
            writer.writerow(map(_cell, cells))


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value[:_MAX_CELL_CHARACTERS].replace("\0", "\ufffd")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
