"""A policy for a loop of the user's own: raw observations in, and the next action out."""

import logging
import math
import time
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from robotrial.actions.conventions import Conventions, resolve_conventions
from robotrial.actions.player import Player, RealtimePlayer
from robotrial.actions.presets import PresetSource, get_preset
from robotrial.api.arguments import read_path, read_timeout
from robotrial.api.piloting.readings import Images, read_depth, read_images, read_state
from robotrial.api.piloting.safeguards import FreezeWatch, MotionLimit, Ranges, Safeguards
from robotrial.api.resolve.plugins import named_policy
from robotrial.api.resolve.trained import load_trained, trained_in
from robotrial.core.errors import ConfigError, PolicyError, RobotError, ServerLostError
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.core.spec import Spec
from robotrial.core.thinker import Thinker
from robotrial.models.loading import checkpoint_in, load_policy
from robotrial.wire.remote import RemotePolicy

_log = logging.getLogger(__name__)


def connect(
    policy: object,
    preset: PresetSource | None = None,
    *,
    realtime: bool = False,
    ranges: Ranges | None = None,
    max_speed_per_s: float | None = None,
    frozen_after_s: float | None = None,
    environment: Spec | None = None,
    checkpoint: str | PathLike[str] | None = None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
    api_key: str | None = None,
    timeout_s: float = 120.0,
    connect_timeout_s: float = 300.0,
) -> "Pilot":
    """Reach or load `policy`, and settle its conventions with the preset's environment, or `environment`.

    `policy` is ws://host:port, a checkpoint, module:Class, file.py:Class, a class or an instance. With
    `realtime`, it thinks while the robot moves, and `act` waits for it only at the start of an episode.
    Joint targets in radians then need their `ranges`, (low, high) by name, and keep to a `max_speed_per_s`
    of 2. A picture that stays the same for a `frozen_after_s` of 1 stops the actions.
    """
    timeout_s = read_timeout(timeout_s)
    preset = None if preset is None else get_preset(preset)  # A bad one should not wait for the server.
    settle = partial(
        resolve_conventions, environment, preset=preset, unnorm_key=unnorm_key, norm_mode=norm_mode
    )
    guard = partial(
        Safeguards.choose,
        realtime=realtime,
        ranges=ranges,
        max_speed_per_s=max_speed_per_s,
        frozen_after_s=frozen_after_s,
    )
    statistics = None if checkpoint is None else read_path("checkpoint", checkpoint)
    policy = named_policy(policy)
    if not (isinstance(policy, str) and "://" in policy):
        if folder := trained_in(policy):
            policy = load_trained(
                folder, environment, preset, checkpoint=checkpoint, unnorm_key=unnorm_key, norm_mode=norm_mode
            )
        local = load_policy(policy)
        conventions = settle(policy=local.spec, checkpoint=statistics or checkpoint_in(policy))
        return Pilot(local, conventions, guard(conventions.env), realtime=realtime, timeout_s=timeout_s)
    reach = partial(
        RemotePolicy, policy, api_key=api_key, timeout_s=timeout_s, connect_timeout_s=connect_timeout_s
    )
    with closing(reach()) as first:
        conventions = settle(
            policy=first.spec, checkpoint=statistics, greeting=first.greeting, dialect=first.dialect
        )
    safeguards = guard(conventions.env)
    remote = reach(**conventions.request_options)
    return Pilot(
        remote, conventions, safeguards, realtime=realtime, timeout_s=timeout_s, on_close=remote.close
    )


@dataclass(frozen=True)
class _Request:
    reply: Future[Reply]
    state: np.ndarray | None
    deadline_s: float


