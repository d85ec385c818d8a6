"""The difference between two success rates that were measured from the same starts."""

import json
from math import sqrt
from pathlib import Path

from robotrial.evaluation.rates import wilson_interval


def successes(run: Path) -> list[bool]:
    """By episode number. An error is no success."""
    lines = map(json.loads, (run / "episodes.jsonl").read_text(encoding="utf-8").splitlines())
    last = {(line["task"], line["episode"]): line["outcome"] == "success" for line in lines}
    return [last[key] for key in sorted(last)]


def paired_difference(first: list[bool], second: list[bool]) -> tuple[float, float, float]:
    """`first` less `second`, and its 95% interval by Newcombe's method, from two Wilson intervals."""
    pairs, count = [*zip(first, second, strict=True)], len(first)
    both, only_first, only_second, neither = (pairs.count((a, b)) for a in (1, 0) for b in (1, 0))
    margins = sum(first) * sum(second) * (count - sum(first)) * (count - sum(second))
    agreement = both * neither - only_first * only_second
    agreement = max(agreement - count / 2, 0) if agreement > 0 else agreement
    correlation = agreement / sqrt(margins) if margins else 0
    (rate, low, high), (other, other_low, other_high) = (
        (sum(each) / count, *wilson_interval(sum(each), count)) for each in (first, second)
    )

    def reach(one: float, two: float) -> float:
        return sqrt(one**2 - 2 * correlation * one * two + two**2)

    difference = rate - other
    return (
        difference,
        difference - reach(rate - low, other_high - other),
        difference + reach(high - rate, other - other_low),
    )
