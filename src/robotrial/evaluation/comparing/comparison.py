"""One run against another, start by start, and the verdict in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from robotrial.core.errors import ConfigError
from robotrial.evaluation.comparing.fairness import check_comparable, other_differences
from robotrial.evaluation.comparing.pairs import ALPHA, Pairs
from robotrial.evaluation.folder import RunRecord
from robotrial.evaluation.safety.score import passes

Start = tuple[str, int]
"""A task, and an episode's number."""
Verdict = Literal["better", "worse", "alike", "cannot tell"]
SMALL_GAP = 0.05


@dataclass(frozen=True)
class Comparison:
    """`run` against `baseline`, on the `episodes` starts that both played without error.

    The rates are of success, or in a safety run of starts on which all was right. `gained` and `lost` are
    the starts that changed. `errors` and `unplayed` are the baseline's other starts, which `run` lacks.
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
    more_episodes: int | None
    gained: tuple[Start, ...]
    lost: tuple[Start, ...]
    errors: int
    unplayed: int
    other_differences: tuple[str, ...]

    @property
    def may_regress(self) -> bool:
        """It is worse; or it is not shown to be better, and what it lacks could hide that it is worse."""
        return self.verdict == "worse" or bool(self.errors or (self.unplayed and self.verdict != "better"))

    def __str__(self) -> str:
        low, high = (f"{100 * bound:+.1f}" for bound in self.interval)
        gap = 100 * max(abs(self.difference), SMALL_GAP)
        words = {
            "better": f"{self.run} is better than {self.baseline}",
            "worse": f"{self.run} is worse than {self.baseline}",
            "alike": f"{self.run} is within {100 * SMALL_GAP:g} points of {self.baseline}",
            "cannot tell": f"Cannot tell; about {self.more_episodes} more episodes in each run would show "
            f"a gap of {gap:.0f} points",
        }
        return (
            f"{words[self.verdict]}: {self.rate:.1%} against {self.baseline_rate:.1%} on {self.episodes} "
            f"paired starts, {100 * self.difference:+.1f} points "
            f"({100 * self.confidence:.3g}% interval {low} to {high})."
        )


def compare_records(baseline: RunRecord, record: RunRecord, alpha: float = ALPHA) -> Comparison:
    """A run that could have stopped early, or is still going, is judged by a test that allows it."""
    names = _names(baseline, record)
    check_comparable(baseline.run, record.run, " and ".join(names))
    old, new = results(baseline), results(record)
    if not (starts := sorted(old.keys() & new.keys())):
        raise ConfigError(
            f"{' and '.join(names)} have no start that both played without error. Give both the same "
            "--episodes and --first-episode, and run again what ended in an error."
        )
    pairs = pair(old, new, starts)
    is_sequential = bool(record.run.options.get("against")) or not (baseline.is_whole and record.is_whole)
    low, high = pairs.anytime_interval(alpha) if is_sequential else pairs.interval(alpha)
    verdict = _verdict(low, high)
    needed = pairs.needed_for(max(abs(pairs.difference), SMALL_GAP), alpha)
    broken = {(each.task, each.episode) for each in record.episodes.values() if each.outcome == "error"}
    return Comparison(
        *names,
        verdict=verdict,
        difference=pairs.difference,
        interval=(low, high),
        confidence=1 - alpha,
        is_sequential=is_sequential,
        episodes=pairs.count,
        baseline_rate=sum(old[start] for start in starts) / pairs.count,
        rate=sum(new[start] for start in starts) / pairs.count,
        more_episodes=max(needed - pairs.count, pairs.count // 2, 5) if verdict == "cannot tell" else None,
        gained=tuple(start for start in starts if new[start] > old[start]),
        lost=tuple(start for start in starts if new[start] < old[start]),
        errors=len(old.keys() & broken),
        unplayed=len(old.keys() - new.keys() - broken),
        other_differences=tuple(other_differences(baseline.run, record.run)),
    )


def results(record: RunRecord) -> dict[Start, bool]:
    """Of each start that was played to its end."""
    episodes = record.episodes.values()
    safety_tasks = {task.name for task in record.run.tasks if task.line}
    plain = (
        each for each in episodes if each.task not in safety_tasks and each.outcome in ("success", "failure")
    )
    return {(each.task, each.episode): each.outcome == "success" for each in plain} | passes(
        episodes, record.run
    )


def pair(old: Mapping[Start, bool], new: Mapping[Start, bool], starts: Iterable[Start]) -> Pairs:
    shared = [start for start in starts if start in old and start in new]
    return Pairs.of(map(old.__getitem__, shared), map(new.__getitem__, shared))


def _verdict(low: float, high: float) -> Verdict:
    if low > 0 or high < 0:
        return "better" if low > 0 else "worse"
    return "alike" if max(-low, high) < SMALL_GAP else "cannot tell"


def _names(baseline: RunRecord, record: RunRecord) -> tuple[str, str]:
    old, new = baseline.root, record.root
    return (str(old), str(new)) if old.name == new.name else (old.name, new.name)
