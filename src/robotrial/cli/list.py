"""robotrial list"""

from typing import Annotated

import typer


def list_(suite: Annotated[str | None, typer.Argument(metavar="[SUITE|presets]")] = None) -> None:
    """List the suites, the tasks of one, or the presets."""
    if suite == "presets":
        from robotrial.actions.presets import get_preset, preset_names

        width = max(map(len, preset_names()))
        typer.echo("\n".join(f"{name:<{width}}  {get_preset(name).description}" for name in preset_names()))
        return
    from robotrial.api.suites import list_suites, load_suite

    if suite is None:
        typer.echo("\n".join(list_suites()))
        return
    for index, task in enumerate(load_suite(suite).tasks):
        typer.echo(f"{index:>3}  {task.name}\n     {task.instruction}")
