"""robotrial convert"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from robotrial.cli.interrupts import interruptible
from robotrial.cli.options import Workers


def convert(
    overrides: Annotated[
        list[str] | None, Argument(metavar="KEY=VALUE", help="Such as rosbag.rosbag_dir=bags.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Kuavo's KuavoRosbag2Lerobot.yaml, or one like it.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Delete the dataset that is there, instead of resuming it.")
    ] = False,
    workers: Workers = None,
) -> None:
    """Convert Kuavo's rosbags to a LeRobot dataset."""
    with interruptible("Interrupted. Finished bags are kept: run it again, without --overwrite."):
        from robotrial.api.convert import convert
        from robotrial.cli.bar import Bar
        from robotrial.cli.convert_progress import ConversionDisplay

        with Bar("Bags") as bar:
            display = ConversionDisplay(bar)
            result = convert(config, overrides or (), overwrite=overwrite, workers=workers, listener=display)
    display.show_result(result)
    if result.skipped:
        raise Exit(1)
