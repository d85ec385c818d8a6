"""robotrial eval"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from robotrial.cli import options
from robotrial.cli.interrupts import interruptible
from robotrial.evaluation.collector import lasting_imports


def eval_(
    suite: options.Suite,
    policy: Annotated[
        list[str],
        Option(
            metavar="POLICY",
            help="ws://host:port, a VLM at http://host:port/v1#MODEL, module:Class, file.py:Class, "
            "a checkpoint, expert, demo, idle, random, refuse, careful or careless. "
            "Repeat it for several servers of one model.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The run folder. Give the same one again to resume.")],
    episodes: Annotated[int | None, Option(min=1, metavar="N", help="For each task; by default 50.")] = None,
    first_episode: options.FirstEpisode = 0,
    max_steps: options.MaxSteps = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    preset: options.Preset = None,
    checkpoint: options.Checkpoint = None,
    unnorm_key: options.UnnormKey = None,
    norm_mode: options.NormMode = None,
    latency_ms: Annotated[
        float, Option("--latency", min=0, metavar="MS", help="Delay each reply by this much simulated time.")
    ] = 0,
    timeout_s: options.Timeout = 120.0,
    max_batch: options.MaxBatch = None,
    renderer: options.Renderer = "cpu",
    physics: options.Physics = "fast",
    videos: Annotated[
        Literal["none", "some", "all"], Option(help="some is one success and one failure a task.")
    ] = "some",
    robot: options.Robot = None,
    language: options.Language = "en",
    image_size: options.ImageSize = None,
    depth: options.Depth = False,
    unseen: options.Unseen = False,
    against: Annotated[
        Path | None,
        Option(metavar="RUN", help="Stop once this run is known to be better or worse than that one."),
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Play one part of N, from 0. `robotrial merge` joins them.")
    ] = None,
    ray: options.Ray = None,
) -> None:
    """Score a policy on a benchmark."""
    given = options.for_python(locals())
    with interruptible("The run was interrupted."):
        with lasting_imports():
            from robotrial.api.evaluate import evaluate
            from robotrial.cli.progress import ProgressDisplay

        with ProgressDisplay(out) as display:
            summary = evaluate(**given, listener=display)
    display.show_result(summary)
    if summary.errors:
        raise Exit(1)
