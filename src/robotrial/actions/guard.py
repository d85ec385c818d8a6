"""The last word on what real joints are told: within range, within speed, and never far from where they are.

Nothing here is quiet. Each change to a target is counted by joint and cause, since clipping that is hidden
also hides the wrong unit or the wrong checkpoint behind it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotrial.core.episode import Event
from robotrial.core.errors import PolicyError

_NOTICEABLE = 1e-4


@dataclass(frozen=True, eq=False)
class Limits:
    """(A,) arrays, in each column's units. A column that may jump, as a gripper's may, has infinite speed.

    A command gets no farther than `max_lead` from a blocked joint, which would leap when it came free.
    """

    names: Sequence[str]
    low: np.ndarray
    high: np.ndarray
    max_speed_per_s: np.ndarray
    max_lead: np.ndarray


@dataclass
class _Clipping:
    first_step: int
    steps: int = 0
    most: float = 0


class MotionGuard:
    """Turns absolute targets into commands. `last` is the latest command, and at first the measured pose."""

    def __init__(self, limits: Limits, control_hz: float, last: np.ndarray) -> None:
        self.last = np.array(last, float)
        self.clipped_steps = 0
        self._limits, self._control_hz = limits, control_hz
        self._max_step = limits.max_speed_per_s / control_hz
        self._is_slow = np.isfinite(self._max_step)
        self._clippings: dict[tuple[str, str], _Clipping] = {}

    def ramp(self, target: np.ndarray, speed_per_s: float, least_s: float = 0) -> list[np.ndarray]:
        """The commands that lead from `last` to `target` in a line. What may jump waits as it is."""
        gap = np.where(self._is_slow, self._in_range(target) - self.last, 0)
        duration_s = (abs(gap) / np.minimum(self._limits.max_speed_per_s, speed_per_s)).max()
        steps = math.ceil(max(duration_s, least_s) * self._control_hz)
        return [self.last + gap * (step + 1) / steps for step in range(steps)]

    def is_distant(self, target: np.ndarray) -> bool:
        return bool((abs(self._in_range(target) - self.last) > self._max_step).any())

    def command(
        self, target: np.ndarray, measured: np.ndarray, step: int, is_waypoint: bool = False
    ) -> np.ndarray:
        """A new (A,) array. A joint that starts outside its range comes back at no more than its speed.

        A waypoint of `ramp` is on its way into the range already, and is not hurried.
        """
        in_range, lead = target if is_waypoint else self._in_range(target), self._limits.max_lead
        # The lead only holds a command back. If it pulled, an arm that sagged would be followed down.
        near = in_range.clip(np.minimum(measured - lead, self.last), np.maximum(measured + lead, self.last))
        command = near.clip(self.last - self._max_step, self.last + self._max_step)
        unhindered = in_range.clip(self.last - self._max_step, self.last + self._max_step)
        changes = {
            "its range": abs(in_range - target),
            "its speed": abs(unhindered - in_range),
            "not following": abs(command - unhindered),
        }
        self.clipped_steps += any((change > _NOTICEABLE).any() for change in changes.values())
        for cause, change in changes.items():
            for column in np.flatnonzero(change > _NOTICEABLE).tolist():
                clipping = self._clippings.setdefault((self._limits.names[column], cause), _Clipping(step))
                clipping.steps += 1
                clipping.most = max(clipping.most, change.item(column))
        self.last = command
        return command.copy()

    def events(self) -> list[Event]:
        """One for each joint and cause, at the step where it began."""
        return [
            Event("clipped", each.first_step, f"{name} for {cause}: {each.steps}x, by up to {each.most:.3g}")
            for (name, cause), each in self._clippings.items()
        ]

    def _in_range(self, target: np.ndarray) -> np.ndarray:
        if target.shape != self.last.shape or not np.isfinite(target).all():
            raise PolicyError(
                f"The action {target.tolist()!r:.300} was not sent. Give a finite number for each of "
                f"{', '.join(self._limits.names)}."
            )
        return target.clip(self._limits.low, self._limits.high)
