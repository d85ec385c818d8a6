"""What `robotrial list` shows: names, each with a few words."""

from collections.abc import Callable
from difflib import get_close_matches
from inspect import getdoc
from pathlib import Path

from robotrial.api.arguments import read_destination
from robotrial.api.resolve.suites import list_suites, load_suite
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import saving
from robotrial.core.typed_yaml import OneOf, field_names

Rows = dict[str, str]


def list_topic(topic: str | None) -> Rows:
    """The suites; or the tasks of the suite `topic`, unless that is `presets`, `assets` or the like."""
    if topic is None:
        return dict.fromkeys(list_suites(), "")
    if lister := _TOPICS.get(topic.lower()):
        return lister()
    try:
        tasks = load_suite(topic).tasks
    except ConfigError:
        if get_close_matches(topic.lower(), _TOPICS, cutoff=0.8):
            raise unknown_name("topic", topic, _TOPICS) from None
        raise
    return {f"{index:>3}  {task.name}": task.instruction for index, task in enumerate(tasks)}


def save_contact_sheet(file: Path) -> None:
    from robotrial.sim.assets.catalogue import all_assets
    from robotrial.sim.assets.sheet import contact_sheet

    if file.suffix.lower() not in (".png", ".jpg", ".jpeg") or file.exists():
        raise ConfigError(f"--sheet is {file}. Name a .png or .jpg file that does not exist yet.")
    with saving(read_destination("sheet", file)) as scratch:
        contact_sheet(all_assets()).save(scratch)


def _presets() -> Rows:
    from robotrial.actions.presets import get_preset, preset_names

    return {name: get_preset(name).description for name in preset_names()}


def _assets() -> Rows:
    from robotrial.sim.assets.catalogue import all_assets

    return {
        asset.name: ", ".join(
            [asset.english, asset.chinese, *sorted(asset.properties), *["fixed"] * asset.fixed]
        )
        for asset in all_assets()
    }


def _robots() -> Rows:
    from robotrial.sim.robots.catalogue import find_robot, robot_names

    specs = {name: find_robot(name).spec for name in robot_names()}
    return {
        name: f"{len(spec.action.names)} {spec.action.mode} values at {spec.action.control_hz:g} Hz; "
        f"cameras {', '.join(spec.cameras)}"
        for name, spec in specs.items()
    }


def _scenes() -> Rows:
    from robotrial.sim.assets.rooms import ROOMS

    return {name: ", ".join(room.parts) for name, room in ROOMS.items()}


def _skills() -> Rows:
    from robotrial.sim.skills.skill import Skill

    return _members(Skill)


def _conditions() -> Rows:
    from robotrial.sim.conditions.condition import Condition

    return _members(Condition)


def _members(family: type[OneOf]) -> Rows:
    return {
        name: f"{(getdoc(member) or '').splitlines()[0]} ({', '.join(field_names(member)) or 'no fields'})"
        for name, member in sorted(family.members().items())
    }


_TOPICS: dict[str, Callable[[], Rows]] = {
    "presets": _presets,
    "assets": _assets,
    "robots": _robots,
    "scenes": _scenes,
    "skills": _skills,
    "conditions": _conditions,
}
