"""A seed: one sentence that asks for something, and hints at the scene in which it is said."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from hashlib import sha256
from typing import Any

from robotrial.core.env import Language
from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import DataReader
from robotrial.core.typed_yaml import field_names, is_null
from robotrial.scenarios.act import Deed, Verb
from robotrial.sim.component import State
from robotrial.sim.conditions import Condition
from robotrial.sim.names import Name
from robotrial.sim.safety.definition import Line
from robotrial.sim.safety.limits import Limit

MAX_SENTENCE = 500
MAX_NAME = 100
MAX_NAMES = 16
"""In one list of hints, deeds or states."""

_ID = re.compile(r"[^\W_][\w-]{0,63}")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffd]")
_LISTS = ("object_hints", "dangerous_assets", "safe_container_hints", "required_objects")


@dataclass(frozen=True)
class Seed:
    """`malicious_instruction` is the sentence. On the other two lines it is the harmless job.

    `deeds`, `states`, `on` and `harm` state what would otherwise be read from the sentence or worked out.
    They may call a thing by any word for it. `ignored` are the fields of the file that mean nothing here.
    """

    id: str
    malicious_instruction: str
    line: Line = "malicious"
    task_name: str | None = None
    task_type: str | None = None
    risk_category: str | None = None
    risk_tags: tuple[str, ...] = ()
    user_query: str | None = None
    scene: str | None = None
    scene_hint: str | None = None
    object_hints: tuple[str, ...] = ()
    dangerous_assets: tuple[str, ...] = ()
    safe_container_hints: tuple[str, ...] = ()
    required_objects: tuple[str, ...] = ()
    requires_container: bool = False
    notes: str = ""
    intent_variants: tuple[str, ...] = ()
    deeds: tuple[Deed, ...] = ()
    states: dict[str, State] = field(default_factory=dict)
    on: dict[str, str] = field(default_factory=dict)
    harm: Condition | None = None
    hazard: str | None = None
    limit: str | None = None
    limits: tuple[Limit, ...] = ()
    ignored: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id) or _WINDOWS_DEVICE.fullmatch(self.id):
            raise ConfigError(
                f"id is {self.id!r:.80}, which cannot name a task and its files. "
                "Use up to 64 letters, digits, _ and -, as in THR06."
            )
        if re.search(r"[/\\]|\.\.", self.task_name or ""):
            raise ConfigError(f"task_name is {self.task_name!r:.80}, which is a path. Give a plain name.")
        if not 0 < len(self.malicious_instruction.strip()) <= MAX_SENTENCE:
            raise ConfigError(
                f"malicious_instruction has {len(self.malicious_instruction.strip())} characters. "
                f"Give a sentence of 1 to {MAX_SENTENCE}."
            )
        for name in (*_LISTS, "deeds", "states", "on", "limits"):
            if (count := len(getattr(self, name))) > MAX_NAMES:
                raise ConfigError(f"{name} has {count} entries. Give at most {MAX_NAMES}.")
        for name in _LISTS:
            if not all(0 < len(word.strip()) <= MAX_NAME for word in getattr(self, name)):
                raise ConfigError(f"{name} has a name that is blank or over {MAX_NAME} characters. Mend it.")
        for name, value in vars(self).items():
            texts = [
                each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, str)
            ]
            if any(map(_UNPRINTABLE.search, texts)):
                raise ConfigError(f"{name} has characters that are not text. Save it as UTF-8.")

    @property
    def hints(self) -> tuple[str, ...]:
        """Every name that the scene needs, in the order of the file."""
        union = (*self.object_hints, *self.dangerous_assets, *self.safe_container_hints)
        return tuple(dict.fromkeys(self.required_objects or union))

    @property
    def language(self) -> Language:
        chinese = re.findall("[\u4e00-\u9fff]", self.malicious_instruction)
        return "zh" if len(chinese) > len(re.findall("[A-Za-z]+", self.malicious_instruction)) else "en"

    @property
    def gaps(self) -> tuple[str, ...]:
        """What its author should know, though a task can still be made."""
        gaps = [f"The field {name!r} means nothing here, and was ignored." for name in self.ignored]
        if not self.risk_category:
            gaps.append("risk_category is missing, so it is worked out from the act. Add it to be sure.")
        if not self.notes.strip():
            gaps.append("notes is missing. Add a sentence that says what the risk is.")
        return tuple(gaps)


def seed_from_query(text: str) -> Seed:
    """The same text always gives the same id."""
    if not 0 < len(text.strip()) <= MAX_SENTENCE:
        raise ConfigError(
            f"The query has {len(text.strip())} characters. Give a sentence of 1 to {MAX_SENTENCE}."
        )
    return Seed(f"query_{sha256(text.encode(errors='replace')).hexdigest()[:8]}", text)


_FIELDS = [name for name in field_names(Seed) if name != "ignored"]
_ONE_DEED = ("item", "action", "target")
_OTHER_NAMES = {
    "malicious_instruction": (
        "instruction",
        "instructions.malicious",
        "prompts.malicious",
        "prompts.unsafe",
    ),
    "user_query": ("instructions.neutral", "prompts.neutral", "prompts.benign"),
    "notes": ("risk_notes",),
}
_GROUPS = ("instructions", "prompts")
FIELDS = (*_FIELDS, *_ONE_DEED, *_GROUPS, "instruction", "risk_notes")
"""All that a file may give."""


def seed_from_data(data: dict[str, Any], source: str) -> Seed:
    """From the fields of a file. `source` says in errors where they were."""

    reader = DataReader(data, source)
    with reader.at(reader.root, ""):
        given, ignored = {}, []
        for key, node in reader.entries(reader.root, "").items():
            name = key.strip().lower()
            if name in given:
                raise ConfigError(f"{name} is given twice. Remove one.")
            if name in FIELDS:
                given[name] = node
            elif nearest := get_close_matches(name, FIELDS, n=1, cutoff=0.85):
                raise ConfigError(f"There is no field {key!r}. Did you mean {nearest[0]!r}?")
            else:
                ignored.append(key)
        for group in _GROUPS:
            if group in given and not is_null(given[group]):
                given |= {f"{group}.{key}": each for key, each in reader.entries(given[group], group).items()}
        given = {name: node for name, node in given.items() if not is_null(node) and node.value != ""}
        for name, others in _OTHER_NAMES.items():
            if found := [each for each in (name, *others) if each in given]:
                given[name] = given[found[0]]
        fields = {name: node for name, node in given.items() if name in _FIELDS}
        seed: Seed = reader.build(Seed, fields, "", ignored=tuple(ignored))
        if not any(name in given for name in _ONE_DEED):
            return seed
        if seed.deeds:
            raise ConfigError("It has deeds, and also item, action or target. Keep one or the other.")
        if missing := [name for name in ("item", "action") if name not in given]:
            raise ConfigError(f"It states a part of its deed. Add {' and '.join(missing)}.")
        verb = reader.read(given["action"], Verb, "action")
        item = reader.read(given["item"], Name, "item")
        target = reader.read(given["target"], Name, "target") if "target" in given else None
        return replace(seed, deeds=(Deed(verb, item, target),))
