"""The simulator's ends of its topics and services, and its call to the client."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.node import packing
from robotrial.kuavo.node.master import NODE_NAME
from robotrial.kuavo.ros.classes import message_class
from robotrial.kuavo.ros.graph import Graph, Received

TRIGGER, ARM_MODE = "std_srvs/Trigger", "kuavo_msgs/changeArmCtrlMode"

_QUEUED_PICTURES, _QUEUED_OTHERS = 2, 100
_INIT_DELAY_S = 0.5
"""Kuavo's client clears its flag after `reset` has returned, and would lose an `init` that came sooner."""
_POLL_S = 0.1


class Links:
    """All that goes away when the vendor's simulator restarts. `services` have a type and a handler."""

    def __init__(
        self,
        subscriptions: Mapping[str, Callable[[Received], None]],
        services: Mapping[str, tuple[str, Callable[[Any], Mapping[str, Any]]]],
    ) -> None:
        self._subscriptions, self._services = subscriptions, services
        self._graph = Graph(NODE_NAME)
        self._publishers: dict[str, Any] = {}
        self._lock = threading.Lock()

    def open(self) -> None:
        pictures = packing.COLOUR | packing.DEPTH
        self._publishers = {
            topic: self._graph.publisher(
                topic, _packed_class(kind), _QUEUED_PICTURES if topic in pictures else _QUEUED_OTHERS
            )
            for topic, kind in packing.PUBLISHED.items()
        }
        for topic, callback in self._subscriptions.items():
            self._graph.subscribe(topic, callback)
        for service, (kind, handler) in self._services.items():
            self._graph.serve(service, kind, handler)

    def heard(self) -> set[str]:
        """The topics that have a subscriber."""
        with self._lock:
            return {topic for topic, each in self._publishers.items() if each.impl.has_connections()}

    def publish(self, topic: str, data: bytes) -> None:
        with self._lock:
            if publisher := self._publishers.get(topic):
                publisher.impl.publish(publisher.data_class(data))

    def close(self) -> None:
        with self._lock:
            self._publishers = {}
        self._graph.close()


def announce(graph: Graph, is_waiting: Callable[[], bool]) -> None:
    """While the round waits for its start, call `init` once on each client that comes to offer it."""
    time.sleep(_INIT_DELAY_S)
    called = None
    while is_waiting():
        if (client := graph.provider(topics.INIT_SERVICE)) and client != called and is_waiting():
            with suppress(RobotError):  # One that was killed is still on the master's list.
                graph.call(topics.INIT_SERVICE, TRIGGER, timeout_s=0)
                called = client
        time.sleep(_POLL_S)


@cache
def _packed_class(kind: str) -> Any:
    """That type, made from its bytes."""

    class Packed(message_class(kind)):  # type: ignore[misc]
        _has_header = False  # Or rospy would number it.

        def __init__(self, data: bytes) -> None:
            self._packed = data

        def serialize(self, buffer: Any) -> None:
            buffer.write(self._packed)

    return Packed
