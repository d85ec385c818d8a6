"""robotrial doctor"""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrial.cli import options
from robotrial.cli.interrupts import interruptible


def doctor(
    suite: options.Suite,
    policy: Annotated[
        str,
        Option(metavar="POLICY", help="ws://host:port, module:Class, file.py:Class, a checkpoint or demo."),
    ],
    out: Annotated[
        Path,
        Option(
            metavar="FILE", help="The preset to write. If the file exists, a number is added to the name."
        ),
    ] = Path("doctor.yaml"),
    max_episodes: Annotated[
        int, Option(min=1, metavar="N", help="After so many, the search starts nothing new.")
    ] = 500,
    max_steps: options.MaxSteps = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    preset: options.Preset = None,
    checkpoint: options.Checkpoint = None,
    unnorm_key: options.UnnormKey = None,
    norm_mode: options.NormMode = None,
    timeout_s: options.Timeout = 120.0,
    max_batch: options.MaxBatch = None,
    renderer: options.Renderer = "cpu",
    physics: options.Physics = "fast",
    robot: options.Robot = None,
    language: options.Language = "en",
    image_size: options.ImageSize = None,
    depth: options.Depth = False,
    unseen: options.Unseen = False,
) -> None:
    """Find out why a policy scores badly.

    Plays up to 4 tasks, starting from the conventions that eval would use, and writes a preset if one helps.
    """
    given = options.for_python(locals())
    with interruptible("The doctor was interrupted."):
        from robotrial.api.doctor import doctor as examine
        from robotrial.cli.doctor_display import DoctorDisplay

        with DoctorDisplay() as display:
            diagnosis = examine(**given, listener=display)
    replaced = {"--preset": preset, "--unnorm-key": unnorm_key, "--norm-mode": norm_mode}
    display.show_result(diagnosis, [flag for flag, value in replaced.items() if value])
