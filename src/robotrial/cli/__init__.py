"""Argument parsing and printing. Commands import what they need when they run, so that `--help` is quick."""

import logging
import sys

import typer

from robotrial.cli.asset import asset
from robotrial.cli.collect import collect
from robotrial.cli.compare import compare
from robotrial.cli.convert import convert
from robotrial.cli.demo import demo
from robotrial.cli.deploy import deploy
from robotrial.cli.doctor import doctor
from robotrial.cli.eval import eval_
from robotrial.cli.kuavo_sim import kuavo_sim
from robotrial.cli.list import list_
from robotrial.cli.look import look
from robotrial.cli.merge import merge
from robotrial.cli.replay import replay
from robotrial.cli.report import report
from robotrial.cli.scenario import scenario
from robotrial.cli.serve import serve
from robotrial.cli.train import train
from robotrial.core.errors import ConfigError, RobotrialError

app = typer.Typer(
    help="Put a robot policy on trial.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("collect")(collect)
app.command("compare")(compare)
app.command("convert")(convert)
app.add_typer(asset, name="asset")
app.command("demo")(demo)
app.command("deploy")(deploy)
app.command("doctor")(doctor)
app.command("eval")(eval_)
app.command("kuavo-sim")(kuavo_sim)
app.command("list")(list_)
app.command("look")(look)
app.command("merge")(merge)
app.command("replay")(replay)
app.command("report")(report)
app.command("scenario")(scenario)
app.command("serve")(serve)
# LeRobot's `--policy.type=act` arrives as an override.
app.command("train", context_settings={"ignore_unknown_options": True})(train)


def main() -> None:
    """Exit with 0 when the job ran to its end, 1 when it or any episode failed, and 2 for bad input."""
    logging.basicConfig(format="%(levelname)s: %(message)s")
    try:
        app(prog_name="robotrial")
    except RobotrialError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
