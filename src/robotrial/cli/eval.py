"""robotrial eval"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from robotrial.cli.interrupts import interruptible
from robotrial.cli.world_options import ImageSize, Language, Ray, Renderer, Robot, Workers, read_size


def eval_(
    suite: Annotated[
        str, Argument(metavar="SUITE[:TASK,...]", help="Such as tabletop, libero_goal:0,3, or a task file.")
    ],
    policy: Annotated[
        list[str],
        Option(
            help="ws://host:port, a VLM at http://host:port/v1#MODEL, module:Class, file.py:Class, "
            "a checkpoint, expert, demo, idle, random, refuse, careful or careless. "
            "Repeat it for several servers of one model."
        ),
    ],
    out: Annotated[Path, Option(help="The run folder. Give the same one again to resume.")],
    episodes: Annotated[int | None, Option(min=1, help="For each task; by default 50.")] = None,
    first_episode: Annotated[int, Option(min=0, help="The number of each task's first episode.")] = 0,
    max_steps: Annotated[int | None, Option(min=1, help="By default, the benchmark's own limit.")] = None,
    seed: Annotated[int, Option(min=0, help="Decides the starts.")] = 0,
    workers: Workers = None,
    preset: Annotated[
        str | None, Option(help="The policy's conventions, such as starvla-libero, or your own FILE.yaml.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(help="The model's run folder or statistics, to un-normalise its actions.")
    ] = None,
    unnorm_key: Annotated[str | None, Option(help="Which of the checkpoint's statistics to use.")] = None,
    norm_mode: Annotated[str | None, Option(help="min_max, q99 or mean_std.")] = None,
    latency: Annotated[
        float, Option(min=0, metavar="MS", help="Delay each reply by this much simulated time.")
    ] = 0,
    timeout: Annotated[float, Option(help="Seconds to wait for each reply.")] = 120.0,
    max_batch: Annotated[int | None, Option(min=1, help="The most observations in one request.")] = None,
    renderer: Renderer = "cpu",
    physics: Annotated[Literal["fast", "stock"], Option(help="stock is the benchmark's own code.")] = "fast",
    videos: Annotated[
        Literal["none", "some", "all"], Option(help="some is one success and one failure a task.")
    ] = "some",
    robot: Robot = None,
    language: Language = "en",
    image_size: ImageSize = None,
    depth: Annotated[bool, Option("--depth", help="Show the policy each camera's depth too.")] = False,
    unseen: Annotated[
        bool, Option("--unseen", "--eval-unseen", help="Use the tasks' unseen assets.")
    ] = False,
    against: Annotated[
        Path | None,
        Option(metavar="RUN", help="Stop once this run is known to be better or worse than that one."),
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Play one part of N, from 0. `robotrial merge` joins them.")
    ] = None,
    ray: Ray = None,
) -> None:
    """Score a policy on a benchmark."""
    with interruptible("The run was interrupted."):
        from robotrial.api.evaluate import evaluate
        from robotrial.cli.progress import ProgressDisplay

        with ProgressDisplay(out) as display:
            summary = evaluate(
                suite,
                policy,
                out,
                episodes=episodes,
                first_episode=first_episode,
                max_steps=max_steps,
                seed=seed,
                workers=workers,
                preset=preset,
                checkpoint=checkpoint,
                unnorm_key=unnorm_key,
                norm_mode=norm_mode,
                latency_ms=latency,
                timeout_s=timeout,
                max_batch=max_batch,
                renderer=renderer,
                physics=physics,
                videos=videos,
                robot=robot,
                language=language,
                image_size=read_size(image_size),
                depth=depth,
                unseen=unseen,
                against=against,
                shard=shard,
                ray=ray,
                listener=display,
            )
    display.show_result(summary)
    if summary.errors:
        raise Exit(1)
