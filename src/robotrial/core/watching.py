"""What a simulated environment may offer to those who look into an episode. Each ability is optional."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np


class Touch(NamedTuple):
    """The robot's contact with one thing. It `is_wanted` if the goal needs it handled.

    `points_m` are (N, 3) points fixed in the thing's parts, in the world. They are the caller's to keep.
    """

    thing: int
    is_wanted: bool
    is_grasped: bool
    points_m: np.ndarray


@runtime_checkable
class Watchable(Protocol):
    """Can tell how far an episode has come. Asking changes nothing."""

    def touches(self) -> Iterable[Touch]:
        """After a step, of the things that can move. Cheap enough for every step."""

    def goal_progress(self) -> float:
        """How much of the goal holds, from 0 to 1."""


@runtime_checkable
class Approachable(Protocol):
    """Can tell a near miss from a wide one. Asking changes nothing."""

    def hand_gap_m(self) -> float:
        """From the nearest hand to the nearest thing that the goal needs handled; 0 if there is none."""


@runtime_checkable
class Viewable(Protocol):
    """Can be drawn for people, from cameras that no policy is given."""

    @property
    def all_cameras(self) -> Sequence[str]: ...

    def viewer(self, size: tuple[int, int]) -> Callable[[str], np.ndarray]:
        """A function that draws the present from a camera, upright, as (H, W, 3) uint8 of `size`."""
