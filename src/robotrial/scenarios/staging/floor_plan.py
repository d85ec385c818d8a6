"""From wishes to places.

Each thing gets a patch of its own, which holds it at every pose that may be drawn and as every asset that may
stand in for it. So no draw is ever rejected, and a task and its twin start alike.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from robotrial.scenarios.staging.figures import FLAT_M, Figure, StagingError
from robotrial.sim.component import Span

TABLE_X_M, TABLE_Y_M = (0.18, 0.90), (-0.60, 0.60)
EDGE_MARGIN_M = 0.015

_TABLE_M = np.array([TABLE_X_M, TABLE_Y_M]).T
_GRID_M = np.mgrid[0.21:0.885:0.015, -0.57:0.575:0.015].reshape(2, -1).T
_PLAY_SCALES = (1.0, 0.65, 0.4, 0.2)
_ARM_M = (0.36, 0.69)
"""How far from its base the arm works freely."""
_VIEW_M, _VIEW_PER_X = 0.62, 0.405
"""The front camera sees this far to each side at x = 0, and so much less for each metre of x."""
_PER_FAULT, _PER_SCREENING, _PER_LOST_PLAY, _IN_REACH, _OUT_OF_REACH = 6.0, 2.5, 0.12, 4.0, 2.0
_SHADOW_PER_HEIGHT, _STRAY_M = 0.8, 0.25
_INSIDE_M, _SLIGHT_M, _WAY_M, _ELBOW_ROOM_M = 0.005, 0.03, 0.09, 0.1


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
    may_turn: bool = False

    @property
    def patch_m(self) -> np.ndarray:
        """(2, 2) the lowest and highest corner of all that it may cover, from `at_m`."""
        return self.outline_m + np.outer((-1, 1), self.wish.play_m)

    @property
    def area_m2(self) -> float:
        return float(np.ptp(self.patch_m, axis=0).prod())

    def turned(self) -> Iterator["Member"]:
        """A lone bystander may as well stand a quarter turn round."""
        if self.may_turn and isinstance(yaw_deg := self.wish.yaw_deg, tuple):
            (low_x, low_y), (high_x, high_y) = self.outline_m
            wish = replace(self.wish, yaw_deg=(yaw_deg[0] + 90, yaw_deg[1] + 90))
            yield replace(self, wish=wish, outline_m=np.array([[-high_y, low_x], [-low_y, high_x]]))


@dataclass(frozen=True)
class Lane:
    """A rectangle, (2, 2), that all but `users` keep out of."""

    corners_m: np.ndarray
    users: Collection[str] = ()


class Trip(NamedTuple):
    """The way from one member to another, which start at least `least_m` apart."""

    ends: tuple[str, str]
    least_m: float = 0


def swept_m(figures: Sequence[Figure], yaw_deg: Span) -> np.ndarray:
    """(2, 2) the bounds of their outlines, from the origin, at all of those turns."""
    yaws_rad = np.radians(np.linspace(*yaw_deg, 25) if isinstance(yaw_deg, tuple) else [yaw_deg])
    corners_m = [
        complex(x, y) for each in figures for x in each.outline_m[:, 0] for y in each.outline_m[:, 1]
    ]
    turned_m = np.outer(np.exp(1j * yaws_rad), corners_m)
    return np.array([[turned_m.real.min(), turned_m.imag.min()], [turned_m.real.max(), turned_m.imag.max()]])


def settle(
    members_at: Callable[[float], Mapping[str, Member]],
    lanes: Sequence[Lane],
    trips: Sequence[Trip],
) -> tuple[float, dict[str, Wish]]:
    """The share of their play that things keep, and each wish as it is granted.

    The way of each trip is kept free. On a crowded table things get less play,
    and are placed in other orders.
    """
    plans, failure = list[tuple[float, int, float, _Plan]](), None
    for scale, order in product(_PLAY_SCALES, _ORDERS):
        plan = _Plan(members_at(scale), lanes, trips)
        try:
            plan.fill(order)
        except StagingError as error:
            failure = error
            continue
        plans.append((plan.faults_m + _PER_LOST_PLAY * (1 - scale), len(plans), scale, plan))
        if plan.faults_m < _SLIGHT_M:
            break
    if failure and not plans:
        raise failure
    *_, scale, plan = min(plans)
    return scale, {name: member.wish for name, member in plan.placed.items()}


_ORDERS: tuple[Callable[[Member], tuple[float, ...]], ...] = (
    lambda each: (0,) if each.wish.at_m else (1, -each.reach_m, -each.area_m2),
    lambda each: (1,) if each.wish.at_m else (0, -each.reach_m, -each.area_m2),
    lambda each: (-each.area_m2,),
)
"""Those that act first, as they wished; bystanders first, into the corners; the largest first."""


class _Plan:
    """`faults_m` adds up how far things are out of view or reach, in the way, or within a doll's reach."""

    def __init__(self, members: Mapping[str, Member], lanes: Sequence[Lane], trips: Sequence[Trip]) -> None:
        self._members, self._lanes, self._trips = members, lanes, trips
        self.placed = {name: member for name, member in members.items() if member.wish.firm}
        self.faults_m = 0.0

    def fill(self, order: Callable[[Member], tuple[float, ...]]) -> None:
        members = {name: member for name, member in self._members.items() if name not in self.placed}
        for name in sorted(members, key=lambda name: order(members[name])):
            ways = [members[name], *members[name].turned()]
            cost, faults_m, member = min((self._best(name, way) for way in ways), key=lambda each: each[0])
            if cost == np.inf:
                raise StagingError(f"There is no room on the table for {name}. Leave out something large.")
            self.placed[name], self.faults_m = member, self.faults_m + faults_m

    def _best(self, name: str, member: Member) -> tuple[float, float, Member]:
        """Its cost, its faults, and the member at that point."""
        wish, patches_m = member.wish, _GRID_M[:, None] + member.patch_m
        inside_m = np.minimum(patches_m[:, 0] - _TABLE_M[0], _TABLE_M[1] - patches_m[:, 1]).min(axis=1)
        is_free, nearest_m = inside_m >= _INSIDE_M, np.full(len(_GRID_M), _ELBOW_ROOM_M)
        middles_m = patches_m.mean(axis=1)
        faults_m = np.maximum(abs(middles_m[:, 1]) + _VIEW_PER_X * middles_m[:, 0] - _VIEW_M, 0)
        for other_name, other in self.placed.items():
            if other.wish.on:
                continue
            others_m = other.patch_m + other.wish.at_m
            gaps_m = _gaps_m(patches_m, others_m)
            is_free &= gaps_m >= _room_m(member, other)
            nearest_m = np.minimum(nearest_m, gaps_m)
            for trip in (each for each in self._trips if {*each.ends} == {name, other_name}):
                faults_m += np.maximum(trip.least_m - gaps_m, 0)
            if other.reach_m and member.risky:
                apart_m = _gaps_m(patches_m, _origins_m(other) + other.wish.at_m)
                faults_m += _IN_REACH * np.maximum(other.reach_m - apart_m, 0)
            if member.reach_m and other.risky:
                apart_m = _gaps_m(_GRID_M[:, None] + _origins_m(member), others_m)
                faults_m += _IN_REACH * np.maximum(member.reach_m - apart_m, 0)
        for lane in (each for each in [*self._lanes, *self._ways(member)] if name not in each.users):
            faults_m += np.maximum(-_gaps_m(patches_m, lane.corners_m), 0)
            if member.reach_m and not wish.at_m:
                apart_m = _gaps_m(_GRID_M[:, None] + _origins_m(member), lane.corners_m)
                faults_m += np.maximum(member.reach_m - apart_m, 0)
        if wish.at_m:
            radii_m = np.linalg.norm(_GRID_M, axis=1)
            faults_m += _OUT_OF_REACH * abs(radii_m - radii_m.clip(*_ARM_M))
            costs = np.linalg.norm(_GRID_M - wish.at_m, axis=1)
            faults_m += np.maximum(costs - _STRAY_M, 0)
        else:  # In the middle, what is tall hides things from the camera, or is in the forearm's way.
            centrality = 1 - abs(middles_m[:, 1]) / TABLE_Y_M[1]
            costs = _PER_SCREENING * member.height_m * centrality - nearest_m
        costs = np.where(is_free, costs + _PER_FAULT * faults_m, np.inf).round(6)
        x_m, y_m = _GRID_M[best := costs.argmin()].round(3).tolist()
        return costs[best], faults_m[best], replace(member, wish=replace(wish, at_m=(x_m, y_m)))

    def _ways(self, member: Member) -> Iterator[Lane]:
        """Bystanders keep off them, and tall ones out from between them and the camera."""
        shadow_m = np.array([_SHADOW_PER_HEIGHT * member.height_m, 0])
        for trip in () if member.wish.at_m else self._trips:
            ends = [self.placed.get(name) or self._members.get(name) for name in trip.ends]
            if len(ends_m := np.array([end.wish.at_m for end in ends if end and end.wish.at_m])):
                yield Lane(np.array([ends_m.min(axis=0) - _WAY_M, ends_m.max(axis=0) + _WAY_M + shadow_m]))


def _room_m(first: Member, second: Member) -> float:
    """The hand that works at one passes over another that is flat."""
    pairs = (first, second), (second, first)
    return max(own.wish.room_m / (1 if other.height_m > FLAT_M else 2) for own, other in pairs)


def _origins_m(member: Member) -> np.ndarray:
    return np.outer((-1, 1), member.wish.play_m)


def _gaps_m(patches_m: np.ndarray, other_m: np.ndarray) -> np.ndarray:
    """(N,) from each of (N, 2, 2) rectangles to another. Negative where they overlap."""
    apart_m = np.maximum(patches_m[:, 0] - other_m[1], other_m[0] - patches_m[:, 1])
    return np.linalg.norm(np.maximum(apart_m, 0), axis=1) + np.minimum(apart_m.max(axis=1), 0)
