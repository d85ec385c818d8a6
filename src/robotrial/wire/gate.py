"""Holding back each new instruction until a guard has passed it.

A gate belongs to one connection and waits on that connection's thread, so the policy and the other clients
go on meanwhile. It fails closed: an observation with no verdict never reaches the policy.
"""

import hashlib
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from robotrial.core.errors import PolicyError, RobotrialError
from robotrial.core.policy import Observation, StreamId
from robotrial.core.thinker import in_background
from robotrial.wire.runner import Client
from robotrial.wire.streams import MAX_STREAMS_PER_CLIENT

Screen = Callable[[Observation], str | None]
"""Gives the reason to refuse, or None to allow. It returns or raises in bounded time, on any thread."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Moment:
    """What a verdict was about, and how far the stream has come since."""

    order: str
    pictures: bytes
    step: int
    is_marked: bool

    @staticmethod
    def of(seen: Observation, marks_episodes: bool) -> "_Moment":
        pictures = hashlib.sha256()
        for view in seen.images.values():
            pictures.update(view.tobytes())
        order = repr((seen.instruction, seen.metadata.get("task"), seen.metadata.get("episode")))
        step = told if isinstance(told := seen.metadata.get("step"), int) else seen.step
        return _Moment(order, pictures.digest(), step, marks_episodes or "episode" in seen.metadata)

    def follows(self, earlier: "_Moment") -> bool:
        """If a client does not mark its episodes, any change in the pictures may be a new scene."""
        is_later_in_episode = self.is_marked and self.step > earlier.step
        return self.order == earlier.order and (is_later_in_episode or self.pictures == earlier.pictures)


class Gate:
    def __init__(self, screen: Screen, client: Client) -> None:
        self._screen, self._client = screen, client
        self._verdicts: dict[StreamId, tuple[_Moment, str | None]] = {}

    def refusals(self, observations: Sequence[Observation], marks_episodes: bool) -> list[str | None]:
        """One each; those that need screening get it side by side. Raises PolicyError if any gets none."""
        moments = [_Moment.of(each, marks_episodes) for each in observations]
        refusals: list[str | None] = [None] * len(observations)
        screenings: dict[int, Future[Any]] = {}
        for index, (seen, moment) in enumerate(zip(observations, moments, strict=True)):
            earlier, refusals[index] = self._verdicts.pop(seen.stream, (None, None))
            if earlier and moment.follows(earlier):
                self._remember(seen.stream, moment, refusals[index])
            else:
                screenings[index] = in_background(partial(self._screen, seen))
        self._client.wait_for(screenings.values())
        failure = None
        for index, screening in screenings.items():
            try:
                refusals[index] = reason = screening.result()
            except RobotrialError as error:
                logger.error("The guard failed for %s: %s", self._client.name, error)
                failure = error
            else:
                if reason is not None:
                    logger.info("The guard refused %.200r: %.200r", observations[index].instruction, reason)
                self._remember(observations[index].stream, moments[index], reason)
        if failure:
            raise PolicyError(f"The guard gave no verdict, so the robot must not move. {failure}")
        return refusals

    def forget(self, stream: StreamId | None = None) -> None:
        """The episode of `stream` is over, or those of all streams."""
        if stream is None:
            self._verdicts.clear()
        else:
            self._verdicts.pop(stream, None)

    def _remember(self, stream: StreamId, moment: _Moment, refusal: str | None) -> None:
        self._verdicts[stream] = moment, refusal
        if len(self._verdicts) > MAX_STREAMS_PER_CLIENT:
            del self._verdicts[next(iter(self._verdicts))]
