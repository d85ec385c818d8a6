"""Score a policy on a suite."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robotrial.actions.presets import PresetSource, get_preset
from robotrial.actions.realtime import describe_latency
from robotrial.api.arguments import check_choice, read_count, read_latency, read_timeout
from robotrial.api.calls import present_call, remembered
from robotrial.api.clusters import cluster_at, send_abroad
from robotrial.api.entrants import Entrant, with_depth_for
from robotrial.api.servers import enter_all
from robotrial.api.suites import choose_tasks, fitted_to, listed_tasks, load_suite, plan_task
from robotrial.core.env import Language, PhysicsName, RendererName, Resizable, Suite, TaskInfo
from robotrial.core.errors import ConfigError, StorageError
from robotrial.core.spec import Spec
from robotrial.core.workers import HERE
from robotrial.evaluation.comparing.rounds import check_baseline
from robotrial.evaluation.folder import RunFolder, RunPaths, RunRecord, open_run, read_run
from robotrial.evaluation.interleave import Contest
from robotrial.evaluation.machine import default_workers
from robotrial.evaluation.pool import Pool
from robotrial.evaluation.run import FORMAT, PlannedTask, Run
from robotrial.evaluation.runner import Listener, film_episodes, play_episodes
from robotrial.evaluation.scores import Summary
from robotrial.evaluation.shards import Shard
from robotrial.evaluation.videos import VideoChoice
from robotrial.reporting.command import without_secrets
from robotrial.reporting.html import write_page
from robotrial.wire.endpoint import MAX_CONNECTIONS

if TYPE_CHECKING:
    from robotrial.cluster.cluster import Cluster

logger = logging.getLogger(__name__)


@remembered("eval")
def evaluate(
    suite: str | PathLike[str] | Suite,
    policy: object,
    out: str | PathLike[str],
    *,
    tasks: Sequence[str | int] | str | int = (),
    episodes: int | None = None,
    first_episode: int = 0,
    max_steps: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    preset: PresetSource | None = None,
    checkpoint: str | PathLike[str] | None = None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
    latency_ms: float = 0,
    timeout_s: float = 120.0,
    max_batch: int | None = None,
    renderer: RendererName = "cpu",
    physics: PhysicsName = "fast",
    videos: VideoChoice = "some",
    robot: str | None = None,
    language: Language = "en",
    image_size: tuple[int, int] | None = None,
    depth: bool = False,
    unseen: bool = False,
    against: str | PathLike[str] | None = None,
    shard: str | None = None,
    ray: str | None = None,
    listener: Listener | None = None,
) -> Summary:
    """Play `policy` on `suite`, keep the results in the folder `out`, and return the score.

    `suite` is `SUITE[:TASK,...]`, or a Suite, which then carries its own seed and other settings. `policy`
    is as on the command line, or a class or an instance. Calling again with the same `out` resumes the run.
    Episodes that end in an error are counted in the summary; only a fault that stops the run is raised.
    With `against`, an earlier run, it stops once it is known to be better or worse: see `.comparison`.
    `shard`, as "I/N", plays one part of the run; `merge` joins them. `policy` may be a list of servers of one
    model, and `ray` is the address of a Ray cluster for the workers.
    """
    episodes, max_steps = read_count("episodes", episodes), read_count("max_steps", max_steps)
    workers, max_batch = read_count("workers", workers), read_count("max_batch", max_batch)
    first_episode, seed = (
        read_count("first_episode", first_episode, least=0),
        read_count("seed", seed, least=0),
    )
    latency_ms, timeout_s = read_latency(latency_ms), read_timeout(timeout_s)
    check_choice("choice of videos", videos, VideoChoice)
    world = {"robot": robot, "language": language, "image_size": image_size, "depth": depth, "unseen": unseen}
    suite, chosen = find_suite(
        suite, listed_tasks(tasks), seed=seed, physics=physics, renderer=renderer, **world
    )
    baseline = None if against is None else read_run(against)
    if baseline and episodes is None:
        episodes = max(1, max(task.numbers.stop for task in baseline.run.tasks) - first_episode)
    preset = None if preset is None else get_preset(preset)  # A bad one should not wait for the model.
    suite, chosen = fitted_to(preset, robot, suite, chosen)
    plan = tuple(plan_task(task, episodes, first_episode, max_steps) for task in chosen)
    root = Path(out).expanduser().absolute()  # Loading a model may change the working folder.
    checkpoint = None if checkpoint is None else Path(checkpoint).expanduser()
    hints: dict[str, Any] = {
        "preset": preset,
        "checkpoint": checkpoint,
        "unnorm_key": unnorm_key,
        "norm_mode": norm_mode,
    }
    manner = Manner(max_steps, timeout_s, videos, hints, workers, max_batch, latency_ms, against=baseline)
    if shard is not None:
        if baseline:
            raise ConfigError("A shard cannot stop early. Leave out --against, and compare after the merge.")
        part = Shard.of(shard, plan)
        plan = tuple(part.tasks())
        manner = replace(manner, settings={"shard": part}, rules={"shard": str(part)})
    with cluster_at(ray) as cluster, enter_all(policy, suite, timeout_s, max_batch, **hints) as entrant:
        return play_suite(suite, entrant, plan, root, manner, listener or Listener(), cluster)


@dataclass(frozen=True)
class Manner:
    """How a run is played. `settings` and `rules` are recorded beside the suite's own."""

    max_steps: int | None
    timeout_s: float
    videos: VideoChoice
    hints: Mapping[str, Any]
    workers: int | None = None
    max_batch: int | None = None
    latency_ms: float = 0
    save_observations: bool = False
    against: RunRecord | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    rules: Mapping[str, str] = field(default_factory=dict)


