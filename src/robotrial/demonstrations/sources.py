"""What each demonstration was made from, which decides whether one that is on disk is the one wanted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.demonstrations.takes import Sample
from robotrial.sim.suite import WorldSuite

_TASK_VERSION = ", task version "


@dataclass(frozen=True)
class Sources:
    """Names a sample by all that may differ within a folder, so that no other passes for it."""

    settings: str
    digests: Mapping[str, str]

    @classmethod
    def of(cls, suite: WorldSuite, disturbance: float, *more: str) -> "Sources":
        settings = (f"in {suite.language}", f"seed {suite.seed}", f"disturbance {disturbance:g}", *more)
        return cls(", ".join(settings), {task.name: task.digest for task in suite.tasks})

    def __call__(self, sample: Sample) -> str:
        return f"{self._stem(sample)}{_TASK_VERSION}{self.digests[sample.task]}"

    def missing(self, wanted: Sequence[Sample], found: Collection[str], root: Path) -> list[Sample]:
        """Those that a dataset lacks. It is refused if it has one from before its task was edited."""
        stems = {source.partition(_TASK_VERSION)[0] for source in found}
        missing = [sample for sample in wanted if self(sample) not in found]
        if stale := [sample for sample in missing if self._stem(sample) in stems]:
            raise ConfigError(
                f"{root} has demonstrations of another version of the task {stale[0].task}. Pass --overwrite "
                "to replace the dataset, a later --start-id to add to it, or another --save-dir."
            )
        return missing

    def _stem(self, sample: Sample) -> str:
        return f"{sample.subject} {self.settings}, sample {sample.number}"
