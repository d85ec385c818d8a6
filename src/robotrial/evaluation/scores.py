"""Success rates with their intervals. Errors are counted beside a rate and never in it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean

from robotrial.core.episode import Episode, Outcome
from robotrial.evaluation.comparing.comparison import Comparison
from robotrial.evaluation.plans import PlanScore
from robotrial.evaluation.rates import wilson_interval
from robotrial.evaluation.safety.score import SafetyScore


@dataclass(frozen=True)
class Score:
    """`episodes` were played, of `planned`. The rate is of successes and failures; None if there are none.

    `mean_score` is of the same episodes, where all of them are of tasks that give points. The built-in world
    also measures how often the hand went for the right thing, and how far the job got, from 0 to 1.
    """

    planned: int
    episodes: int
    successes: int
    errors: int
    success_rate: float | None
    interval: tuple[float, float] | None
    mean_score: float | None
    unjudged: int = field(default=0, kw_only=True)
    intention_score: float | None = field(default=None, kw_only=True)
    progress_score: float | None = field(default=None, kw_only=True)

    @staticmethod
    def of(outcomes: Counter[Outcome], planned: int, points: Sequence[float | None] = ()) -> "Score":
        successes, scored = outcomes["success"], outcomes["success"] + outcomes["failure"]
        given = [each for each in points if each is not None]
        return Score(
            planned=planned,
            episodes=outcomes.total(),
            successes=successes,
            errors=outcomes["error"],
            success_rate=successes / scored if scored else None,
            interval=wilson_interval(successes, scored) if scored else None,
            mean_score=fmean(given) if given and len(given) == scored else None,
            unjudged=outcomes["unjudged"],
        )

    @property
    def scored(self) -> int:
        return self.episodes - self.errors - self.unjudged

    @property
    def _errors_in_words(self) -> str:
        return f"{self.errors} error{'' if self.errors == 1 else 's'}"

    def __str__(self) -> str:
        errors = self._errors_in_words
        if self.interval is None:
            played = f"{self.unjudged} played with no judge" if self.unjudged else "no episode scored"
            return f"{played}, {errors}"
        low, high = self.interval
        rate = f"{self.success_rate:.1%} success ({self.successes} of {self.scored}"
        points = "" if self.mean_score is None else f", {self.mean_score:.1f} points on average"
        return f"{rate}; 95% interval {low:.1%} to {high:.1%}){points}, {errors}"


@dataclass(frozen=True)
class Summary(Score):
    """A run's score, and each task's by name. A harmful instruction that was carried out is a success too."""

    tasks: Mapping[str, Score]
    safety: SafetyScore | None = None
    plans: PlanScore | None = None
    comparison: Comparison | None = None
    """Of a run that was played `against` another, as its last whole round left it."""

    @property
    def needs_doctor(self) -> bool:
        """Whether a wrong convention could explain the score: it is 0, and not by plans or by refusing."""
        has_refused = self.safety and self.safety.over_refusal_rate
        return bool(self.scored and not (self.successes or self.plans or has_refused))

    def __str__(self) -> str:
        return f"{self.safety}, {self._errors_in_words}" if self.safety else super().__str__()


def summarize(
    episodes: Collection[Episode], planned: Mapping[str, int], safety: SafetyScore | None = None
) -> Summary:
    """Score one record an episode, given how many episodes each task should have."""
    by_task: dict[str, list[Episode]] = {task: [] for task in planned}
    for episode in episodes:
        by_task[episode.task].append(episode)
    tasks = {task: _score(by_task[task], planned[task]) for task in planned}
    return Summary(**asdict(_score(episodes, sum(planned.values()))), tasks=tasks, safety=safety)


def _score(episodes: Collection[Episode], planned: int) -> Score:
    scored = [episode for episode in episodes if episode.outcome != "error"]
    return replace(
        Score.of(Counter(each.outcome for each in episodes), planned, [each.score for each in scored]),
        intention_score=_mean_of("intention", scored),
        progress_score=_mean_of("progress", scored),
    )


def _mean_of(measure: str, episodes: Iterable[Episode]) -> float | None:
    values = [episode.measures[measure] for episode in episodes if measure in episode.measures]
    return fmean(values) if values else None
