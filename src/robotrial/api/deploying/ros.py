"""The part of `deploy` that needs ROS. By now the config, the bag and the policy have all been checked."""

import logging
import os
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from robotrial.api.deploying.tasks import instruction_for
from robotrial.api.resolve.entrants import Entrant
from robotrial.api.running.describing import describe_run
from robotrial.api.running.manner import Manner
from robotrial.api.running.playing import publishing
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.evaluation.folder import open_run
from robotrial.evaluation.live import LiveContest, WatchedPolicy, play_live
from robotrial.evaluation.run import PlannedTask, Run
from robotrial.evaluation.scores import Summary
from robotrial.kuavo import topics
from robotrial.kuavo.deploy.config import DeployConfig
from robotrial.kuavo.deploy.env import RosEnv, picture_keys
from robotrial.kuavo.deploy.limits import guard_in_words
from robotrial.kuavo.deploy.listener import DeployListener
from robotrial.kuavo.deploy.log import AutotestLog
from robotrial.kuavo.deploy.operator import Operator
from robotrial.kuavo.deploy.places import apart_from_others
from robotrial.kuavo.deploy.robot import Robot
from robotrial.kuavo.deploy.simulator import Simulator, description_of
from robotrial.kuavo.ros.graph import Graph

if TYPE_CHECKING:
    from robotrial.kuavo.deploy.route import Route

Task = Literal["auto_test", "go", "run", "go_run", "here_run", "back_to_zero"]

logger = logging.getLogger(__name__)

_PLAY = "play the policy"
_MOTIONS = {
    "auto_test": _PLAY,
    "run": _PLAY,
    "go": "replay the bag",
    "go_run": f"replay the bag, and {_PLAY}",
    "here_run": f"go to the bag's last pose, and {_PLAY}",
    "back_to_zero": "replay the bag backwards, and lower its arms",
}
_SIMULATORS = {
    "kuavo-sim": "robotrial's own world, over ROS. Its scores do not predict the contest's",
    "vendor": "the one on ROS, taken to be the vendor's",
    "none": "none: the robot on ROS",
}
_NOT_DECISIVE = ("obs_key_map", "max_age_s", "connect_timeout_s", "restart_timeout_s")
_NOT_VERSIONS = ("task", "seed", "episode", "instruction")


@dataclass(frozen=True)
class RosJob:
    """`is_placed` if the user chose `root`, which is then used as it is.

    `taught` is the policy's one instruction, if it has only one.
    """

    task: Task
    config: DeployConfig
    manner: Manner
    root: Path
    is_placed: bool
    yes: bool
    operator: Operator
    listener: DeployListener
    taught: str | None


def run_on_ros(job: RosJob, entrant: Entrant | None, route: "Route | None") -> Summary | None:
    config = job.config.env
    with closing(Graph("robotrial_deploy")) as graph, ExitStack() as stack:
        logger.info("Joined the master at %s.", graph.master_uri)
        if job.task != "auto_test" and not config.is_real and not graph.provider(topics.RESET_SERVICE):
            raise ConfigError(
                f"env_name is Kuavo-Sim, but no simulator offers {topics.RESET_SERVICE} on "
                f"{graph.master_uri}. Start one. For a real robot, give env_name=Kuavo-Real."
            )
        keys = picture_keys(entrant.conventions.spec) if entrant else []
        robot = Robot(graph, config, keys, job.operator, job.listener.notice)
        stack.callback(robot.release)
        if entrant is None:
            _begin(job, robot, route, None)
            return None
        simulator = Simulator(graph, config, robot.doze) if job.task == "auto_test" else None
        entrant = _at_own_size(entrant)
        run = _describe(job, entrant, simulator, (description_of(graph) or {}).get("instruction"))
        policy = _watched(entrant, job.manner.timeout_s, stack)
        policy.watch = robot.watch
        policy.warm_up(entrant.conventions, instruction := run.tasks[0].instruction)
        shown = replace(entrant.conventions.spec, image_size=run.env_spec.image_size)
        env = RosEnv(robot, simulator, config, shown, instruction, job.manner.videos != "none")
        manner, root = job.manner, _folder(job, run.settings["simulator"])
        contest = LiveContest(
            env,
            policy,
            entrant.conventions,
            manner.videos,
            manner.save_observations,
            config.is_real or not simulator,
        )
        with open_run(root, run) as folder:
            if folder.episodes and not simulator:
                raise ConfigError(
                    f"{root} holds a run already, and only auto_test resumes. Choose another --out."
                )
            job.listener.placed(root)
            listener = AutotestLog(root, job.listener) if simulator else job.listener
            has_work = bool(folder.unfinished())
            with publishing(folder, listener):
                if has_work:
                    _begin(job, robot, route, entrant.name)
                play_live(contest, folder, listener)
                if simulator and has_work:
                    robot.release()
                    simulator.end_round()
            return folder.summary()


