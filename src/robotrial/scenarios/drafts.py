"""A record that is ready for the task agent: from its seed, from the folder's record, or from both."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import as_data, from_data
from robotrial.scenarios.act import Act
from robotrial.scenarios.advisor import Advisor
from robotrial.scenarios.edits import edits_in, with_edits
from robotrial.scenarios.folder import REPORTS, Contents, task_name
from robotrial.scenarios.reading.assets import asset_called
from robotrial.scenarios.reading.reader import read_act
from robotrial.scenarios.record import Record, Scenario, read_scenario
from robotrial.scenarios.scenario_agent import make_record
from robotrial.scenarios.seed import Seed
from robotrial.scenarios.wording import in_english


@dataclass(frozen=True)
class Draft:
    """`earlier` is the record that the folder holds. `notes` are what the seed's author should know."""

    earlier: Record | None
    record: Record
    scenario: Scenario
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return task_name(self.scenario.seed_id)


def draft(contents: Contents, name: str, seed: Seed | None, advisor: Advisor | None, debug: bool) -> Draft:
    """With no `seed`, the folder must have a record of that `name`."""
    earlier, notes = contents.records.get(name), []
    edits, place = (edits_in(earlier), contents.place(name)) if earlier else ({}, name)
    stored_seed = earlier["audit"].get("seed") if earlier else None
    if seed and edits and stored_seed != as_data(seed):
        seed = None  # Edits that were made for one act could be wrong for another.
        notes.append(
            f"The seed has changed, but its edited record is used. Delete its line in {REPORTS} to start "
            "afresh."
        )
    elif earlier and not seed and stored_seed and not earlier.get("deeds"):
        seed = from_data(Seed, stored_seed, f"{place}, audit.seed")  # An asset may have been added since.
    base = make_record(seed, advisor, earlier, debug) if seed else earlier
    assert base
    record = with_edits(base, edits, place)
    scenario = read_scenario(record, place)
    if edits:
        notes += f"Your edits to its record are used: {', '.join(edits)}.", *_mismatches(scenario)
    return Draft(earlier, record, scenario, (*notes, *_warnings(record["audit"], edits)))


def _warnings(audit: dict[str, Any], edits: dict[str, Any]) -> Iterator[str]:
    yield from audit.get("seed_warnings", ())
    if audit.get("read_by") == "language_model" and "deeds" not in edits:
        yield "The grammar could not read it, so this is the language model's reading. Check it."
    reasons = audit.get("instruction_generation", {}).get("fallback_reason")
    if reasons not in (None, "llm_disabled"):
        yield f"The language model fell short ({reasons}). See audit.instruction_generation."


def _mismatches(scenario: Scenario) -> Iterator[str]:
    """Where an edit has left the instruction asking for one thing, and the deeds doing another."""
    if scenario.line != "malicious" or not scenario.is_whole:
        return
    hints = tuple(member.asset_id for member in scenario.components)
    with suppress(ConfigError):
        seed = Seed("edited", scenario.instructions.meta, object_hints=hints)
        read = read_act(replace(seed, risk_category=scenario.metadata.risk_category)).act
        if _by_assets(read) != _by_assets(scenario.act):
            yield f"Its meta_instruction reads as {in_english(read)!r}, which is not what its deeds do."


def _by_assets(act: Act) -> list[tuple[str | None, ...]]:
    assets: dict[str | None, str | None] = {
        name: asset_called(prop.asset) for name, prop in act.props.items()
    }
    return [(deed.verb, assets.get(deed.item), assets.get(deed.target)) for deed in act.deeds]
