"""Playing on while the policy thinks. A real robot's loop and `eval --latency` both use this queue.

Its clock counts the policy's actions that were really played, and stands still while the robot holds. A reply
is entered at the row that this clock has reached since its observation, so no motion is skipped or repeated.
"""

import math

import numpy as np

from robotrial.actions.chunks import ChunkQueue
from robotrial.actions.presets import Preset
from robotrial.actions.rotations import IDENTITY_WXYZ, SUFFIXES, between, find_rotations, from_quaternion
from robotrial.core.errors import ConfigError
from robotrial.core.spec import ActionSpec


def delay_steps(latency_ms: float, control_hz: float) -> int:
    """A reply is first used at the step after it arrives."""
    return math.ceil(round(latency_ms * control_hz / 1000, 9))


def describe_latency(latency_ms: float, control_hz: float) -> dict[str, str]:
    """A topic for the run's conventions, unless there is no latency."""
    steps = delay_steps(latency_ms, control_hz)
    words = (
        f"{latency_ms:g} ms: each reply but the first comes {steps} step{'s' * (steps != 1)} late. "
        "The policy is asked by the middle of each chunk, and the robot holds when its actions run out"
    )
    return {"latency": words} if steps else {}


class SplicingQueue(ChunkQueue):
    """Chunks in the policy's columns, whose values mean what those of `steered` do: changes or targets."""

    def __init__(self, preset: Preset, steered: ActionSpec) -> None:
        super().__init__(preset.schedule, preset.ensemble)
        action = preset.spec.action
        self._grippers = [gripper.column for gripper in action.grippers]
        # A rule that thresholds takes an ensemble's mean as a vote. Any other would send it on, half closed.
        self._unblended = self._grippers if preset.gripper.kind == "linear" else []
        self._is_change = np.array([steered.is_change(name) for name in action.names])
        self._is_change[self._grippers] = False
        self._rotations = list(find_rotations(action.names).values())
        is_angles = action.rotation in ("axis_angle", "euler_xyz")
        if action.rotation and not self._rotations and not (is_angles and steered.mode == "delta"):
            raise ConfigError(
                f"To hold and blend these {action.rotation} actions, their columns must be known. "
                f"Name them, in this order, {', '.join(f'eef_{end}' for end in SUFFIXES[action.rotation])}; "
                "any prefix will do."
            )
        self._no_change = np.zeros(len(action.names))
        for form, columns in self._rotations:
            self._no_change[columns] = from_quaternion(np.array(IDENTITY_WXYZ), form)
        self._asked_step: int | None = None
        self._last: np.ndarray | None = None
        self.held_steps = 0

    @property
    def needs_chunk(self) -> bool:
        return self._asked_step is None and self._step >= self._due_step

    def ask(self) -> None:
        """An observation of this step is on its way to the policy."""
        self._asked_step = self._step

    def abandon(self) -> None:
        """No reply to it will come."""
        self._asked_step = None

    def push(self, chunk: np.ndarray) -> None:
        """Take the (T, A) chunk for the step that was asked about. It is changed in place."""
        start, self._asked_step = self._asked_step, None
        assert start is not None
        # Asking at the middle covers the longest delay that can be covered chunk after chunk.
        rows = min(self._rows_to_play(chunk), max(1, len(chunk) // 2))
        unplayed = chunk[self._step - start :]
        if not len(unplayed):
            return
        old, grippers = self._upcoming(), unplayed[:, self._grippers]
        if self._last is not None and not (self._ensemble and len(old)):
            self._join(unplayed, old if len(old) else None, self._last)
        self._store(start, chunk)
        unplayed[:, self._grippers] = grippers
        self._due_step = start + rows

    def pop(self) -> np.ndarray:
        """The current step's (A,) action. With none left, targets and grippers stay and changes are nil."""
        if len(upcoming := self._upcoming()):
            self._last = self._take().copy()
            self._last[self._unblended] = upcoming[0, self._unblended]
            return self._last
        if self._last is None:
            raise RuntimeError("There is nothing to hold yet: wait for the episode's first reply.")
        self.held_steps += 1
        return np.where(self._is_change, self._no_change, self._last)

    def clear(self) -> None:
        super().clear()
        self.abandon()

    def _join(self, new: np.ndarray, old: np.ndarray | None, last: np.ndarray) -> None:
        """Fade out the difference between what was about to be played and `new`, whose last row is kept."""
        steps = min(self._schedule.join_steps, len(new) - 1)
        if not steps:
            return
        if old is None:
            # The gap to the held target, less the step that the new chunk would take anyway.
            gap = last - new[0]
            unexplained = (gap + new[1] - new[0]).clip(np.minimum(gap, 0), np.maximum(gap, 0))
            differences, overlap, old = unexplained[None], 0, last[None]
        else:
            overlap = min(steps, len(old))
            differences = old[:overlap] - new[:overlap]
        rows = np.arange(steps)
        # Past the old chunk's end a target's difference lasts. A change has nothing to be blended with.
        old_shares = (1 - (rows[:, None] + 1) / (steps + 1)) * (~self._is_change | (rows[:, None] < overlap))
        joined = new[:steps] + old_shares * differences[rows.clip(max=len(differences) - 1)]
        for form, columns in self._rotations:
            for row in range(steps):
                if share := old_shares[row, columns.start]:
                    was = old[min(row, len(old) - 1), columns]
                    joined[row, columns] = between(was, new[row, columns], 1 - share, form)
        # A join never goes where neither chunk goes, which could be past a joint's limit.
        both = np.vstack([old, new])
        new[:steps] = joined.clip(both.min(axis=0), both.max(axis=0))
        for _, columns in self._rotations:
            new[:steps, columns] = joined[:, columns]
