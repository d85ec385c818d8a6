"""The client's side of a simulator's rounds: init, start, success and reset.

The vendor's simulator restarts entirely on each reset, so nothing of it is remembered between rounds.
"""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.deploy.config import EnvSection
from robotrial.kuavo.deploy.waiting import Doze, comes_true
from robotrial.kuavo.messages import MessageError, field
from robotrial.kuavo.ros.graph import Graph, Received

FIRST_INIT_S = 8.0
"""A simulator that an earlier client has left in mid-round calls nobody until it is reset."""


class Simulator:
    """`ours` is what our own simulator says of itself, and None for any other."""

    def __init__(self, graph: Graph, config: EnvSection, doze: Doze) -> None:
        self._graph, self._config, self._wait = graph, config, partial(comes_true, doze=doze)
        self._is_ready = threading.Event()
        self._has_succeeded, self._heard_at_s = False, 0.0
        graph.subscribe(topics.SUCCESS, self._hear)
        graph.serve(topics.INIT_SERVICE, topics.TRIGGER, self._init)
        self._wait(self._is_ready.is_set, min(FIRST_INIT_S, config.connect_timeout_s))
        if not self._wait(lambda: graph.provider(topics.RESET_SERVICE), config.connect_timeout_s):
            raise RobotError(
                f"No node offered the service {topics.RESET_SERVICE} in {config.connect_timeout_s:g} s. "
                "Start the simulator or `robotrial kuavo-sim TASK`. Without ROS, pass --simulator builtin; "
                "on a real robot, --task run."
            )
        self.ours = description_of(graph)

    def build(self, episode: int) -> None:
        """End the present round, and wait for the next. Only our simulator heeds the episode's number."""
        if self.ours:
            self._graph.set_parameter(topics.EPISODE_PARAMETER, episode)
        self._is_ready.clear()  # First, or a quick answer would be lost.
        self.end_round()
        if self.ours and self._graph.parameter(topics.EPISODE_PARAMETER) is not None:
            raise RobotError(
                f"The master's {topics.SIMULATOR_PARAMETER} is left from a kuavo-sim that was killed, and "
                "another simulator runs now. Restart the master."
            )
        limit_s = self._config.restart_timeout_s
        if not self._wait(lambda: self._is_ready.is_set() and self._has_built(episode), limit_s):
            raise RobotError(
                f"The simulator did not call {topics.INIT_SERVICE} within {limit_s:g} s of its reset "
                "(restart_timeout_s). Check that it restarted."
            )

    def start(self) -> None:
        limit_s = self._config.connect_timeout_s
        if not self._wait(lambda: topics.SUCCESS in self._graph.published(), limit_s):
            raise RobotError(
                f"No node published {topics.SUCCESS} in {limit_s:g} s, so nothing could succeed."
            )
        self._has_succeeded = False
        self._trigger(topics.START_SERVICE)
        self._heard_at_s = time.monotonic()

    def has_succeeded(self) -> bool:
        """Until then a simulator keeps saying no. Were its silence taken for that, every round would fail."""
        limit_s = self._config.connect_timeout_s
        if not self._has_succeeded and time.monotonic() - self._heard_at_s > limit_s:
            raise RobotError(
                f"{topics.SUCCESS} has been silent for {limit_s:g} s (connect_timeout_s), so nothing could "
                "succeed. Check the simulator's scoring."
            )
        return self._has_succeeded

    def end_round(self) -> None:
        """The simulator writes its score only now."""
        self._trigger(topics.RESET_SERVICE)

    def _has_built(self, episode: int) -> bool:
        """A call that was on its way before the reset is for another round."""
        if not self.ours:
            return True
        self._is_ready.clear()
        now = description_of(self._graph) or {}
        if _identity(now) != _identity(self.ours):
            raise RobotError(
                f"The simulator was {_identity(self.ours)}, and is now {_identity(now) or 'another'}."
            )
        return bool(now.get("episode", episode) == episode)

    def _trigger(self, service: str) -> None:
        reply = self._graph.call(service, topics.TRIGGER, self._config.connect_timeout_s)
        if not reply.success:
            raise RobotError(f"The simulator refused {service}: {reply.message!r:.200}.")

    def _init(self, request: Any) -> Mapping[str, Any]:
        self._is_ready.set()
        return {"success": True}

    def _hear(self, received: Received) -> None:
        with suppress(MessageError):
            if field(received.message, "data") is True:
                self._has_succeeded = True
            self._heard_at_s = received.arrival_s


def description_of(graph: Graph) -> dict[str, Any] | None:
    """What our own simulator says of itself, if it is there."""
    said = graph.parameter(topics.SIMULATOR_PARAMETER)
    return said if isinstance(said, dict) else None


def _identity(description: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in description.items() if key != "episode"}
