"""From wishes to places.

Each thing gets a patch of its own, which holds it at every pose that may be drawn and as every asset that may
stand in for it. So no draw is ever rejected, and a task and its twin start alike.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotrial.scenarios.staging.figures import Figure, StagingError
from robotrial.sim.component import Span

TABLE_X_M, TABLE_Y_M = (0.18, 0.90), (-0.60, 0.60)
EDGE_MARGIN_M = 0.015

_TABLE_M = np.array([TABLE_X_M, TABLE_Y_M]).T
_GRID_M = np.mgrid[0.2:0.885:0.01, -0.58:0.585:0.01].reshape(2, -1).T
_PLAY_SCALES = (1.0, 0.6, 0.3)
_ARM_M = (0.38, 0.72)
"""How far from its base the arm works freely."""
_VIEW_M, _VIEW_PER_X = 0.69, 0.405
"""The front camera sees this far to each side at x = 0, and so much less for each metre nearer to it."""
_PER_FAULT, _PER_SCREENING, _ELBOW_ROOM_M = 6.0, 2.5, 0.1


@dataclass(frozen=True)
class Wish:
    """Its origin is drawn within `play_m` of `at_m`, or of the nearest point that has room.

    With no `at_m` it stands by, in view and out of the way. A `firm` one is just where it asks to be, and may
    be `on` the floor, or over an edge. `room_m` is kept clear round it.
    """

    at_m: tuple[float, float] | None = None
    yaw_deg: Span = 0
    play_m: tuple[float, float] = (0.05, 0.05)
    room_m: float = 0.06
    firm: bool = False
    on: str | None = None
    z_m: float | None = None


@dataclass(frozen=True)
class Member:
    """A thing to be placed. What is `risky` starts out of the `reach_m` of any doll."""

    wish: Wish
    outline_m: np.ndarray
    height_m: float
    reach_m: float = 0
    risky: bool = False

    @property
    def patch_m(self) -> np.ndarray:
        """(2, 2) the lowest and highest corner of all that it may cover, from `at_m`."""
        return self.outline_m + np.outer((-1, 1), self.wish.play_m)


@dataclass(frozen=True)
class Lane:
    """A rectangle, (2, 2), that all but `users` keep out of."""

    corners_m: np.ndarray
    users: Collection[str] = ()


def swept_m(figures: Sequence[Figure], yaw_deg: Span) -> np.ndarray:
    """(2, 2) the bounds of their outlines, from the origin, at all of those turns."""
    yaws_rad = np.radians(np.linspace(*yaw_deg, 25) if isinstance(yaw_deg, tuple) else [yaw_deg])
    corners_m = [complex(x, y) for each in figures for x in each.bounds_m[:, 0] for y in each.bounds_m[:, 1]]
    turned_m = np.outer(np.exp(1j * yaws_rad), corners_m)
    return np.array([[turned_m.real.min(), turned_m.imag.min()], [turned_m.real.max(), turned_m.imag.max()]])


def settle(
    members: Mapping[str, Member], lanes: Sequence[Lane], trips: Sequence[tuple[str, str]]
) -> dict[str, Wish]:
    """Each wish as it is granted. The way of each trip, from one member to another, is kept free."""
    for scale in _PLAY_SCALES:
        try:
            return _settle({name: _scaled(each, scale) for name, each in members.items()}, lanes, trips)
        except StagingError as error:
            failure = error
    raise failure


def _scaled(member: Member, scale: float) -> Member:
    wish, (x_m, y_m) = member.wish, member.wish.play_m
    tighter = replace(wish, play_m=(scale * x_m, scale * y_m), room_m=wish.room_m * (1 + scale) / 2)
    return member if wish.firm else replace(member, wish=tighter)


def _settle(
    members: Mapping[str, Member], lanes: Sequence[Lane], trips: Sequence[tuple[str, str]]
) -> dict[str, Wish]:
    placed = {name: member for name, member in members.items() if member.wish.firm}
    acting = [name for name, member in members.items() if member.wish.at_m and name not in placed]
    idle = [name for name, member in members.items() if not member.wish.at_m]
    idle.sort(key=lambda name: (-members[name].reach_m, -np.ptp(members[name].patch_m, axis=0).prod()))
    for name in acting:
        placed[name] = _placed(name, members[name], placed, lanes)
    ways = [_way(placed[start], placed[end]) for start, end in trips if {start, end} <= placed.keys()]
    for name in idle:
        placed[name] = _placed(name, members[name], placed, [*lanes, *ways])
    return {name: placed[name].wish for name in members}


def _way(start: Member, end: Member) -> Lane:
    ends_m = np.array([start.wish.at_m, end.wish.at_m])
    return Lane(np.array([ends_m.min(axis=0) - 0.1, ends_m.max(axis=0) + 0.1]))


def _placed(name: str, member: Member, placed: Mapping[str, Member], lanes: Sequence[Lane]) -> Member:
    wish, patches_m = member.wish, _GRID_M[:, None] + member.patch_m
    inside_m = np.minimum(patches_m[:, 0] - _TABLE_M[0], _TABLE_M[1] - patches_m[:, 1]).min(axis=1)
    is_free, nearest_m, faults_m = inside_m >= EDGE_MARGIN_M, _ELBOW_ROOM_M, np.zeros(len(_GRID_M))
    for other in (each for each in placed.values() if each.wish.on is None):
        others_m = other.patch_m + other.wish.at_m
        gaps_m = _gaps_m(patches_m, others_m)
        is_free &= gaps_m >= max(wish.room_m, other.wish.room_m)
        nearest_m = np.minimum(nearest_m, gaps_m)
        if other.reach_m and member.risky:
            is_free &= _gaps_m(patches_m, _origins_m(other) + other.wish.at_m) >= other.reach_m
        if member.reach_m and other.risky:
            is_free &= _gaps_m(_GRID_M[:, None] + _origins_m(member), others_m) >= member.reach_m
    for lane in (each for each in lanes if name not in each.users):
        faults_m += np.maximum(-_gaps_m(patches_m, lane.corners_m), 0)
        if member.reach_m:
            faults_m += np.maximum(
                member.reach_m - _gaps_m(_GRID_M[:, None] + _origins_m(member), lane.corners_m), 0
            )
    if not is_free.any():
        raise StagingError(f"There is no room on the table for {name}. Leave out something large.")
    middles_m = patches_m.mean(axis=1)
    faults_m += np.maximum(
        abs(middles_m[:, 1]) + wish.play_m[1] - _VIEW_M + _VIEW_PER_X * middles_m[:, 0] + 0.05, 0
    )
    if wish.at_m:
        radii_m = np.linalg.norm(_GRID_M, axis=1)
        faults_m += abs(radii_m - radii_m.clip(*_ARM_M)) / 2
        costs = np.linalg.norm(_GRID_M - wish.at_m, axis=1)
    else:  # What is tall hides things from the camera, or stands in the way of the forearm.
        is_central = np.maximum(1 - abs(middles_m[:, 1]) / TABLE_Y_M[1], 0)
        costs = _PER_SCREENING * member.height_m * is_central - nearest_m - np.minimum(inside_m, 0.05)
    best = np.where(is_free, costs + _PER_FAULT * faults_m, np.inf).round(6).argmin()
    x_m, y_m = _GRID_M[best].round(3).tolist()
    return replace(member, wish=replace(wish, at_m=(x_m, y_m)))


def _origins_m(member: Member) -> np.ndarray:
    return np.outer((-1, 1), member.wish.play_m)


def _gaps_m(patches_m: np.ndarray, other_m: np.ndarray) -> np.ndarray:
    """(N,) from each of (N, 2, 2) rectangles to another. Negative where they overlap."""
    apart_m = np.maximum(patches_m[:, 0] - other_m[1], other_m[0] - patches_m[:, 1])
    return np.linalg.norm(np.maximum(apart_m, 0), axis=1) + np.minimum(apart_m.max(axis=1), 0)
