"""A worker's environments: built when needed, used again, and freed when their task is behind it."""

from collections import defaultdict

from robotrial.core.env import SimulatedEnv, Suite


class EnvShelf:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._idle: defaultdict[str, list[SimulatedEnv]] = defaultdict(list)
        self._newest_task = ""

    def borrow(self, task: str) -> SimulatedEnv:
        if task != self._newest_task:
            self._close_idle(self._newest_task)
            self._newest_task = task
        return self._idle[task].pop() if self._idle[task] else self._suite.make_env(task)

    def give_back(self, task: str, env: SimulatedEnv) -> None:
        self._idle[task].append(env)
        if task != self._newest_task:
            self._close_idle(task)

    def _close_idle(self, task: str) -> None:
        for env in self._idle.pop(task, []):
            env.close()
