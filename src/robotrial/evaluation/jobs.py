"""The two jobs that workers do for a run: playing episodes, and filming them afterwards."""

from collections.abc import Callable
from dataclasses import dataclass

from robotrial.core.episode import Episode, EpisodeId
from robotrial.evaluation.envs import EnvShelf
from robotrial.evaluation.folder import RunPaths, load_trajectory, saving
from robotrial.evaluation.interleave import Contest, Interleaver
from robotrial.evaluation.videos import frames, write_video
from robotrial.evaluation.worker import Take


@dataclass(frozen=True)
class Filmed:
    id: EpisodeId


def play(contest: Contest, shelf: EnvShelf, take: Take, finish: Callable[[Episode], None]) -> None:
    Interleaver(contest, shelf, take, finish).run()


def film(paths: RunPaths, rate_hz: float, shelf: EnvShelf, take: Take, finish: Callable[[Filmed], None]) -> None:
    while episode := take():
        trajectory = load_trajectory(paths.trajectory(episode))
        env = shelf.borrow(episode.task)
        with saving(paths.video(episode)) as scratch:
            write_video(scratch, frames(env, trajectory), rate_hz)
        shelf.give_back(episode.task, env)
        del env  # Or its task would stay in memory while the next is built.
        finish(Filmed(episode))
