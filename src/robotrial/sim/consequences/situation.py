"""All that the rules share in one episode, and what a rule is."""

from abc import ABC, abstractmethod
from itertools import chain
from math import dist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from robotrial.sim.component import State
from robotrial.sim.consequences.contents import Contents
from robotrial.sim.consequences.record import Record
from robotrial.sim.consequences.shapes import Point, bounds, bounds_at
from robotrial.sim.consequences.space import Space
from robotrial.sim.consequences.state import Party, Spill, ThingState, flatten, refill
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

MAX_SPILLS = 12
LEFT_AFTER_S = 0.25
_MOVED = 0.001
"""In metres and parts of a quaternion together: a millimetre, or a tenth of a degree."""


class Flow(NamedTuple):
    """What landed in or on `target` at this step."""

    source: Thing
    target: Thing
    contents: Contents

    @property
    def ml(self) -> float:
        return self.contents.total_ml


_NO_SPILL = np.array([*flatten(Spill())], np.float64)


class Situation:
    """At each step, `moved` are the things that did, and `left` those that have just come to lie untouched.

    `changed` says that something has moved or changed its state: without it, most rules have nothing to do.
    """

    def __init__(self, world: "World", space: Space) -> None:
        self.world, self.space, self.step_s = world, space, world.step_s
        components = world.layout.task.components
        self.states = [
            ThingState(
                slot,
                world.things[name],
                components[name].state if name in components else State(),
                world.model,
            )
            for slot, name in enumerate(world.scene.alternatives)
        ]
        self.of = {state.thing: state for state in self.states}
        self.loose = [state for state in self.states if not state.thing.fixed]
        self.objects = [state for state in self.states if state.name in components]
        self.floor = self.of[world.things["floor"]]
        arms = world.robot.all_arms
        self.arms = {
            arm: Party(slot, f"{name} arm", f"the {name} arm")
            if len(arms) > 1
            else Party(slot, "arm", "the arm")
            for slot, (name, arm) in enumerate(arms.items(), len(self.states))
        }
        self.record = Record(world, len(self.states) + len(arms))
        self.spills: list[Spill] = []
        self.flows: list[Flow] = []
        self.last_qvel: np.ndarray = world.data.qvel.copy()
        self.moved: list[ThingState] = []
        self.left: list[ThingState] = []
        self.changed = False
        self._qpos, self._present_count = world.data.qpos, len(world.present)
        self._tracked = [
            (state, slice(at, at + 7)) for state in self.loose if (at := state.thing.part.qpos) is not None
        ]

    def track(self) -> None:
        """Begin a step."""
        self.moved, self.left, self.flows, self.record.events = [], [], [], []
        qpos = self._qpos.tolist()
        for state, addresses in self._tracked:
            if dist(qpos[addresses], state.qpos) > _MOVED:
                state.move_to(qpos[addresses])
                self.moved.append(state)
            elif not state.is_left:
                state.stay(self.step_s)
                if state.still_s >= LEFT_AFTER_S and not self.space.is_handled(state.thing):
                    state.is_left = True
                    self.left.append(state)
        self.changed = bool(self.moved or self.left)
        if len(self.world.present) > self._present_count:
            self._present_count, self.changed = len(self.world.present), True
            for state in self.objects:
                if state.thing.fixed:
                    state.box = bounds(state.thing)

    def place_of(self, spill: Spill) -> Point:
        return self.states[spill.on].box.world(spill.local_m)

    def snapshot(self) -> np.ndarray:
        values = [len(self.spills), *chain(*map(flatten, (*self.states, *self.arms.values(), *self.spills)))]
        unused = np.tile(_NO_SPILL, MAX_SPILLS - len(self.spills))
        return np.concatenate([np.array(values, np.float64), unused, self.last_qvel, self.record.snapshot()])

    def restore(self, snapshot: np.ndarray) -> None:
        values, spills = iter(snapshot.tolist()), [Spill() for _ in range(MAX_SPILLS)]
        self.spills = spills[: int(next(values))]
        for each in (*self.states, *self.arms.values(), *spills):
            refill(each, values)
        for state in self.loose:
            state.box = bounds_at(state.thing.part, state.qpos)
        self.last_qvel, record = np.split(np.array([*values]), [len(self.last_qvel)])
        self.record.restore(record)


class Rule(ABC):
    """One rule of the world. It is made for each episode, and keeps all of its memory in the situation."""

    def __init__(self, situation: Situation) -> None:
        self.now, self.space, self.record = situation, situation.space, situation.record

    @abstractmethod
    def choose(self) -> bool:
        """Pick out the things that it could ever apply to from now on. False if there are none."""

    @abstractmethod
    def advance(self) -> None: ...
