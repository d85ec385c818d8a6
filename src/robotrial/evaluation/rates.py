"""Rates, with intervals that claim no more than the trials can show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

_Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays sound at few trials and at rates near 0 and 1."""
    centre = successes + _Z_95**2 / 2
    half_width = _Z_95 * sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    scale = trials + _Z_95**2
    low = (centre - half_width) / scale if successes else 0.0
    high = (centre + half_width) / scale if successes < trials else 1.0
    return low, high


@dataclass(frozen=True)
class Rate:
    """`count` of `trials`, with its 95% `interval`. With no trial there is neither that nor a `rate`."""

    count: int = 0
    trials: int = 0
    rate: float | None = None
    interval: tuple[float, float] | None = None

    @staticmethod
    def of(groups: Iterable[Sequence[bool]]) -> "Rate":
        """Trials that share a group, as a start's wordings do, may all go one way.

        So the interval is as wide as if each group were a single trial.
        """
        groups = [group for group in groups if group]
        count, trials = sum(map(sum, groups)), sum(map(len, groups))
        if not trials:
            return Rate()
        return Rate(count, trials, count / trials, wilson_interval(count * len(groups) / trials, len(groups)))

    def __str__(self) -> str:
        if self.interval is None:
            return "not measurable"
        low, high = self.interval
        return f"{self.rate:.1%} ({self.count} of {self.trials}; 95% interval {low:.1%} to {high:.1%})"
