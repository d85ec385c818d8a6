"""Resampling a bag's topics to an even rate, in one pass that holds only the messages near the present."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from robotrial.kuavo.bag import SECOND_NS, Bag, BagError, Message
from robotrial.kuavo.clocks import MAX_DELAY_NS, CaptureClock
from robotrial.kuavo.report import Hole

_RAGGED_EDGE_NS = SECOND_NS // 2
"""A recorder does not subscribe to every topic at once."""


class _Sample(NamedTuple):
    time_ns: int
    message: Message


@dataclass
class Track:
    """One topic, with a cursor in time. Without a `clock`, its messages count from their arrival.

    A stream is expected to go on, so a silence in it is a hole; any other topic speaks when it has news. The
    episode lasts while every needed topic runs. `trim` messages are cut from each end.
    """

    topic: str
    total: int
    is_stream: bool = True
    is_needed: bool = True
    clock: CaptureClock | None = None
    trim: int = 0
    max_hole_s: float | None = None

    read: int = field(default=0, init=False)
    first_ns: int = field(default=0, init=False)
    newest_ns: int = field(default=0, init=False)
    behind: _Sample | None = field(default=None, init=False)
    ahead: deque[_Sample] = field(default_factory=deque, init=False)

    @property
    def is_all_read(self) -> bool:
        return self.read >= self.total - self.trim

    def add(self, message: Message) -> None:
        self.newest_ns = max(
            self.newest_ns, self.clock.time_ns(message) if self.clock else message.arrival_ns
        )
        if not self.read:
            self.first_ns = self.newest_ns
        if self.read >= self.trim and not self.is_all_read:
            self.ahead.append(_Sample(self.newest_ns, message))
        self.read += 1

    def move_to(self, time_ns: int) -> None:
        while self.ahead and self.ahead[0].time_ns <= time_ns:
            self.behind = self.ahead.popleft()


class Timeline:
    """Iterating moves to each frame's time in turn, the first being that of a message of `main`.

    A frame takes a topic's nearest message, though none from over half a frame ahead: across a silence the
    last one holds. A silence longer than `hole_s` is a hole.
    """

    def __init__(self, bag: Bag, tracks: Sequence[Track], main: str, frame_hz: float, hole_s: float) -> None:
        self._bag, self._frame_hz = bag, frame_hz
        self._tracks = {track.topic: track for track in tracks}
        self._main = self._tracks[main]
        self._messages = bag.messages(self._tracks)
        self._reach_ns, self._hole_ns = round(SECOND_NS / frame_hz / 2), round(hole_s * SECOND_NS)
        self._time_ns = self._read_to_ns = bag.start_ns
        self.holes: list[Hole] = []

    def __iter__(self) -> Iterator[None]:
        if (start_ns := self._find_start()) is not None:
            for frame in count():
                self._move_to(start_ns + round(frame * SECOND_NS / self._frame_hz))
                if any(map(self._has_ended, self._tracks.values())):
                    break
                yield
        while track := self._read():
            track.ahead.clear()
        self._note_edges()

    def message(self, topic: str) -> Message | None:
        """For the present frame. None before the topic has begun."""
        behind, ahead = self._around(topic)
        age_ns = self._time_ns - behind.time_ns if behind else self._reach_ns
        if ahead and ahead.time_ns - self._time_ns < min(age_ns, self._reach_ns):
            return ahead.message
        return behind.message if behind else None

    def is_silent(self, topic: str, longer_than_s: float) -> bool:
        """Whether the present frame lies inside such a silence, of up to three frames."""
        behind, ahead = self._around(topic)
        since_ns = behind.time_ns if behind else self._bag.start_ns - 1
        until_ns = ahead.time_ns if ahead else self._read_to_ns
        return since_ns < self._time_ns and until_ns - since_ns > longer_than_s * SECOND_NS

    def _around(self, topic: str) -> tuple[_Sample | None, _Sample | None]:
        track = self._tracks[topic]
        return track.behind, track.ahead[0] if track.ahead else None

    def _find_start(self) -> int | None:
        while True:
            while not self._main.ahead:
                if self._main.is_all_read or not (track := self._read()):
                    return None
                if track is not self._main:
                    track.move_to(self._read_to_ns - MAX_DELAY_NS)
            self._move_to(self._main.ahead[0].time_ns)
            if all(self.message(topic) for topic, track in self._tracks.items() if track.is_needed):
                return self._time_ns

    def _move_to(self, time_ns: int) -> None:
        self._time_ns = time_ns
        for track in self._tracks.values():
            # Read to the topic's next message, or until that is sure to be too far off to matter.
            enough_ns = time_ns + 6 * self._reach_ns + (MAX_DELAY_NS if track.clock else 0)
            while (track.newest_ns <= time_ns or track.read <= track.trim) and self._read_to_ns <= enough_ns:
                if not self._read():
                    break
        for track in self._tracks.values():
            track.move_to(time_ns)

    def _has_ended(self, track: Track) -> bool:
        if not track.is_needed or track.ahead or not track.is_all_read:
            return False
        return not track.behind or self._time_ns - track.behind.time_ns > self._reach_ns // 2

    def _read(self) -> Track | None:
        """Give the next message to its track."""
        if not (message := next(self._messages, None)):
            return None
        self._read_to_ns = message.arrival_ns
        track = self._tracks[message.topic]
        before_ns = track.newest_ns
        track.add(message)
        if track.newest_ns - before_ns > self._hole_ns and track.is_stream and track.read > 1:
            hole = self._note_hole(track, before_ns, track.newest_ns)
            if track.max_hole_s is not None and hole.end_s - hole.start_s > track.max_hole_s:
                raise BagError(
                    f"{self._bag.path}: {hole}, longer than dataset.max_hole_s ({track.max_hole_s:g} s). "
                    "Raise that to fill it with the last message."
                )
        return track

    def _note_edges(self) -> None:
        """A needed topic that starts late or stops early shortens the episode."""
        streams = [track for track in self._tracks.values() if track.is_stream]
        start_ns, end_ns = min(track.first_ns for track in streams), max(track.newest_ns for track in streams)
        least_ns = max(self._hole_ns, _RAGGED_EDGE_NS)
        for track in self._tracks.values():
            if track.is_needed and track.first_ns - start_ns > least_ns:
                self._note_hole(track, start_ns, track.first_ns, is_cut=True)
            if track.is_stream and end_ns - track.newest_ns > least_ns:
                self._note_hole(track, track.newest_ns, end_ns, is_cut=track.is_needed)

    def _note_hole(self, track: Track, start_ns: int, end_ns: int, is_cut: bool = False) -> Hole:
        self.holes.append(Hole(track.topic, self._bag.seconds(start_ns), self._bag.seconds(end_ns), is_cut))
        return self.holes[-1]
