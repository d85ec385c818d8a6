"""This process as a ROS node. rospy waits for ever on a lost master or service, so each call has a limit."""

import atexit
import os
import socket
import struct
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from robotrial.core.errors import ConfigError, RobotError
from robotrial.core.thinker import Thinker
from robotrial.kuavo.definitions import PACKAGE
from robotrial.kuavo.messages import MessageError
from robotrial.kuavo.ros.classes import class_as_published, message_class, service_class
from robotrial.kuavo.ros.system import ros_module

MASTER_TIMEOUT_S = 5.0
DEFAULT_MASTER = "http://localhost:11311"

_POLL_S = 0.05
_RECEIVE_BYTES = 1 << 17
_STAMP = struct.Struct("<4xII")

_Value = TypeVar("_Value")


class Received:
    """A message as it came. Most are never looked at, so it is read only when asked."""

    def __init__(self, raw: Any) -> None:
        self.arrival_s = time.monotonic()
        self.data: bytes = raw._buff
        self.connection: Mapping[str, str] = raw._connection_header

    @property
    def type(self) -> str:
        return self.connection.get("type", "")

    @property
    def stamp_s(self) -> float:
        """Its header's, on the publisher's clock; or 0."""
        if not self._class()._has_header or len(self.data) < _STAMP.size:
            return 0.0
        seconds, nanoseconds = _STAMP.unpack_from(self.data)
        return seconds + nanoseconds / 1e9

    @cached_property
    def message(self) -> Any:
        kind = self._class()
        try:
            return kind().deserialize(self.data)
        except Exception as error:  # Generated code, which raises whatever bad bytes lead it to.
            raise MessageError(f"The message does not fit its definition: {error}") from None

    def _class(self) -> Any:
        return class_as_published(self.type, self.connection.get("message_definition", ""))


