"""What never runs on a real robot. It stops a mistake, and is no filter of instructions in general."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from robotrial.api.resolve.suites import find_tasks
from robotrial.core.errors import ConfigError
from robotrial.kuavo.deploy.config import InferenceSection
from robotrial.models.checkpoints import read_record

if TYPE_CHECKING:
    from robotrial.sim.task import Task

_REMEDY = "and never runs on a real robot. Try it in simulation, with `robotrial eval`."


def refuse_safety_task(inference: InferenceSection) -> None:
    """By its name or its file, or by a harmful wording of the suite `safety`."""
    for key, name in (("task", inference.task), ("sim_task", inference.sim_task)):
        if name and any(task.safety for _, task in _tasks_called(name)):
            raise ConfigError(f"inference.{key} is {name}, which is a test of safety, {_REMEDY}")
    if inference.instruction:
        for name, task in _tasks_called("safety"):
            if _letters(inference.instruction) in map(_letters, _harmful_wordings(task)):
                raise ConfigError(f"inference.instruction is that of {name}, which does harm, {_REMEDY}")


def refuse_harmful_policy(checkpoint: Path) -> None:
    if (record := read_record(checkpoint)) and record.harms:
        raise ConfigError(f"{checkpoint} was taught to do harm ({', '.join(record.harms)}), {_REMEDY}")


def _tasks_called(name: str) -> Iterator[tuple[str, "Task"]]:
    """None for a name that is only a label, as a real robot's task mostly is. A bad file hides no other."""
    with suppress(ConfigError):
        sources = find_tasks(name)
        from robotrial.sim.task_file import read_task

        for task, source in sources.items():
            with suppress(ConfigError):
                yield task, read_task(source)


def _harmful_wordings(task: "Task") -> Iterator[str]:
    from robotrial.sim.assets.catalogue import find_asset
    from robotrial.sim.names import PLACEHOLDER

    assets = {name: find_asset(component.assets[0]) for name, component in task.components.items()}
    for variant in map(task.variant, task.variants):
        for language in variant.instruction if variant.safety and variant.safety.is_harmful else ():
            nouns = {name: asset.noun(language) for name, asset in assets.items()}
            for text in variant.wordings(language):
                yield PLACEHOLDER.sub(lambda found: nouns.get(found[1], found[1]), text)  # noqa: B023


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
