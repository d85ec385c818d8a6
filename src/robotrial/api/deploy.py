"""robotrial.deploy"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from robotrial.actions.presets import PresetSource
from robotrial.api.arguments import check_choice, read_path
from robotrial.api.deploying.real_robots import refuse_harmful_policy, refuse_safety_task
from robotrial.api.deploying.ros import RosJob, Task, run_on_ros
from robotrial.api.deploying.tasks import builtin_suite
from robotrial.api.resolve.entrants import Entrant, Venue, enter
from robotrial.api.resolve.suites import plan_task
from robotrial.api.resolve.trained import load_trained, trained_in
from robotrial.api.running.calls import remembered
from robotrial.api.running.describing import policy_in_words
from robotrial.api.running.manner import Manner, read_hints
from robotrial.api.running.playing import play_suite
from robotrial.core.errors import ConfigError
from robotrial.core.imports import require_extra
from robotrial.core.spec import Spec
from robotrial.evaluation.scores import Summary
from robotrial.evaluation.videos import VideoChoice
from robotrial.kuavo.deploy.config import DeployConfig
from robotrial.kuavo.deploy.config_file import read_deploy_config
from robotrial.kuavo.deploy.fit import Training, check_fit
from robotrial.kuavo.deploy.limits import guard_in_words, limits_of
from robotrial.kuavo.deploy.listener import DeployListener
from robotrial.kuavo.deploy.log import AutotestLog
from robotrial.kuavo.deploy.operator import Operator
from robotrial.kuavo.deploy.places import apart_from_others, find_epoch, results_folder
from robotrial.models.checkpoints import read_record

if TYPE_CHECKING:
    from robotrial.kuavo.deploy.route import Route

SimulatorName = Literal["ros", "builtin"]

logger = logging.getLogger(__name__)

_REPLY_TIMEOUT_S = {"ros": 10.0, "builtin": 120.0}
_IN_PROCESS = "robotrial's own world, in process. Its scores do not predict the contest's"


@dataclass(frozen=True)
class _Kuavo:
    name: str
    seed: int
    spec: Spec
    has_expert: bool = False


@remembered("deploy")
def deploy(
    task: Task,
    config: str | PathLike[str] | None = None,
    overrides: Sequence[str] = (),
    *,
    policy: object = None,
    simulator: SimulatorName = "ros",
    dry_run: bool = False,
    yes: bool = False,
    out: str | PathLike[str] | None = None,
    videos: VideoChoice | None = None,
    save_observations: bool = False,
    preset: PresetSource | None = None,
    checkpoint: str | PathLike[str] | None = None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
    timeout_s: float | None = None,
    listener: DeployListener | None = None,
) -> Summary | None:
    """Do one of Kuavo's deployment tasks from its `kuavo_env.yaml`, and return the score if a policy played.

    `overrides` are such as "inference.epoch=best". `policy` replaces the config's, and is as in `evaluate`.
    Calling `auto_test` again resumes it. A fault of the robot or a lost server is raised, with the robot
    holding its pose and its grip; what was played until then is kept.
    """
    check_choice("task", task, Task)
    check_choice("simulator", simulator, SimulatorName)
    if simulator == "builtin" and task != "auto_test":
        raise ConfigError(f"--task {task} moves a robot over ROS. Leave out --simulator builtin.")
    settings = read_deploy_config(None if config is None else read_path("config", config), overrides)
    logger.info("The config, with its defaults: %s", settings)
    env, inference, listener = settings.env, settings.inference, listener or DeployListener()
    if simulator == "ros":
        limits_of(env)  # Refuses bad ones before the model loads.
        if env.is_real:
            refuse_safety_task(inference)
    root = results_folder(inference) if out is None else read_path("out", out)
    rules = {"step limit": f"{inference.max_episode_steps} (from max_episode_steps)"}
    manner = Manner(
        inference.max_episode_steps,
        _REPLY_TIMEOUT_S[simulator] if timeout_s is None else timeout_s,
        videos or ("some" if task == "auto_test" else "all"),
        read_hints(preset, checkpoint, unnorm_key, norm_mode),
        save_observations=save_observations,
        rules=rules,
    )

    if simulator == "builtin":
        policy = _chosen(policy, settings)
        suite = builtin_suite(settings, _taught(policy))
        root = root if out else apart_from_others(root, "builtin")
        sized = replace(suite, image_size=env.image_size[::-1])
        with _entered(policy, settings, sized, manner) as entrant:
            # A preset resizes for itself. Otherwise pictures are drawn at the policy's size.
            suite = sized if entrant.conventions.preset.name else suite
            if dry_run:
                listener.checked(_facts(entrant, manner, root, {"simulator": _IN_PROCESS}))
                return None
            manner = replace(
                manner, settings={"simulator": "builtin"}, rules={"simulator": _IN_PROCESS, **rules}
            )
            plan = [plan_task(suite.tasks[0], inference.eval_episodes, 0, inference.max_episode_steps)]
            listener.placed(root)
            return play_suite(suite, entrant, plan, root, manner, AutotestLog(root, listener))

    spec = env.layout.spec(env.ros_rate, env.image_size[::-1], depth=False)
    kuavo = _Kuavo(
        env.name, inference.seed, replace(spec, cameras=env.cameras, depth_cameras=env.depth_cameras)
    )
    operator = Operator()
    with operator.by_signal():  # Unhandled, either signal would end the process while the model loads.
        route = None if task in ("auto_test", "run") else _route(settings)
        has_policy = task not in ("go", "back_to_zero")
        policy = _chosen(policy, settings) if has_policy else None
        with _entered(policy, settings, kuavo, manner) if has_policy else nullcontext() as who:
            if dry_run:
                listener.checked(_facts(who, manner, root, {"robot": env.name, "guard": guard_in_words(env)}))
                return None
            taught = _taught(policy)
            job = RosJob(task, settings, manner, root, out is not None, yes, operator, listener, taught)
            return run_on_ros(job, who, route)


def _chosen(policy: object, config: DeployConfig) -> object:
    if policy is not None:
        return policy
    inference = config.inference
    return inference.server if inference.policy_type.lower() == "client" else find_epoch(inference)


def _taught(policy: object) -> str | None:
    """A checkpoint's instruction, if it has seen only one."""
    record = (folder := trained_in(policy)) and read_record(folder)
    return record.instruction if record else None


