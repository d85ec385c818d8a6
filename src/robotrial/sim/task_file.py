"""Reading a task from YAML or JSON."""

from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class
from robotrial.core.typed_data import DataReader
from robotrial.core.typed_yaml import YamlReader, field_names
from robotrial.sim.task import Task
from robotrial.sim.task_folders import FORMAT, Entry, check_format


def read_task(source: Path | Entry, robot: str | None = None) -> Task:
    """With `robot` in place of the file's own, if it is given."""
    reader: YamlReader
    if isinstance(source, Entry):
        file, reader = source.file, DataReader(source.data, f"{source.file}, task {source.name}")
    else:
        file, reader = source, YamlReader(source)
    with reader.at(reader.root, ""):
        entries = reader.entries(reader.root, "", [*field_names(Task), "class"])
        check_format(reader.read(entries["format"], int, "format") if "format" in entries else FORMAT)
        named = entries.pop("class", None)
        task: Task = reader.build(Task, entries, "")
        if named:
            with reader.at(named, "class"):
                task = _overridden(task, reader.read(named, str, "class"), file.parent)
    return task.for_robot(robot) if robot else task


def _overridden(task: Task, name: str, folder: Path) -> Task:
    """This runs the user's code. `file.py:Class` is looked for beside the task's file."""
    kind = find_class(str(folder / name) if ".py:" in name.lower() else name, "task", "init_conditions")
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise ConfigError(f"{name} is no subclass of robotrial.Task. Derive it from that.")
    with blaming(f"{name} failed"):
        return kind(**vars(task)).resolved()