class Pilot:
    """One robot's policy, with all its pre- and post-processing. Call it from one thread."""

    def __init__(
        self,
        policy: Policy,
        conventions: Conventions,
        safeguards: Safeguards,
        *,
        realtime: bool,
        timeout_s: float,
        on_close: Callable[[], None] = lambda: None,
    ) -> None:
        self.conventions, self._safeguards = conventions, safeguards
        self._policy, self._realtime, self._timeout_s, self._on_close = policy, realtime, timeout_s, on_close
        preset = conventions.preset
        is_needed = preset.spec.state or preset.acts_on_state or safeguards.max_speed_per_s < math.inf
        self._uses_state = bool(conventions.env.state and is_needed)
        self._ended: deque[StreamId] = deque()
        self._request: _Request | None = None
        self._instruction: str | None = None
        self._stream: StreamId = ""
        self._closed = False
        self._start_episode()
        self._thinker = Thinker() if realtime else None

    @property
    def held_steps(self) -> int:
        """How many of this episode's actions only held the robot, because the policy was late."""
        return self._player.held_steps if isinstance(self._player, RealtimePlayer) else 0

    @property
    def clipped_steps(self) -> int:
        """How many of this episode's actions were held back by `ranges` or `max_speed_per_s`."""
        return self._motion_limit.clipped_steps if self._motion_limit else 0

    def describe(self) -> str:
        """What is applied to observations and actions, a line for each topic."""
        return "\n".join(f"{topic}: {words}" for topic, words in self.conventions.describe().items())

    def reset(self) -> None:
        """Start an episode. Queued actions, a reply on its way and the model's memory are all dropped."""
        self._change_instruction(None)
        self._start_episode()

    def act(
        self, images: Images, instruction: str, state: Any = None, depth_m: Mapping[str, Any] | None = None
    ) -> np.ndarray:
        """The (A,) action to play now, which is taken to be played. Images and state are the environment's.

        `depth_m` has (H, W) floats by camera, for a policy that needs them.

        Raises PolicyError for a fault or a refusal of the policy, ServerLostError if it is gone or
        overdue, and RobotError for a frozen camera. The next call asks again.
        """
        if self._closed:
            raise ConfigError("This policy is closed. Call robotrial.connect again.")
        if not isinstance(instruction, str):
            raise ConfigError(
                f"The instruction is a {type(instruction).__name__}. Call act(images, text, state)."
            )
        values = read_state(state, self.conventions.env) if self._uses_state else None
        if self._freeze_watch:
            self._check_cameras(self._freeze_watch, images, values)
        if instruction != self._instruction:
            self._change_instruction(instruction)
        if self._request is not None:
            self._collect(self._request, block=False)
        if self._player.needs_reply:
            self._ask(self._observation(images, instruction, values, {} if depth_m is None else depth_m))
        action = self._player.next_action(values)
        if self._motion_limit:
            action = self._motion_limit(action, values, self._step)
        self._step += 1
        return action

    def close(self) -> None:
        """Let go of the server, without waiting for a reply on its way."""
        if self._closed:
            return
        self._closed = True
        self._drop_request()
        if self._thinker is None:
            self._on_close()
        else:
            self._thinker.finish(self._on_close)

    def __enter__(self) -> "Pilot":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start_episode(self) -> None:
        self._player: Player = (
            self.conventions.realtime_player() if self._realtime else self.conventions.player()
        )
        self._step = 0
        env, safeguards = self.conventions.env, self._safeguards
        is_limited = safeguards.ranges or safeguards.max_speed_per_s < math.inf
        limit_s = safeguards.frozen_after_s
        self._motion_limit = MotionLimit(env, safeguards) if is_limited else None
        self._freeze_watch = FreezeWatch(limit_s, env.action.control_hz) if limit_s < math.inf else None

    def _check_cameras(self, watch: FreezeWatch, images: Images, state: np.ndarray | None) -> None:
        pictures = read_images(images, self.conventions.env.cameras, self.conventions.spec.cameras)
        try:
            watch.check(pictures, state, self._step)
        except RobotError:  # What is queued, or on its way, was planned from the stale picture.
            self._change_instruction(None)
            raise

    def _change_instruction(self, instruction: str | None) -> None:
        """Each has a stream of its own, since a model or its server may be queueing actions too."""
        if self._instruction is not None:
            self._ended.append(self._stream)
        self._instruction, self._stream = instruction, uuid.uuid4().hex
        self._drop_request()
        self._player.interrupt()

    def _observation(
        self, images: Images, instruction: str, state: np.ndarray | None, depth_m: Mapping[str, Any]
    ) -> Observation:
        conventions = self.conventions
        pictures = read_images(images, conventions.env.cameras, conventions.spec.cameras)
        depths = read_depth(depth_m, conventions.spec.depth_cameras)
        metadata = {"step": self._step, "time_s": self._step / conventions.env.action.control_hz}
        return Observation(
            pictures, instruction, state, depths, stream=self._stream, step=self._step, metadata=metadata
        )

    def _ask(self, seen: Observation) -> None:
        shown = self.conventions.prepare(seen)
        if self._thinker is None:
            self._accept(self._infer(shown), seen.state)
            return
        # A camera's driver may draw its next frame into the same array.
        shown = replace(shown, images={name: image.copy() for name, image in shown.images.items()})
        self._player.ask()
        reply = self._thinker.submit(partial(self._infer, shown))
        self._request = _Request(reply, seen.state, time.monotonic() + self._timeout_s)
        if not self._step:  # Nothing is known to be safe to hold yet.
            self._collect(self._request, block=True)

    def _infer(self, observation: Observation) -> Reply:
        while self._ended:
            self._policy.reset(self._ended.popleft())
        return self._policy.infer([observation])[0]

    def _collect(self, request: _Request, block: bool) -> None:
        try:
            if block:
                wait([request.reply], self._timeout_s)
            if request.reply.done():
                self._request = None
                self._accept(request.reply.result(), request.state)
            elif block or time.monotonic() > request.deadline_s:
                raise ServerLostError(
                    f"The policy has not answered in {self._timeout_s:g} s. Check it, or raise timeout_s."
                )
        except BaseException:
            self._drop_request()
            raise

    def _accept(self, reply: Reply, state: np.ndarray | None) -> None:
        for alert in reply.alerts:
            _log.warning("The policy warns: %s", alert)
        if reply.refusal is not None:
            self._player.interrupt()
            raise PolicyError(f"The policy refuses: {reply.refusal}")
        self._player.accept(reply, state)

    def _drop_request(self) -> None:
        if self._request is not None:
            self._request.reply.cancel()
            self._request = None
        if isinstance(self._player, RealtimePlayer):
            self._player.abandon()
