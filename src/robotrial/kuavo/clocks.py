"""When a message's content was true: at its header's stamp where that can be trusted, else on its arrival.

A picture arrives well after the joint angles of the same instant, so stamps align them better. But stamps may
be unset, or come from a computer whose clock is off, so each topic's are first checked against its arrivals.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from robotrial.kuavo.bag import SECOND_NS, Bag, Message

MAX_USUAL_DELAY_NS = SECOND_NS
"""A topic that is usually later than this has another clock."""
MAX_DELAY_NS = 2 * SECOND_NS
"""A single message that is later than this has a wrong stamp."""

_JITTER_NS = SECOND_NS // 200
_PLACES_SAMPLED = 5


@dataclass(frozen=True)
class CaptureClock:
    """`offset_ns` takes a stamp to the recorder's clock, on which messages usually come `delay_ns` late."""

    offset_ns: int
    delay_ns: int

    def time_ns(self, message: Message) -> int:
        captured_ns = message.stamp_ns + self.offset_ns
        if abs(message.arrival_ns - captured_ns) <= MAX_DELAY_NS:
            return captured_ns
        return message.arrival_ns - self.delay_ns


def capture_clocks(bag: Bag, topics: Collection[str], anchor: str) -> dict[str, CaptureClock]:
    """For those of `topics` whose stamps keep the recorder's time, or else that of the topic `anchor`."""
    seen: dict[str, list[tuple[int, int]]] = {topic: [] for topic in topics}
    for message in bag.sample(topics, _PLACES_SAMPLED):
        seen[message.topic].append((message.stamp_ns, message.arrival_ns - message.stamp_ns))
    lags_ns = {
        topic: [int(lag) for lag in np.quantile([lag for _, lag in pairs], (0.1, 0.5, 0.9), method="nearest")]
        for topic, pairs in seen.items()
        if 2 * len({stamp for stamp, _ in pairs if stamp}) > len(pairs)
    }

    def usual_lags_ns(offset_ns: int) -> dict[str, int]:
        return {
            topic: usual
            for topic, (low, usual, high) in lags_ns.items()
            if offset_ns - _JITTER_NS <= low and high <= offset_ns + MAX_USUAL_DELAY_NS
        }

    trusted = usual_lags_ns(0)
    if anchor in lags_ns and anchor not in trusted:
        on_anchors_clock = usual_lags_ns(lags_ns[anchor][0])
        own = {topic: CaptureClock(0, lag_ns) for topic, lag_ns in trusted.items()}
        return own | _from_quickest(on_anchors_clock)
    return _from_quickest(trusted)


def _from_quickest(lags_ns: dict[str, int]) -> dict[str, CaptureClock]:
    """What even the quickest topic lags by is taken for the clocks' difference, which commands have too."""
    offset_ns = min(lags_ns.values(), default=0)
    return {topic: CaptureClock(offset_ns, lag_ns - offset_ns) for topic, lag_ns in lags_ns.items()}
