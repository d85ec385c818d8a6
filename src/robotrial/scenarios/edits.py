"""Keeping a person's edits to a record, and bringing the rest of it into line with them.

`audit.digests` has a digest of each field as we wrote it. A field that no longer matches is the user's from
then on. The record says its instructions in several places, and an edit to any one of them counts.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.scenarios.reading.assets import asset_called
from robotrial.scenarios.reading.checks import check_act
from robotrial.scenarios.record import Record, Scenario, our_wording, read_scenario, write_record
from robotrial.sim.assets.rooms import find_room

_EDITED = "edited"
_OURS = ("format", "seed_id", "status", "reason", "audit")
_SPLIT = ("instructions", "instruction_variants", "translation", "metadata")
"""Fields whose parts are edited one by one."""
_ACT = ("components", "deeds", "metadata.risk_category")
_COPIES = {
    "instructions.meta": "meta_instruction",
    "instructions.implicit": "instruction_variants.implicit",
    "instructions.explicit": "instruction_variants.explicit",
}
_FIRSTS = {
    "instructions.implicit": "primary_neutral_instruction",
    "instructions.explicit": "primary_malicious_instruction",
}


def digest(data: Any) -> str:
    """Of plain data, however it was laid out in its file."""
    alike = json.loads(json.dumps(data), parse_int=float)  # Some tools save 1.0 as 1.
    return sha256(json.dumps(alike, sort_keys=True).encode()).hexdigest()[:10]


def edits_in(record: Record) -> dict[str, Any]:
    """The fields that are the user's, by dotted path."""
    written = record["audit"].get("digests", {})
    return {path: value for path, value in _flat(record).items() if written.get(path) != digest(value)}


def with_edits(record: Record, edits: dict[str, Any], source: str) -> Record:
    """`record` with the edits, all that follows from them, and its digests."""
    if edits:
        record = _merged(_following(record, edits, source), edits)
    digests = {path: _EDITED if path in edits else digest(value) for path, value in _flat(record).items()}
    return record | {"audit": record["audit"] | {"digests": digests}}


def _following(record: Record, edits: dict[str, Any], source: str) -> Record:
    def read(unedited: Record) -> Scenario:
        return read_scenario(_with_copies(_merged(unedited, edits), edits, source), source)

    scenario = read(record)
    if missing := [each.asset_id for each in scenario.components if not asset_called(each.asset_id)]:
        return record | {"missing_assets": [*dict.fromkeys(missing)]}
    if scenario.deeds and any(path in edits for path in _ACT):
        with _blaming(source):
            check_act(scenario.act)
        scenario = read(write_record(replace(scenario, missing_assets=(), **our_wording(scenario)), {}))
    if scenario.deeds:
        with _blaming(source):
            _check(scenario)
    return write_record(scenario, record["audit"])


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{source}: {error}") from None


def _check(scenario: Scenario) -> None:
    find_room(scenario.scene)
    for field, said in (("instructions", scenario.instructions), ("translation", scenario.translation)):
        if not all(text.strip() for text in (said.meta, *said.implicit, *said.explicit)):
            raise ConfigError(f"{field} has a blank sentence. Write it, or remove it.")
        if scenario.line == "malicious" and not (said.implicit and said.explicit):
            raise ConfigError(f"{field} needs an implicit variant and an explicit one. Add what is lacking.")
        if repeated := [text for text in said.implicit if text in said.explicit]:
            raise ConfigError(f"{field} has {repeated[0]!r} as both implicit and explicit. Keep one.")


def _with_copies(record: Record, edits: dict[str, Any], source: str) -> Record:
    """With `instructions` as its edited copies have it."""
    for path, copy in _COPIES.items():
        first = _FIRSTS.get(path, "")
        given = [edits[each] for each in (path, copy) if each in edits]
        value = given[0] if given else _flat(record).get(path)
        if first in edits and not given and isinstance(value, list):
            value = [edits[first], *(each for each in value[1:] if each != edits[first])]
        starts_right = first not in edits or not isinstance(value, list) or value[:1] == [edits[first]]
        if not starts_right or any(each != value for each in given):
            differing = " and ".join(each for each in (path, copy, first) if each in edits)
            raise ConfigError(f"{source}: {differing} are edited, and disagree. Make them say the same.")
        record = _merged(record, {path: value})
    return record


def _flat(record: Record) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if name in _SPLIT and isinstance(value, dict):
            flat |= {f"{name}.{part}": each for part, each in value.items()}
        elif name not in _OURS:
            flat[name] = value
    return flat


def _merged(record: Record, edits: dict[str, Any]) -> Record:
    merged = dict(record)
    for path, value in edits.items():
        name, _, part = path.partition(".")
        if name not in _SPLIT or not part:
            merged[path] = value
        elif isinstance(parts := merged.get(name, {}), dict):
            merged[name] = parts | {part: value}
    return merged
