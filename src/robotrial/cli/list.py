"""robotrial list"""

from pathlib import Path
from typing import Annotated

import typer

from robotrial.core.errors import ConfigError


def list_(
    topic: Annotated[
        str | None, typer.Argument(metavar="[SUITE|presets|assets|robots|scenes|skills|conditions]")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With `assets`: draw them all into this picture.")
    ] = None,
) -> None:
    """List the suites, the tasks of one, or what tasks are made of."""
    from robotrial.api.listing import list_topic, save_contact_sheet

    if sheet and (topic or "").lower() != "assets":
        raise ConfigError("--sheet draws the assets. Run `robotrial list assets --sheet FILE.png`.")
    rows = list_topic(topic)
    width = max(map(len, rows))
    for name, words in rows.items():
        typer.echo(f"{name:<{width}}  {words}".rstrip() if width < 40 else f"{name}\n     {words}")
    if sheet:
        save_contact_sheet(sheet)
