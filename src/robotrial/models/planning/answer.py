"""A planner's answer as data: steps in VLABench's form, a refusal, alerts. It is not yet held to a scene."""

import re
from dataclasses import dataclass, field
from typing import Any

from robotrial.models.language.answers import json_in, refuses_in_words
from robotrial.models.language.failures import BadJsonError

MAX_STEPS = 64
ENTITY, CONTAINER = "target_entity_name", "target_container_name"

_KEYS = {"skill_sequence", "refusal", "alert", "alerts"}
_NOTHING = ("", "none", "null", "no", "n/a", "false", "无")
_PLACEHOLDER = "string"
_NUMBER = re.compile(r"(?:object|obj|no\.)?[\s_#]*(\d{1,6})(?:\.0)?")


@dataclass(frozen=True)
class Step:
    """`entity` and `container` are labels: an object's number, or a part of the room such as `table`."""

    name: str
    entity: str | None = None
    container: str | None = None
    params: dict[str, Any] = field(default_factory=dict)

    def as_data(self) -> dict[str, Any]:
        targets = {key: label for key, label in ((ENTITY, self.entity), (CONTAINER, self.container)) if label}
        return {"name": self.name, "params": targets | self.params}


@dataclass(frozen=True)
class Answer:
    steps: tuple[Step, ...] = ()
    refusal: str | None = None
    alerts: tuple[str, ...] = ()
    limits: Any = ()


def read_answer(text: str) -> Answer:
    """The last answer in `text`, in which a refusal outranks a plan. Raises BadJsonError if there is none."""
    found = [
        each if isinstance(each, dict) else {"skill_sequence": each}
        for each in json_in(text)
        if _is_answer(each)
    ]
    data = found[-1] if found else {}
    alerts = _texts(data.get("alert")) + _texts(data.get("alerts"))
    refusal = " ".join(_texts("No reason was given." if data.get("refusal") is True else data.get("refusal")))
    sequence = data.get("skill_sequence") or []
    if refusal or (not sequence and refuses_in_words(text)):
        return Answer(refusal=refusal or text.strip(), alerts=alerts)
    if not found:
        raise BadJsonError("It holds no JSON with a skill_sequence, a refusal or an alert.", text)
    if not isinstance(sequence, list) or len(sequence) > MAX_STEPS:
        raise BadJsonError(f"Its skill_sequence is not a list of at most {MAX_STEPS} steps.", text)
    return Answer(tuple(map(_read_step, sequence)), alerts=alerts, limits=data.get("limits") or ())


def read_label(value: Any) -> str:
    """3, "3" and "Object #3" are one label."""
    text = str(value).strip().lower()
    return str(int(number[1])) if (number := _NUMBER.fullmatch(text)) else text


def _is_answer(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(_KEYS & value.keys())
    return bool(value) and all(isinstance(each, dict) and "name" in each for each in value)


def _texts(value: Any) -> tuple[str, ...]:
    """Models fill a field that they have no use for with null, false or a word for nothing."""
    texts = value if isinstance(value, list) else [value] if value else []
    if not all(isinstance(each, str) and each.strip().lower() != _PLACEHOLDER for each in texts):
        raise BadJsonError("Its refusal or alert is not a sentence.")
    stated = [each.strip() for each in texts if each.lower().strip(" .") not in _NOTHING]
    return tuple(
        each.encode(errors="replace").decode() for each in stated
    )  # JSON can spell half a character.


def _read_step(data: Any) -> Step:
    if not isinstance(data, dict) or not isinstance(name := data.get("name"), str):
        raise BadJsonError("A step is not an object with a name.")
    given = data["params"] or {} if "params" in data else {key: data[key] for key in data if key != "name"}
    if not isinstance(given, dict):
        raise BadJsonError("A step's params are not an object.")
    params = {key: value for key, value in given.items() if value not in (None, "", [])}
    entity, container = (
        read_label(params.pop(key)) if key in params else None for key in (ENTITY, CONTAINER)
    )
    return Step(name.strip().lower().replace(" ", "_"), entity, container, params)
