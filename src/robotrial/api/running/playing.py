"""Playing a suite into a run folder, on as many workers as suit the policy."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from robotrial.api.resolve.entrants import Entrant, with_depth_for
from robotrial.api.running.clusters import send_abroad
from robotrial.api.running.describing import describe_run
from robotrial.api.running.manner import Manner
from robotrial.core.env import Resizable, Suite
from robotrial.core.errors import StorageError
from robotrial.core.workers import HERE
from robotrial.evaluation.collector import collector_paused
from robotrial.evaluation.comparing.rounds import check_baseline
from robotrial.evaluation.folder import RunFolder, RunPaths, open_run
from robotrial.evaluation.interleave import Contest
from robotrial.evaluation.machine import default_workers
from robotrial.evaluation.pool import Pool
from robotrial.evaluation.run import PlannedTask
from robotrial.evaluation.runner import EvalListener, film_episodes, missing_videos, play_episodes
from robotrial.evaluation.scores import Summary
from robotrial.reporting.html import write_page
from robotrial.wire.endpoint import MAX_CONNECTIONS

if TYPE_CHECKING:
    from robotrial.cluster.cluster import Cluster

logger = logging.getLogger(__name__)


def play_suite(
    suite: Suite,
    entrant: Entrant,
    plan: Sequence[PlannedTask],
    root: Path,
    manner: Manner,
    listener: EvalListener,
    cluster: "Cluster | None" = None,
) -> Summary:
    filmed = suite
    suite, entrant = drawn_for(suite, entrant)
    paths = RunPaths(root) if manner.save_observations else None
    contest = replace(plan_contest(suite, entrant, manner), observations_in=paths)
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
        if entrant.is_anonymous and (kept := folder.summary().scored):
            logger.warning(
                "%s holds %d finished episodes, and this server does not say which model it has. "
                "If that has changed, the score will mix the two: choose another --out.",
                root,
                kept,
            )
        with publishing(folder, listener):
            play_episodes(pool, contests, folder, listener, manner.against)
            if missing := missing_videos(folder, manner.videos):
                _publish(folder)  # The score should not wait for the videos.
                # People need larger pictures than a policy may.
                film_episodes(pool, folder, missing, listener, None if filmed.spec == suite.spec else filmed)
        return folder.summary()


@contextmanager
def publishing(folder: RunFolder, listener: EvalListener) -> Iterator[None]:
    """Write the summary and the report, however the block ends."""
    try:
        yield
    except BaseException:
        with suppress(StorageError):  # The first fault is the one to report.
            _publish(folder)
        listener.stopped(folder.summary())
        raise
    _publish(folder)


def drawn_for(suite: Suite, entrant: Entrant) -> tuple[Suite, Entrant]:
    """With the depth that the policy needs, and at its size: it was trained on whole views at that size."""
    suite = with_depth_for(entrant.conventions.spec, suite)
    conventions, size = entrant.conventions, entrant.conventions.spec.image_size
    if size and (conventions.preset.redraw or not conventions.preset.name) and isinstance(suite, Resizable):
        suite = suite.with_default_size(size)
        entrant = replace(entrant, conventions=replace(conventions, env=suite.spec))
    return suite, entrant


def plan_contest(suite: Suite, entrant: Entrant, manner: Manner) -> Contest:
    contest = Contest(
        suite,
        entrant.conventions,
        entrant.make_policy,
        entrant.in_worker,
        manner.max_steps,
        latency_ms=manner.latency_ms,
        make_expert=entrant.make_expert,
    )
    if entrant.in_worker or entrant.stateful:
        return contest
    limits = manner.max_batch, *(server.max_batch for server in entrant.servers), (suite.max_envs + 1) // 2
    batch = min(filter(None, limits))
    return replace(contest, max_batch=batch, max_in_flight=min(2 * batch, suite.max_envs))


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


@collector_paused()
def _publish(folder: RunFolder) -> None:
    write_page(folder, folder.write_summary())
