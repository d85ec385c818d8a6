"""A Kuavo on ROS, moved a tick at a time. Every motion goes through its guard, and every wait watches it.

A robot keeps its last targets. So on a fault nothing new is sent: not the measured pose, from which the arms
would sag, and not the measured grip, which would let go.
"""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from robotrial.actions.guard import MotionGuard
from robotrial.core.errors import RobotError
from robotrial.kuavo.deploy.commands import Commands
from robotrial.kuavo.deploy.config import EnvSection
from robotrial.kuavo.deploy.limits import USUAL_ERROR_RAD, limits_of
from robotrial.kuavo.deploy.operator import Operator
from robotrial.kuavo.deploy.sensors import Sensors
from robotrial.kuavo.deploy.waiting import comes_true
from robotrial.kuavo.layout import BASE_NAMES
from robotrial.kuavo.messages import ARM_JOINTS, SIDES, gripper_positions
from robotrial.kuavo.ros.graph import Graph, Received

_WATCH_EVERY_S = 0.02
_SETTLE_S = 0.3
_ARRIVAL_S = 2.0
_DIRECT_HZ, _DIRECT_CUTOFF_HZ, _DIRECT_BLEND_S = 100, 1.0, 1.0


class Robot:
    """Call `take_over` before any motion. `say` tells the operator what it is waiting for."""

    def __init__(
        self,
        graph: Graph,
        config: EnvSection,
        picture_keys: Iterable[str],
        operator: Operator,
        say: Callable[[str], None],
    ) -> None:
        self._graph, self._config, self._operator, self._say = graph, config, operator, say
        self._layout, self._limits, self._period_s = config.layout, limits_of(config), 1 / config.ros_rate
        self._rows = [SIDES.index(side) for side in self._layout.sides]
        self._commands: Commands | None = None
        self._is_ours = self._is_walking = self._has_paused = self._must_ramp = False
        self._arms_rad, self._motors = np.zeros((2, ARM_JOINTS)), np.zeros((2, 1))
        self._has_gripped = False
        self._due_s = self.sent_at_s = 0.0
        self.begin()
        self.sensors = Sensors(graph, config, picture_keys)
        operator.by_topic(graph)

    def connect(self) -> None:
        """Wait until every input is new, and readable. Nothing is sent."""
        self._is_ours = False
        self.sensors.await_fresh(self.doze)
        self.state()

    def take_over(self) -> None:
        """Take the arms as they stand, and turn the head."""
        self.connect()
        sensors, config = self.sensors, self._config
        self._commands = commands = self._commands or Commands(
            self._graph, config, sensors.gripper.newest.type
        )
        commands.await_listeners(self.doze)
        self._sit_out_pause()
        self._operator.check()
        sensors.check()
        self._arms_rad = sensors.joints.read(
            sensors.joints.newest, replace(self._layout, which_arm="both").arm_state
        )
        self._motors = np.array([self._measured_motors(row) for row in range(len(SIDES))])
        self._has_gripped = False
        commands.arms(self._arms_rad)  # Or the controller would start from whatever it was last told.
        commands.take_arms(self.doze)
        if config.head_init is not None:
            commands.head(config.head_init)
        self._is_ours = True
        self.settle()
        commands.await_listeners(self.doze)  # One that has died is noticed only when it is written to.
        self.begin()

    def begin(self) -> None:
        """Start a motion from the last command, with a new clock and new counts."""
        last = self._vector(self._arms_rad[self._rows], self._motors[self._rows, 0])
        self.guard = MotionGuard(self._limits, self._config.ros_rate, last)
        self.missed_ticks, self._must_ramp, self._has_paused = 0, True, False
        self._restart_clock()

    def state(self, chosen: dict[str, Received] | None = None) -> np.ndarray:
        """From `chosen` messages, or the newest."""
        layout, parts = self._layout, []
        for feed, decode in (
            (self.sensors.joints, layout.arm_state),
            (self.sensors.gripper, layout.gripper_state),
        ):
            parts.append(feed.read(chosen[feed.key] if chosen else feed.newest, decode))
        return layout.vector(parts[0], parts[1])

    def move(self, target: np.ndarray, step: int = 0, grips: bool = True) -> int:
        """Send an action, and wait out its tick. The ticks spent on first nearing a distant one are returned.

        It is cut short if the operator pauses.
        """
        ramp = []
        if self._must_ramp and not self._walks(target):
            if self._config.direct_to_wbc or self.guard.is_distant(target):
                ramp = self._ramp(target, _DIRECT_BLEND_S * self._config.direct_to_wbc)
            self._must_ramp = False
        for waypoint in ramp:
            if not self._tick(waypoint, step, is_waypoint=True):
                return len(ramp)
        self._tick(target, step, grips)
        return len(ramp)

    def go_to(self, target: np.ndarray) -> None:
        """Bring the arms there slowly, whatever pauses come. The grippers stay as they are."""
        catching_up = math.ceil(_DIRECT_BLEND_S / self._period_s) * self._config.direct_to_wbc
        while True:
            self.was_paused()
            ramp = self._ramp(target, self._period_s)
            if all(self._tick(each, 0, is_waypoint=True) for each in ramp + ramp[-1:] * catching_up):
                break

        def short_rad() -> np.ndarray:
            return abs(self._columns(ramp[-1]) - self._columns(self.state())) * ([1] * ARM_JOINTS + [0])

        if not comes_true(lambda: short_rad().max() <= USUAL_ERROR_RAD, _ARRIVAL_S, self.doze):
            gaps_rad = short_rad()
            raise RobotError(
                f"{self._limits.names[gaps_rad.argmax().item()]} did not follow its commands: after "
                f"{_ARRIVAL_S:g} s it is {gaps_rad.max():.2f} rad short. Check what is in its way."
            )
        self.settle()

    def open_hands(self) -> None:
        self._sit_out_pause()
        self.watch()
        self._send_grips(np.maximum(self._columns(self._limits.low)[:, -1], 0))
        self.settle()

    def watch(self) -> None:
        self._operator.check()
        if self._is_ours:
            self.sensors.check()
        if self._operator.is_paused and not self._has_paused:
            self._has_paused = self._must_ramp = True
            self.hold()

    def was_paused(self) -> bool:
        self._sit_out_pause()
        was_paused, self._has_paused = self._has_paused, False
        if was_paused:
            self._restart_clock()
        return was_paused

    def doze(self, limit_s: float = _WATCH_EVERY_S) -> None:
        time.sleep(min(limit_s, _WATCH_EVERY_S))
        self.watch()

    def settle(self) -> None:
        """Give the robot time to come to rest, and the cameras to show it."""
        self._wait_until(time.monotonic() + _SETTLE_S)

    def hold(self) -> None:
        if self._commands and self._is_ours:
            self._stand(self._commands)
            self._commands.arms(self._arms_rad)
            if self._has_gripped:
                self._commands.grips(self._motors)
            self._columns(self.guard.last)[:, :ARM_JOINTS] = self._arms_rad[self._rows]

    def release(self) -> None:
        """Hold, and stop watching: the simulator may now restart, or this process end."""
        if self._is_ours:
            self.hold()
            self._is_ours = False
            time.sleep(self._period_s)  # rospy sends from other threads.

    def _tick(self, target: np.ndarray, step: int, grips: bool = False, is_waypoint: bool = False) -> bool:
        """Whether it was sent."""
        assert self._commands
        self.watch()
        if self._has_paused:
            return False
        if unheard := self._commands.unheard():
            raise RobotError(
                f"Nothing listens any more on {', '.join(unheard)}. Check the robot's controller."
            )
        before, (arms, base) = self.guard.last, np.split(target, [self._columns(target).size])
        if self._walks(target):  # The arms wait.
            target = np.concatenate([before[: arms.size], base])
        measured = self.state().astype(float)
        command = self.guard.command(target, np.concatenate([measured, base]), step, is_waypoint)
        parts = self._columns(command)
        if self._walks(target):
            self.guard.last[: arms.size] = before[: arms.size]
            self._commands.walk_to(*command[-len(BASE_NAMES) : -1].tolist())
            self._is_walking = True
        else:
            self._stand(self._commands)
            if grips:
                self._send_grips(parts[:, -1])
            if not self._config.direct_to_wbc:
                self._send_arms(parts[:, :ARM_JOINTS])
        self.sent_at_s = time.monotonic()
        if self.sent_at_s > self._due_s:  # However late it is, an action has a whole period.
            self.missed_ticks += math.ceil((self.sent_at_s - self._due_s) / self._period_s)
            self._restart_clock()
        if self._config.direct_to_wbc and not self._is_walking:
            self._glide(self._columns(before)[:, :ARM_JOINTS], parts[:, :ARM_JOINTS])
        self._wait_until(self._due_s)
        self._due_s += self._period_s
        return True

    def _glide(self, start_rad: np.ndarray, end_rad: np.ndarray) -> None:
        """With no planner between, the controller takes small steps: interpolated, then low-passed."""
        share = 1 - math.exp(-2 * math.pi * _DIRECT_CUTOFF_HZ / _DIRECT_HZ)
        most_rad = self._config.speed_limit_rad_s / _DIRECT_HZ
        times_s = np.arange(self.sent_at_s, self._due_s, 1 / _DIRECT_HZ)
        for time_s, goal_rad in zip(
            times_s, np.linspace(start_rad, end_rad, len(times_s) + 1)[1:], strict=True
        ):
            self._wait_until(time_s)
            if self._has_paused:
                return
            last_rad = self._arms_rad[self._rows]
            self._send_arms(last_rad + (share * (goal_rad - last_rad)).clip(-most_rad, most_rad))

    def _ramp(self, target: np.ndarray, least_s: float = 0) -> list[np.ndarray]:
        ramp = self.guard.ramp(target, self._config.ramp_speed_rad_s, least_s)
        for waypoint in ramp:
            waypoint[self._columns(waypoint).size :] = 0  # The base stands.
        return ramp

    def _send_arms(self, arms_rad: np.ndarray) -> None:
        assert self._commands
        self._arms_rad[self._rows] = arms_rad
        self._commands.arms(self._arms_rad)

    def _send_grips(self, grips: np.ndarray) -> None:
        assert self._commands
        self._motors[self._rows] = [*map(self._commands.motors, grips)]
        self._commands.grips(self._motors)
        self._has_gripped = True

    def _stand(self, commands: Commands) -> None:
        if self._is_walking:
            commands.stand()
            self._is_walking = False

    def _walks(self, action: np.ndarray) -> bool:
        """`limits.base` may forbid it, through the flag."""
        return not self._config.only_arm and min(action[-1], self._limits.high[-1]) > 0.5

    def _columns(self, action: np.ndarray) -> np.ndarray:
        """A view, with a row of joints and a grip for each chosen arm."""
        return action[: len(self._rows) * (ARM_JOINTS + 1)].reshape(len(self._rows), -1)

    def _vector(self, arms_rad: np.ndarray, grips: np.ndarray) -> np.ndarray:
        base = np.zeros(0 if self._config.only_arm else len(BASE_NAMES))
        return np.append(np.column_stack([arms_rad, grips]), base)

    def _measured_motors(self, row: int) -> np.ndarray:
        feed, gripper = self.sensors.gripper, self._layout.end_effector
        with suppress(*[RobotError] * (row not in self._rows)):  # An idle arm may have no gripper.
            read = partial(gripper_positions, side=SIDES[row], names=gripper.motors)
            return (feed.read(feed.newest, read) / gripper.state.closed).clip(0, 1)
        return np.zeros(len(gripper.motors["left"]))

    def _sit_out_pause(self) -> None:
        """The one wait with no limit, but for a person's answer. A fault still ends it."""
        if self._operator.is_paused:
            self.watch()
            self._say("Paused: the robot holds its pose and its grip.")
            while self._operator.is_paused:
                self.doze()
            self._say("Going on.")

    def _restart_clock(self) -> None:
        self._due_s = time.monotonic() + self._period_s

    def _wait_until(self, time_s: float) -> None:
        while (left_s := time_s - time.monotonic()) > 0:
            self.doze(left_s)
