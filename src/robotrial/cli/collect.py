"""robotrial collect"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option, echo

from robotrial.cli import options
from robotrial.cli.interrupts import interruptible

if TYPE_CHECKING:
    from robotrial.api.collect import Collection

_MAX_REASONS_SHOWN = 5


def collect(
    task_name: Annotated[
        str,
        Option(
            "--task-name", "--task", metavar="TASK", help="A task's name, SUITE[:TASK,...], or a task file."
        ),
    ],
    save_dir: Annotated[
        Path,
        Option("--save-dir", "--out", metavar="DIR", help="The dataset. Give the same one again to go on."),
    ],
    n_sample: Annotated[
        int, Option("--n-sample", "--episodes", min=1, metavar="N", help="How many successes of each task.")
    ] = 1,
    start_id: Annotated[
        int, Option("--start-id", "--first-episode", min=0, metavar="N", help="The number of the first.")
    ] = 0,
    execution_mode: options.ExecutionMode = None,
    format: Annotated[Literal["lerobot", "hdf5"], Option(help="hdf5 is VLABench's.")] = "lerobot",
    seed: Annotated[
        int, Option(min=0, metavar="N", help="Decides the starts, which are never those of eval.")
    ] = 0,
    robot: options.Robot = None,
    language: options.Language = "en",
    image_size: options.ImageSize = None,
    depth: options.Depth = False,
    depth_range_mm: Annotated[
        tuple[float, float], Option("--depth-range", metavar="NEAR FAR", help="In millimetres.")
    ] = (0, 1500),
    renderer: options.Renderer = "cpu",
    disturbance: Annotated[
        float, Option(metavar="X", help="How hard the expert is jostled; 0 is never.")
    ] = 1.0,
    starvla: Annotated[bool, Option("--starvla", help="Add what StarVLA's loader needs.")] = False,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="Record as this preset's policy sees and acts.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace what is there, instead of going on.")
    ] = False,
    workers: options.Workers = None,
    ray: options.Ray = None,
) -> None:
    """Record the expert's demonstrations of a task."""
    given = options.for_python(locals())
    with interruptible("Interrupted. Finished demonstrations are kept: run it again, without --overwrite."):
        from robotrial.api.collect import collect

        show_collection(partial(collect, **given))


def show_collection(record: Callable[..., "Collection"]) -> None:
    """Call `record` with a progress bar, and say what came of it."""
    from robotrial.cli.bar import Bar

    with Bar("Demonstrations") as bar:
        result = record(on_progress=lambda so_far: bar.show(so_far.kept + so_far.recorded, so_far.wanted))
    kept = f"; {result.kept} were there already" if result.kept else ""
    echo(f"Recorded {result.recorded} demonstrations, of {result.frames} frames, in {result.folder}{kept}.")
    echo(f"Failed takes, which were left out: {result.failures.total()}")
    for reason, count in result.failures.most_common(_MAX_REASONS_SHOWN):
        echo(f"{count:>6}  {reason}")
    if result.missing:
        echo(
            f"No take succeeded for: {', '.join(f'{each.subject} {each.number}' for each in result.missing)}"
        )
        raise Exit(1)
