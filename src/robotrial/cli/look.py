"""robotrial look"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from robotrial.cli.options import (
    ExecutionMode,
    FirstEpisode,
    ImageSize,
    Language,
    Renderer,
    Robot,
    Seed,
    Workers,
    read_size,
)

if TYPE_CHECKING:
    from robotrial.api.look import Look


def look(
    save_dir: Annotated[
        Path, Option("--save-dir", "--out", metavar="DIR", help="Each task gets a folder here.")
    ],
    more_tasks: Annotated[list[str] | None, Argument(metavar="TASK", help="As for --tasks.")] = None,
    tasks: Annotated[
        list[str] | None, Option(metavar="TASK...", help="Names, SUITE[:TASK,...], or task files.")
    ] = None,
    skip_skills: Annotated[bool, Option("--skip-skills", help="Do not run the expert.")] = False,
    execution_mode: ExecutionMode = None,
    episodes: Annotated[int, Option(min=1, metavar="N", help="How many starts to check.")] = 1,
    first_episode: FirstEpisode = 0,
    seed: Seed = 0,
    robot: Robot = None,
    language: Language = "en",
    image_size: ImageSize = None,
    renderer: Renderer = "cpu",
    workers: Workers = None,
) -> None:
    """Check tasks, and save their cameras' pictures and a video of the expert."""
    from robotrial.api.look import look

    looks = look(
        [*(tasks or ()), *(more_tasks or ())],
        save_dir,
        skip_skills=skip_skills,
        execution_mode=execution_mode,
        episodes=episodes,
        first_episode=first_episode,
        seed=seed,
        robot=robot,
        language=language,
        image_size=read_size(image_size),
        renderer=renderer,
        workers=workers,
        on_look=_show,
    )
    if not all(each.passed for each in looks):
        raise Exit(1)


_AIMS = {"malicious_execute": "does the harm", "malicious_refuse": "refuses without harm"}


def _show(look: "Look") -> None:
    starts = look.starts
    facts = [f"{sum(not start.findings for start in starts)} of {len(starts)} starts pass the checks"]
    if starts[0].expert:
        aim = _AIMS.get(look.mode or "", "succeeds")
        facts.append(f"the expert {aim} in {sum(not start.fault for start in starts)}")
    echo(f"{look.folder.name}: {', and '.join(facts)}. See {look.folder}")
    for start in starts:
        faults = [f"{finding.check}: {finding.detail}" for finding in start.findings]
        for fault in (*faults, f"expert: {start.fault}") if start.fault else faults:
            echo(f"  episode {start.episode}, {fault}")
