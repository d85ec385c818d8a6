"""What `run.json` holds, and which changes to it would mix results that do not belong together."""

import reprlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final, Literal

from robotrial.core.changes import changes
from robotrial.core.episode import DEFAULT_VARIANT, EpisodeId
from robotrial.core.spec import Spec

FORMAT: Final = 1
MAX_EPISODES = 1_000_000
"""In one run, whose records are all held in memory."""


@dataclass(frozen=True)
class PlannedTask:
    name: str
    instruction: str
    first_episode: int
    episodes: int
    max_steps: int
    digest: str = ""
    variants: tuple[str, ...] = (DEFAULT_VARIANT,)
    line: str | None = None
    category: str | None = None

    @property
    def numbers(self) -> range:
        return range(self.first_episode, self.first_episode + self.episodes)

    @property
    def trials(self) -> int:
        """Each start is played in each variant."""
        return self.episodes * len(self.variants)


@dataclass(frozen=True)
class Run:
    """`settings`, `versions` and the specs decide the results. `options` (workers, addresses) do not.

    `conventions` says in words what the settings mean.
    """

    format: Literal[1]
    robotrial: str
    settings: dict[str, Any]
    options: dict[str, Any]
    versions: dict[str, str]
    env_spec: Spec
    policy_spec: Spec
    conventions: dict[str, str]
    tasks: tuple[PlannedTask, ...]

    @property
    def trials(self) -> int:
        return sum(task.trials for task in self.tasks)

    def episode_ids(self) -> list[EpisodeId]:
        return [
            EpisodeId(task.name, number, variant)
            for task in self.tasks
            for number in task.numbers
            for variant in task.variants
        ]

    def task_labels(self) -> dict[str, str]:
        """What to call each task: its instruction; or its name, if it is a file or shares the words."""
        uses = Counter(task.instruction for task in self.tasks)
        return {
            task.name: task.instruction if uses[task.instruction] == 1 else task.name.replace("_", " ")
            for task in self.tasks
        } | {task.name: task.name for task in self.tasks if task.digest}

    def differences_from(self, earlier: "Run") -> list[str]:
        """What forbids going on from `earlier`. More tasks and more episodes are allowed; fewer are not."""
        if found := differences(earlier._decisive(), self._decisive()):
            return found
        tasks = {task.name: task for task in self.tasks}
        for old in earlier.tasks:
            if (new := tasks.get(old.name)) is None:
                found.append(f"tasks: {old.name} is in the run, but is not asked for now")
            elif old.numbers[0] not in new.numbers or old.numbers[-1] not in new.numbers:
                was, now = (f"{task.numbers[0]} to {task.numbers[-1]}" for task in (old, new))
                found.append(f"episodes: were {was}, now {now}")
            else:
                found += differences({old.name: _rules(old)}, {old.name: _rules(new)})
        return list(dict.fromkeys(found))

    def _decisive(self) -> dict[str, Any]:
        parts = {"versions": self.versions, "env_spec": self.env_spec, "policy_spec": self.policy_spec}
        return self.settings | parts


def _rules(task: PlannedTask) -> dict[str, Any]:
    return {"instruction": task.instruction, "max_steps": task.max_steps, "file_digest": task.digest}


def note_on_versions(found: Iterable[str], old: Run, new: Run) -> str:
    """A line to add if any of the differences `found` is of versions, which settings seldom mend."""
    if not any(each.startswith("versions.") for each in found):
        return ""
    releases = f" (robotrial {old.robotrial} and {new.robotrial})" * (old.robotrial != new.robotrial)
    return f"Versions come from what is installed{releases}, and must be the same for both.\n"


def differences(old: object, new: object) -> list[str]:
    return [f"{'.'.join(path)}: was {_shown(was)}, now {_shown(now)}" for path, was, now in changes(old, new)]


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    return repr(value) if isinstance(value, str) else reprlib.repr(value)
