"""Cutting a run into parts for a job array, and joining the parts.

A shard is an ordinary run of consecutive starts, so it builds few tasks. Its settings hold the whole plan.
"""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from robotrial.core.errors import ConfigError
from robotrial.core.files import saving
from robotrial.evaluation.folder import RunFolder, RunRecord
from robotrial.evaluation.run import PlannedTask, Run
from robotrial.evaluation.timing import read_times

_MAX_NAMED = 5
_COPIES_AT_ONCE = 16  # Each waits for the disk, which can then finish many in one go.


@dataclass(frozen=True)
class Shard:
    index: int
    count: int
    plan: tuple[PlannedTask, ...]

    @staticmethod
    def of(text: str, plan: Sequence[PlannedTask]) -> "Shard":
        found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
        if not found or int(found[1]) >= int(found[2]):
            raise ConfigError(f"--shard is {text!r}. Give I/N with I from 0 to N - 1, such as 0/8.")
        if int(found[2]) > (starts := sum(task.episodes for task in plan)):
            raise ConfigError(f"--shard is {text}, but the run has only {starts} starts. Use fewer shards.")
        return Shard(int(found[1]), int(found[2]), tuple(plan))

    def __str__(self) -> str:
        return f"{self.index}/{self.count} of a run, which `robotrial merge` puts together"

    def tasks(self) -> Iterator[PlannedTask]:
        starts = sum(task.episodes for task in self.plan)
        low, high = (starts * index // self.count for index in (self.index, self.index + 1))
        for task in self.plan:
            if numbers := task.numbers[max(low, 0) : max(high, 0)]:
                yield replace(task, first_episode=numbers[0], episodes=len(numbers))
            low, high = low - task.episodes, high - task.episodes


def whole_run(parts: Sequence[RunRecord]) -> Run:
    """The run that `parts` make. Refuses them unless they hold each of its episodes exactly once."""
    shards = [*map(_shard_of, parts)]
    whole, *others = map(_unsharded, (part.run for part in parts), shards)
    for part, other in zip(parts[1:], others, strict=True):
        if differences := other.differences_from(whole) or whole.differences_from(other):
            raise ConfigError(
                f"{parts[0].root} and {part.root} are shards of different runs: {'; '.join(differences)}. "
                "Play one again with the other's settings."
            )
    times = Counter(episode for part in parts for episode in part.episodes)
    if doubled := next((episode for episode, count in times.items() if count > 1), None):
        holders = " and ".join(str(part.root) for part in parts if doubled in part.episodes)
        raise ConfigError(f"{doubled} is in both {holders}. Give each shard once.")
    if missing := [episode for episode in whole.episode_ids() if episode not in times]:
        played = {shard.index for shard, part in zip(shards, parts, strict=True) if part.is_whole}
        count = shards[0].count
        lacking = [f"{index}/{count}" for index in range(count) if index not in played]
        more = f" and {len(lacking) - _MAX_NAMED} more" if len(lacking) > _MAX_NAMED else ""
        raise ConfigError(
            f"The shards are missing {len(missing)} of the run's episodes, the first being {missing[0]}. "
            f"Finish and give shard {', '.join(lacking[:_MAX_NAMED])}{more}."
        )
    return whole


def check_destination(earlier: RunRecord, parts: Sequence[RunRecord]) -> None:
    """Another model's run can have the same settings, and its episodes would be kept in place of these."""
    for part in parts:
        for id_, episode in part.episodes.items():
            if (kept := earlier.episodes.get(id_, episode)) != episode and kept.outcome != "error":
                raise ConfigError(f"{earlier.root} holds other results, as for {id_}. Choose another --out.")


def take_in(folder: RunFolder, part: RunRecord) -> None:
    """Copy what `folder` lacks of `part`, so that a merge that was cut short can go on."""
    due = [*filter(folder.is_due, part.episodes)]
    for id_ in filter(folder.episodes.__contains__, due):
        folder.clear_files(id_)

    def copy(theirs: Path) -> None:
        if not (ours := folder.root / theirs.relative_to(part.root)).exists():
            with saving(ours) as scratch:
                shutil.copyfile(theirs, scratch)

    files = chain.from_iterable(
        part.root.glob(f"{kind}/*/[!.]*") for kind in ("trajectories", "videos", "shown")
    )
    with ThreadPoolExecutor(_COPIES_AT_ONCE) as copiers:
        list(copiers.map(copy, files))
    times_s = read_times(part.paths.times)
    folder.add_lines([replace(part.episodes[id_], time_s=times_s.get(id_, {})) for id_ in due])


def _shard_of(part: RunRecord) -> Shard:
    try:
        return msgspec.convert(part.run.settings.get("shard"), Shard)
    except msgspec.ValidationError:
        raise ConfigError(f"{part.root} is no shard. Give the folders of runs that had --shard.") from None


def _unsharded(run: Run, shard: Shard) -> Run:
    options = dict(run.options)
    if call := options.get("call"):
        options["call"] = {**call, "arguments": _without_shard(call["arguments"])}
    settings, conventions = _without_shard(run.settings), _without_shard(run.conventions)
    return replace(run, settings=settings, options=options, conventions=conventions, tasks=shard.plan)


def _without_shard(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != "shard"}