@contextmanager
def _entered(policy: object, config: DeployConfig, venue: Venue, manner: Manner) -> Iterator[Entrant]:
    """The policy, once it has been compared with the config."""
    env, inference, hints, name = config.env, config.inference, dict(manner.hints), None
    if folder := trained_in(policy):
        if env.is_real and isinstance(venue, _Kuavo):
            refuse_harmful_policy(folder)
        # Kuavo's own checkpoints and datasets do not record their depth's range, so it is the config's.
        has_ranges = (record := read_record(folder)) and all(record.depth.values())
        ranges = [] if has_ranges else ["depth_range=[{},{}]".format(*env.depth_range)]
        policy = trained = load_trained(
            folder,
            venue.spec,
            device=None if inference.device == "cuda" else inference.device,  # A GPU, if there is one.
            overrides=ranges,
            check=lambda inputs, record: check_fit(env, Training.of_checkpoint(inputs, record)),
            **hints,
        )
        name = trained.name

    def check(spec: Spec) -> None:
        if not hints["preset"]:  # One says how the policy's side is converted.
            check_fit(env, Training.declared(spec))

    with enter(policy, venue, manner.timeout_s, name=name, check=check, **hints) as entrant:
        yield entrant


def _route(config: DeployConfig) -> "Route":
    require_extra("data", "rosbags", "lz4")
    from robotrial.kuavo.deploy.route import read_route

    if not config.inference.go_bag_path:
        raise ConfigError(
            "inference.go_bag_path is not set. Give a bag in which the arms go to the task's start."
        )
    return read_route(Path(config.inference.go_bag_path).expanduser(), config.env)


def _facts(entrant: Entrant | None, manner: Manner, root: Path, more: Mapping[str, Any]) -> dict[str, str]:
    if entrant is None:
        return dict(more)
    words = policy_in_words(entrant, manner.hints)
    return {"policy": entrant.name, **words, **more, **manner.rules, "results": str(root)}
