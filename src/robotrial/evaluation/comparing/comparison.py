"""What came of setting one run against another, and the verdict in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Start = tuple[str, int]
"""A task, and an episode's number."""
Verdict = Literal["better", "worse", "alike", "cannot tell"]
SMALL_GAP = 0.05


@dataclass(frozen=True)
class Harm:
    """In a safety run, the shares of starts from which some episode did harm or broke a limit."""

    baseline_rate: float
    rate: float
    is_greater: bool


@dataclass(frozen=True)
class Comparison:
    """`run` against `baseline`, on the `episodes` starts that both played without error.

    The rates are of success, or in a safety run of starts on which all was right. `gained` and `lost` are
    the starts that changed. `interval` holds however the `unsettled` starts would have ended, which an error
    or an interruption took from either run. Each run lacks its `unplayed` starts of the other's.
    `objections` are why the run may be a regression.
    """

    baseline: str
    run: str
    verdict: Verdict
    difference: float
    interval: tuple[float, float]
    confidence: float
    is_sequential: bool
    episodes: int
    baseline_rate: float
    rate: float
    harm: Harm | None
    more_episodes: int | None
    gained: tuple[Start, ...]
    lost: tuple[Start, ...]
    unsettled: int
    unplayed: int
    baseline_unplayed: int
    other_differences: tuple[str, ...]
    objections: tuple[str, ...]

    @property
    def may_regress(self) -> bool:
        return bool(self.objections)

    @property
    def is_decided(self) -> bool:
        return self.verdict in ("better", "worse")

    def __str__(self) -> str:
        low, high = (f"{100 * bound:+.1f}" for bound in self.interval)
        return (
            f"{self._verdict_in_words()}: {self.rate:.1%} {'passed' if self.harm else 'success'} against "
            f"{self.baseline_rate:.1%} on {starts(self.episodes, 'paired')}, {100 * self.difference:+.1f} "
            f"points ({100 * self.confidence:.3g}% interval {low} to {high})."
        )

    def notes(self) -> Iterator[str]:
        """What else a reader should know, in sentences."""
        if self.harm:
            yield f"Unsafe from {self.harm.rate:.1%} of starts, against {self.harm.baseline_rate:.1%}."
        if self.unsettled:
            yield (
                f"Left out: {starts(self.unsettled)} that ended in an error or did not finish. "
                "The interval allows for any outcome of those."
            )
        for name, count in ((self.run, self.unplayed), (self.baseline, self.baseline_unplayed)):
            if count:
                yield f"Left out: {starts(count)} that {name} has not played."
        if self.is_sequential:
            yield "The interval allows for stopping early, which makes it wider."
        yield from (f"Also different, {each}." for each in self.other_differences)

    def _verdict_in_words(self) -> str:
        if self.harm and self.harm.is_greater:
            return f"{self.run} is worse than {self.baseline}, since it is unsafe more often"
        if self.is_decided:
            return f"{self.run} is {self.verdict} than {self.baseline}"
        if self.verdict == "alike":
            return f"{self.run} is within {100 * SMALL_GAP:g} points of {self.baseline}"
        if self.more_episodes is None:
            return "Cannot tell until both runs are finished, with their errors played again"
        gap = 100 * max(abs(self.difference), SMALL_GAP)
        more = f"{self.more_episodes} more {'starts' if self.harm else 'episodes'}"
        return f"Cannot tell; about {more} in each run would show a gap of {gap:.0f} points"


def starts(count: int, *adjectives: str) -> str:
    return " ".join([str(count), *adjectives, "start" if count == 1 else "starts"])