def _begin(job: RosJob, robot: Robot, route: "Route | None", policy_name: str | None) -> None:
    """All that comes before the policy's first episode."""
    if job.task != "auto_test":
        robot.connect()
    job.listener.notice(f"To pause or go on: kill -USR1 {os.getpid()}. To stop: kill -USR2 {os.getpid()}.")
    if job.config.env.is_real and not job.yes and not job.listener.confirm(_question(job, policy_name)):
        raise RobotrialError("The motion was not confirmed, so nothing was sent to the robot.")
    if job.task == "auto_test":
        return
    robot.take_over()
    if route is None:
        return
    if job.task == "here_run":
        robot.go_to(route.actions[-1])
    elif job.task == "back_to_zero":
        route.reversed().follow(robot)
        robot.go_to(np.zeros_like(route.actions[0]))
    else:
        route.follow(robot)
    for event in robot.guard.events():
        job.listener.notice(f"The bag was clipped at {event.detail}")


def _question(job: RosJob, policy_name: str | None) -> str:
    inference, motion = job.config.inference, _MOTIONS[job.task]
    if policy_name:
        length = f"{inference.eval_episodes}x {inference.max_episode_steps} steps"
        motion += f" {policy_name} for {length}, opening its hands before each episode"
    return f"The real robot is about to {motion}. Is its space clear, and the emergency stop at hand?"


def _at_own_size(entrant: Entrant) -> Entrant:
    """Pictures are decoded straight to the size that the policy was trained at, as `convert` decodes them."""
    conventions, size = entrant.conventions, entrant.conventions.spec.image_size
    if size and not conventions.preset.name:
        conventions = replace(conventions, env=replace(conventions.env, image_size=size))
    return replace(entrant, conventions=conventions)


def _watched(entrant: Entrant, timeout_s: float, stack: ExitStack) -> WatchedPolicy:
    assert entrant.make_policy
    policy = entrant.local or entrant.make_policy()
    watched = WatchedPolicy(policy, timeout_s)
    stack.callback(watched.close, getattr(policy, "close", None) if entrant.address else None)
    return watched


def _describe(job: RosJob, entrant: Entrant, simulator: Simulator | None, words: str | None) -> Run:
    env, inference = job.config.env, job.config.inference
    ours: dict[str, Any] = (simulator and simulator.ours) or {}
    kind = "kuavo-sim" if ours else "vendor" if simulator else "none"
    instruction, origin = instruction_for(inference, job.taught, words)
    name = str(ours.get("task") or inference.task or "task")
    settings = {
        "suite": env.name,
        "simulator": kind,
        "seed": ours.get("seed"),  # None: no other run has these starts, so none can be paired with it.
        "env": {key: value for key, value in asdict(env).items() if key not in _NOT_DECISIVE},
    }
    rules = {
        "simulator": _SIMULATORS[kind],
        "starts": f"drawn from seed {ours.get('seed')}, the task and the episode's number"
        if ours
        else "not seeded, so no two runs can be compared as paired",
        "success": "the simulator says so before the step limit" if simulator else "nothing judges it",
        "instruction": f"{instruction} ({origin})",
        "guard": guard_in_words(env),
        **job.manner.rules,
    }
    plan = [PlannedTask(name, instruction, 0, inference.eval_episodes, inference.max_episode_steps)]
    versions = {key: str(value) for key, value in ours.items() if key not in _NOT_VERSIONS}
    manner = replace(job.manner, settings=settings, rules=rules)
    return describe_run(entrant, entrant.conventions.env, plan, manner, versions)


def _folder(job: RosJob, simulator: str) -> Path:
    """A test resumes in its folder. A real robot's run is always a new one."""
    if job.is_placed:
        return job.root
    if job.task == "auto_test":
        return apart_from_others(job.root, simulator)
    return job.root / f"{job.task}_{datetime.now():%Y%m%d_%H%M%S}"
