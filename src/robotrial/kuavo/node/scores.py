"""`score.json`, with the vendor's four keys and then each round."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from statistics import fmean

from robotrial.core.episode import Outcome
from robotrial.core.files import saving, storage_errors
from robotrial.data.info import to_json
from robotrial.sim.conditions.judge import Judge

_FULL_MARKS = 100.0


@dataclass(frozen=True)
class KuavoRound:
    """One round. `components` are its points, by award. `idle_steps` had no new command for the arms."""

    episode: int
    outcome: Outcome
    steps: int
    components: Mapping[str, float] = field(default_factory=dict)
    idle_steps: int = 0
    error: str | None = None

    @classmethod
    def of(cls, episode: int, judge: Judge, idle_steps: int) -> "KuavoRound":
        task = judge.task
        points = {name: float(award.points * (name in judge.earned)) for name, award in task.awards.items()}
        if judge.score is None:
            points["success"] = _FULL_MARKS * judge.success
        elif task.time_bonus:
            points["time_bonus"] = judge.score - sum(points.values())
        return cls(episode, "success" if judge.success else "failure", judge.world.step, points, idle_steps)

    @property
    def score(self) -> float:
        return sum(self.components.values())


@dataclass
class KuavoScores:
    """The `rounds` that were started. Those that ended in an error are in no average."""

    file: Path
    task: str
    seed: int
    rounds: list[KuavoRound] = field(default_factory=list)

    @property
    def valid(self) -> list[KuavoRound]:
        return [result for result in self.rounds if result.outcome != "error"]

    @property
    def average(self) -> float:
        return fmean([result.score for result in self.valid] or [0])

    def begin(self) -> None:
        """An earlier launch's scores are kept beside the new ones, under the time of their last round."""
        with storage_errors(self.file):
            if self.file.is_file() and self.file.read_bytes() != self._document():
                written = datetime.fromtimestamp(self.file.stat().st_mtime)
                self.file.replace(self.file.with_stem(f"{self.file.stem}_{written:%Y%m%d_%H%M%S}"))
        self.write()

    def write(self) -> None:
        with saving(self.file) as scratch:
            scratch.write_bytes(self._document())

    def _document(self) -> bytes:
        valid, number = self.valid, re.fullmatch(r"sim_task(\d+)", self.task)
        names = valid[0].components if valid else ()
        document = {
            "task_id": int(number[1]) if number else self.task,
            "valid_cycles": len(valid),
            "avg_total_score": self.average,
            "components_avg": {name: fmean(result.components[name] for result in valid) for name in names},
            "format": 1,
            "simulator": "robotrial",
            "seed": self.seed,
            "rounds": [asdict(result) | {"score": result.score} for result in self.rounds],
        }
        return to_json(document)
