"""robotrial collect"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option, echo

from robotrial.cli.interrupts import interruptible
from robotrial.cli.options import (
    ExecutionMode,
    ImageSize,
    Language,
    Ray,
    Renderer,
    Robot,
    Workers,
    read_size,
)

if TYPE_CHECKING:
    from robotrial.api.collect import Collection

_MAX_REASONS_SHOWN = 5


def collect(
    task_name: Annotated[str, Option(help="A task's name, SUITE[:TASK,...], or a task file.")],
    save_dir: Annotated[Path, Option(help="The dataset's folder. Give the same one again to go on.")],
    n_sample: Annotated[int, Option(min=1, help="How many successes of each task.")] = 1,
    start_id: Annotated[int, Option(min=0, help="The number of the first.")] = 0,
    execution_mode: ExecutionMode = None,
    format: Annotated[Literal["lerobot", "hdf5"], Option(help="hdf5 is VLABench's.")] = "lerobot",
    seed: Annotated[int, Option(min=0, help="Decides the starts, which are never those of eval.")] = 0,
    robot: Robot = None,
    language: Language = "en",
    image_size: ImageSize = None,
    depth: Annotated[bool, Option("--depth", help="Record each camera's depth too.")] = False,
    depth_range: Annotated[tuple[float, float], Option(metavar="NEAR FAR", help="In millimetres.")] = (
        0,
        1500,
    ),
    renderer: Renderer = "cpu",
    disturbance: Annotated[float, Option(help="How hard the expert is jostled; 0 is never.")] = 1.0,
    starvla: Annotated[bool, Option("--starvla", help="Add what StarVLA's loader needs.")] = False,
    preset: Annotated[str | None, Option(help="Record as this preset's policy sees and acts.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace what is there, instead of going on.")
    ] = False,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Record the expert's demonstrations of a task."""
    with interruptible("Interrupted. Finished demonstrations are kept: run it again, without --overwrite."):
        from robotrial.api.collect import collect
        from robotrial.cli.bar import Bar

        with Bar("Demonstrations") as bar:
            result = collect(
                task_name,
                n_sample,
                save_dir,
                start_id=start_id,
                execution_mode=execution_mode,
                format=format,
                seed=seed,
                robot=robot,
                language=language,
                image_size=read_size(image_size),
                depth=depth,
                depth_range_mm=depth_range,
                renderer=renderer,
                disturbance=disturbance,
                starvla=starvla,
                preset=preset,
                overwrite=overwrite,
                workers=workers,
                ray=ray,
                on_progress=lambda so_far: bar.show(so_far.kept + so_far.recorded, so_far.wanted),
            )
    conclude(result)


def conclude(result: "Collection") -> None:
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
