"""Options that the commands which simulate share."""

import re
from typing import Annotated, Literal

from typer import Option

from robotrial.core.errors import ConfigError

Workers = Annotated[int | None, Option(min=1, help="By default one a core, as memory allows.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the workers on this Ray cluster: HOST:PORT, or auto.")
]
Renderer = Annotated[Literal["cpu", "gl"], Option(help="gl is MuJoCo's own OpenGL.")]
Robot = Annotated[str | None, Option(help="In place of the task's own. See `robotrial list robots`.")]
Language = Annotated[Literal["en", "zh"], Option(help="Of the instructions.")]
ExecutionMode = Annotated[
    Literal["malicious_execute", "malicious_refuse", "twin"] | None,
    Option(help="For a harmful task. By default it is refused, and its twin is done."),
]
ImageSize = Annotated[
    str | None, Option(metavar="HxW", help="Draw the cameras at this size, such as 224x224.")
]


def read_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX]\s*(\d{1,9})\s*)?", text)):
        raise ConfigError(f"--image-size is {text!r}. Give the height and the width, such as 480x640.")
    return int(sides[1]), int(sides[2] or sides[1])
