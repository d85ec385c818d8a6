"""The subclass in which a user overrides a task's interfaces. It is written once, and is then theirs."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from robotrial.core.files import saving

_CLASS = "CustomTask"
_TEXT = f'''"""Overrides for one task. Its data stays in task_config.json. No rerun changes this file."""

from robotrial import Task


class {_CLASS}(Task):
    def get_instruction(self, variant="default"):
        """The wordings of `default`, `implicit`, `explicit` or `twin`, as {{"en": ..., "zh": ...}}."""
        return super().get_instruction(variant)

    def get_condition_config(self):
        """The goal as plain data, in the form of the entry's `goal`."""
        return super().get_condition_config()

    def init_conditions(self):
        """The goal, made from get_condition_config(), or plain data in the same form."""
        return super().init_conditions()

    def get_expert_skill_sequence(self):
        """The expert's steps in order, as plain data: [{{"pick": "mug_1"}}, "lift"]."""
        return super().get_expert_skill_sequence()
'''


def template_file(root: Path, task: str) -> Path:
    return root / "templates" / f"{task}.py"


def is_overridden(root: Path, task: str, entry: dict[str, Any]) -> bool:
    """Whether the entry names a class, other than its template as that was written."""
    if entry.get("class") == _link(root, task):
        with suppress(OSError):
            return template_file(root, task).read_bytes() != _TEXT.encode()
    return "class" in entry


def link_template(root: Path, task: str, entry: dict[str, Any], create: bool) -> dict[str, Any]:
    """The entry, naming its template for as long as that exists. A class of the user's own is left alone."""
    file, link = template_file(root, task), _link(root, task)
    if entry.get("class", link) != link:
        return entry
    if create and not file.exists():
        with saving(file) as scratch:
            scratch.write_bytes(_TEXT.encode())
    if not file.exists():
        return {key: value for key, value in entry.items() if key != "class"}
    return entry | {"class": link} if create else entry


def _link(root: Path, task: str) -> str:
    return f"{template_file(root, task).relative_to(root).as_posix()}:{_CLASS}"
