"""robotrial doctor"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from robotrial.cli.interrupts import interruptible
from robotrial.cli.world_options import ImageSize, Language, Renderer, Robot, Workers, read_size


def doctor(
    suite: Annotated[
        str, Argument(metavar="SUITE[:TASK,...]", help="As for eval. Up to 4 tasks are played.")
    ],
    policy: Annotated[str, Option(help="ws://host:port, module:Class, file.py:Class, a checkpoint or demo.")],
    out: Annotated[
        Path, Option(help="The preset to write. If the file exists, a number is added to the name.")
    ] = Path("doctor.yaml"),
    preset: Annotated[str | None, Option(help="The conventions to start from, as for eval.")] = None,
    checkpoint: Annotated[Path | None, Option(help="The model's run folder or statistics.")] = None,
    unnorm_key: Annotated[str | None, Option(help="The statistics to start from.")] = None,
    norm_mode: Annotated[str | None, Option(help="The mode to start from: min_max, q99 or mean_std.")] = None,
    max_episodes: Annotated[int, Option(min=1, help="After so many, the search starts nothing new.")] = 500,
    max_steps: Annotated[int | None, Option(min=1, help="By default, the benchmark's own limit.")] = None,
    seed: Annotated[int, Option(min=0, help="Decides the starts.")] = 0,
    workers: Workers = None,
    timeout: Annotated[float, Option(help="Seconds to wait for each reply.")] = 120.0,
    max_batch: Annotated[int | None, Option(min=1, help="The most observations in one request.")] = None,
    renderer: Renderer = "cpu",
    physics: Annotated[Literal["fast", "stock"], Option(help="stock is the benchmark's own code.")] = "fast",
    robot: Robot = None,
    language: Language = "en",
    image_size: ImageSize = None,
    depth: Annotated[bool, Option("--depth", help="Show the policy each camera's depth too.")] = False,
    unseen: Annotated[bool, Option("--unseen", help="Use the tasks' unseen assets.")] = False,
) -> None:
    """Find out why a policy scores badly, and write the preset with which it does not."""
    with interruptible("The doctor was interrupted."):
        from robotrial.api.doctor import doctor as examine
        from robotrial.cli.doctor_display import DoctorDisplay

        with DoctorDisplay() as display:
            diagnosis = examine(
                suite,
                policy,
                out,
                max_episodes=max_episodes,
                max_steps=max_steps,
                seed=seed,
                workers=workers,
                preset=preset,
                checkpoint=checkpoint,
                unnorm_key=unnorm_key,
                norm_mode=norm_mode,
                timeout_s=timeout,
                max_batch=max_batch,
                renderer=renderer,
                physics=physics,
                robot=robot,
                language=language,
                image_size=read_size(image_size),
                depth=depth,
                unseen=unseen,
                listener=display,
            )
    replaced = {"--preset": preset, "--unnorm-key": unnorm_key, "--norm-mode": norm_mode}
    display.show_result(diagnosis, [flag for flag, value in replaced.items() if value])
