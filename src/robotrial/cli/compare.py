"""robotrial compare"""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

if TYPE_CHECKING:
    from robotrial.evaluation.comparing.comparison import Comparison, Start


def compare(
    baseline: Annotated[Path, Argument(metavar="BASELINE", help="A run folder.")],
    runs: Annotated[list[Path], Argument(metavar="RUN", help="Run folders to set against it.")],
    fail_on_regression: Annotated[
        bool,
        Option(
            "--fail-on-regression",
            help="Exit with 1 if a run is worse, or if errors or missing episodes could hide that it is.",
        ),
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the comparisons as JSON.")] = False,
) -> None:
    """Say whether runs are better or worse than a baseline."""
    import json
    from dataclasses import asdict

    from robotrial.api.compare import compare

    comparisons = compare(baseline, *runs)
    echo(json.dumps([*map(asdict, comparisons)]) if as_json else "\n\n".join(map(described, comparisons)))
    if fail_on_regression and (failed := [each for each in comparisons if each.may_regress]):
        for each in failed:
            echo(f"{each.run} fails the check: {', and '.join(each.objections)}.", err=True)
        raise Exit(1)


def described(comparison: "Comparison") -> str:
    changed = [*_changed("Gained", comparison.gained), *_changed("Lost", comparison.lost)]
    return "\n".join([str(comparison), *changed, *comparison.notes()])


def _changed(heading: str, starts: "Sequence[Start]") -> list[str]:
    rows = (
        f"  {task}: {' '.join(str(number) for _, number in each)}"
        for task, each in groupby(starts, itemgetter(0))
    )
    return [f"{heading} {len(starts)}:", *rows] if starts else []
