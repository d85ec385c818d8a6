"""Score a policy on a suite."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from robotrial.actions.presets import PresetSource
from robotrial.api.arguments import read_count, read_path
from robotrial.api.resolve.servers import enter_all
from robotrial.api.resolve.suites import find_suite, plan_task
from robotrial.api.running.calls import remembered
from robotrial.api.running.clusters import cluster_at
from robotrial.api.running.manner import Manner, read_hints
from robotrial.api.running.playing import play_suite
from robotrial.core.env import Language, PhysicsName, RendererName, Suite
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import read_run
from robotrial.evaluation.run import MAX_EPISODES
from robotrial.evaluation.runner import EvalListener
from robotrial.evaluation.scores import Summary
from robotrial.evaluation.shards import Shard
from robotrial.evaluation.videos import VideoChoice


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
    listener: EvalListener | None = None,
) -> Summary:
    """Play `policy` on `suite`, keep the results in the folder `out`, and return the score.

    `suite` is `SUITE[:TASK,...]`, or a Suite, which then carries its own seed and other settings. `policy`
    is as on the command line, or a class or an instance. Calling again with the same `out` resumes the run.
    Episodes that end in an error are counted in the summary; only a fault that stops the run is raised.
    With `against`, an earlier run, it stops once it is known to be better or worse: see `.comparison`.
    `shard`, as "I/N", plays one part of the run; `merge` joins them. `policy` may be a list of servers of one
    model, and `ray` is the address of a Ray cluster for the workers.
    """
    episodes = read_count("episodes", episodes)
    first_episode = read_count("first_episode", first_episode, least=0)
    root = read_path("out", out)
    baseline = None if against is None else read_run(against)
    hints = read_hints(preset, checkpoint, unnorm_key, norm_mode)
    manner = Manner(max_steps, timeout_s, videos, hints, workers, max_batch, latency_ms, against=baseline)
    world = {"robot": robot, "language": language, "image_size": image_size, "depth": depth, "unseen": unseen}
    suite, chosen = find_suite(
        suite, tasks, hints["preset"], seed=seed, physics=physics, renderer=renderer, **world
    )
    if baseline and episodes is None:
        episodes = max(1, max(task.numbers.stop for task in baseline.run.tasks) - first_episode)
    plan = tuple(plan_task(task, episodes, first_episode, manner.max_steps) for task in chosen)
    if (trials := sum(task.trials for task in plan)) > MAX_EPISODES:
        raise ConfigError(f"That is {trials:,} episodes, and a run holds {MAX_EPISODES:,}. Lower --episodes.")
    if shard is not None:
        if baseline:
            raise ConfigError("A shard cannot stop early. Leave out --against, and compare after the merge.")
        part = Shard.of(shard, plan)
        plan = tuple(part.tasks())
        manner = replace(manner, settings={"shard": part}, rules={"shard": str(part)})
    with (
        cluster_at(ray) as cluster,
        enter_all(policy, suite, manner.timeout_s, manner.max_batch, **hints) as entrant,
    ):
        return play_suite(suite, entrant, plan, root, manner, listener or EvalListener(), cluster)
