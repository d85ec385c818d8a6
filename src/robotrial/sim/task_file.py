"""Reading a task from YAML or JSON."""

from pathlib import Path

from robotrial.core.typed_yaml import YamlReader
from robotrial.sim.task import Task

SUFFIXES = (".yaml", ".yml", ".json")


def read_task(file: Path) -> Task:
    reader = YamlReader(file)
    return reader.read(reader.root, Task, "")
