"""robotrial replay"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from robotrial.cli.interrupts import interruptible
from robotrial.cli.options import ImageSize, read_size


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder.")],
    task: Annotated[str, Argument(metavar="TASK", help="A name, or an index among the run's tasks.")],
    episode: Annotated[int, Argument(metavar="EPISODE", min=0, help="Its number.")],
    variant: Annotated[
        str, Option(metavar="NAME", help="Of a safety task: implicit, explicit or twin.")
    ] = "default",
    camera: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Any of the scene's. Several go side by side; by default the policy's."),
    ] = None,
    image_size: ImageSize = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.mp4", help="By default under RUN/replays, where `report` finds it.")
    ] = None,
    suite: Annotated[
        str | None, Option(metavar="SUITE", help="Where the run's tasks are now, if they have moved.")
    ] = None,
) -> None:
    """Draw an episode again, from any camera and at any size."""
    with interruptible("The replay was interrupted."):
        from robotrial.api.replay import replay

        size = read_size(image_size)
        video = replay(
            run, task, episode, variant=variant, camera=camera or (), image_size=size, out=out, suite=suite
        )
    echo(f"Video: {video}")
