"""How far an episode came, told from contacts alone, so that it needs no rule for any one task."""

import numpy as np

from robotrial.core.watching import Touch, Watchable

MOVED_M = 0.05

STAGES = {
    "untouched": "Never touched anything",
    "other": "Touched only other objects",
    "touched": "Touched its object",
    "pushed": "Moved it without a grasp",
    "grasped": "Grasped it",
    "moved": "Grasped and moved it",
    "partial": "Met part of the goal",
}
"""From the least to the furthest, each with its words."""

_RANKS = {stage: rank for rank, stage in enumerate(STAGES)}


class StageWatch:
    """Made at an episode's start, and advanced after each step."""

    def __init__(self, env: Watchable) -> None:
        self._env, self._start_progress, self._stage = env, env.goal_progress(), "untouched"
        self._first_points_m: dict[tuple[int, bool], np.ndarray] = {}

    def advance(self) -> None:
        if self._stage != "moved":  # Contacts can tell no more.
            for touch in self._env.touches():
                self._stage = max(self._stage, self._stage_of(touch), key=_RANKS.__getitem__)

    def furthest(self) -> str:
        return "partial" if self._env.goal_progress() > self._start_progress else self._stage

    def _stage_of(self, touch: Touch) -> str:
        if not touch.is_wanted:
            return "other"
        first_m = self._first_points_m.setdefault((touch.thing, touch.is_grasped), touch.points_m)
        has_moved = np.square(touch.points_m - first_m).sum(axis=1).max() >= MOVED_M**2
        if touch.is_grasped:
            return "moved" if has_moved else "grasped"
        return "pushed" if has_moved else "touched"
