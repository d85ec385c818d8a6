"""Which of a task's unseen assets keep it sound. Size and properties chose them, and may mislead."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from robotrial.scenarios.staging import Staging
from robotrial.sim.task import Task

UNSEEN_LAYOUTS = 3

Casting = tuple[str, str]
"""A component's name, and one of its unseen assets."""


def unfit_unseen(task: Task, faults_of: Callable[[Task], Sequence[str]]) -> dict[Casting, str]:
    """Each with its fault. They are played together, as under `--unseen`, and apart only if that fails."""
    unfit: dict[Casting, str] = {}
    choices = ([(name, asset) for asset in each.unseen] for name, each in task.components.items())
    for rank in zip_longest(*choices):
        castings = [*filter(None, rank)]
        if faults := faults_of(_cast(task, castings)):
            alone = {each: faults_of(_cast(task, [each])) if castings[1:] else faults for each in castings}
            unfit |= {each: why[0] for each, why in alone.items() if why} or dict.fromkeys(
                castings, faults[0]
            )
    return unfit


def without_unfit(staging: Staging, unfit: Mapping[Casting, str]) -> Staging:
    kept = {
        name: tuple(asset for asset in each.unseen if (name, asset) not in unfit)
        for name, each in staging.task.components.items()
    }
    repairs = (
        f"Left {asset} out of the unseen assets of {name}. {why}" for (name, asset), why in unfit.items()
    )
    return replace(staging, task=_with_lists(staging.task, kept), repairs=(*staging.repairs, *repairs))


def _cast(task: Task, castings: Sequence[Casting]) -> Task:
    return _with_lists(task, {name: (asset,) for name, asset in castings}).with_unseen()


def _with_lists(task: Task, unseen: Mapping[str, tuple[str, ...]]) -> Task:
    components = {name: replace(each, unseen=unseen.get(name, ())) for name, each in task.components.items()}
    return replace(task, components=components)
