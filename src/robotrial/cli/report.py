"""robotrial report"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder. The run may be going on.")],
    csv: Annotated[Path | None, Option(metavar="FILE", help="Export the episodes there too.")] = None,
) -> None:
    """Write a run's report.html again."""
    from robotrial.api.report import report

    echo(f"Report: {report(run, csv)}")
    if csv:
        echo(f"Episodes: {csv}")
