"""The simulator's ends of its topics and services, and its call to the client."""

import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, get_args

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.definitions import PACKAGE, Release
from robotrial.kuavo.node import packing
from robotrial.kuavo.node.master import NODE_NAME
from robotrial.kuavo.node.vendor_sdk import IDLE_SERVICES
from robotrial.kuavo.ros.classes import message_class, service_class
from robotrial.kuavo.ros.graph import Graph, Received
from robotrial.kuavo.topics import ARM_MODE, TRIGGER

_QUEUED_PICTURES, _QUEUED_OTHERS = 2, 100
_INIT_DELAY_S = 0.5
"""Kuavo's client clears its flag after `reset` has returned, and would lose an `init` that came sooner."""
_POLL_S = 0.1
_NEWER_ARM_MODE_SUM = "c9b154cca802a6580a2e018ad49b7c5b"
"""From release 1.3 on the request has a constant, which changes the sum and none of the bytes."""

_Services = Mapping[str, tuple[str, Callable[[Any], Mapping[str, Any]]]]


class Links:
    """All that goes away when the vendor's simulator restarts. `services` have a type and a handler."""

    def __init__(
        self,
        subscriptions: Mapping[str, Callable[[Received], None]],
        services: _Services,
    ) -> None:
        self._subscriptions, self._services = subscriptions, services
        self._graph = Graph(NODE_NAME)
        self._publishers: dict[str, Any] = {}
        self._lock = threading.Lock()

    def open(self) -> None:
        pictures = packing.COLOUR | packing.DEPTH
        self._publishers = {
            topic: self._graph.publisher(
                topic,
                _packed_class(kind),
                _QUEUED_PICTURES if topic in pictures else _QUEUED_OTHERS,
            )
            for topic, kind in packing.PUBLISHED.items()
        }
        for topic, callback in self._subscriptions.items():
            self._graph.subscribe(topic, callback)
        idle: _Services = {
            service: (f"{PACKAGE}/{kind}", partial(lambda fixed, _: fixed, reply))
            for service, (kind, reply) in IDLE_SERVICES.items()
        }
        for service, (kind, handler) in {**idle, **self._services}.items():
            self._graph.serve(service, _arm_mode_class() if kind == ARM_MODE else kind, handler)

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


class _Sum(str):
    """A type's md5 sum, which rospy also finds no different from those of the `others` that can read it."""

    others: Collection[str]

    def __new__(cls, own: str, others: Collection[str]) -> "_Sum":
        self = super().__new__(cls, own)
        self.others = {own, *others}
        return self

    def __ne__(self, asked: object) -> bool:
        return asked not in self.others


@cache
def _arm_mode_class() -> Any:
    usual = service_class(ARM_MODE)
    return type(usual.__name__, (usual,), {"_md5sum": _Sum(usual._md5sum, [_NEWER_ARM_MODE_SUM])})


@cache
def _packed_class(kind: str) -> Any:
    """That type, made from the bytes of its usual layout.

    It is sent in the newest layout. That only adds to the end, so a subscriber of any release can read it.
    """
    newest = message_class(kind, "forces")
    tail = packing.NO_FORCES if kind == packing.PUBLISHED[topics.JOINTS] else b""

    class Packed(newest):  # type: ignore[misc, valid-type]
        _md5sum = _Sum(newest._md5sum, [message_class(kind, each)._md5sum for each in get_args(Release)])
        _has_header = False  # Or rospy would number it.

        def __init__(self, data: bytes) -> None:
            self._packed = data + tail

        def serialize(self, buffer: Any) -> None:
            buffer.write(self._packed)

    return Packed
