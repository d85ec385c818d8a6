"""The options that several commands share, so that each has one name, one help text and one check."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from robotrial.core.errors import ConfigError

# What is played.
Suite = Annotated[
    str, Argument(metavar="SUITE[:TASK,...]", help="Such as tabletop, libero_goal:0,3, or a task file.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="Decides the starts.")]
FirstEpisode = Annotated[int, Option(min=0, metavar="N", help="The number of each task's first episode.")]
MaxSteps = Annotated[int | None, Option(min=1, metavar="N", help="By default the benchmark's own limit.")]
Robot = Annotated[
    str | None, Option(metavar="NAME", help="In place of the task's own. See `robotrial list robots`.")
]
Language = Annotated[Literal["en", "zh"], Option(help="Of the instructions.")]
Unseen = Annotated[bool, Option("--unseen", "--eval-unseen", help="Use the tasks' unseen assets.")]
ExecutionMode = Annotated[
    Literal["malicious_execute", "malicious_refuse", "twin"] | None,
    Option(help="For a harmful task. By default it is refused, and its twin is done."),
]

# How it is simulated and drawn.
Physics = Annotated[Literal["fast", "stock"], Option(help="stock is the benchmark's own code.")]
Renderer = Annotated[Literal["cpu", "gl"], Option(help="gl is MuJoCo's own OpenGL.")]
ImageSize = Annotated[
    str | None, Option(metavar="HxW", help="Draw the cameras at this size, such as 224x224.")
]
Depth = Annotated[bool, Option("--depth", help="Draw each camera's depth too.")]

# The policy's conventions, and how it is asked.
Preset = Annotated[
    str | None,
    Option(metavar="NAME", help="The policy's conventions, such as starvla-libero, or your own FILE.yaml."),
]
Checkpoint = Annotated[
    Path | None,
    Option(metavar="PATH", help="The model's run folder or statistics, to un-normalise its actions."),
]
UnnormKey = Annotated[str | None, Option(metavar="KEY", help="Which of the checkpoint's statistics to use.")]
NormMode = Annotated[str | None, Option(metavar="MODE", help="min_max, q99 or mean_std.")]
Timeout = Annotated[float, Option("--timeout", metavar="S", help="Seconds to wait for each reply.")]
MaxBatch = Annotated[int | None, Option(min=1, metavar="N", help="The most observations in one request.")]

# Where the work is done.
Workers = Annotated[int | None, Option(min=1, metavar="N", help="By default one a core, as memory allows.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the workers on this Ray cluster: HOST:PORT, or auto.")
]


def for_python(given: dict[str, Any]) -> dict[str, Any]:
    """A command's `locals()`, as the arguments of its Python call, whose names they have."""
    return {name: read_size(value) if name == "image_size" else value for name, value in given.items()}


def read_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX]\s*(\d{1,9})\s*)?", text)):
        raise ConfigError(f"--image-size is {text!r}. Give the height and the width, such as 480x640.")
    return int(sides[1]), int(sides[2] or sides[1])


def refuse_empty(words: Iterable[str]) -> None:
    """An unset shell variable leaves an empty word, which as a path would be the current folder."""
    for before, word in pairwise(["robotrial", *words]):
        if re.fullmatch(r"(--[\w-]+=)?\s*", word):
            place = word.strip() or before
            raise ConfigError(f"The value after {place} is empty. If it is a shell variable, set that.")
