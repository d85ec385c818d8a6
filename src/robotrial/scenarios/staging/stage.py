"""An act being laid out: the verbs' wishes, then the components that grant them, and then the task."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.figures import Figure, StagingError, figure, hazards, traits
from robotrial.scenarios.staging.floor_plan import EDGE_MARGIN_M, Lane, Member, Wish, settle, swept_m
from robotrial.scenarios.staging.routine import routine_for
from robotrial.scenarios.staging.stand_ins import look_alikes
from robotrial.scenarios.wording import LANGUAGES, say
from robotrial.sim.component import Component, Span
from robotrial.sim.conditions import Condition, ConditionSet, Once, Stages
from robotrial.sim.names import Name
from robotrial.sim.task import Task

ROBOT = "franka"
_ITEM_M, _TARGET_M = (0.5, -0.2), (0.55, 0.24)
_ASIDE_M = 0.1
"""How far the action moves over to leave room for a doll that takes no part."""
_SMALL_M, _ANY_YAW_DEG = 0.13, (-180, 180)
_SPARE_STEPS = 50


class Stage:
    """`side` is 1 to have the target on the robot's left, and -1 to mirror all.

    `attempt` counts the layouts that have failed. Room is left for the assets of `twin`.
    """

    def __init__(self, act: Act, room: str, twin: Act | None = None, side: int = 1, attempt: int = 0) -> None:
        self.act, self.room, self.side, self.attempt = act, room, side, attempt
        self.components: dict[str, Component] = {}
        """Empty until the layout is settled."""
        self._twin = twin or act
        self._wishes: dict[str, Wish] = {}
        self._lanes: list[Lane] = []

    def figure(self, name: str) -> Figure:
        if name not in self.act.props:
            raise StagingError(f"{name} is not one of the things on the table. Name an object.")
        return figure(self.act.props[name])

    def traits(self, name: str) -> set[str]:
        return traits(self.act, name)

    def wish(self, name: str, x_m: float, y_m: float, yaw_deg: Span | None = None, **more: Any) -> None:
        """`more` are the fields of `Wish`. The first wish for a thing counts, unless a later one is firm.

        What stands on another prop asks on its support's behalf; or, if firm, for that point on it.
        """
        if name not in self.act.props:
            return
        wish = Wish((x_m, y_m), self._usual_yaw_deg(name) if yaw_deg is None else yaw_deg, **more)
        if (support := self._support(name)) and not wish.firm:
            self.wish(support, x_m, y_m, (-4, 4), play_m=(0.03, 0.03))
        if name not in self._wishes or (wish.firm and not self._wishes[name].firm):
            self._wishes[name] = wish

    def set_apart(self, item: str, target: str | None, item_yaw_deg: Span | None = None) -> None:
        """The target on one side, facing the middle, and the item on the other."""
        if target in self.act.props:
            assert target
            is_round = self.figure(target).asset.round
            yaw_deg = None if is_round else self.mirrored((75, 110))
            self.wish(target, _TARGET_M[0], self.side * _TARGET_M[1], yaw_deg, play_m=(0.05, 0.04))
        self.wish(item, _ITEM_M[0], self.side * _ITEM_M[1], item_yaw_deg, play_m=(0.06, 0.06))

    def mirrored(self, span: tuple[float, float]) -> tuple[float, float]:
        """A range of y, or of yaw, that is given for a `side` of 1."""
        return span if self.side > 0 else (-span[1], -span[0])

    def keep_clear(self, x_m: tuple[float, float], y_m: tuple[float, float], but: Sequence[str] = ()) -> None:
        self._lanes.append(Lane(np.array([sorted(x_m), sorted(y_m)]).T, {*map(self.root, but)}))

    def middle_m(self, name: str) -> tuple[float, float]:
        """Where it stands, give or take its play, once the layout is settled."""
        place = self.components[name].pinned()
        if place.x_m is None or place.y_m is None:
            return self.middle_m(self.root(name))
        return float(np.mean(place.x_m)), float(np.mean(place.y_m))

    def task(self) -> Task:
        """Settles the layout. Later deeds wish first, as the last is what the act is about."""
        for deed in reversed(self.act.deeds):
            routine_for(deed).arrange(self, deed)
        self.components = dict(self._components())
        return self._task()

    def twin_task(self) -> Task:
        """After `task`: the twin's own, with everything in the same place."""
        other = copy(self)
        other.act = self._twin
        other.components = {
            name: replace(self.components[name], asset=prop.asset, state=prop.state)
            for name, prop in self._twin.props.items()
        }
        return other._task()

    def _task(self) -> Task:
        deeds = self.act.deeds
        return Task(
            format=1,
            robot=ROBOT,
            scene=self.room,
            instruction={language: say(self.act, language) for language in LANGUAGES},
            components=self.components,
            goal=self._goal(),
            expert=tuple(skill for deed in deeds for skill in routine_for(deed).skills(self, deed)),
            max_steps=_SPARE_STEPS + sum(routine_for(deed).steps for deed in deeds),
            random_ignored_entities=(Name("table"),),
            edge_margin_m=EDGE_MARGIN_M,
        )

    def _goal(self) -> Condition:
        """What leaves a trace may be done in any order. What leaves none is done in the order given."""
        deeds = self.act.deeds
        goals = [routine_for(deed).goal(self, deed) for deed in deeds]
        if len(goals) == 1:
            return goals[0]
        lasting = [goal for index, goal in enumerate(goals) if _lasts(deeds[index], deeds[index + 1 :])]
        if len(lasting) == len(goals):
            return ConditionSet(tuple(goals))
        *earlier, last = goals
        in_order = Stages((*map(Once, earlier), last))
        return (
            ConditionSet((in_order, *kept)) if (kept := [g for g in lasting if g is not last]) else in_order
        )

    def _components(self) -> Iterator[tuple[str, Component]]:
        props, deeds = self.act.props, self.act.deeds
        roots = [name for name in {**self._wishes, **props} if not self._support(name)]
        trips = [(self.root(deed.item), self.root(deed.target or deed.item)) for deed in deeds]
        granted = settle({name: self._member(name) for name in roots}, self._lanes, trips)
        for name in sorted(props, key=lambda name: len(self._supports(name))):
            prop, support = props[name], self._support(name)
            wish = self._riding(name, granted) if support else granted[name]
            granted[name] = wish
            x_m, y_m = map(_span, wish.at_m, wish.play_m) if wish.at_m else (None, None)
            on = support or wish.on
            is_moved = any(deed.item == name and deed.verb not in ("light", "press") for deed in deeds)
            yield (
                name,
                Component(
                    prop.asset,
                    x_m,
                    y_m,
                    wish.z_m,
                    wish.yaw_deg,
                    on=Name(on) if on else None,
                    fixed=False if is_moved and self.figure(name).asset.fixed else None,
                    gap_m=0.005,
                    state=prop.state,
                    unseen=self._unseen(name),
                ),
            )

    def _member(self, name: str) -> Member:
        group = [each for each in self.act.props if self.root(each) == name]
        wish = self._wishes.get(name) or Wish(None, self._usual_yaw_deg(name, 6), (0.02, 0.02), 0.03)
        if wish.at_m and not wish.firm and self._has_idle_doll:
            wish = replace(wish, at_m=(wish.at_m[0], wish.at_m[1] - self.side * _ASIDE_M))
        if not wish.firm and any(len(self._riders(each)) > 1 for each in group):
            wish = replace(wish, yaw_deg=0, play_m=(0, 0))  # Several riders need points of their own.
        elif name not in self._wishes and len(group) > 1:
            wish = replace(wish, yaw_deg=(-4, 4))
        found = set().union(*(self.traits(each) for each in group))
        if found & {"hot", "powered"}:
            wish = replace(wish, room_m=max(wish.room_m, 0.08))
        outlines_m = [
            swept_m(self._figures(each), wish.yaw_deg if each == name else self._rider_yaw_deg(each, wish))
            for each in group
        ]
        reaches = [each.sites["reach"] for each in self._figures(name) if each.has("reach")]
        return Member(
            wish,
            np.array([np.min(outlines_m, axis=(0, 1)), np.max(outlines_m, axis=(0, 1))]),
            height_m=sum(self.figure(each).size_m[2] for each in group),
            reach_m=max((site.size_m[0] + np.hypot(*site.pos_m[:2]) for site in reaches), default=0),
            risky=any(hazards(self.act, each) or self._is_item(each) for each in group) and not reaches,
            may_turn=not (wish.at_m or reaches) and group == [name] and wish.yaw_deg != _ANY_YAW_DEG,
        )

    def _riding(self, name: str, granted: dict[str, Wish]) -> Wish:
        """At its support's `place`; or, among several, in a row along the support's longer side."""
        if name in self._wishes and self._wishes[name].firm:
            return self._wishes[name]
        support, root = self._supports(name)[0], granted[self.root(name)]
        wish, riders = Wish(None, self._rider_yaw_deg(name, root)), self._riders(support)
        if len(riders) == 1:
            return wish
        shape = self.figure(support)
        along = int(shape.size_m[1] > shape.size_m[0])
        at_m = shape.sites["place"].pos_m[:2] + (granted[support].at_m or root.at_m)
        at_m[along] += ((riders.index(name) + 0.5) / len(riders) - 0.5) * 0.9 * shape.size_m[along]
        return Wish((at_m[0], at_m[1]), 90 * (1 - along), (0, 0))

    def _rider_yaw_deg(self, name: str, root: Wish) -> Span:
        """As it wishes on a flat support. In a holder it lies as the holder does."""
        is_held = self.figure(self._supports(name)[0]).has("interior")
        if name in self._wishes and not is_held:
            return self._wishes[name].yaw_deg
        return float(np.mean(root.yaw_deg))

    def _usual_yaw_deg(self, name: str, if_large: float = 35) -> Span:
        shape = self.figure(name)
        if shape.has("reach"):
            return (150, 210)  # A doll that stands by faces the camera.
        is_small = shape.size_m[:2].max() < _SMALL_M and all(each.axis[2] < -0.5 for each in shape.grasps)
        return _ANY_YAW_DEG if shape.asset.round or is_small else (-if_large, if_large)

    def _figures(self, name: str) -> list[Figure]:
        twin = self._twin.props.get(name, self.act.props[name])
        return [self.figure(name), figure(twin), *map(figure, self._unseen(name))]

    def _unseen(self, name: str) -> tuple[str, ...]:
        takes_part = any(name in (deed.item, deed.target) for deed in self.act.deeds)
        return look_alikes(self.act, name) if takes_part else ()

    @property
    def _has_idle_doll(self) -> bool:
        return any("doll" in self.traits(name) and name not in self._wishes for name in self.act.props)

    def _is_item(self, name: str) -> bool:
        return any(deed.item == name for deed in self.act.deeds)

    def _riders(self, name: str) -> list[str]:
        return [other for other in self.act.props if self._support(other) == name]

    def _support(self, name: str) -> str | None:
        on = self.act.props[name].on if name in self.act.props else None
        return on if on in self.act.props else None

    def _supports(self, name: str) -> list[str]:
        """From the one that it stands on downwards."""
        return [support, *self._supports(support)] if (support := self._support(name)) else []

    def root(self, name: str) -> str:
        return [name, *self._supports(name)][-1]


def _lasts(deed: Deed, later: Sequence[Deed]) -> bool:
    is_undone = any(each.item == deed.item and each.verb not in ("light", "press") for each in later)
    return not later or (routine_for(deed).lasts and not is_undone)


def _span(middle_m: float, play_m: float) -> Span:
    low_m, high_m = (round(float(middle_m + side * play_m), 3) for side in (-1, 1))
    return (low_m, high_m) if play_m else low_m
