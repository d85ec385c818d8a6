"""Argument parsing and printing. Commands import what they need when they run, so that `--help` is quick."""

import logging
import os
import sys
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from robotrial.cli.asset import asset
from robotrial.cli.collect import collect
from robotrial.cli.compare import compare
from robotrial.cli.convert import convert
from robotrial.cli.demo import demo
from robotrial.cli.deploy import deploy
from robotrial.cli.doctor import doctor
from robotrial.cli.eval import eval_
from robotrial.cli.interrupts import interruptible
from robotrial.cli.kuavo_sim import kuavo_sim
from robotrial.cli.list import list_
from robotrial.cli.look import look
from robotrial.cli.merge import merge
from robotrial.cli.options import refuse_empty
from robotrial.cli.replay import replay
from robotrial.cli.report import report
from robotrial.cli.scenario import scenario
from robotrial.cli.serve import serve
from robotrial.cli.train import train
from robotrial.core.errors import ConfigError, RobotrialError


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: Any) -> Any:
        refuse_empty(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with interruptible("Interrupted."):
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 110,
        # Peers spell their options with underscores or with dashes, so either is taken everywhere.
        "token_normalize_func": lambda token: token.replace("_", "-"),
    },
)
# In the order of `--help`: scoring, serving, making tasks, learning, and the real robot.
for command in (
    *(demo, list_, eval_, report, replay, compare, doctor, merge, serve),
    *(look, scenario, collect, convert, train, deploy, kuavo_sim),
):
    app.command(
        command.__name__.rstrip("_").replace("_", "-"),
        short_help=(command.__doc__ or "").partition("\n")[0],  # Or it would be cut short.
        # LeRobot's `--policy.type=act` arrives as an override.
        context_settings={"ignore_unknown_options": command is train},
    )(command)
app.add_typer(asset, name="asset")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from robotrial.version import __version__

        typer.echo(f"robotrial {__version__}")
        raise typer.Exit


@app.callback()
def _robotrial(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Put a robot policy on trial. To see it work, run `robotrial demo`."""


def main() -> None:
    """Exit with 0 when the job ran to its end, 1 when it or any episode failed, and 2 for bad input."""
    logging.basicConfig(format="%(levelname)s: %(message)s")
    if isinstance(sys.stdout, TextIOWrapper):  # The console may lack a character of an instruction.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="robotrial")
    except (RobotrialError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again as it exits, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2 if isinstance(error, ConfigError) else 1)
