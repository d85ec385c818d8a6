"""robotrial list"""

from typing import Annotated

import typer


def list_(suite: Annotated[str | None, typer.Argument(metavar="[SUITE]")] = None) -> None:
    """List the suites, or the tasks of one."""
    from robotrial.api.suites import list_suites, load_suite

    if suite is None:
        typer.echo("\n".join(list_suites()))
        return
    for index, task in enumerate(load_suite(suite).tasks):
        typer.echo(f"{index:>3}  {task.name}\n     {task.instruction}")
