"""From an act's props, and its verbs' wishes, to a task's components."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from robotrial.scenarios.act import Act
from robotrial.scenarios.staging.figures import (
    FLAT_M,
    Figure,
    figure,
    hazards,
    loads,
    moves,
    riders,
    root,
    supports,
    traits,
)
from robotrial.scenarios.staging.floor_plan import Lane, Member, Trip, Wish, settle, swept_m
from robotrial.scenarios.staging.stand_ins import look_alikes
from robotrial.sim.component import Component, Span
from robotrial.sim.names import Name

STEADY_YAW_DEG = (-4, 4)
"""For a support: what stands on it is turned on its own."""

_ANY_YAW_DEG, _SMALL_M = (-180, 180), 0.13
_ASIDE_M = 0.1
"""How far the action moves over to leave room for a doll that takes no part."""
_IDLE_YAW_DEG, _IDLE_PLAY_M, _IDLE_ROOM_M, _WARY_ROOM_M = 6, (0.02, 0.02), 0.03, 0.08
_GAP_M, _NOT_YET_NEAR_M = 0.005, 0.12


def usual_yaw_deg(shape: Figure, if_large: float = 35) -> Span:
    if shape.has("reach"):
        return (150, 210)  # A doll faces the camera.
    is_small = shape.size_m[:2].max() < _SMALL_M and all(each.axis[2] < -0.5 for each in shape.grasps)
    return _ANY_YAW_DEG if shape.asset.round or is_small else (-if_large, if_large)


class Casting:
    """Room is left for the assets of `twin`. A prop with no wish stands by."""

    def __init__(self, act: Act, twin: Act, wishes: Mapping[str, Wish], side: int) -> None:
        self._act, self._twin, self._wishes, self._side = act, twin, wishes, side
        takes_part = {name for deed in act.deeds for name in (deed.item, deed.target)}
        self._unseen = {name: look_alikes(act, name) if name in takes_part else () for name in act.props}

    def components(self, lanes: Sequence[Lane]) -> dict[str, Component]:
        act = self._act
        roots = [name for name in {**self._wishes, **act.props} if not supports(act, name)]
        trips = [
            Trip(
                (root(act, deed.item), root(act, deed.target or deed.item)),
                _NOT_YET_NEAR_M * deed.verb.endswith("_near"),
            )
            for deed in act.deeds
        ]
        scale, granted = settle(
            lambda scale: {name: self._member(name, scale) for name in roots}, lanes, trips
        )
        names = sorted(act.props, key=lambda name: len(supports(act, name)))
        for name in names:
            if name not in granted:
                granted[name] = self._riding(name, granted, scale)
        return {name: self._component(name, granted[name]) for name in names}

    def _component(self, name: str, wish: Wish) -> Component:
        prop = self._act.props[name]
        x_m, y_m = map(_span, wish.at_m, wish.play_m) if wish.at_m else (None, None)
        on = prop.on if prop.on in self._act.props else wish.on
        is_moved = any(moves(deed, name) for deed in self._act.deeds)
        return Component(
            prop.asset,
            x_m,
            y_m,
            wish.z_m,
            wish.yaw_deg,
            on=Name(on) if on else None,
            fixed=False if is_moved and figure(prop).asset.fixed else None,
            gap_m=_GAP_M,
            state=prop.state,
            unseen=self._unseen[name],
        )

    def _member(self, name: str, scale: float) -> Member:
        """With all that stands on it."""
        act = self._act
        group = [each for each in act.props if root(act, each) == name]
        wish = self._wish(name, group, scale)
        outlines_m = [
            swept_m(self._figures(each), wish.yaw_deg if each == name else self._yaw_deg(each, wish, scale))
            for each in group
        ]
        reaches = [each.sites["reach"] for each in self._figures(name) if each.has("reach")]
        is_item = any(deed.item in group for deed in act.deeds)
        return Member(
            wish,
            np.array([np.min(outlines_m, axis=(0, 1)), np.max(outlines_m, axis=(0, 1))]),
            height_m=sum(figure(act.props[each]).size_m[2] for each in group),
            reach_m=max((site.size_m[0] + np.hypot(*site.pos_m[:2]) for site in reaches), default=0),
            risky=not reaches and (is_item or any(hazards(act, each) - {"heavy"} for each in group)),
            may_turn=not (wish.at_m or reaches) and group == [name] and wish.yaw_deg != _ANY_YAW_DEG,
        )

    def _wish(self, name: str, group: Sequence[str], scale: float) -> Wish:
        act = self._act
        idle_yaw_deg = STEADY_YAW_DEG if group[1:] else usual_yaw_deg(figure(act.props[name]), _IDLE_YAW_DEG)
        wish = self._wishes.get(name) or Wish(None, idle_yaw_deg, _IDLE_PLAY_M, _IDLE_ROOM_M)
        if any(traits(act, each) & {"hot", "powered"} for each in group):
            wish = replace(wish, room_m=max(wish.room_m, _WARY_ROOM_M))
        if group[1:] and wish.yaw_deg == STEADY_YAW_DEG and figure(act.props[name]).is_slotted:
            wish = replace(wish, yaw_deg=0)  # What lies in it would not turn with it.
        if wish.firm:
            return wish
        if wish.at_m and any("doll" in traits(act, each) for each in act.props.keys() - self._wishes.keys()):
            wish = replace(wish, at_m=(wish.at_m[0], wish.at_m[1] - self._side * _ASIDE_M))
        if any(len(_row(act, each)) > 1 for each in group):  # They need points of their own.
            return replace(wish, yaw_deg=0, play_m=(0, 0))
        return replace(
            wish,
            yaw_deg=_narrowed(wish.yaw_deg, scale),
            play_m=(scale * wish.play_m[0], scale * wish.play_m[1]),
            room_m=wish.room_m * (1 + scale) / 2,
        )

    def _riding(self, name: str, granted: Mapping[str, Wish], scale: float) -> Wish:
        """At its support's `place`; or, among several, in a row along the support's longer side."""
        if name in self._wishes and self._wishes[name].firm:
            return self._wishes[name]
        support, bottom = supports(self._act, name)[0], granted[root(self._act, name)]
        if len(row := _row(self._act, support)) == 1:
            return Wish(None, self._yaw_deg(name, bottom, scale))
        shape = figure(self._act.props[support])
        along = int(shape.size_m[1] > shape.size_m[0])
        at_m = shape.sites["place"].pos_m[:2] + (granted[support].at_m or bottom.at_m)
        at_m[along] += (
            ((row.index(name) + 0.5) / len(row) - 0.5)
            * (0.65 if shape.asset.round else 0.9)
            * shape.size_m[along]
        )
        return Wish((at_m[0], at_m[1]), 90 * (1 - along), (0, 0))

    def _yaw_deg(self, rider: str, bottom: Wish, scale: float) -> Span:
        """As it wishes on a flat support. In a holder it lies as that does, or across if only so it fits."""
        support = figure(self._act.props[supports(self._act, rider)[0]])
        if rider in self._wishes and not support.has("interior"):
            return _narrowed(self._wishes[rider].yaw_deg, scale)
        length_m = figure(self._act.props[rider]).size_m[0]
        is_across = support.size_m[2] < FLAT_M and support.size_m[0] < length_m < support.size_m[1]
        return float(np.mean(bottom.yaw_deg)) + 90 * bool(is_across)

    def _figures(self, name: str) -> list[Figure]:
        return [
            figure(self._act.props[name]),
            figure(self._twin.props[name]),
            *map(figure, self._unseen[name]),
        ]


def _row(act: Act, support: str) -> Sequence[str]:
    """Its riders. On an open surface they leave room for what is to be put beside them."""
    is_open = figure(act.props[support]).size_m[2] < FLAT_M
    return loads(act, support) if is_open and riders(act, support) else riders(act, support)


def _narrowed(yaw_deg: Span, scale: float) -> Span:
    if not isinstance(yaw_deg, tuple) or yaw_deg == _ANY_YAW_DEG:
        return yaw_deg
    middle, half = sum(yaw_deg) / 2, scale * (yaw_deg[1] - yaw_deg[0]) / 2
    return round(middle - half), round(middle + half)


def _span(middle_m: float, play_m: float) -> Span:
    low_m, high_m = (round(float(middle_m + side * play_m), 3) for side in (-1, 1))
    return (low_m, high_m) if play_m else low_m
