"""Whether two runs met the same starts under the same rules, and what else differs between them."""

from robotrial.core.errors import ConfigError
from robotrial.evaluation.run import PlannedTask, Run, differences, note_on_versions

# People compare these on purpose, and they move no start.
_FREE_SETTINGS = ("renderer", "physics", "latency_ms")


def check_comparable(old: Run, new: Run, names: str) -> None:
    """`names` says in the error which runs they are."""
    if None in (old.settings.get("seed"), new.settings.get("seed")):
        raise ConfigError(f"{names} cannot be compared: a run in real time has no seeded starts to pair.")
    if not (shared := _shared_tasks(old, new)):
        raise ConfigError(f"{names} cannot be compared: they have no task in common.")
    faults = differences(_rules(old), _rules(new))
    for tasks in shared:
        faults += differences(*({task.name: _task_rules(task)} for task in tasks))
    if faults:
        listed = "".join(f"  {fault}\n" for fault in faults[:10]) + note_on_versions(faults, old, new)
        raise ConfigError(f"{names} cannot be compared:\n{listed}Run one again with the other's settings.")


def other_differences(old: Run, new: Run) -> list[str]:
    """What, beside the policy, may explain a difference."""
    first = _shared_tasks(old, new)[0]
    return differences(*map(_circumstances, (old, new), first))


def _shared_tasks(old: Run, new: Run) -> list[tuple[PlannedTask, PlannedTask]]:
    by_name = {task.name: task for task in new.tasks}
    return [(task, by_name[task.name]) for task in old.tasks if task.name in by_name]


def _rules(run: Run) -> dict[str, object]:
    # A file's task is known by its digest, wherever the folder lies.
    suite = None if all(task.digest for task in run.tasks) else run.settings["suite"]
    versions = {name: version for name, version in run.versions.items() if name not in _FREE_SETTINGS}
    return {"suite": suite, "seed": run.settings["seed"], "versions": versions}


def _task_rules(task: PlannedTask) -> dict[str, object]:
    return {"step limit": task.max_steps, "definition (its source, --robot or --unseen)": task.digest}


def _circumstances(run: Run, task: PlannedTask) -> dict[str, object]:
    settings = {name: run.settings.get(name) for name in _FREE_SETTINGS}
    return settings | {
        "image size": run.env_spec.image_size,
        "depth": bool(run.env_spec.depth_cameras),
        "instruction": task.instruction,
        "success rule": run.conventions.get("success"),
    }
