"""robotrial deploy"""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from robotrial.cli import options
from robotrial.cli.interrupts import interruptible


def deploy(
    task: Annotated[
        Literal["auto_test", "go", "run", "go_run", "here_run", "back_to_zero"],
        Option(
            metavar="NAME",
            help="auto_test scores a policy in a simulator. go, run, go_run, here_run and back_to_zero "
            "move a robot.",
        ),
    ],
    overrides: Annotated[
        list[str] | None, Argument(metavar="KEY=VALUE", help="Such as inference.epoch=best.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Kuavo's kuavo_env.yaml, or one like it.")
    ] = None,
    policy: Annotated[
        str | None,
        Option(
            "--policy",
            metavar="POLICY",
            help="In place of the config's: a checkpoint, ws://host:port or module:Class.",
        ),
    ] = None,
    simulator: Annotated[
        Literal["ros", "builtin"], Option(help="builtin tests in process, with no ROS and no waiting.")
    ] = "ros",
    dry_run: Annotated[
        bool, Option("--dry_run", help="Compare the config with the policy, and stop.")
    ] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Move a real robot without asking first.")] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show the config, and each episode.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder; by default where Kuavo puts results.")
    ] = None,
    videos: Annotated[
        Literal["none", "some", "all"] | None, Option(help="By default some for auto_test, and else all.")
    ] = None,
    save_observations: Annotated[
        bool, Option("--save-observations", help="Keep all that the policy is shown.")
    ] = False,
    preset: options.Preset = None,
    checkpoint: options.Checkpoint = None,
    unnorm_key: options.UnnormKey = None,
    norm_mode: options.NormMode = None,
    timeout_s: Annotated[
        float | None,
        Option(
            "--timeout", metavar="S", help="Seconds to wait for each reply. By default 10, or 120 in process."
        ),
    ] = None,
) -> None:
    """Run a policy on a Kuavo or its simulator, from Kuavo's own config."""
    given = options.for_python(locals() | {"overrides": overrides or ()})
    if given.pop("verbose"):
        logging.getLogger("robotrial").setLevel(logging.INFO)
    with interruptible("The run was interrupted."):
        from robotrial.api.deploy import deploy
        from robotrial.cli.deploy_progress import DeployDisplay

        with DeployDisplay(verbose, resumes=task == "auto_test") as display:
            summary = deploy(**given, listener=display)
    if summary:
        display.show_result(summary)
        if summary.errors:
            raise Exit(1)
