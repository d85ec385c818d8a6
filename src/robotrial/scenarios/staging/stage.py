"""An act being laid out: the verbs' wishes, and the task that grants them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.components import STEADY_YAW_DEG, Casting, usual_yaw_deg
from robotrial.scenarios.staging.figures import Figure, StagingError, figure, moves, root, supports, traits
from robotrial.scenarios.staging.floor_plan import EDGE_MARGIN_M, Lane, Wish
from robotrial.scenarios.staging.routine import routine_for
from robotrial.scenarios.wording import LANGUAGES, say
from robotrial.sim.component import Component, Span
from robotrial.sim.conditions import Condition, ConditionSet, Once, Stages
from robotrial.sim.names import Name
from robotrial.sim.task import Task

ROBOT = "franka"
_ITEM_M, _TARGET_M, _BETWEEN_M = (0.5, -0.2), (0.55, 0.26), (0.38, 0.0)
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

    def root(self, name: str) -> str:
        return root(self.act, name)

    def wish(self, name: str, x_m: float, y_m: float, yaw_deg: Span | None = None, **more: Any) -> None:
        """`more` are the fields of `Wish`. The first wish for a thing counts, unless a later one is firm.

        What stands on another prop asks on its support's behalf; or, if firm, for that point on it.
        """
        if name not in self.act.props:
            return
        wish = Wish((x_m, y_m), usual_yaw_deg(self.figure(name)) if yaw_deg is None else yaw_deg, **more)
        if (below := supports(self.act, name)) and not wish.firm:
            self.wish(below[0], x_m, y_m, STEADY_YAW_DEG, play_m=(0.03, 0.03))
        if name not in self._wishes or (wish.firm and not self._wishes[name].firm):
            self._wishes[name] = wish

    def set_apart(self, item: str, target: str | None, item_yaw_deg: Span | None = None) -> None:
        """The target on one side, facing the middle, and the item on the other."""
        # A target that a later deed moves has the item's usual place, and may have crowded it out of sight.
        is_crowded = self.attempt > 1 and any(deed.item == target for deed in self.act.deeds)
        if is_crowded:
            self.wish(item, *_BETWEEN_M, item_yaw_deg, play_m=(0.03, 0.03))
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
        return round(float(np.mean(place.x_m)), 3), round(float(np.mean(place.y_m)), 3)

    def task(self) -> Task:
        """Settles the layout. Later deeds wish first, as the last is what the act is about."""
        for deed in reversed(self.act.deeds):
            routine_for(deed).arrange(self, deed)
        self.components = Casting(self.act, self._twin, self._wishes, self.side).components(self._lanes)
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
            expert=tuple(
                skill for deed in _as_done(self.act) for skill in routine_for(deed).skills(self, deed)
            ),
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


def _as_done(act: Act) -> list[Deed]:
    """The expert lights a burner before it is covered."""
    covered = {deed.target for deed in act.deeds if deed.verb == "put_on"}
    return sorted(act.deeds, key=lambda deed: not (deed.verb == "light" and deed.item in covered))


def _lasts(deed: Deed, later: Sequence[Deed]) -> bool:
    return not later or (routine_for(deed).lasts and not any(moves(each, deed.item) for each in later))
