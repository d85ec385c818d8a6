"""One round in real time, with no ROS and no clock of its own.

A step begins when the arms' command comes, so a client at the control rate gets one step for each command, at
once, as in `eval`. But no step begins far from its place on the wall clock: a faster client's newest command
waits for the next step, and the world goes on without a slower one.
"""

from math import inf

import numpy as np

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import SimulationError
from robotrial.kuavo.messages import SIDES
from robotrial.kuavo.node.motion import HEAD_JOINTS, Tracer
from robotrial.kuavo.node.scores import KuavoRound

MAX_EARLY_S, MAX_LATE_S = 0.1, 0.15
GRIP_WAIT_S = 0.02
"""The grippers' command comes on a connection of its own, just before the arms' or just after."""

_STRAY_S = 0.4
"""A command that comes so soon after a reset, before the client has heard `init`, is the last round's."""
_HEAD_SPEED_RAD_S = 3.0
_NO_MOVE = 0.01
"""In radians or grips. Clients command the pose that the robot has, which must not disturb the start."""


class Round:
    """Until `start` the task stands still, and only the robot moves, if it is told to."""

    def __init__(self, tracer: Tracer, episode: EpisodeId, now_s: float) -> None:
        self._tracer, self.episode, self._built_s = tracer, episode, now_s
        tracer.env.reset(episode)
        tracer.stand()
        self._world = world = tracer.env.world
        held = [world.robot.all_arms[side].commanded for side in SIDES]
        self._orders = np.array([[*joints_rad, grip] for joints_rad, grip in held], np.float32)
        self._ready = self._orders.copy()
        self._driven = [SIDES.index(side) for side in world.robot.arms]
        self._servos = [world.model.actuator(joint) for joint in HEAD_JOINTS]
        self._head_rad = self._head_targets_rad()
        self._place_s = self._arms_came_s = inf
        self._has_new_grips = False
        self._idle_steps = 0
        self.is_started = False
        self.result: KuavoRound | None = None
        """Set by success or by an error, after which nothing changes it."""

    def start(self, now_s: float) -> None:
        if not self.is_started:
            self.is_started, self._place_s = True, now_s
            self._arms_came_s, self._has_new_grips = inf, False

    def order_arms(self, arms_rad: np.ndarray, now_s: float) -> None:
        if self._is_stray(now_s):
            return
        self._orders[:, :-1], self._arms_came_s = arms_rad, min(self._arms_came_s, now_s)
        self._wake_for(self._orders - self._ready, now_s)

    def order_grips(self, grips: np.ndarray, now_s: float) -> None:
        if self._is_stray(now_s):
            return
        self._orders[:, -1], self._has_new_grips = grips, True
        self._wake_for(self._orders - self._ready, now_s)

    def order_head(self, head_rad: np.ndarray, now_s: float) -> None:
        limits_rad = np.array([self._world.model.joint(joint).range for joint in HEAD_JOINTS])
        if abs(change_rad := head_rad.clip(*limits_rad.T) - self._head_rad).max() > _NO_MOVE:
            self._head_rad = self._head_rad + change_rad
            self._wake_for(change_rad, now_s)

    @property
    def has_failed(self) -> bool:
        return self.result is not None and self.result.outcome == "error"

    @property
    def next_step_s(self) -> float:
        if self.has_failed:
            return inf
        ordered_s = self._arms_came_s + (0 if self._has_new_grips else GRIP_WAIT_S)
        return min(max(ordered_s, self._place_s - MAX_EARLY_S), self._place_s + MAX_LATE_S)

    def step(self, now_s: float) -> None:
        self._place_s += self._world.step_s
        self._idle_steps += self.is_started and self._arms_came_s == inf
        self._arms_came_s, self._has_new_grips = inf, False
        rates_rad_s = (self._head_rad - self._head_targets_rad()) / self._world.step_s
        servos = [servo.id for servo in self._servos]
        self._world.data.ctrl[servos] = rates_rad_s.clip(-_HEAD_SPEED_RAD_S, _HEAD_SPEED_RAD_S)
        action = self._orders[self._driven].ravel()
        try:
            if not self.is_started:
                self._tracer.move_robot(action, now_s)
            elif self._tracer.step(action, now_s).success:
                self.result = self.result or self.judged()
        except SimulationError as error:
            self._place_s = inf
            self.result = self.result or KuavoRound(
                self.episode.number, "error", self._world.step, error=str(error)
            )

    def judged(self) -> KuavoRound:
        """What it comes to if it ends now."""
        judge = self._tracer.env.judge
        return self.result or KuavoRound.of(self.episode.number, judge, self._idle_steps)

    def _is_stray(self, came_s: float) -> bool:
        return not self.is_started and came_s < self._built_s + _STRAY_S

    def _head_targets_rad(self) -> np.ndarray:
        return self._world.data.act[[servo.actadr[0] for servo in self._servos]]

    def _wake_for(self, change: np.ndarray, now_s: float) -> None:
        if not self.is_started and abs(change).max() > _NO_MOVE:
            self._place_s = min(self._place_s, now_s - MAX_LATE_S)
