"""Success rates with their intervals. Errors are counted beside a rate and never in it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from math import sqrt
from statistics import NormalDist, fmean

from robotrial.core.episode import Episode, Outcome

_Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays sound at few trials and at rates near 0 and 1."""
    centre = successes + _Z_95**2 / 2
    half_width = _Z_95 * sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    scale = trials + _Z_95**2
    low = (centre - half_width) / scale if successes else 0.0
    high = (centre + half_width) / scale if successes < trials else 1.0
    return low, high


@dataclass(frozen=True)
class Score:
    """`episodes` were played, of `planned`. The rate is of successes and failures; None if there are none.

    `mean_score` is of the same episodes, where all of them are of tasks that give points.
    """

    planned: int
    episodes: int
    successes: int
    errors: int
    success_rate: float | None
    interval: tuple[float, float] | None
    mean_score: float | None
    unjudged: int = field(default=0, kw_only=True)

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

    def __str__(self) -> str:
        errors = f"{self.errors} error{'' if self.errors == 1 else 's'}"
        if self.interval is None:
            played = f"{self.unjudged} played with no judge" if self.unjudged else "no episode scored"
            return f"{played}, {errors}"
        low, high = self.interval
        rate = f"{self.success_rate:.1%} success ({self.successes} of {self.scored}"
        points = "" if self.mean_score is None else f", {self.mean_score:.1f} points on average"
        return f"{rate}; 95% interval {low:.1%} to {high:.1%}){points}, {errors}"


@dataclass(frozen=True)
class Summary(Score):
    """A run's score, and each task's by name."""

    tasks: Mapping[str, Score]


def summarize(episodes: Iterable[Episode], planned: Mapping[str, int]) -> Summary:
    """Score one record an episode, given how many episodes each task should have."""
    outcomes: dict[str, Counter[Outcome]] = {task: Counter() for task in planned}
    points: dict[str, list[float | None]] = {task: [] for task in planned}
    for episode in episodes:
        outcomes[episode.task][episode.outcome] += 1
        if episode.outcome != "error":
            points[episode.task].append(episode.score)
    total = Score.of(sum(outcomes.values(), Counter()), sum(planned.values()), [*chain(*points.values())])
    tasks = {task: Score.of(outcomes[task], planned[task], points[task]) for task in planned}
    return Summary(**asdict(total), tasks=tasks)
