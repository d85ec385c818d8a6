"""robotrial train"""

import signal
from pathlib import Path
from threading import Event
from typing import Annotated

from typer import Argument, Option

from robotrial.cli.interrupts import interruptible
from robotrial.core.errors import RobotrialError


def train(
    overrides: Annotated[
        list[str] | None,
        Argument(metavar="[KEY=VALUE]...", help="Such as policy=act or training.max_epoch=50."),
    ] = None,
    task: Annotated[
        str | None, Option(metavar="NAME", help="Names the run's folder. By default the dataset's name.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="Names the folder inside it. By default the policy.")
    ] = None,
    policy: Annotated[
        str | None, Option(metavar="NAME", help="compact, the default; or act, diffusion, pi05...")
    ] = None,
    dataset: Annotated[Path | None, Option(metavar="DIR", help="A LeRobot dataset's folder.")] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A training YAML, such as Kuavo's act_config.yaml.")
    ] = None,
    output_dir: Annotated[
        Path | None,
        Option(
            "--output_dir",
            "--out",
            metavar="DIR",
            help="Holds the runs. By default outputs/train/TASK/METHOD.",
        ),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the newest run there.")] = False,
) -> None:
    """Train a policy on a dataset."""
    from robotrial.api.train import train as train_policy
    from robotrial.cli.training_progress import TrainingDisplay

    stop = Event()

    def ask_to_stop(number: int, frame: object) -> None:
        """The first signal lets the step in hand end and be saved. A second does not wait."""
        if stop.is_set() or not display.has_started:
            raise KeyboardInterrupt
        stop.set()

    interrupted = "Training was interrupted. Add --resume to go on from its last save."
    with interruptible(interrupted), TrainingDisplay() as display:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, ask_to_stop)
        result = train_policy(
            dataset,
            task=task,
            method=method,
            policy=policy,
            config=config,
            overrides=overrides or (),
            output_dir=output_dir,
            resume=resume,
            listener=display,
            stop=stop,
        )
    if not result.finished:
        raise RobotrialError(f"Stopped and saved at step {result.progress.step}. Add --resume to go on.")
    display.show_result(result)
