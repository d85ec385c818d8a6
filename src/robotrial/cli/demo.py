"""robotrial demo"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from robotrial.cli.interrupts import interruptible
from robotrial.evaluation.collector import lasting_imports


def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder. By default a new one under runs/.")
    ] = None,
    episodes: Annotated[int | None, Option(min=1, metavar="N", help="By default 50.")] = None,
) -> None:
    """Serve a small learned policy, and score it over the socket."""
    echo("A small learned policy is to pick and place, from pictures. First use compiles the renderer.")
    with interruptible("The demo was interrupted."):
        with lasting_imports():
            from robotrial.api.demo import demo, new_folder
            from robotrial.cli.progress import ProgressDisplay

        out = out or new_folder()
        with ProgressDisplay(out) as display:
            summary = demo(out, episodes=episodes, listener=display)
    display.show_result(summary)
    if summary.errors:
        raise Exit(1)
