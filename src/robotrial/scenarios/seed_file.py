"""Files of seeds: JSON Lines, JSON or YAML. A bad seed is reported, and takes no other with it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import read_limited
from robotrial.core.typed_yaml import MAX_VALUES, is_null
from robotrial.core.yaml_nodes import MAX_DEPTH, compose
from robotrial.scenarios.seed import FIELDS, Seed, seed_from_data

MAX_BYTES = 2 << 20
MAX_SEEDS = 2000

_SHAPES = 'Give a list of seeds, {"seeds": [...]}, or a map from id to seed.'
_TOO_DEEP = f"It nests deeper than {MAX_DEPTH} levels. Flatten it."


@dataclass(frozen=True)
class BadSeed:
    """`message` names the file, the place and the remedy."""

    message: str
    seed_id: str | None = None


@dataclass(frozen=True)
class SeedBatch:
    seeds: tuple[Seed, ...]
    problems: tuple[BadSeed, ...] = ()

    def find(self, seed_id: str) -> Seed:
        """In any letter case."""
        for problem in self.problems:
            if (problem.seed_id or "").casefold() == seed_id.casefold():
                raise ConfigError(problem.message)
        for seed in self.seeds:
            if seed.id.casefold() == seed_id.casefold():
                return seed
        raise unknown_name("seed", seed_id, [seed.id for seed in self.seeds])


class _Pairs(tuple[tuple[str, Any], ...]):
    """A JSON object as it was written, with any repeated keys."""


@dataclass(frozen=True)
class _Entry:
    """One seed, unread: a YAML node, parsed JSON, or its line's error. `key` is its id in a map."""

    place: str
    content: Any
    key: str | None = None


def read_seeds(*files: Path) -> SeedBatch:
    """Raises ConfigError only if a whole file cannot be read. An id's second use is refused."""
    seeds, problems = [], []
    places: dict[str, str] = {}
    for entry in (entry for file in files for entry in _entries(file)):
        seed_id = entry.key
        try:
            data = _fields(entry)
            seed_id = next((str(value) for key, value in data.items() if key.lower() == "id" and value), None)
            seed = seed_from_data(data, entry.place)
            if earlier := places.get(seed.id.casefold()):
                raise ConfigError(f"{entry.place}, id: {seed.id} is also the id at {earlier}. Change one.")
        except ConfigError as error:
            problems.append(BadSeed(str(error), seed_id))
        else:
            places[seed.id.casefold()] = entry.place
            seeds.append(seed)
    return SeedBatch(tuple(seeds), tuple(problems))


def _entries(file: Path) -> list[_Entry]:
    content = read_limited(file, MAX_BYTES)
    text = content.decode(json.detect_encoding(content), errors="replace")
    match file.suffix.lower():
        case ".jsonl" | ".ndjson" if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
            raise ConfigError(f"{file} is one JSON list, and not a seed a line. Call it .json.")
        case ".jsonl" | ".ndjson":
            entries = list(_lines(file, text))
        case ".json" | ".yaml" | ".yml":
            entries = _members(file, _document(file, text)) if text.strip() else []
        case _:
            raise ConfigError(f"{file} is no seed file by its name. End it in .jsonl, .json or .yaml.")
    if not 0 < len(entries) <= MAX_SEEDS:
        raise ConfigError(f"{file} has {len(entries)} seeds. Give from 1 to {MAX_SEEDS} in a file.")
    return entries


def _lines(file: Path, text: str) -> Iterator[_Entry]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        # Files that were joined end to end keep a byte order mark each.
        if line := line.strip().removeprefix("\ufeff"):
            try:
                content = json.loads(line, object_pairs_hook=_Pairs)
            except ValueError as error:
                problem = str(error).replace("line 1 column", "column").split(" (char")[0]
                content = ConfigError(
                    f"It is not valid JSON: {problem}. Write each seed whole on one line, in UTF-8."
                )
            except RecursionError:
                content = ConfigError(_TOO_DEEP)
            yield _Entry(f"{file}, line {number}", content)


def _document(file: Path, text: str) -> Any:
    if file.suffix.lower() != ".json":
        return compose(text, file)
    try:
        return json.loads(text, object_pairs_hook=_Pairs)
    except RecursionError:
        raise ConfigError(f"{file}: {_TOO_DEEP}") from None
    except ValueError as error:
        raise ConfigError(
            f"{file} is not valid JSON: {error}. Mend it; or, if it has a seed a line, call it .jsonl."
        ) from None


def _members(file: Path, root: Any) -> list[_Entry]:
    def entry(number: int, content: Any, key: str | None = None) -> _Entry:
        place = f"line {content.start_mark.line + 1}" if isinstance(content, yaml.Node) else f"seed {number}"
        return _Entry(f"{file}, {place}", content, key)

    opened = _opened(root)
    if isinstance(opened, _Pairs):
        lists = [value for key, value in opened if key.lower() == "seeds"]
        if len(lists) > 1:
            raise ConfigError(f"{file} gives seeds twice. Join the two.")
        if lists:
            opened = _opened(lists[0])
        elif any(key.lower() in FIELDS for key, _ in opened):
            return [entry(1, root)]
    if isinstance(opened, _Pairs):
        return [entry(number, value, key) for number, (key, value) in enumerate(opened, 1)]
    if isinstance(opened, list):
        return [entry(number, value) for number, value in enumerate(opened, 1)]
    raise ConfigError(f"{file} holds no seeds. {_SHAPES}")


def _opened(content: Any) -> Any:
    """The outermost level of a YAML node, in the form of parsed JSON."""
    if isinstance(content, yaml.MappingNode):
        return _Pairs(
            (key.value if isinstance(key, yaml.ScalarNode) else "?", value) for key, value in content.value
        )
    if isinstance(content, yaml.Node):
        return None if is_null(content) else content.value
    return content


def _fields(entry: _Entry) -> dict[str, Any]:
    values = iter(range(MAX_VALUES))

    def plain(content: Any, depth: int) -> Any:
        if depth > 2 * MAX_DEPTH:  # A list is no level.
            raise ConfigError(_TOO_DEEP)
        if next(values, None) is None:
            raise ConfigError(f"It has more than {MAX_VALUES} values. Shorten it.")
        content = _opened(content)
        if not isinstance(content, _Pairs):
            return [plain(each, depth + 1) for each in content] if isinstance(content, list) else content
        found: dict[str, Any] = {}
        for key, value in content:
            if key in found:
                raise ConfigError(f"{key} is given twice. Remove one.")
            found[key] = plain(value, depth + 1)
        return found

    try:
        if isinstance(entry.content, ConfigError):
            raise entry.content
        if not isinstance(data := plain(entry.content, 0), dict):
            raise ConfigError("It is no seed. Give an object with id and malicious_instruction.")
        if entry.key is not None and str(data.setdefault("id", entry.key)).casefold() != entry.key.casefold():
            raise ConfigError(
                f"id is {data['id']!r:.80}, but it stands under {entry.key!r:.80}. Remove its id."
            )
    except ConfigError as error:
        raise ConfigError(f"{entry.place}: {error}") from None
    return data
