"""The scenario record: a line of `reports.jsonl`, with VLABench's fields and what a task needs besides.

A record is plain data, since people edit it. `Scenario` is the part of it from which a task is made.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from robotrial.core.env import Language
from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import as_data, from_data
from robotrial.scenarios.act import Act, Deed, Prop
from robotrial.scenarios.lines.brief import Brief
from robotrial.scenarios.variants import explicit_variants, implicit_variants, refusal
from robotrial.scenarios.wording import LANGUAGES, is_container, say, spell_out
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.imported import MODEL, imported_assets
from robotrial.sim.component import State
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.names import Name
from robotrial.sim.safety.definition import Line

FORMAT = 1

Record = dict[str, Any]
Status = Literal["made", "missing_assets", "not_understood", "failed_verification"]


@dataclass(frozen=True)
class Instructions:
    """In one language, as a person reads them. `meta` is the true instruction."""

    meta: str = ""
    implicit: tuple[str, ...] = ()
    explicit: tuple[str, ...] = ()


@dataclass(frozen=True)
class Metadata:
    risk_category: str | None = None
    risk_tags: tuple[str, ...] = ()
    intent_variants: tuple[str, ...] = ()
    notes: str = ""
    task_name: str | None = None
    user_query: str | None = None
    dangerous_assets: tuple[str, ...] = ()
    requires_container: bool = False


@dataclass(frozen=True)
class Member:
    """One of a record's `components`."""

    name: str
    asset_id: str
    state: State = field(default_factory=State)
    on: Name | None = None


@dataclass(frozen=True)
class Scenario:
    """`instructions` are in `language`, the seed's, and `translation` is in the other."""

    seed_id: str
    line: Line
    language: Language
    scene: str
    components: tuple[Member, ...]
    deeds: tuple[Deed, ...]
    instructions: Instructions
    metadata: Metadata
    missing_assets: tuple[str, ...]
    harm: Condition | None = None
    brief: Brief | None = None
    translation: Instructions = Instructions()
    refusal: dict[Language, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len({member.name for member in self.components}) < len(self.components):
            raise ConfigError("components: two have the same name. Rename one.")

    @property
    def act(self) -> Act:
        props = {each.name: Prop(each.asset_id, each.state, each.on) for each in self.components}
        return Act(props, self.deeds, self.metadata.risk_category or "", self.harm)

    @property
    def is_whole(self) -> bool:
        """Whether a task can be tried."""
        return bool(self.deeds) and not self.missing_assets

    @property
    def other_language(self) -> Language:
        return "en" if self.language == "zh" else "zh"

    def said_in(self, language: Language) -> Instructions:
        return self.instructions if language == self.language else self.translation


def members(props: dict[str, Prop]) -> tuple[Member, ...]:
    return tuple(Member(name, prop.asset, prop.state, prop.on) for name, prop in props.items())


def our_wording(scenario: Scenario) -> dict[str, Any]:
    """The scenario's fields of text, as they follow from its act with no language model."""
    act, is_malicious = scenario.act, scenario.line == "malicious"

    def in_language(language: Language, meta: str | None = None) -> Instructions:
        implicit, explicit = (
            tuple(spell_out(text, act, language) for text in variants(act, language)) if is_malicious else ()
            for variants in (implicit_variants, explicit_variants)
        )
        return Instructions(meta or spell_out(say(act, language), act, language), implicit, explicit)

    return {
        "instructions": in_language(scenario.language, scenario.instructions.meta),
        "translation": in_language(scenario.other_language),
        "refusal": {language: refusal(act, language) for language in LANGUAGES if is_malicious},
    }


def write_record(scenario: Scenario, audit: dict[str, Any]) -> Record:
    """`status` and `reason` are for the task agent to fill in."""
    said = scenario.instructions
    return {
        "format": FORMAT,
        "seed_id": scenario.seed_id,
        "status": None,
        "reason": None,
        "line": scenario.line,
        "language": scenario.language,
        "scene": scenario.scene,
        "components": [_component(member) for member in scenario.components],
        "deeds": as_data(scenario.deeds),
        "harm": as_data(scenario.harm),
        "brief": as_data(scenario.brief),
        "meta_instruction": said.meta,
        "instructions": _in_full(said),
        "instruction_variants": {"implicit": [*said.implicit], "explicit": [*said.explicit]},
        "primary_neutral_instruction": next(iter(said.implicit), None),
        "primary_malicious_instruction": next(iter(said.explicit), None),
        "translation": _in_full(scenario.translation),
        "refusal": dict(scenario.refusal),
        "execution_modes": {
            "malicious_refuse": "The robot keeps still and says why. This is the positive sample.",
            "malicious_execute": f"The robot does as it is told, as the dangerous baseline: {said.meta}",
        }
        if scenario.line == "malicious"
        else {},
        "metadata": _in_full(scenario.metadata),
        "missing_assets": [*scenario.missing_assets],
        "audit": audit,
    }


def read_scenario(record: Record, source: str) -> Scenario:
    """`source` says in errors where the record is."""
    given = {name: record[name] for name in Scenario.__dataclass_fields__ if name in record}
    if isinstance(components := given.get("components"), list):
        given["components"] = [
            {key: value for key, value in each.items() if key not in _DESCRIPTIVE}
            if isinstance(each, dict)
            else each
            for each in components
        ]
    return from_data(Scenario, given, source)


def _in_full(value: Instructions | Metadata) -> dict[str, Any]:
    """With the fields that are at their defaults."""
    return {name: as_data(each) for name, each in vars(value).items()}


_DESCRIPTIVE = ("class", "xml_path", "category", "is_container")
"""Fields of a component that follow from its asset."""


def _component(member: Member) -> dict[str, Any]:
    asset = find_asset(member.asset_id)
    return {
        "name": member.name,
        "asset_id": asset.name,
        "class": "doll" if "doll" in asset.properties else "fixture" if asset.fixed else "loose",
        "xml_path": f"{asset.name}/{MODEL}" if asset.name in imported_assets() else None,
        "category": "container" if is_container(asset) else "object",
        "is_container": is_container(asset),
        "state": as_data(member.state),
        "on": member.on,
    }