def play_suite(
    suite: Suite,
    entrant: Entrant,
    plan: Sequence[PlannedTask],
    root: Path,
    manner: Manner,
    listener: Listener,
    cluster: "Cluster | None" = None,
) -> Summary:
    filmed = suite
    suite, entrant = at_size_of_policy(with_depth_for(entrant.conventions.spec, suite), entrant)
    contest = replace(
        plan_contest(suite, entrant, manner.max_steps, manner.max_batch),
        latency_ms=manner.latency_ms,
        observations_in=RunPaths(root) if manner.save_observations else None,
    )
    contests = [
        replace(contest, make_policy=server.make_policy, make_expert=server.make_expert)
        for server in entrant.servers
    ]
    workers, site = worker_count(suite, entrant, manner.workers, cluster), HERE
    if workers < len(contests):
        logger.warning("Only %d of the %d servers will be asked. Raise --workers.", workers, len(contests))
    if cluster:
        contests, site = send_abroad(cluster, contests, entrant.servers, root)
    settings = {"suite": suite.name, "seed": suite.seed, "physics": suite.physics, "renderer": suite.renderer}
    manner = replace(manner, settings={**settings, **manner.settings}, rules={**suite.rules, **manner.rules})
    options = {"workers": workers, "max_batch": contest.max_batch}
    run = describe_run(entrant, suite.spec, plan, manner, suite.versions, **options)
    if manner.against:
        check_baseline(manner.against, run, root)
    with open_run(root, run) as folder, closing(Pool(suite, workers, site)) as pool:
        with publishing(folder, listener):
            play_episodes(pool, contests, folder, listener, manner.against)
            _publish(folder)  # The score should not wait for the videos.
            if filmed.spec != suite.spec:  # People need larger pictures than a policy may.
                pool.change_suite(filmed)
            film_episodes(pool, folder, manner.videos, listener)
        return folder.summary()


def describe_run(
    entrant: Entrant,
    env: Spec,
    plan: Sequence[PlannedTask],
    manner: Manner,
    versions: Mapping[str, str],
    **options: Any,
) -> Run:
    checkpoint = manner.hints.get("checkpoint")
    addresses = [without_secrets(server.address) for server in entrant.servers if server.address]
    return Run(
        format=FORMAT,
        robotrial=version("robotrial"),
        settings={
            "policy": entrant.name,
            "privileged": entrant.make_policy is None,
            "can_alert": entrant.can_alert,
            **manner.settings,
            "max_steps": manner.max_steps,
            "latency_ms": manner.latency_ms,
            "conventions": entrant.conventions.settings(),
        },
        options={
            "address": ", ".join(addresses) or None,
            "checkpoint": checkpoint and str(checkpoint),
            **options,
            "timeout_s": manner.timeout_s,
            "videos": manner.videos,
            "call": present_call(),
            "against": manner.against and str(manner.against.root),
        },
        versions=dict(versions),
        env_spec=env,
        policy_spec=entrant.conventions.spec,
        conventions={
            **policy_in_words(entrant, manner.hints),
            **describe_latency(manner.latency_ms, env.action.control_hz),
            **manner.rules,
            "step limit": manner.rules.get("step limit") or _limit_in_words(plan, manner.max_steps),
        },
        tasks=tuple(plan),
    )


