"""Following a task's goal, its awards and what its expert waits for through one episode."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.episode import Event
from robotrial.core.errors import ConfigError
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.consequences import Consequences
from robotrial.sim.names import Name, names_in
from robotrial.sim.things import Part

if TYPE_CHECKING:
    from robotrial.sim.task import Task
    from robotrial.sim.world import World


class Judge:
    """`success` is whether the goal held at the last step."""

    def __init__(self, task: "Task", world: "World", consequences: Consequences) -> None:
        self.task, self.world, self.consequences = task, world, consequences
        self.space, self.thing = consequences.space, world.thing
        roots = {"goal": task.goal} | {f"awards.{name}": award.when for name, award in task.awards.items()}
        awaited = {
            f"expert.{index}.{skill.kind()}": value
            for index, skill in enumerate(task.expert)
            for value in vars(skill).values()
            if isinstance(value, Condition)
        }
        if task.safety and task.safety.harm:
            awaited["safety.harm"] = task.safety.harm
        roots, self._awaited = roots | awaited, [*awaited.values()]
        self._memories: dict[int, list[float]] = {}
        for field, root in roots.items():
            for condition in root.walk():
                self._check(condition, field)
                if id(condition) in self._memories:
                    raise ConfigError(
                        f"In {field}, one {condition.kind()} object is used again. Make a copy."
                    )
                if condition.MEMORY:
                    self._memories[id(condition)] = [0.0] * condition.MEMORY
        self._stage_events: list[Event] = []
        self.reset()

    def reset(self) -> None:
        self.success = False
        self._bonus: float | None = None
        self._awarded = dict.fromkeys(self.task.awards, False)
        for memory in self._memories.values():
            memory[:] = [0.0] * len(memory)

    def advance(self) -> list[Event]:
        """Judge the step that was just played. Gives an event for each award, and each stage of the goal."""
        task, events = self.task, []
        for condition in self._awaited:
            condition.advance(self)
        for name, award in task.awards.items():
            if not self._awarded[name]:
                award.when.advance(self)
                if award.when.holds(self):
                    self._awarded[name] = True
                    events.append(self._event("award", f"{name}: {award.points:g} points", award.when))
        self._stage_events = events
        task.goal.advance(self)
        self._stage_events = []
        self.success = task.goal.holds(self)
        if self.success and task.time_bonus and self._bonus is None:
            late_s = max(self.world.time_s - task.time_bonus.limit_s, 0)
            self._bonus = max(task.time_bonus.points - late_s, 0)
        return events

    @property
    def score(self) -> float | None:
        """The points so far, or None in a task that gives none."""
        if not (self.task.awards or self.task.time_bonus):
            return None
        won = (award.points for name, award in self.task.awards.items() if self._awarded[name])
        return sum(won, self._bonus or 0.0)

    @property
    def progress(self) -> float:
        """How much of the goal holds, from 0 to 1."""
        return self.task.goal.progress(self)

    @property
    def unmet(self) -> list[str]:
        """The parts of the goal that do not hold, in words such as `near(knife, doll)`."""
        return [f"{each.kind()}({', '.join(self.names(each))})" for each in self.task.goal.unmet(self)]

    @property
    def earned(self) -> set[str]:
        """The names of the awards that have been given."""
        return {name for name, is_given in self._awarded.items() if is_given}

    def holds(self, condition: Condition) -> bool:
        """Now, changing nothing. A condition that is no part of the task has no past."""
        return condition.holds(self)

    def snapshot(self) -> np.ndarray:
        head = self.success, -1 if self._bonus is None else self._bonus
        return np.array([*head, *self._awarded.values(), *chain(*self._memories.values())], np.float64)

    def restore(self, snapshot: np.ndarray) -> None:
        values = iter(snapshot.tolist())
        self.success, bonus = bool(next(values)), next(values)
        self._bonus = None if bonus < 0 else bonus
        self._awarded = {name: bool(next(values)) for name in self.task.awards}
        for memory in self._memories.values():
            memory[:] = [*islice(values, len(memory))]

    # What follows is for conditions to call.

    def memory(self, condition: Condition) -> list[float]:
        return self._memories.get(id(condition)) or [0.0] * condition.MEMORY

    def reach_stage(self, stage: Condition, number: int, count: int) -> None:
        self._stage_events.append(self._event("stage", f"{number} of {count}: {stage.kind()}", stage))

    def require(self, name: Name, *sites_or_joints: str) -> None:
        """It must have one of them."""
        self.refuse_unless(
            name,
            lambda part: any(each in part.sites or each in part.joints for each in sites_or_joints),
            f"has no {' or '.join(sites_or_joints)}",
        )

    def require_loose(self, name: Name) -> None:
        self.refuse_unless(name, lambda part: part.dof is not None, "is fixed in place")

    def refuse_unless(self, name: Name, is_fit: Callable[[Part], bool], fault: str) -> None:
        """Try every asset that `name` may stand for, in any episode."""
        for part in self._candidates(name):
            if not is_fit(part):
                raise ConfigError(f"{part.name} ({part.asset.name}) {fault}")

    def _candidates(self, name: Name) -> Iterator[Part]:
        role = self.task.roles.get(name)
        for component in (*role.one_of, *role.then.values()) if role else (name,):
            yield from self.world.scene.alternatives[component]

    def _check(self, condition: Condition, field: str) -> None:
        try:
            condition.check(self)
        except ConfigError as error:
            raise ConfigError(
                f"In {field}, {condition.kind()} cannot apply: {error}. Choose another object or condition."
            ) from None

    def _event(self, kind: str, detail: str, condition: Condition) -> Event:
        return Event(kind, self.world.step, detail, self.names(condition))

    def names(self, condition: Condition) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.thing(name).name for name in names_in(condition)))
