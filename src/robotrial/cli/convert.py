"""robotrial convert"""

import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from robotrial.core.errors import RobotrialError


def convert(
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as rosbag.rosbag_dir=bags.")
    ] = None,
    config: Annotated[Path | None, Option(help="Kuavo's KuavoRosbag2Lerobot.yaml, or one like it.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Delete the dataset that is there, instead of resuming it.")
    ] = False,
    workers: Annotated[int | None, Option(min=1, help="By default one a core, as memory allows.")] = None,
) -> None:
    """Convert Kuavo's rosbags to a LeRobot dataset."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        from robotrial.api.convert import convert as convert_bags
        from robotrial.cli.convert_progress import ConversionDisplay

        with ConversionDisplay() as display:
            result = convert_bags(
                config, overrides or (), overwrite=overwrite, workers=workers, listener=display
            )
    except KeyboardInterrupt:
        raise RobotrialError(
            "Interrupted. Finished bags are kept: run it again, without --overwrite."
        ) from None
    display.show_result(result)
    if result.skipped:
        raise Exit(1)
