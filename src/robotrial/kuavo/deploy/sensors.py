"""The robot's topics: their latest messages, how old those are, and the observation that they make.

Only what the policy takes is subscribed to, and a message is read only if it is used.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from robotrial.core.errors import RobotError
from robotrial.kuavo.deploy.config import JOINTS_KEY, EnvSection, Source
from robotrial.kuavo.deploy.waiting import Doze, comes_true
from robotrial.kuavo.messages import MessageError
from robotrial.kuavo.ros.graph import Graph, Received

_SAME_CLOCK_S = 1.0
_NUMBER_AND_STAMP_BYTES = 12

_Value = TypeVar("_Value")


class Feed:
    """One topic's last second of messages. A real camera `is_noisy`: it never gives one picture for long."""

    _content: bytes | None
    _stamp_s: float
    _least_lag_s: float

    def __init__(self, key: str, source: Source, is_noisy: bool = False) -> None:
        self.key, self.topic, self._is_noisy = key, source.topic, is_noisy
        self.count = 0
        self._messages: deque[Received] = deque(maxlen=math.ceil(source.hz))
        self._forget_past()

    def __str__(self) -> str:
        return f"{self.key} ({self.topic})"

    @property
    def newest(self) -> Received:
        return self._messages[-1]

    def receive(self, received: Received) -> None:
        self._messages.append(received)
        self.count += 1

    def clear(self) -> None:
        self._messages.clear()
        self._forget_past()

    def is_empty(self) -> bool:
        return not self._messages

    def read(self, received: Received, decode: Callable[[Any], _Value]) -> _Value:
        with self._blamed():
            return decode(received.message)

    def staleness(self, max_age_s: float) -> str | None:
        """What is wrong, if the newest content is too old. A stuck driver may send one frame for ever."""
        newest, now_s = self.newest, time.monotonic()
        stamp_s = self.stamp_s(newest)
        if stamp_s != self._stamp_s or not stamp_s:
            self._stamp_s, self._changed_at_s = stamp_s, newest.arrival_s
            self._lag_s = self.lag_s(newest)
            self._least_lag_s = min(self._least_lag_s, self._lag_s)
        if now_s - newest.arrival_s > max_age_s:
            return f"{self} has been silent for {now_s - newest.arrival_s:.1f} s"
        if now_s - self._changed_at_s > max_age_s:
            return f"{self} is frozen: its stamp has not changed for {now_s - self._changed_at_s:.1f} s"
        if self._is_noisy and (same_s := self._same_content_s(newest)) > max_age_s:
            return f"{self} is frozen: its picture has been exactly the same for {same_s:.1f} s"
        # Only stamps on our own clock can show a backlog. A simulator's may simply run slow.
        if abs(self._least_lag_s) < _SAME_CLOCK_S and self._lag_s - self._least_lag_s > max_age_s:
            return f"{self} has fallen {self._lag_s - self._least_lag_s:.1f} s behind its stamps"
        return None

    def stamp_s(self, received: Received) -> float:
        with self._blamed():
            return received.stamp_s

    def lag_s(self, received: Received) -> float:
        return time.time() - time.monotonic() + received.arrival_s - self.stamp_s(received)

    def nearest(self, time_s: float, time_of: Callable[[Received], float], share: float) -> Received:
        """Among the newest `share` of the messages."""
        messages = self._messages.copy()  # More may come meanwhile.
        best = messages[-1]
        for received in islice(reversed(messages), math.ceil(share * len(messages))):
            if abs(time_of(received) - time_s) < abs(time_of(best) - time_s):
                best = received
            if time_of(received) <= time_s:
                break
        return best

    def _same_content_s(self, newest: Received) -> float:
        if (content := newest.data[_NUMBER_AND_STAMP_BYTES:]) != self._content:
            self._content, self._content_since_s = content, newest.arrival_s
        return newest.arrival_s - self._content_since_s

    def _forget_past(self) -> None:
        self._content, self._content_since_s = None, 0.0
        self._stamp_s, self._changed_at_s = math.nan, 0.0
        self._lag_s = self._least_lag_s = math.inf

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except MessageError as error:
            raise RobotError(f"{self}: {error}") from None


class Sensors:
    """The joints, the gripper, and the pictures with `picture_keys`."""

    def __init__(self, graph: Graph, config: EnvSection, picture_keys: Iterable[str]) -> None:
        self._graph, self._config = graph, config
        keys = (*picture_keys, JOINTS_KEY, config.eef_type)
        # A simulator's picture stands still with its scene, and depth is all 0 when a thing is too near.
        noisy = config.cameras if config.is_real else ()
        self.feeds = {key: Feed(key, config.obs_key_map[key], key in noisy) for key in keys}
        self.joints, self.gripper = self.feeds[JOINTS_KEY], self.feeds[config.eef_type]
        for feed in self.feeds.values():
            graph.subscribe(feed.topic, feed.receive)

    def await_fresh(self, doze: Doze) -> None:
        """Forget what has come so far, and wait for a new message on every topic."""
        for feed in self.feeds.values():
            feed.clear()
        limit_s = self._config.connect_timeout_s
        if not comes_true(lambda: not self._silent(), limit_s, doze) and (silent := self._silent()):
            raise RobotError(f"Nothing came in {limit_s:g} s on: {self._explain(silent)}")

    def check(self) -> None:
        limit_s = self._config.age_limit_s
        if stale := [*filter(None, (feed.staleness(limit_s) for feed in self.feeds.values()))]:
            raise RobotError(f"{'; '.join(stale)}. The limit is {limit_s:g} s (max_age_s). Check its source.")

    def choose(self) -> dict[str, Received]:
        """A message for each key: the newest, or those nearest to the oldest of the newest."""
        newest = {key: feed.newest for key, feed in self.feeds.items()}
        if not self._config.frame_alignment:
            return newest
        lags_s = [self.feeds[key].lag_s(received) for key, received in newest.items()]
        has_stamps = (
            all(each.stamp_s for each in newest.values()) and max(lags_s) - min(lags_s) < _SAME_CLOCK_S
        )

        def time_of(received: Received) -> float:
            return received.stamp_s if has_stamps else received.arrival_s

        time_s = min(map(time_of, newest.values()))
        return {key: feed.nearest(time_s, time_of, self._config.ratio) for key, feed in self.feeds.items()}

    def _silent(self) -> list[Feed]:
        return [feed for feed in self.feeds.values() if feed.is_empty()]

    def _explain(self, silent: Sequence[Feed]) -> str:
        published = self._graph.published()
        lines = [
            f"\n  {feed}, "
            + (
                "whose publisher sends nothing, or cannot be reached. Check it, and its ROS_IP."
                if feed.topic in published
                else "which no node publishes. Start its source, or correct obs_key_map and eef_type."
            )
            for feed in silent
        ]
        return "".join(lines)
