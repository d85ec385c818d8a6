"""What the doctor has to say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from robotrial.diagnosis.heats import Trial
from robotrial.diagnosis.search import Confirmation, merit, successes
from robotrial.diagnosis.suspects import Candidate
from robotrial.evaluation.stages import STAGES

Verdict = Literal["sound", "mended", "nothing found", "cannot tell"]


@dataclass(frozen=True)
class Check:
    """A worrying one may point to the topic of a change, which is then tried early."""

    topic: str
    words: str
    is_worrying: bool = False
    points_to: str | None = None


@dataclass(frozen=True)
class Attempt:
    """How some `changes`, in words by topic, did in the search. `stop` is where most failures ended."""

    changes: dict[str, str]
    episodes: int
    successes: int
    merit: float
    stop: str

    @classmethod
    def of(cls, candidate: Candidate, trials: Sequence[Trial]) -> "Attempt":
        stops = Counter("Error" if trial.error else STAGES.get(trial.stage or "") for trial in trials)
        stop = next((words for words, _ in stops.most_common() if words), "")
        return cls(in_words(candidate), len(trials), successes(trials), merit(trials), stop)

    @property
    def label(self) -> str:
        return "; ".join(f"{topic}: {words}" for topic, words in self.changes.items()) or "as given"


@dataclass(frozen=True)
class Diagnosis:
    """`faults` are in words, by topic. They and the `preset` are there only if the verdict is `mended`.

    `attempts` start with the conventions as they were given, and go on from the best.
    """

    verdict: Verdict
    conclusion: str
    faults: dict[str, str]
    preset: Path | None
    confirmation: Confirmation | None
    checks: tuple[Check, ...]
    attempts: tuple[Attempt, ...]
    episodes: int


class DoctorListener:
    """Hears how an examination goes. Override what you need."""

    def checked(self, check: Check) -> None:
        """One check is made."""

    def progressed(self, doing: str, episodes: int) -> None:
        """So many episodes are played in all."""


def in_words(candidate: Candidate) -> dict[str, str]:
    return {change.topic: change.words for change in candidate}
