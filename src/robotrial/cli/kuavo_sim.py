"""robotrial kuavo-sim"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, echo

from robotrial.cli import options
from robotrial.cli.collect import show_collection
from robotrial.cli.interrupts import interruptible
from robotrial.core.errors import ConfigError

if TYPE_CHECKING:
    from robotrial.kuavo.node.scores import KuavoRound


def kuavo_sim(
    task: Annotated[
        str, Argument(metavar="TASK", help="sim_task1, sim_task2, sim_task3, or a task of your own.")
    ],
    seed: options.Seed = 0,
    first_episode: options.FirstEpisode = 0,
    episodes: Annotated[int | None, Option(min=1, metavar="N", help="Stop after so many.")] = None,
    start_master: Annotated[
        bool, Option("--start-master", help="Start a ROS master if none answers.")
    ] = False,
    score_file: Annotated[Path | None, Option(metavar="FILE", help="By default score.json.")] = None,
    restart_s: Annotated[
        float,
        Option("--restart", metavar="S", help="Drop all topics and services this long after each reset."),
    ] = 0,
    record: Annotated[Path | None, Option(metavar="DIR", help="Write each episode as a rosbag.")] = None,
    depth: Annotated[bool, Option("--depth", help="Put depth in the bags too.")] = False,
    policy: Annotated[
        Literal["expert"] | None, Option(help="Record demonstrations, with no ROS and no waiting.")
    ] = None,
    disturbance: Annotated[
        float | None, Option(metavar="X", help="How hard the expert is jostled; by default 1.")
    ] = None,
    workers: options.Workers = None,
    robot: options.Robot = None,
    image_size: options.ImageSize = None,
    camera_hz: Annotated[int, Option(min=1, metavar="N", help="Frames a second.")] = 30,
) -> None:
    """Be Kuavo's simulator over ROS 1, with the built-in world."""
    common: dict[str, Any] = {
        "seed": seed,
        "first_episode": first_episode,
        "depth": depth,
        "robot": robot,
        "image_size": options.read_size(image_size),
        "camera_hz": camera_hz,
    }
    if policy:
        _refuse(
            "--policy expert uses no ROS",
            start_master=start_master,
            score_file=score_file,
            restart=restart_s,
        )
        if not record:
            raise ConfigError("--policy expert records demonstrations. Give their folder with --record.")
        disturbance = 1 if disturbance is None else disturbance
        with interruptible("Interrupted. Finished bags are kept: run it again to go on."):
            from robotrial.api.kuavo_sim import record_kuavo_bags

            common |= {"disturbance": disturbance, "workers": workers}
            show_collection(partial(record_kuavo_bags, task, episodes or 1, record, **common))
        return
    _refuse("There is no --policy expert", disturbance=disturbance is not None, workers=workers)
    _refuse("Depth is always published, and there is no --record", depth=depth and not record)
    with interruptible("Interrupted."):
        from robotrial.api.kuavo_sim import kuavo_sim

        scores = kuavo_sim(
            task,
            episodes=episodes,
            score_file=score_file or "score.json",
            record=record,
            restart_s=restart_s,
            start_master=start_master,
            on_ready=lambda uri: echo(f"{task} is ready on {uri}. Start the client; Ctrl-C stops."),
            on_round=_show_round,
            **common,
        )
    echo(f"Rounds scored: {len(scores.valid)}. Average: {scores.average:.1f} points. See {scores.file}.")


def _refuse(reason: str, **values: object) -> None:
    if given := [f"--{name.replace('_', '-')}" for name, value in values.items() if value]:
        raise ConfigError(f"{reason}. Leave out {' and '.join(given)}.")


def _show_round(result: "KuavoRound") -> None:
    detail = result.error or f"{result.score:g} points"
    steps = f"{result.steps} steps ({result.idle_steps} idle)"
    echo(f"Episode {result.episode}: {result.outcome} after {steps}. {detail}")
