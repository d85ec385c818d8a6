"""Which worker gets which episode. Only the speed depends on it: an episode is the same anywhere."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable

from robotrial.core.episode import EpisodeId

# A task's last episodes overlap the next task's first. Each open task holds a model in memory.
_MAX_OPEN_TASKS = 2


class Schedule:
    """Keeps a worker on one task while it can, since building a task costs about as much as an episode.

    Each of `suspects` has a worker to itself, so that one that kills it takes no other episode along.
    """

    def __init__(
        self, episodes: Iterable[EpisodeId], workers: int, suspects: Iterable[EpisodeId] = ()
    ) -> None:
        self._suspects = set(suspects)
        self._waiting: dict[str, deque[EpisodeId]] = {}
        for episode in episodes:
            self._waiting.setdefault(episode.task, deque()).append(episode)
        self._workers = workers
        self._held: dict[Hashable, list[EpisodeId]] = {}
        self._task_of: dict[Hashable, str] = {}
        self.unfinished = sum(map(len, self._waiting.values()))

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting)

    def take(self, worker: Hashable) -> EpisodeId | None:
        """The worker's next episode, or None if it should first finish what it holds."""
        held = self._held.setdefault(worker, [])
        if not self._waiting or len(held) * self._workers >= self.unfinished:
            return None
        if self._task_of.get(worker) not in self._waiting:
            if len({episode.task for episode in held}) >= _MAX_OPEN_TASKS:
                return None
            self._task_of[worker] = self._neediest_task()
        task = self._task_of[worker]
        if held and not self._suspects.isdisjoint([*held, self._waiting[task][0]]):
            return None
        held.append(self._waiting[task].popleft())
        if not self._waiting[task]:
            del self._waiting[task]
        return held[-1]

    def finish(self, worker: Hashable, episode: EpisodeId) -> None:
        self._held[worker].remove(episode)
        self.unfinished -= 1

    def abandon(self, worker: Hashable) -> list[EpisodeId]:
        """Forget a worker, and return the episodes that it held. They wait for `put_back`."""
        held = self._held.pop(worker, [])
        self._task_of.pop(worker, None)
        self.unfinished -= len(held)
        return held

    def put_back(self, episode: EpisodeId) -> None:
        """Hand out an abandoned episode again, as a suspect."""
        self._suspects.add(episode)
        self._waiting.setdefault(episode.task, deque()).appendleft(episode)
        self.unfinished += 1

    def _neediest_task(self) -> str:
        crews = Counter(self._task_of.values())
        return min(self._waiting, key=lambda task: (crews[task], -len(self._waiting[task])))
