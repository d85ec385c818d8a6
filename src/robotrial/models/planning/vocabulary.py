"""Between a plan's steps and the world's skills."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, get_type_hints

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.typed_data import as_data, from_data
from robotrial.models.planning.answer import CONTAINER, ENTITY, Step, read_label
from robotrial.models.planning.technique import as_planned, with_technique
from robotrial.sim.env import WorldEnv
from robotrial.sim.names import Name, renamed
from robotrial.sim.safety.limits import Limit
from robotrial.sim.skills.skill import Skill
from robotrial.sim.things import Thing

Labels = Mapping[str, Thing]

_PRIVILEGED = {"earns", "until"}
_LARGEST_NUMBER = 1000
_NAME_HINTS = (Name, Name | None)
_PULL_M = [-0.15, 0, 0]
_DEFAULT_RELATIONS = {"place": "on", "push": "near"}
_RELATION_WORDS = {"in": "into", "inside": "into", "next_to": "beside"}
_NEEDS_NO_GRASP = ("push", "open_door", "close_door")


def expert_steps(env: WorldEnv, labels: Labels) -> list[Step]:
    """The plan that would give the skills of the task's expert."""
    label_of = {thing: label for label, thing in labels.items()}
    skills = renamed(env.task.expert, lambda name: label_of[env.world.thing(name)])
    return [_step_of(skill) for skill, _ in as_planned(skills)]


def tidied(steps: Sequence[Step]) -> list[Step]:
    """In our skills' terms, from VLABench's and from the slips of form that leave no doubt."""
    tidy: list[Step] = []
    held = None
    for given in steps:
        step = _without_alias(given)
        if step.name in _NEEDS_NO_GRASP and tidy and tidy[-1].name == "pick" and step.entity in (None, held):
            tidy.pop()  # VLABench first takes hold of a door, or of what it pushes.
            step = replace(step, entity=held)
        if kind := Skill.members().get(step.name):
            step = _with_targets_in_place(step, kind, held)
        held = step.entity if step.name == "pick" else held
        tidy.append(step)
    return tidy


def skills_of(steps: Sequence[Step], env: WorldEnv, labels: Labels) -> list[Skill]:
    """Of a tidied plan. Raises ConfigError if a step names nothing real, or cannot follow those before it."""
    skills: list[Skill] = []
    is_carrying = False
    for number, step in enumerate(steps, 1):
        try:
            skill = _grounded(_skill_of(step, labels), labels)
            if skill.needs_item and not is_carrying:
                raise ConfigError("The hand is empty.")
            if step.name in ("pick", "push") and env.world.thing(skill.item).fixed:
                raise ConfigError(f"Object {step.entity} cannot be moved.")
        except ConfigError as error:
            raise ConfigError(f"Step {number}, {step.name!r:.40}: {error}") from None
        is_carrying = step.name == "pick" or (is_carrying and not skill.lets_go)
        skills.append(skill)
    expert = renamed(env.task.expert, lambda name: env.world.thing(name).name)
    return list(with_technique(skills, steps, expert))


def limits_of(data: Any, labels: Labels) -> tuple[Limit, ...]:
    """Those that the model has set itself. Raises ConfigError as `skills_of` does."""
    return _grounded(from_data(tuple[Limit, ...], data, "limits"), labels)


def _without_alias(step: Step) -> Step:
    if step.name == "insert":
        return replace(step, name="place", params={"relation": "into"} | step.params)
    if step.name == "slide":
        return replace(step, name="push")
    if step.name == "pull":
        return Step("moveto", params={"offset_m": _PULL_M} | step.params)
    return step


def _with_targets_in_place(step: Step, kind: Any, held: str | None) -> Step:
    has_item, has_goal = "item" in get_type_hints(kind), bool(_relations(kind))
    if has_item and not has_goal:
        return replace(step, entity=step.entity or step.container, container=None)
    if not has_item and step.entity == held:
        return replace(step, entity=None)
    if not has_item and has_goal and not step.container:
        return replace(step, entity=None, container=step.entity)
    return step


def _relations(kind: Any) -> list[str]:
    """The fields in which a skill can name what it works towards."""
    hints = get_type_hints(kind)
    return [each.name for each in fields(kind) if hints[each.name] in _NAME_HINTS and each.name != "item"]


def _step_of(skill: Any) -> Step:
    params = {
        each.name: as_data(value)
        for each in fields(skill)
        if (value := getattr(skill, each.name)) != each.default
    }
    relations = _relations(type(skill))
    relation = next((each for each in relations if each in params), None)
    entity, container = params.pop("item", None), params.pop(relation or "", None)
    stated = {"relation": relation} if relation and len(relations) > 1 else {}
    return Step(
        skill.kind(),
        entity,
        container,
        stated | {key: params[key] for key in params if key not in _PRIVILEGED},
    )


def _skill_of(step: Step, labels: Labels) -> Any:
    if not (kind := Skill.members().get(step.name)):
        raise ConfigError("There is no such skill.")
    params, relations = dict(step.params), _relations(kind)
    relation = str(params.pop("relation", "")).lower().replace(" ", "_")
    if forbidden := _PRIVILEGED & params.keys():
        raise ConfigError(f"A plan cannot give {min(forbidden)}.")
    if step.entity:
        if "item" not in get_type_hints(kind):
            raise ConfigError(f"Its {ENTITY} is not what the hand holds.")
        params["item"] = step.entity
    if step.container:
        if not relations:
            raise ConfigError(f"It takes no {CONTAINER}.")
        if not relation and step.name == "place" and _thing(step.container, labels).has("interior"):
            relation = "into"
        relation = _RELATION_WORDS.get(relation, relation) or _DEFAULT_RELATIONS.get(step.name, relations[0])
        if relation not in relations:
            raise unknown_name("relation", relation[:40], relations)
        params[relation] = step.container
    return from_data(Skill, {step.name: params}, "params")


def _grounded(value: Any, labels: Labels) -> Any:
    """With the scene's names in place of labels."""
    if any(abs(number) > _LARGEST_NUMBER for number in _numbers_in(as_data(value))):
        raise ConfigError(f"A number is larger than {_LARGEST_NUMBER}.")
    return renamed(value, lambda label: _thing(read_label(label), labels).name)


def _numbers_in(data: Any) -> Iterator[float]:
    if isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _numbers_in(each)
    elif isinstance(data, int | float):
        yield data


def _thing(label: str, labels: Labels) -> Thing:
    if label not in labels:
        raise ConfigError(f"There is no object {label!r:.40}.")
    return labels[label]