@contextmanager
def publishing(folder: RunFolder, listener: Listener) -> Iterator[None]:
    """Write the summary and the report, however the block ends."""
    try:
        yield
    except BaseException:
        with suppress(StorageError):  # The first fault is the one to report.
            _publish(folder)
        listener.stopped(folder.summary())
        raise
    _publish(folder)


def find_suite(
    suite: str | PathLike[str] | Suite, wanted: list[str], **settings: Any
) -> tuple[Suite, list[TaskInfo]]:
    """The suite, and those of its tasks that are `wanted` or listed after its name."""
    if isinstance(suite, str | PathLike):
        suite = load_suite(suite, tasks=wanted, **settings)
        return suite, [*suite.tasks]
    for name, value in settings.items():
        if value not in (
            built_with := getattr(suite, name, None),
            signature(load_suite).parameters[name].default,
        ):
            raise ConfigError(
                f"{name} is {value!r}, but the suite was built with {built_with!r}. "
                "Build it with that, or give its name instead."
            )
    return suite, choose_tasks(suite, wanted)


def at_size_of_policy(suite: Suite, entrant: Entrant) -> tuple[Suite, Entrant]:
    """A policy that declares a size was trained on whole views at that size, which are quicker to draw."""
    conventions, size = entrant.conventions, entrant.conventions.spec.image_size
    if size and (conventions.preset.redraw or not conventions.preset.name) and isinstance(suite, Resizable):
        suite = suite.with_default_size(size)
        entrant = replace(entrant, conventions=replace(conventions, env=suite.spec))
    return suite, entrant


def plan_contest(suite: Suite, entrant: Entrant, max_steps: int | None, max_batch: int | None) -> Contest:
    contest = partial(Contest, suite, entrant.conventions, entrant.make_policy, entrant.in_worker, max_steps)
    if entrant.in_worker or entrant.stateful:
        return contest(max_batch=1, max_in_flight=1)
    limits = max_batch, *(server.max_batch for server in entrant.servers), (suite.max_envs + 1) // 2
    batch = min(filter(None, limits))
    return contest(max_batch=batch, max_in_flight=min(2 * batch, suite.max_envs))


def worker_count(suite: Suite, entrant: Entrant, asked: int | None, cluster: "Cluster | None" = None) -> int:
    servers = entrant.servers
    workers = (
        cluster.room_for(suite, asked) if cluster else asked or default_workers(suite.worker_memory_bytes)
    )
    if entrant.stateful and not asked:
        # A model with state is loaded again for each episode in flight, which memory may not allow.
        workers = min(workers, len(servers))
    if entrant.local:
        workers = min(workers, MAX_CONNECTIONS // 2)  # A lost worker's connection may linger.
    return min([workers, *(server.max_streams * len(servers) for server in servers if server.max_streams)])


def policy_in_words(entrant: Entrant, hints: Mapping[str, Any]) -> dict[str, str]:
    if not entrant.in_worker:
        return entrant.conventions.describe()
    words = "built in: it is shown no images, and acts in the benchmark's own conventions"
    if entrant.address:
        words = (
            "a planner: it sees the start, and privileged skills that read the simulator carry out its plan"
        )
    elif entrant.make_policy is None:
        words += "; privileged, since it reads the simulator's state"
    if unused := [f"--{name.replace('_', '-')}" for name, hint in hints.items() if hint]:
        words += f"; so {', '.join(unused)} has no effect"
    return {"policy": words}


def _limit_in_words(plan: Sequence[PlannedTask], max_steps: int | None) -> str:
    limits = " or ".join(map(str, sorted({task.max_steps for task in plan})))
    return f"{limits} (from {'--max-steps' if max_steps else 'the benchmark'})"


def _publish(folder: RunFolder) -> None:
    write_page(folder, folder.write_summary())
