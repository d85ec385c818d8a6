"""A worker's environments: built when needed, used again, and freed when their task is behind it."""

from collections import defaultdict

from robotrial.core.env import SimulatedEnv, Suite, make_env_for
from robotrial.core.episode import EpisodeId


class EnvShelf:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._task = ""
        self._idle_by_variant: defaultdict[str, list[SimulatedEnv]] = defaultdict(list)

    def change_suite(self, suite: Suite) -> None:
        self._close_idle()
        self._suite = suite

    def borrow(self, episode: EpisodeId) -> SimulatedEnv:
        if episode.task != self._task:
            self._close_idle()
            self._task = episode.task
        idle = self._idle_by_variant[episode.variant]
        return idle.pop() if idle else make_env_for(self._suite, episode)

    def give_back(self, episode: EpisodeId, env: SimulatedEnv) -> None:
        if episode.task == self._task:
            self._idle_by_variant[episode.variant].append(env)
        else:
            env.close()

    def _close_idle(self) -> None:
        while self._idle_by_variant:
            for env in self._idle_by_variant.popitem()[1]:
                env.close()
