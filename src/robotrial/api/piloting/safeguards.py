"""What protects a real robot in a user's own loop: limits on its motion, and a check for a frozen camera."""

import logging
import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from robotrial.actions.guard import Limits, MotionGuard
from robotrial.actions.matching import grippers_by_name
from robotrial.actions.rotations import find_rotations
from robotrial.core.errors import ConfigError, RobotError, unknown_name
from robotrial.core.spec import Spec

Ranges = Mapping[str, tuple[float, float]]

MAX_SPEED_RAD_S = 2.0
FROZEN_AFTER_S = 1.0

_MAX_LEAD_S = 0.5
_LEAST_MOVE = 0.01  # In the state's own units, which are mostly metres and radians.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Safeguards:
    """Either number is off at infinity."""

    ranges: Ranges
    max_speed_per_s: float
    frozen_after_s: float

    @classmethod
    def choose(
        cls,
        env: Spec,
        realtime: bool,
        ranges: Ranges | None,
        max_speed_per_s: float | None,
        frozen_after_s: float | None,
    ) -> "Safeguards":
        """What is None is on in real time, where that can be, and off in a simulator's loop."""
        for name, value in (("max_speed_per_s", max_speed_per_s), ("frozen_after_s", frozen_after_s)):
            if not (value is None or (isinstance(value, int | float) and value > 0)):
                raise ConfigError(f"{name} is {value!r}. Give a number above 0, or math.inf for no limit.")
        targets = _measured_targets(env)
        drives_joints = realtime and targets and env.action.units.lower().startswith("rad")
        if ranges is None and drives_joints:
            raise ConfigError(
                f"In real time, joints need their ranges. Pass ranges={{{targets[0]!r}: (low, high), ...}}, "
                "or ranges={} if the robot's own driver keeps to them."
            )
        if max_speed_per_s is None:
            max_speed_per_s = MAX_SPEED_RAD_S if drives_joints else math.inf
        if max_speed_per_s < math.inf and not targets:
            raise ConfigError(
                "max_speed_per_s limits absolute targets that the state has under the same names, and there "
                "are none. Name them alike, or limit changes with `ranges`."
            )
        frozen_after_s = frozen_after_s or (FROZEN_AFTER_S if realtime else math.inf)
        return cls(_read_ranges({} if ranges is None else ranges, env), max_speed_per_s, frozen_after_s)


class MotionLimit:
    """One episode's. It starts from the measured pose, so a distant first target is neared in steps."""

    def __init__(self, env: Spec, safeguards: Safeguards) -> None:
        names, self._control_hz = env.action.names, env.action.control_hz
        slowed = _measured_targets(env) if safeguards.max_speed_per_s < math.inf else []
        self._in_action = [names.index(name) for name in slowed]
        self._in_state = [env.state.index(name) for name in slowed]
        speeds = np.where(np.isin(names, slowed), safeguards.max_speed_per_s, np.inf)
        low, high = np.array([safeguards.ranges.get(name, (-np.inf, np.inf)) for name in names]).T
        self._limits = Limits(names, low, high, speeds, speeds * max(_MAX_LEAD_S, 1 / self._control_hz))
        self._guard: MotionGuard | None = None

    @property
    def clipped_steps(self) -> int:
        return self._guard.clipped_steps if self._guard else 0

    def __call__(self, action: np.ndarray, state: np.ndarray | None, step: int) -> np.ndarray:
        measured, clipped_before = action.copy(), self.clipped_steps
        if state is not None:
            measured[self._in_action] = state[self._in_state]
        self._guard = self._guard or MotionGuard(self._limits, self._control_hz, measured)
        command = self._guard.command(action, measured, step)
        if self.clipped_steps and not clipped_before:
            details = "; ".join(event.detail for event in self._guard.events())
            _log.warning("The safeguards hold back %s. Check the policy's units and start pose.", details)
        return command


class FreezeWatch:
    """A real camera never gives the same picture for long. A simulator's does, while nothing moves."""

    def __init__(self, limit_s: float, control_hz: float) -> None:
        self._limit_s, self._control_hz = limit_s, control_hz
        self._first_seen: dict[str, tuple[int, int, np.ndarray | None]] = {}

    def check(self, pictures: Mapping[str, np.ndarray], state: np.ndarray | None, step: int) -> None:
        frozen = []
        for camera, picture in pictures.items():
            checksum = zlib.crc32(np.ascontiguousarray(picture).data)
            if camera not in self._first_seen or self._first_seen[camera][0] != checksum:
                self._first_seen[camera] = checksum, step, state
            _, first_step, first_state = self._first_seen[camera]
            if step - first_step >= self._limit_s * self._control_hz and (
                state is None or first_state is None or abs(state - first_state).max() > _LEAST_MOVE
            ):
                frozen.append(camera)
        if frozen:
            raise RobotError(
                f"The picture from {', '.join(frozen)} has not changed in {self._limit_s:g} s of steps. "
                "Check the camera, or for a simulator pass frozen_after_s=math.inf."
            )


def _measured_targets(env: Spec) -> list[str]:
    """Without grippers, which may jump, and rotations, whose columns wrap."""
    action = env.action
    exempt = {name for _, columns in find_rotations(action.names).values() for name in action.names[columns]}
    exempt |= set(grippers_by_name(action))
    return [
        name for name in action.names if name in env.state and not (name in exempt or action.is_change(name))
    ]


def _read_ranges(ranges: object, env: Spec) -> Ranges:
    if not isinstance(ranges, Mapping):
        raise ConfigError(f"ranges is {ranges!r:.80}. Give a dict of (low, high) by the action's names.")
    read = {}
    for name, ends in ranges.items():
        if name not in env.action.names:
            raise unknown_name("action for ranges", name, env.action.names)
        try:
            low, high = map(float, ends)
        except (TypeError, ValueError):
            low = high = math.nan
        if not low < high:
            raise ConfigError(
                f"ranges[{name!r}] is {ends!r:.80}. Give the lowest value and then the highest."
            )
        read[name] = low, high
    return read
