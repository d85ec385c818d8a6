"""Say whether runs are better or worse than a baseline."""

from os import PathLike

from robotrial.evaluation.collector import collector_paused
from robotrial.evaluation.comparing.comparison import Comparison
from robotrial.evaluation.comparing.judging import compare_records
from robotrial.evaluation.comparing.pairs import ALPHA
from robotrial.evaluation.folder import read_run


@collector_paused()
def compare(
    baseline: str | PathLike[str], run: str | PathLike[str], *more: str | PathLike[str]
) -> list[Comparison]:
    """Each run against `baseline`, on the starts that both played.

    Several runs share the 5% chance of a false verdict, so each has a wider interval.
    """
    old, runs = read_run(baseline), (run, *more)
    return [compare_records(old, read_run(each), ALPHA / len(runs)) for each in runs]
