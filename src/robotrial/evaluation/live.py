"""Playing a run on a real-time environment: one episode at a time, in this process, holding on any fault."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from robotrial.actions.conventions import Conventions
from robotrial.core.env import RealTimeEnv
from robotrial.core.episode import Episode, EpisodeId
from robotrial.core.errors import PolicyError, RobotError, RobotrialError, ServerLostError
from robotrial.core.files import saving
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.core.spec import Spec
from robotrial.core.thinker import Thinker
from robotrial.evaluation.folder import RunFolder
from robotrial.evaluation.observations import keeping_observations
from robotrial.evaluation.rollout import play, rollout
from robotrial.evaluation.runner import EvalListener
from robotrial.evaluation.videos import VideoChoice, choose_videos, write_video

WARM_UP_TIMEOUT_S = 120.0
_WATCH_EVERY_S = 0.02


class WatchedPolicy:
    """Asks on another thread, so that the robot is watched meanwhile and no reply is awaited for ever."""

    def __init__(self, policy: Policy, timeout_s: float) -> None:
        self.spec = policy.spec
        self.watch: Callable[[], None] = lambda: None
        self._policy, self._timeout_s, self._thinker = policy, timeout_s, Thinker()

    def warm_up(self, conventions: Conventions, instruction: str) -> None:
        """A first reply may take many times as long as the rest, so it is given before anything moves."""
        blank = conventions.prepare(_blank(conventions.env, instruction))
        with suppress(PolicyError):  # It may be right to object to a blank.
            self._ask([blank], max(self._timeout_s, WARM_UP_TIMEOUT_S))
        self.reset(blank.stream)

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        return self._ask(observations, self._timeout_s)

    def reset(self, stream: StreamId) -> None:
        """Not awaited. Whatever makes it fail will fail the next request too."""
        self._thinker.submit(partial(self._policy.reset, stream))

    def close(self, last_call: Callable[[], None] | None) -> None:
        self._thinker.finish(last_call or (lambda: None))

    def _ask(self, observations: Sequence[Observation], timeout_s: float) -> list[Reply]:
        deadline_s = time.monotonic() + timeout_s
        replies = self._thinker.submit(partial(self._policy.infer, observations))
        while not wait([replies], _WATCH_EVERY_S).done:
            self.watch()
            if time.monotonic() > deadline_s:
                raise ServerLostError(
                    f"The policy has not answered in {timeout_s:g} s. Check it, or raise --timeout."
                )
        if (error := replies.exception()) and not isinstance(error, RobotrialError):
            raise PolicyError(f"The policy raised {type(error).__name__}: {error}") from error
        return replies.result()


@dataclass(frozen=True)
class LiveContest:
    """With `stops_on_error`, as on a real robot, nothing moves again after an episode has gone wrong."""

    env: RealTimeEnv
    policy: WatchedPolicy
    conventions: Conventions
    videos: VideoChoice
    save_observations: bool
    stops_on_error: bool


def play_live(contest: LiveContest, folder: RunFolder, listener: EvalListener) -> None:
    """Play the episodes that `folder` lacks, or holds as errors. A fault is recorded, and then raised."""
    listener.started(folder.run, [each for each in folder.episodes.values() if each.outcome != "error"])
    contest.policy.watch = contest.env.watch
    for number in folder.unfinished():
        episode, fault = _play(contest, number, folder)
        folder.add(episode)
        listener.played(episode)
        if episode.error and contest.stops_on_error:
            fault = fault or RobotError(f"{episode.error} The robot holds its pose and its grip.")
        if fault:
            if not isinstance(fault, KeyboardInterrupt):
                with suppress(RobotrialError):  # The first fault is the one to report.
                    _film(contest, episode, folder)
            raise fault
        _film(contest, episode, folder)


def _play(contest: LiveContest, id_: EpisodeId, folder: RunFolder) -> tuple[Episode, BaseException | None]:
    env, fault = contest.env, None
    max_steps = next(task.max_steps for task in folder.run.tasks if task.name == id_.task)
    steps = rollout(env, id_, contest.conventions, max_steps)
    if contest.save_observations:
        steps = keeping_observations(steps, folder.paths.observations(id_))
    try:
        episode = play(steps, contest.policy, has_wire=bool(folder.run.options.get("address")))
    except (RobotrialError, KeyboardInterrupt) as error:
        fault, reason = error, str(error) or "The run was interrupted."
        episode = Episode(id_.task, id_.variant, id_.number, "error", 0, env.instruction, reason)
    finally:
        env.hold()
        steps.close()
    log = env.log()
    return replace(
        episode,
        outcome="unjudged" if episode.outcome == "failure" and not env.is_judged else episode.outcome,
        steps=len(log.trajectory.actions),
        events=tuple(sorted([*episode.events, *log.events], key=lambda event: event.step)),
        measures=log.measures,
        trajectory=log.trajectory,
    ), fault


def _film(contest: LiveContest, episode: Episode, folder: RunFolder) -> None:
    """Frames cannot be drawn again, so even an episode that went wrong keeps its video."""
    is_chosen = episode.id in choose_videos(folder.episodes.values(), contest.videos)
    is_wanted = is_chosen or (episode.error and contest.videos != "none")
    if is_wanted and episode.steps and contest.conventions.spec.cameras:
        with saving(folder.paths.video(episode.id)) as scratch:
            write_video(scratch, contest.env.frames(), folder.run.env_spec.action.control_hz, lambda: None)


def _blank(spec: Spec, instruction: str) -> Observation:
    assert spec.image_size
    images = {camera: np.zeros((*spec.image_size, 3), np.uint8) for camera in spec.cameras}
    depths_m = {camera: np.zeros(spec.image_size, np.float32) for camera in spec.depth_cameras}
    return Observation(images, instruction, np.zeros(len(spec.state), np.float32), depths_m, "warm-up")
