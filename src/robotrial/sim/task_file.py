"""Reading a task from YAML or JSON."""

from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import YamlReader, field_names
from robotrial.sim.task import Task

FORMAT = 1


def read_task(file: Path, robot: str | None = None) -> Task:
    """With `robot` in place of the file's own, if it is given."""
    reader = YamlReader(file)
    with reader.at(reader.root, ""):
        entries = reader.entries(reader.root, "", field_names(Task))
        if "format" in entries and (found := reader.read(entries["format"], int, "format")) > FORMAT:
            raise ConfigError(f"It has format {found}, and this robotrial reads up to {FORMAT}. Upgrade it.")
        task: Task = reader.build(Task, entries, "")
    return task.for_robot(robot) if robot else task
