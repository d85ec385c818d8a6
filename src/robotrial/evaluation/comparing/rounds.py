"""Playing a run in rounds, until its comparison with an earlier one is decided.

A round takes the same number of starts from every task, and is finished before it is looked at. Otherwise
the first task would decide for all, or the successes, which end sooner, would be counted first.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.evaluation.comparing.fairness import check_comparable
from robotrial.evaluation.comparing.judging import compare_records, reach, results
from robotrial.evaluation.folder import RunFolder, RunRecord
from robotrial.evaluation.run import Run

_LEAST_STARTS = 20
_GROWTH = 1.2
"""Each round builds every task again, so rounds grow."""


def check_baseline(baseline: RunRecord, run: Run, root: Path) -> None:
    """Before anything is played into `root`."""
    if baseline.root.resolve() == root.resolve():
        raise ConfigError(f"--against and --out are both {root}. Give the new run a folder of its own.")
    check_comparable(baseline.run, run, f"{baseline.root} and this run")
    if results(baseline).keys().isdisjoint((each.task, each.number) for each in run.episode_ids()):
        raise ConfigError(
            f"{baseline.root} has none of this run's starts. Give the same --first-episode, or finish it."
        )


def rounds_against(baseline: RunRecord, folder: RunFolder) -> Iterator[Sequence[EpisodeId]]:
    """The episodes to play next. Play them into `folder` before asking for more."""
    old, tasks = results(baseline), folder.run.tasks
    tried: set[EpisodeId] = set()
    reached = reach(folder, {task.name: task.numbers for task in tasks})
    for end in round_ends(len(tasks), max(task.episodes for task in tasks)):
        if end < reached:  # A resumed run first mends all that it has begun.
            continue
        starts = {(task.name, number) for task in tasks for number in task.numbers[:end]}
        due = [
            each for each in folder.unfinished() if (each.task, each.number) in starts and each not in tried
        ]
        tried.update(due)
        yield due
        if old.keys() & results(folder).keys():
            folder.keep_comparison(comparison := compare_records(baseline, folder))
            if comparison.is_decided:
                return


def round_ends(tasks: int, episodes: int) -> Iterator[int]:
    """How many episodes of each task have been played after each round."""
    end = 0
    while end < episodes:
        end = min(max(end + ceil(_LEAST_STARTS / tasks), ceil(end * _GROWTH)), episodes)
        yield end
