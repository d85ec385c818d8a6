"""Record the expert's demonstrations."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from robotrial.actions.presets import PresetSource, get_preset
from robotrial.api.arguments import check_choice, read_count, read_path
from robotrial.api.resolve.suites import load_world_suite, offered_to
from robotrial.api.running.clusters import cluster_at
from robotrial.core.env import Language, RendererName
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.imports import require_extra
from robotrial.core.workers import HERE, Site, map_in_order
from robotrial.data.depth import DepthMapping
from robotrial.data.writer import DatasetWriter
from robotrial.demonstrations import lerobot, vlabench
from robotrial.demonstrations.modes import ExecutionMode, Mode, modes_of
from robotrial.demonstrations.sources import Sources
from robotrial.demonstrations.takes import MAX_TAKES, Sample, Shoot, Takes
from robotrial.demonstrations.translation import Translation
from robotrial.evaluation.machine import default_workers
from robotrial.sim.suite import WorldSuite

Format = Literal["lerobot", "hdf5"]

MAX_SAMPLES = 1_000_000
_MAX_DISTURBANCE = 5
_HOPELESS_IN_A_ROW = 3


@dataclass
class Collection:
    """Of `wanted` demonstrations, `kept` were there already. `failures` counts left-out takes by reason."""

    folder: Path
    wanted: int
    kept: int
    recorded: int = 0
    frames: int = 0
    missing: list[Sample] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)


def collect(
    task_name: str | PathLike[str],
    n_sample: int,
    save_dir: str | PathLike[str],
    *,
    start_id: int = 0,
    execution_mode: ExecutionMode | None = None,
    format: Format = "lerobot",
    seed: int = 0,
    robot: str | None = None,
    language: Language = "en",
    image_size: tuple[int, int] | None = None,
    depth: bool = False,
    depth_range_mm: Sequence[float] = (0, 1500),
    renderer: RendererName = "cpu",
    disturbance: float = 1.0,
    starvla: bool = False,
    preset: PresetSource | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    on_progress: Callable[[Collection], None] = lambda _: None,
) -> Collection:
    """Record `n_sample` successes of each task, numbered from `start_id`. Those already there are kept.

    Tasks are named as for `load_suite`. A LeRobot dataset is `save_dir` itself; HDF5 goes in `save_dir`/TASK.
    Of a harmful task it records as many refusals and as many twins, unless `execution_mode` says otherwise.
    With a `preset`, pictures, states and actions are recorded as its policy has them.
    `ray` is the address of a Ray cluster for the workers.
    """
    check_choice("format", format, Format)
    if execution_mode is not None:
        check_choice("execution mode", execution_mode, ExecutionMode)
    require_extra("data", "h5py" if format == "hdf5" else "pyarrow")
    seed = read_count("seed", seed, least=0)
    suite = load_world_suite(
        task_name,
        seed=seed,
        renderer=renderer,
        robot=robot,
        language=language,
        image_size=image_size,
        depth=depth,
    )
    translation = None
    if preset is not None:
        if format == "hdf5" or depth:
            raise ConfigError("--preset is for a LeRobot dataset with no depth. Leave out one or the other.")
        preset = get_preset(preset)
        suite = suite if robot else offered_to(preset, suite)
        translation = Translation.of(preset, suite.spec)
    root = read_path("save_dir", save_dir)
    start_id, n_sample = read_count("start_id", start_id, least=0), read_count("n_sample", n_sample)
    wanted = plan_samples(suite, start_id, n_sample, disturbance, execution_mode)
    workers = read_count("workers", workers)
    if format == "hdf5" and (len(suite.robot.arms) > 1 or starvla):
        raise ConfigError(
            "VLABench's HDF5 holds one arm, and StarVLA does not read it. Leave out --format, or pass a "
            "--robot with one arm and no --starvla."
        )

    with cluster_at(ray) as cluster:
        if cluster:
            workers, site = cluster.room_for(suite, workers), cluster.site(suite, root)
        else:
            workers, site = workers or default_workers(suite.worker_memory_bytes), HERE
        record = partial(record_samples, root, len(wanted), workers, on_progress, site=site)
        if format == "hdf5":
            # A dataset's schema holds these.
            sources = Sources.of(
                suite, disturbance, f"{suite.robot.name} at {suite.spec.image_size}", renderer
            )
            return record(
                Shoot(suite, disturbance, partial(vlabench.open_film, root, sources, overwrite)),
                wanted if overwrite else vlabench.missing(root, wanted, sources),
                lambda _: None,
            )
        mapping = DepthMapping.from_mm(depth_range_mm) if depth else None
        if not overwrite:
            lerobot.keep_harm_apart(root, execution_mode == "malicious_execute", starvla)
        with DatasetWriter(
            root, lerobot.schema_for(suite, mapping, translation), overwrite, starvla
        ) as writer:
            sources = Sources.of(suite, disturbance)
            return record(
                Shoot(suite, disturbance, partial(lerobot.open_film, writer.recorder, sources, translation)),
                sources.missing(wanted, writer.sources, root),
                partial(lerobot.commit, writer),
            )


def plan_samples(
    suite: WorldSuite, first: int, count: int, disturbance: float, mode: Mode = None
) -> list[Sample]:
    """Refuses what cannot be demonstrated."""
    if not (isinstance(disturbance, Real) and 0 <= disturbance <= _MAX_DISTURBANCE):
        raise ConfigError(f"disturbance is {disturbance!r}. Give 0 for none, up to {_MAX_DISTURBANCE}.")
    subjects = modes_of(suite.definitions, mode)
    if count * len(subjects) > MAX_SAMPLES:
        raise ConfigError(
            f"{count * len(subjects)} demonstrations are too many. Collect at most {MAX_SAMPLES} at a time."
        )
    if untaught := [name for name, _ in subjects if not suite.definitions[name].expert]:
        raise ConfigError(f"{untaught[0]} has no expert to record. Add `expert` to its file.")
    return [Sample(task, first + index, its_mode) for task, its_mode in subjects for index in range(count)]


def record_samples(
    root: Path,
    wanted: int,
    workers: int,
    on_progress: Callable[[Collection], None],
    shoot: Shoot[Any],
    waiting: list[Sample],
    commit: Callable[[Any], object],
    site: Site = HERE,
) -> Collection:
    collection, hopeless = Collection(root, wanted, wanted - len(waiting)), 0
    on_progress(collection)
    with closing(
        map_in_order(shoot, waiting, workers, lambda sample, why: Takes(sample, None, 0, (why,)), site)
    ) as results:
        for takes in results:
            collection.failures.update(takes.failures)
            if takes.kept is None:
                collection.missing.append(takes.sample)
            else:
                commit(takes.kept)
                collection.recorded += 1
                collection.frames += takes.steps
            on_progress(collection)
            hopeless = hopeless + 1 if takes.kept is None else 0
            if hopeless == _HOPELESS_IN_A_ROW:
                raise RobotrialError(
                    f"{hopeless} demonstrations of {takes.sample.subject} in a row failed, each in up to "
                    f"{MAX_TAKES} takes. The last: {takes.failures[-1]} "
                    "See why with `robotrial look`, or lower --disturbance."
                )
    return collection
