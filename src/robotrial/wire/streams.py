"""Which episodes each client has open, and what the policy calls them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, StreamId

MAX_STREAMS_PER_CLIENT = 1024


class Streams:
    """A stream keeps its own name, unless streams `are_private` and another client's already has it."""

    def __init__(self, are_private: bool) -> None:
        self._are_private = are_private
        self._names: dict[Hashable, dict[StreamId, StreamId]] = {}
        self._taken: set[StreamId] = set()

    def open(self, client: Hashable, observations: Sequence[Observation]) -> list[Observation]:
        """The observations, as the policy is to see them."""
        names = self._names.setdefault(client, {})
        for stream in (each.stream for each in observations if each.stream not in names):
            if len(names) >= MAX_STREAMS_PER_CLIENT:
                raise PolicyError(
                    f"A client may have {MAX_STREAMS_PER_CLIENT} streams open. Reset those that have ended."
                )
            names[stream] = stream
            if self._are_private:
                while names[stream] in self._taken:
                    names[stream] += "'"
                self._taken.add(names[stream])
        return [
            each if names[each.stream] == each.stream else replace(each, stream=names[each.stream])
            for each in observations
        ]

    def close(self, client: Hashable, stream: StreamId | None) -> list[StreamId]:
        """The policy's names for one of the client's streams, or for all of them, which are now free."""
        if stream is None:
            closed = list(self._names.pop(client, {}).values())
        else:
            names = self._names.get(client, {})
            closed = [names.pop(stream)] if stream in names else []
        self._taken.difference_update(closed)
        return closed
