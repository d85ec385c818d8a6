"""The two phases of a run, playing episodes and filming them afterwards, from both ends of the pipe."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from robotrial.core.env import Suite
from robotrial.core.episode import Episode, EpisodeId
from robotrial.core.errors import RobotrialError
from robotrial.core.files import saving
from robotrial.core.workers import WORKER_LOST
from robotrial.evaluation.comparing.rounds import rounds_against
from robotrial.evaluation.envs import EnvShelf
from robotrial.evaluation.folder import RunFolder, RunPaths, RunRecord, load_trajectory
from robotrial.evaluation.interleave import Contest, Interleaver
from robotrial.evaluation.pool import Pool
from robotrial.evaluation.run import Run
from robotrial.evaluation.scores import Summary
from robotrial.evaluation.videos import VideoChoice, choose_videos, frames, write_video
from robotrial.evaluation.worker import Parent

MAX_ERRORS_IN_A_ROW = 20


class EvalListener:
    """Hears how a run goes. Override what you need."""

    def started(self, run: Run, kept: list[Episode]) -> None:
        """The run is about to play. `kept` are the finished episodes of an earlier start."""

    def played(self, episode: Episode) -> None:
        """An episode is on disk."""

    def filmed(self, done: int, total: int) -> None:
        """So many videos are drawn."""

    def stopped(self, summary: Summary) -> None:
        """The run is ending early, with this much saved."""


@dataclass(frozen=True)
class _Filmed:
    """From a cluster, the `video` comes with this."""

    id: EpisodeId
    video: Path


class _Fuse:
    """Stops a run in which no episode gets as far as its first step.

    One broken task does not, nor do errors that were recorded before, so resuming always gets further.
    """

    def __init__(self, folder: RunFolder) -> None:
        self._recorded = set(folder.episodes)
        self._least_tasks = min(2, len(folder.run.tasks))
        self._streak: Counter[str] = Counter()

    def check(self, episode: Episode) -> None:
        if episode.outcome != "error" or episode.steps:
            self._streak.clear()
        elif episode.id not in self._recorded:
            self._streak[episode.task] += 1
            if (errors := self._streak.total()) >= MAX_ERRORS_IN_A_ROW and len(
                self._streak
            ) >= self._least_tasks:
                raise RobotrialError(
                    f"{errors} episodes in a row ended in an error before their first step, so "
                    f"the run stops. Mend the cause, then run it again. The last: {episode.error}"
                )


def play_episodes(
    pool: Pool,
    contests: Sequence[Contest],
    folder: RunFolder,
    listener: EvalListener,
    against: RunRecord | None = None,
) -> None:
    """Play the episodes that `folder` lacks, or holds as errors; or enough to tell it from `against`.

    `contests` differ only in their server, and the workers are spread over them.
    """
    instructions = {task.name: task.instruction for task in folder.run.tasks}
    fuse = _Fuse(folder)

    def keep(episode: Episode) -> None:
        folder.add(episode)
        listener.played(episode)

    def finish(episode: Episode) -> None:
        keep(episode)
        fuse.check(episode)

    def lose(lost: EpisodeId, reason: str) -> None:
        keep(Episode(lost.task, lost.variant, lost.number, "error", 0, instructions[lost.task], error=reason))

    listener.started(folder.run, [each for each in folder.episodes.values() if each.outcome != "error"])
    suspects = [each.id for each in folder.episodes.values() if (each.error or "").startswith(WORKER_LOST)]
    for due in rounds_against(against, folder) if against else [folder.unfinished()]:
        pool.run(partial(_play, contests), due, finish, lose, suspects)


def missing_videos(folder: RunFolder, choice: VideoChoice) -> list[EpisodeId]:
    chosen = choose_videos(folder.episodes.values(), choice) if folder.run.env_spec.cameras else ()
    return [episode for episode in chosen if not folder.paths.video(episode).exists()]


def film_episodes(
    pool: Pool, folder: RunFolder, missing: Sequence[EpisodeId], listener: EvalListener, suite: Suite | None
) -> None:
    """Draw their videos, in `suite` if that is not the pool's."""
    done: list[_Filmed] = []

    def count(filmed: _Filmed) -> None:
        done.append(filmed)
        listener.filmed(len(done), len(missing))

    def fail(lost: EpisodeId, reason: str) -> None:
        raise RobotrialError(f"The scores are saved, but the video of {lost} is not. {reason}")

    listener.filmed(0, len(missing))
    film = partial(_film, suite, folder.paths, folder.run.env_spec.action.control_hz)
    pool.run(film, missing, count, fail, file_for=folder.paths.trajectory)


def _play(contests: Sequence[Contest], shelf: EnvShelf, parent: Parent) -> None:
    Interleaver(contests[parent.seat % len(contests)], shelf, parent).run()


def _film(suite: Suite | None, paths: RunPaths, rate_hz: float, shelf: EnvShelf, parent: Parent) -> None:
    if suite is not None:
        shelf.change_suite(suite)
    while episode := parent.take():
        trajectory = load_trajectory(paths.trajectory(episode))
        env = shelf.borrow(episode)
        with saving(paths.video(episode)) as scratch:
            write_video(scratch, frames(env, trajectory), rate_hz, parent.pulse)
        shelf.give_back(episode, env)
        del env  # Or its task would stay in memory while the next is built.
        parent.finish(_Filmed(episode, paths.video(episode)))