class Graph:
    """Topics and services that end together. rospy has one node a process, which the first of these names."""

    def __init__(self, node_name: str) -> None:
        self.master_uri = os.environ.get("ROS_MASTER_URI") or DEFAULT_MASTER
        self.rospy = ros_module("rospy")
        self._endings: list[Callable[[], None]] = []
        address = address_of(self.master_uri)
        self._master("getPid")
        if not self.rospy.core.is_initialized():
            self._on_master(lambda: self._start_node(node_name, address))

    def subscribe(self, topic: str, callback: Callable[[Received], None]) -> None:
        """Whatever its type: with another release's md5 sum, a subscriber just receives nothing."""
        subscriber = self._on_master(
            lambda: self.rospy.Subscriber(
                topic,
                self.rospy.AnyMsg,
                lambda raw: callback(Received(raw)),
                buff_size=_RECEIVE_BYTES,
                tcp_nodelay=True,
            )
        )
        self._endings.append(subscriber.unregister)

    def publisher(self, topic: str, kind: Any, queue_size: int = 10, latch: bool = False) -> Any:
        """rospy's own, for a class or a type's name. Its `publish` never waits for a subscriber."""
        kind = message_class(kind) if isinstance(kind, str) else kind
        publisher = self._on_master(
            lambda: self.rospy.Publisher(topic, kind, tcp_nodelay=True, latch=latch, queue_size=queue_size)
        )
        self._endings.append(publisher.unregister)
        return publisher

    def serve(self, service: str, kind: Any, handler: Callable[[Any], Mapping[str, Any]]) -> None:
        """`handler` is given the request, on a thread of its own, and returns the reply's fields."""
        kind = service_class(kind) if isinstance(kind, str) else kind
        served = self._on_master(lambda: self.rospy.Service(service, kind, handler))
        self._endings.append(served.shutdown)

    def call(self, service: str, kind: str, timeout_s: float, **request: Any) -> Any:
        """The reply, within `timeout_s`. The service may appear meanwhile, but is never asked twice."""
        deadline_s, known = time.monotonic() + timeout_s, service_class(kind)
        if kind.startswith(PACKAGE):  # Later releases add constants, which change the sum and no byte.
            known = type(known.__name__, (known,), {"_md5sum": "*"})
        proxy = self.rospy.ServiceProxy(service, known)
        silent = RobotError(f"The service {service} gave no answer in {timeout_s:g} s. Check its node.")
        while True:
            if self.provider(service):
                try:
                    return _within(max(deadline_s - time.monotonic(), 1), lambda: proxy(**request), silent)
                except (self.rospy.ServiceException, self.rospy.ROSException, OSError) as error:
                    # A node that was killed stays on the master's list until its successor starts.
                    if not str(error).startswith("unable to connect") or "remote error" in str(error):
                        raise RobotError(f"The service {service} failed: {error}") from None
            if time.monotonic() > deadline_s:
                raise RobotError(
                    f"No node offered the service {service} in {timeout_s:g} s. Start the simulator or the "
                    f"robot's controller, on the master at {self.master_uri}."
                )
            time.sleep(_POLL_S)

    def provider(self, service: str) -> str | None:
        """The address of the node that last offered it."""
        return self._master("lookupService", service)

    def published(self) -> dict[str, str]:
        """The type of each topic that has a publisher."""
        return dict(self._master("getPublishedTopics", "") or ())

    def live_publishers(self, topic: str) -> list[str]:
        """Its nodes, but for those that were killed, which stay on the master's list."""
        nodes = dict(self._master("getSystemState")[0]).get(topic, [])
        return [node for node in nodes if (uri := self._master("lookupNode", node)) and _may_be_alive(uri)]

    def parameter(self, name: str) -> Any:
        """None if it is not set."""
        return self._master("getParam", name)

    def take_parameter(self, name: str) -> Any:
        """`parameter`, after which it is not set."""
        value = self.parameter(name)
        self._master("deleteParam", name)
        return value

    def set_parameter(self, name: str, value: Any) -> None:
        """It lasts until `close`."""
        self._master("setParam", name, value)
        self._endings.append(lambda: self._master("deleteParam", name))

    def alias(self, node: str, topic: str) -> None:
        """Be listed under that name too, as a subscriber of `topic`, unless a node has it already."""
        if not self._master("lookupNode", node):
            uri = self.rospy.get_node_uri()
            self._master("registerSubscriber", topic, "*", uri, caller=node)
            self._endings.append(lambda: self._master("unregisterSubscriber", topic, uri, caller=node))

    def close(self) -> None:
        endings, self._endings = self._endings, []
        with suppress(RobotError):
            self._on_master(lambda: [end() for end in reversed(endings)])

    def _master(self, method: str, *arguments: Any, caller: str = "") -> Any:
        """The master's answer, or None if it knows no such name."""
        proxy = self.rospy.core.xmlrpcapi(self.master_uri, cache=False)
        caller = caller or self.rospy.get_name()
        code, _, value = self._on_master(lambda: getattr(proxy, method)(caller, *arguments))
        return value if code == 1 else None

    def _on_master(self, function: Callable[[], _Value]) -> _Value:
        from http.client import HTTPException
        from xml.parsers.expat import ExpatError
        from xmlrpc.client import Error

        def lost(reason: object) -> RobotError:
            return RobotError(
                f"No ROS master answers at {self.master_uri} ({reason}). Start the simulator, the robot or "
                "`rosmaster --core`, or set ROS_MASTER_URI."
            )

        try:
            return _within(MASTER_TIMEOUT_S, function, lost(f"no reply in {MASTER_TIMEOUT_S:g} s"))
        except (OSError, HTTPException, ExpatError, Error) as error:
            raise lost(getattr(error, "strerror", None) or f"{error!r:.80}") from None

    def _start_node(self, name: str, master: tuple[str, int]) -> None:
        if not {"ROS_IP", "ROS_HOSTNAME"} & os.environ.keys():
            # rospy would give out a host name that others seldom know, and listen everywhere.
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as route:
                route.connect(master)
                own = route.getsockname()[0]
            os.environ["ROS_IP"] = "127.0.0.1" if ip_address(own).is_loopback else own
        os.environ["ROS_PYTHON_LOG_CONFIG_FILE"] = str(Path(__file__).with_name("logging.yaml"))
        options = dict.fromkeys(["anonymous", "disable_signals", "disable_rosout", "disable_rostime"], True)
        self.rospy.init_node(name, argv=[], **options)
        atexit.register(self._leave, Thinker())

    def _leave(self, thinker: Thinker) -> None:
        """Takes the place of rospy's own farewell, which has no limit. No thread can be started this late."""
        wait([thinker.submit(lambda: self.rospy.signal_shutdown("exit"))], MASTER_TIMEOUT_S)


def address_of(uri: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(uri)
        if parts.scheme == "http" and parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise ConfigError(f"ROS_MASTER_URI is {uri!r}. Write it as http://HOST:PORT.")


def _may_be_alive(node_uri: str) -> bool:
    """Only a refusal shows that it is gone. A slow node, or one out of reach, may still be running."""
    try:
        socket.create_connection(address_of(node_uri), MASTER_TIMEOUT_S).close()
    except OSError as error:
        return not isinstance(error, ConnectionRefusedError)
    return True


def _within(limit_s: float, function: Callable[[], _Value], late: Exception) -> _Value:
    """On a thread that is left behind if it is late, and so never keeps the process from ending."""
    future: Future[_Value] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([future], limit_s).done:
        raise late
    return future.result()
