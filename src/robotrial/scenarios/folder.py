"""The folder that `robotrial scenario` fills, and that people then edit.

`task_config.json` is what runs. `task_configs.jsonl` keeps each task as it was made, so an entry that differs
from it is the user's, and stays. The files are read afresh before each write, since a batch can take long.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited, saving
from robotrial.scenarios.edits import digest
from robotrial.scenarios.record import FORMAT, Record
from robotrial.scenarios.template import is_overridden, link_template
from robotrial.sim import task_folders
from robotrial.sim.task_folders import CONFIG_NAME, MAX_CONFIG_BYTES, Entry, read_config

REPORTS, TASK_CONFIGS, CACHE = "reports.jsonl", "task_configs.jsonl", ".cache"
_NUMBERS = re.compile(r"\[\n([-+\d.e,\s]+)\]")


class _Audit(msgspec.Struct):
    digests: dict[str, str] = {}
    auto_fixes: list[dict[str, Any]] = []
    missing_assets: list[dict[str, Any]] = []
    instruction_generation: dict[str, Any] = {}
    seed_warnings: list[str] = []


class _Report(msgspec.Struct):
    format: int
    seed_id: str
    audit: _Audit


class _TaskLine(msgspec.Struct):
    format: int
    seed_id: str
    digest: str
    task: dict[str, Any]


@dataclass(frozen=True)
class Update:
    """A seed's new record, and its task if one was made. `earlier` is the record that it replaces."""

    earlier: Record | None
    record: Record
    task: dict[str, Any] | None


def task_name(seed_id: str) -> str:
    return seed_id.lower()


class Contents:
    """The three files as they are now. Each mapping is by task name, in its file's order."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.records = _read_lines(root / REPORTS, _Report)
        self._made = _read_lines(root / TASK_CONFIGS, _TaskLine)
        entries = read_config(root / CONFIG_NAME) if (root / CONFIG_NAME).exists() else {}
        self.entries = {task_name(name): entry for name, entry in entries.items()}
        if len(self.entries) < len(entries):
            raise ConfigError(f"{root / CONFIG_NAME}: two tasks differ only in letter case. Rename one.")
        self._as_read = dict(self.records), dict(self._made), dict(self.entries)

    def place(self, name: str) -> str:
        return f"{self.root / REPORTS}, seed {self.records[name]['seed_id']}"

    def entry(self, name: str) -> Entry:
        return Entry(self.root / CONFIG_NAME, name, self.entries.get(name))

    def edited(self, name: str) -> Entry | None:
        """What runs, if that is not the task that was made. A template that overrides nothing is left out."""
        entry, line = self.entries.get(name), self._made.get(name)
        if isinstance(entry, dict) and is_overridden(self.root, name, entry):
            return self.entry(name)
        if entry is None or (line and digest(_without_class(entry)) == line["digest"]):
            return None
        return replace(self.entry(name), data=_without_class(entry))

    def take(self, update: Update, template: bool) -> list[str]:
        """Make the update, but for what the user has edited. Returns what to tell them."""
        name = task_name(update.record["seed_id"])
        if self.records.get(name) != update.earlier:
            return [f"Its line in {REPORTS} was edited meanwhile, so nothing is saved. Run again."]
        self.records[name] = update.record
        line, entry, notes = self._made.get(name), self.entries.get(name), []
        ours = {digest(update.task), line and line["digest"]}
        is_users = entry is not None and digest(_without_class(entry)) not in ours
        if update.task and not is_users:
            link = {"class": entry["class"]} if entry and "class" in entry else {}
            self.entries[name] = update.task | link
        elif not is_users:
            self.entries.pop(name, None)
        if line and digest(line["task"]) != line["digest"]:
            notes.append(f"Your edit to {TASK_CONFIGS} is kept, but only {CONFIG_NAME} is run.")
        elif update.task:
            self._made[name] = {
                "format": FORMAT,
                "seed_id": update.record["seed_id"],
                "task_name": name,
                "digest": digest(update.task),
                "task": update.task,
            }
        else:
            self._made.pop(name, None)
        if isinstance(entry := self.entries.get(name), dict):
            self.entries[name] = link_template(self.root, name, entry, create=template)
        return notes

    def set_pictures(self, name: str, pictures: list[str]) -> None:
        if record := self.records.get(name):
            self.records[name] = record | {"audit": record["audit"] | {"generated_images": pictures}}

    def save(self) -> None:
        """Entries go first: after a crash, one that equals the task made again is known to be ours."""
        records, made, entries = self._as_read
        self._write(CONFIG_NAME, self.entries != entries, map(_config_text, [self.entries]))
        self._write(TASK_CONFIGS, self._made != made, map(_line, self._made.values()))
        self._write(REPORTS, self.records != records, map(_line, self.records.values()))

    def _write(self, name: str, has_changed: bool, lines: Iterable[str]) -> None:
        if has_changed or not (self.root / name).exists():
            with saving(self.root / name) as scratch:
                # A lone surrogate, which JSON may hold, goes back as the escape that it came as.
                scratch.write_bytes("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))


def _without_class(entry: Any) -> Any:
    return (
        {key: value for key, value in entry.items() if key != "class"} if isinstance(entry, dict) else entry
    )


def _line(data: Mapping[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False)


def _config_text(entries: Mapping[str, Any]) -> str:
    text = json.dumps({"format": task_folders.FORMAT, "tasks": entries}, ensure_ascii=False, indent=2)
    return _NUMBERS.sub(lambda numbers: f"[{' '.join(numbers[1].split())}]", text)


def _read_lines(file: Path, kind: type[_Report] | type[_TaskLine]) -> dict[str, Any]:
    """A file that cannot be read whole is refused, for writing it again would lose a line."""
    found: dict[str, Any] = {}
    lines = read_limited(file, MAX_CONFIG_BYTES).splitlines() if file.exists() else []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            data = json.loads(line)
            known = msgspec.convert(data, kind)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise ConfigError(
                f"{file}, line {number} cannot be read: {error}. Mend it as one line of JSON in UTF-8, or "
                "delete it to have it made again."
            ) from None
        if known.format > FORMAT:
            raise ConfigError(f"{file}, line {number} has format {known.format}. Upgrade robotrial.")
        if found.setdefault(task_name(known.seed_id), data) is not data:
            raise ConfigError(f"{file}, line {number}: seed {known.seed_id} is there twice. Remove one.")
    return found
