"""robotrial merge"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo


def merge(
    shards: Annotated[list[Path], Argument(metavar="SHARD", help="The folders of runs that had --shard.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder of the whole run.")],
) -> None:
    """Join the shards of a run."""
    from robotrial.api.merge import merge

    summary = merge(shards, out)
    echo(f"{summary}\nReport: {out / 'report.html'}")
    if summary.errors:
        echo("Errors are left out of the rate. Run their shards again to retry them, and then merge again.")
        raise Exit(1)
