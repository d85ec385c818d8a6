"""The difference between two success rates that were measured from the same starts.

Each interval leaves out zero exactly when its test rejects equality, so a verdict never contradicts it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

ALPHA, POWER = 0.05, 0.8
_STAKES = np.linspace(0.05, 0.75, 8)
_STEPS = 100_000
_DIFFERENCES = np.arange(-1000, 1001) / 1000


@dataclass(frozen=True)
class Pairs:
    """Of `count` starts, the new run alone succeeded in `gained`, and the old one alone in `lost`."""

    count: int
    gained: int
    lost: int

    @staticmethod
    def of(old: Iterable[bool], new: Iterable[bool]) -> "Pairs":
        tally = Counter(zip(old, new, strict=True))
        return Pairs(tally.total(), tally[False, True], tally[True, False])

    @property
    def difference(self) -> float:
        return (self.gained - self.lost) / self.count

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """For one look at a fixed number: Fay and Lumbard's (2021), which matches McNemar's exact test."""
        swapped = Pairs(self.count, self.lost, self.gained)
        return self._lower_bound(alpha / 2), 0 - swapped._lower_bound(alpha / 2)

    def anytime_interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Holds however often it is looked at: Waudby-Smith and Ramdas's (2024) confidence sequence."""
        plausible = [*_DIFFERENCES[self.is_plausible(_DIFFERENCES, alpha)].tolist(), self.difference]
        return min(plausible), max(plausible)

    def is_plausible(self, differences: ArrayLike, alpha: float = ALPHA) -> np.ndarray:
        """Gamblers stake fixed shares for and against each difference. If it is the true one, their mean
        wealth ever reaches 1 / alpha with at most that probability, by Ville's inequality.
        """
        supposed = np.asarray(differences)[..., None]
        stakes = np.concatenate([_STAKES, -_STAKES]) / (1 + abs(supposed))
        outcomes = {1: self.gained, -1: self.lost, 0: self.count - self.gained - self.lost}
        log_wealth = sum(
            times * np.log1p(stakes * (outcome - supposed)) for outcome, times in outcomes.items()
        )
        return np.logaddexp.reduce(log_wealth, axis=-1) < np.log(stakes.shape[-1] / alpha)

    def needed_for(self, gap: float, alpha: float = ALPHA, is_sequential: bool = False) -> int:
        """How many starts would show a true `gap` four times in five. For one look, by Connor (1987)."""
        changed = max((self.gained + self.lost) / self.count, gap)
        level, power = map(NormalDist().inv_cdf, (1 - alpha / 2, POWER))

        def shows(count: int) -> bool:
            lead = count * gap - power * sqrt(count * (changed - gap**2))
            gained, lost = (round((count * changed + sign * lead) / 2) for sign in (1, -1))
            return lead > 0 and not Pairs(count, gained, lost).is_plausible(0, alpha)

        if is_sequential:
            return bisect_left(range(_STEPS), True, key=shows)
        return ceil(((level * sqrt(changed) + power * sqrt(changed - gap**2)) / gap) ** 2)

    def _lower_bound(self, tail: float) -> float:
        """The difference is the share of starts that change, times the lead of gains among those."""
        changed, same = self.gained + self.lost, self.count - self.gained - self.lost
        leads = 2 * _beta_quantiles(self.gained, self.lost + 1) - 1
        is_ahead = np.mean(leads <= 0) < tail
        shares = _beta_quantiles(changed, same + 1) if is_ahead else _beta_quantiles(changed + 1, same)

        def chance_below(step: int) -> float:
            return np.searchsorted(leads, step / _STEPS / shares, "right").mean() / len(leads)

        return (bisect_left(range(-_STEPS, _STEPS), tail, key=chance_below) - _STEPS) / _STEPS


def _beta_quantiles(a: int, b: int, count: int = 4000) -> np.ndarray:
    """(count,) evenly spaced ones. The base install has no SciPy."""
    if not (a and b):
        return np.full(count, float(bool(a)))
    mean, reach = a / (a + b), 12 * sqrt(a * b / (a + b + 1)) / (a + b)
    edges = np.linspace(max(mean - reach, 0), min(mean + reach, 1), 4001)
    middles = (edges[1:] + edges[:-1]) / 2
    log_density = (a - 1) * np.log(middles) + (b - 1) * np.log1p(-middles)
    mass = np.append(0, np.exp(log_density - log_density.max()).cumsum())
    return np.interp((np.arange(count) + 0.5) / count, mass / mass[-1], edges)
