"""The way to a task's starting pose, as a bag recorded it. It is read whole before anything moves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.kuavo import topics
from robotrial.kuavo.bag import SECOND_NS, Bag, BagError, open_bag
from robotrial.kuavo.deploy.config import EnvSection
from robotrial.kuavo.deploy.limits import limits_of
from robotrial.kuavo.deploy.robot import Robot
from robotrial.kuavo.layout import BASE_NAMES

MAX_ROUTE_S = 3600


@dataclass(frozen=True, eq=False)
class Route:
    """(T, A) actions, a tick apart. `grips`, (T,), is false until the bag first commands the grippers."""

    actions: np.ndarray
    grips: np.ndarray

    def reversed(self) -> "Route":
        return Route(self.actions[::-1], self.grips[::-1])

    def follow(self, robot: Robot) -> None:
        """Near its start slowly, and then keep its pace."""
        robot.go_to(self.actions[0])
        for step, (action, grips) in enumerate(zip(self.actions, self.grips, strict=True)):
            robot.move(action, step, grips)
            while robot.was_paused():
                robot.move(action, step, grips)
        robot.go_to(self.actions[-1])


def read_route(path: Path, config: EnvSection) -> Route:
    """At the pace at which it was recorded, as far as the speed limit allows. The base stands still."""
    layout, grip_topic = replace(config.layout, is_binary=False), config.layout.end_effector.command.name
    try:
        with open_bag(path) as bag:
            arm_topic = next(filter(bag.counts.get, topics.ARM_COMMANDS[::-1]), None)
            if arm_topic is None:
                raise BagError(f"{path} has no messages on {topics.ARM_COMMAND}. Record the arms' way there.")
            arm_times_ns, arms_rad = _read(bag, arm_topic, layout.arm_command)
            grip_times_ns, grips = _read(bag, grip_topic, layout.gripper_command)
    except BagError as error:
        raise ConfigError(f"inference.go_bag_path: {error}") from None
    step_ns, end_ns = round(SECOND_NS / config.ros_rate), max(arm_times_ns[-1:] + grip_times_ns[-1:])
    if end_ns - arm_times_ns[0] > MAX_ROUTE_S * SECOND_NS:
        raise ConfigError(f"inference.go_bag_path: {path} lasts over {MAX_ROUTE_S} s. Cut it.")
    ticks_ns = np.arange(arm_times_ns[0], end_ns + step_ns, step_ns)
    arm_rows, grip_rows = (
        np.searchsorted(times, ticks_ns, "right") - 1 for times in (arm_times_ns, grip_times_ns)
    )
    base, no_grips = [0.0] * (0 if config.only_arm else len(BASE_NAMES)), np.zeros((len(layout.sides), 1))
    actions = [
        layout.vector(arms_rad[arm], grips[grip] if grip >= 0 else no_grips, *base)
        for arm, grip in zip(arm_rows, grip_rows, strict=True)
    ]
    return _slowed(Route(np.array(actions, float), grip_rows >= 0), config)


def _slowed(route: Route, config: EnvSection) -> Route:
    """With more ticks wherever it is too fast. The guard would cut those corners, and leave the path."""
    limits = limits_of(config)
    in_range = route.actions.clip(limits.low, limits.high)
    moves = np.where(np.isfinite(limits.max_speed_per_s), np.diff(in_range, axis=0), 0)
    ticks = np.ceil((abs(moves) / limits.max_speed_per_s).max(axis=1) * config.ros_rate).astype(int)
    rows = np.repeat(np.arange(len(in_range)), [*ticks.clip(1), 1])
    actions, firsts = route.actions[rows], np.flatnonzero(np.diff(rows, prepend=-1))
    for row in np.flatnonzero(ticks > 1):
        shares = np.arange(1, ticks[row])[:, None] / ticks[row]
        actions[firsts[row] + 1 : firsts[row + 1]] = in_range[row] + shares * moves[row]
    return Route(actions, route.grips[rows])


def _read(bag: Bag, topic: str, decode: Callable[[Any], np.ndarray]) -> tuple[list[int], list[np.ndarray]]:
    pairs = [(message.arrival_ns, bag.read(message, decode)) for message in bag.messages([topic])]
    return [time_ns for time_ns, _ in pairs], [values for _, values in pairs]
