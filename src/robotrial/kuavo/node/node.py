"""The simulator's loop.

One thread owns the world, and everything that rospy hears is handed to it. Another draws, and skips frames
when it falls behind, so that physics and joint states never wait for a picture.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from robotrial.core.episode import EpisodeId
from robotrial.kuavo import topics
from robotrial.kuavo.node import packing
from robotrial.kuavo.node.cameras import Photographer
from robotrial.kuavo.node.controller import Controller, Reply
from robotrial.kuavo.node.links import Links, announce
from robotrial.kuavo.node.motion import STATE_HZ, Tracer
from robotrial.kuavo.node.rounds import Round
from robotrial.kuavo.node.scores import KuavoRound, KuavoScores
from robotrial.kuavo.node.vendor_sdk import satisfy_sdk
from robotrial.kuavo.ros.graph import Graph
from robotrial.sim.suite import WorldSuite

if TYPE_CHECKING:
    from robotrial.kuavo.node.bags import BagWriter

_SYNCED_HZ, _SUCCESS_HZ = 50, 10
_MAX_OVERDUE_STATES = 50
"""So many are still sent after a stall, with the stamps that they should have had."""
_MAX_REPLY_S = 5.0
"""For the reply to `reset` to leave, before its service does. A caller that stays connected takes it all."""
_POLL_S = 0.2
_BAG_TAIL_S = 0.5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NodeSettings:
    first_episode: int
    episodes: int | None
    camera_hz: int
    restart_s: float
    record: Path | None
    depth: bool


class Node:
    _round: Round
    _decided_s: float
    _replying: threading.Thread

    def __init__(
        self,
        graph: Graph,
        suite: WorldSuite,
        scores: KuavoScores,
        settings: NodeSettings,
        on_round: Callable[[KuavoRound], None],
    ) -> None:
        self._graph, self._scores, self._settings, self._on_round = graph, scores, settings, on_round
        (task,) = suite.tasks
        self._facts = {
            "task": task.name,
            "seed": suite.seed,
            "instruction": task.instruction,
            # A client does not resume a run in which any of these was different.
            **suite.versions,
            "task_digest": task.digest,
            "cameras": f"{suite.spec.image_size} at {settings.camera_hz} Hz",
        }
        env = suite.make_env(scores.task)
        self._tracer, self._photographer = Tracer(env), Photographer(env)
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._bag: BagWriter | None = None
        self._is_ending = threading.Event()
        self._client: str | None = None
        self._controller = controller = Controller(self._record)
        services = {
            topics.START_SERVICE: (topics.TRIGGER, self._start),
            topics.RESET_SERVICE: (topics.TRIGGER, self._reset),
            **{name: (topics.ARM_MODE, answer) for name, answer in controller.services.items()},
        }
        self._links = Links(
            {topic: partial(self._post, hear) for topic, hear in controller.subscriptions.items()},
            {name: (kind, partial(self._ask, answer)) for name, (kind, answer) in services.items()},
        )

    def run(self, on_ready: Callable[[], None]) -> None:
        """Until the wanted rounds have been played, or something is raised."""
        episodes, number = self._settings.episodes, self._settings.first_episode
        satisfy_sdk(self._graph)
        self._build(number)
        # The renderer is compiled and loaded now, while no one waits for a picture.
        list(self._photographer.pictures(self._tracer.motion, 0, 0, packing.PUBLISHED))
        with ExitStack() as stack:
            stack.callback(self._abandon, "The simulator was stopped.")
            stack.enter_context(closing(self._links)).open()
            stack.callback(self._spawn(self._draw).join)
            stack.callback(self._is_ending.set)
            on_ready()
            while True:
                self._play()
                is_done = episodes is not None and len(self._scores.rounds) >= episodes
                if is_done or self._settings.restart_s:
                    self._replying.join(_MAX_REPLY_S)
                    self._links.close()
                    if is_done:
                        return
                    time.sleep(self._settings.restart_s)
                    self._links.open()

    def _build(self, number: int) -> None:
        self._round = Round(self._tracer, EpisodeId(self._scores.task, number), time.monotonic())
        self._is_scored = False
        self._controller.begin(self._round)
        self._graph.set_parameter(topics.SIMULATOR_PARAMETER, self._facts | {"episode": number})

    def _play(self) -> None:
        """The present round, until `reset` has built the next."""
        played, tick = self._round, int(time.monotonic() * STATE_HZ)

        def is_waiting() -> bool:
            return played is self._round and not (played.is_started or self._is_ending.is_set())

        self._spawn(lambda: announce(self._graph, is_waiting))
        while played is self._round:
            coming = int(time.monotonic() * STATE_HZ) + 1
            for overdue in range(max(tick, coming - _MAX_OVERDUE_STATES), coming):
                self._send_states(overdue)
            tick = coming
            # What has come is heard first, so that no step goes without a command that is already here.
            with suppress(Empty):
                wake_s = min(tick / STATE_HZ, played.next_step_s)
                self._inbox.get(timeout=max(wake_s - time.monotonic(), 0))()
                continue
            if (now_s := time.monotonic()) >= played.next_step_s:
                self._step(now_s)

    def _step(self, now_s: float) -> None:
        before = self._round.result
        self._round.step(now_s)
        if (result := self._round.result) is before:
            return
        assert result
        self._decided_s = now_s
        if result.error:
            _log.error("%s The simulator is silent until the next reset.", result.error)
        else:
            self._links.publish(topics.SUCCESS, bytes([True]))

    def _send_states(self, tick: int) -> None:
        if self._round.has_failed:  # A client then reports a fault, and no failure of its policy.
            return
        time_s = tick / STATE_HZ
        stamp_ns = _stamp_ns(time_s)
        if wanted := self._wanted():
            for topic, data in self._tracer.motion.states(time_s, stamp_ns, wanted):
                self._links.publish(topic, data)
                self._record(topic, data)
        if tick % (STATE_HZ // _SYNCED_HZ) == 0:
            for topic in wanted & self._controller.repeats.keys():
                self._links.publish(topic, self._controller.repeats[topic](stamp_ns))
        if tick % (STATE_HZ // _SUCCESS_HZ) == 0 and self._round.is_started:
            self._links.publish(topics.SUCCESS, bytes([self._round.result is not None]))

    def _draw(self) -> None:
        frame_s, due_s = 1 / self._settings.camera_hz, time.monotonic()
        while not self._is_ending.wait(due_s - time.monotonic()):
            now_s, bag = time.monotonic(), self._bag
            due_s = max(due_s + frame_s, now_s)
            wanted = () if self._round.has_failed else self._wanted()
            for topic, data in self._photographer.pictures(
                self._tracer.motion, now_s, _stamp_ns(now_s), wanted
            ):
                self._links.publish(topic, data)
                if bag and bag is self._bag:
                    self._post(self._record, topic, data)

    def _wanted(self) -> set[str]:
        return self._links.heard() | (bag.topics if (bag := self._bag) else set())

    def _record(self, topic: str, data: bytes) -> None:
        is_over = self._round.result and time.monotonic() > self._decided_s + _BAG_TAIL_S
        if self._bag and topic in self._bag.topics and not is_over:
            self._bag.write(topic, time.time_ns(), data)

    # Services

    def _start(self, _: Any) -> Reply:
        episode = self._round.episode
        if self._settings.record and not self._round.is_started:
            from robotrial.kuavo.node.bags import BagWriter

            name = f"{episode.task}_{time.strftime('%Y%m%d_%H%M%S')}_{len(self._scores.rounds):06d}.bag"
            self._bag = BagWriter(self._settings.record / name, self._settings.depth)
        self._client = self._graph.provider(topics.INIT_SERVICE)
        self._round.start(time.monotonic())
        return {"success": True, "message": f"Episode {episode.number} of {episode.task} has started."}

    def _reset(self, _: Any) -> Reply:
        number = self._graph.take_parameter(topics.EPISODE_PARAMETER)
        if number is None:
            number = self._round.episode.number + self._round.is_started
        elif type(number) is not int or number < 0:
            return {"success": False, "message": f"{topics.EPISODE_PARAMETER} must be a whole number from 0."}
        if self._graph.provider(topics.INIT_SERVICE) == self._client:
            self._score(self._round.judged())
        else:
            self._abandon("Its client left, and another came.")
        self._build(number)
        return {"success": True, "message": f"Episode {number} is next."}

    def _abandon(self, reason: str) -> None:
        """A round that is cut short is no failure of the policy."""
        cut = replace(self._round.judged(), outcome="error", error=reason)
        self._score(self._round.result or cut)

    def _score(self, result: KuavoRound) -> None:
        if self._is_scored or not self._round.is_started:
            return
        self._is_scored, bag, self._bag = True, self._bag, None
        self._scores.rounds.append(result)
        with closing(bag) if bag else ExitStack():
            self._scores.write()
            if bag:
                bag.keep(subfolder="" if result.outcome == "success" else "failed")
        self._on_round(result)

    # Threads

    def _post(self, function: Callable[..., None], *arguments: Any) -> None:
        self._inbox.put(partial(function, *arguments))

    def _ask(self, answer: Callable[[Any], Reply], request: Any) -> Reply:
        reply: Future[Reply] = Future()

        def respond(thread: threading.Thread) -> None:
            self._replying = thread  # rospy ends it once the reply is sent.
            reply.set_result(answer(request))

        self._post(respond, threading.current_thread())
        while not self._is_ending.is_set():
            if wait([reply], _POLL_S).done:
                break
        return reply.result(0)

    def _spawn(self, function: Callable[[], None]) -> threading.Thread:
        """What it raises ends the node."""

        def run() -> None:
            outcome: Future[None] = Future()
            try:
                function()
            except Exception as error:
                outcome.set_exception(error)
                self._post(outcome.result)

        (thread := threading.Thread(target=run, daemon=True)).start()
        return thread


def _stamp_ns(monotonic_s: float) -> int:
    return time.time_ns() + round((monotonic_s - time.monotonic()) * 1e9)
