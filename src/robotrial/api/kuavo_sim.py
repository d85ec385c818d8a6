"""The built-in world in the place of Kuavo's simulator."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robotrial.api.arguments import read_count, read_path
from robotrial.api.resolve.suites import load_world_suite
from robotrial.core.errors import ConfigError
from robotrial.core.files import storage_errors
from robotrial.core.imports import require_extra
from robotrial.kuavo import topics
from robotrial.kuavo.node.cameras import CAMERA_HZ
from robotrial.kuavo.node.master import joined
from robotrial.kuavo.node.node import Node, NodeSettings
from robotrial.kuavo.node.scores import KuavoRound, KuavoScores
from robotrial.sim.suite import WorldSuite

if TYPE_CHECKING:
    from robotrial.api.collect import Collection

_MAX_CAMERA_HZ = 100
_MAX_RESTART_S = 600


def kuavo_sim(
    task: str | PathLike[str],
    *,
    seed: int = 0,
    first_episode: int = 0,
    episodes: int | None = None,
    score_file: str | PathLike[str] = "score.json",
    record: str | PathLike[str] | None = None,
    depth: bool = False,
    robot: str | None = None,
    image_size: tuple[int, int] | None = None,
    camera_hz: int = CAMERA_HZ,
    restart_s: float = 0,
    start_master: bool = False,
    on_ready: Callable[[str], None] = lambda master_uri: None,
    on_round: Callable[[KuavoRound], None] = lambda _: None,
) -> KuavoScores:
    """Be the simulator on the master at ROS_MASTER_URI, for `episodes` started rounds or until Ctrl-C.

    Each round is a bag in the folder `record`, with `depth` if wanted. With `restart_s`, all topics and
    services are gone for that long after each reset.
    """
    if not (isinstance(restart_s, Real) and 0 <= restart_s <= _MAX_RESTART_S):
        raise ConfigError(
            f"restart_s is {restart_s!r}. Give 0 for no restart, up to {_MAX_RESTART_S} seconds."
        )
    settings = NodeSettings(
        read_count("first_episode", first_episode, least=0),
        read_count("episodes", episodes),
        _read_camera_hz(camera_hz),
        restart_s,
        None if record is None else _bag_folder(record),
        depth,
    )
    name, suite = _load(task, seed, robot=robot, image_size=image_size)
    scores = KuavoScores(read_path("score_file", score_file), name, suite.seed)
    with suppress(KeyboardInterrupt), joined(start_master) as graph:
        scores.begin()
        node = Node(graph, suite, scores, settings, on_round)
        node.run(lambda: on_ready(graph.master_uri))
    return scores


def record_kuavo_bags(
    task: str | PathLike[str],
    episodes: int,
    folder: str | PathLike[str],
    *,
    seed: int = 0,
    first_episode: int = 0,
    depth: bool = False,
    robot: str | None = None,
    image_size: tuple[int, int] | None = None,
    camera_hz: int = CAMERA_HZ,
    disturbance: float = 1.0,
    workers: int | None = None,
    on_progress: Callable[["Collection"], None] = lambda _: None,
) -> "Collection":
    """Record the expert's successes as `collect` does, but each as a bag. Those already there are kept."""
    require_extra("data", "rosbags")
    from robotrial.api.collect import plan_samples, record_samples
    from robotrial.evaluation.machine import default_workers
    from robotrial.kuavo.node.demonstrations import BagStudio

    _, suite = _load(task, seed, robot=robot, image_size=image_size, depth=depth)
    first, count = read_count("first_episode", first_episode, least=0), read_count("episodes", episodes)
    if any(definition.safety for definition in suite.definitions.values()):
        raise ConfigError(
            f"{task} is a safety task, and a bag cannot hold its labels. Use `robotrial collect`."
        )
    wanted = plan_samples(suite, first, count, disturbance)
    workers = read_count("workers", workers) or default_workers(suite.worker_memory_bytes)
    camera_hz = _read_camera_hz(camera_hz)
    studio = BagStudio(suite, _bag_folder(folder), camera_hz)
    waiting = [sample for sample in wanted if not studio.path(sample).exists()]
    return record_samples(
        studio.folder, len(wanted), workers, on_progress, studio.shoot(disturbance), waiting, lambda _: None
    )


def _load(task: str | PathLike[str], seed: int, **options: Any) -> tuple[str, WorldSuite]:
    # XML-RPC, in which ROS's parameters travel, has no larger number.
    if (seed := read_count("seed", seed, least=0)) >= 2**31:
        raise ConfigError(f"seed is {seed}. Give one below {2**31}.")
    suite = load_world_suite(task, seed=seed, **options)
    name, *others = suite.definitions
    if others:
        raise ConfigError(f"The simulator plays one task. Choose from: {', '.join(suite.definitions)}.")
    if topics.HEAD_CAMERA not in suite.spec.cameras:
        raise ConfigError(
            f"{name} is for {suite.robot.name}. Choose a task of the suite kuavo, or pass --robot kuavo."
        )
    return name, suite


def _read_camera_hz(camera_hz: int) -> int:
    if (camera_hz := read_count("camera_hz", camera_hz)) > _MAX_CAMERA_HZ:
        raise ConfigError(f"camera_hz is {camera_hz}. Give at most {_MAX_CAMERA_HZ}.")
    return camera_hz


def _bag_folder(folder: str | PathLike[str]) -> Path:
    require_extra("data", "rosbags")
    with storage_errors(path := read_path("the bags' folder", folder)):
        path.mkdir(parents=True, exist_ok=True)
    return path
