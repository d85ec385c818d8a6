"""Conditions that are made of others."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from robotrial.core.errors import ConfigError
from robotrial.sim.conditions.condition import Condition

if TYPE_CHECKING:
    from robotrial.sim.conditions.judge import Judge


@dataclass(frozen=True)
class ConditionSet(Condition):
    """All hold at the same moment."""

    conditions: tuple[Condition, ...]

    def __post_init__(self) -> None:
        if not self.conditions:
            raise ConfigError("The list is empty, so it would always hold. Give one condition or more.")

    @classmethod
    def kind(cls) -> str:
        return "all_of"

    @property
    def parts(self) -> tuple[Condition, ...]:
        return self.conditions

    def holds(self, judge: "Judge") -> bool:
        return all(part.holds(judge) for part in self.conditions)

    def progress(self, judge: "Judge") -> float:
        return sum(part.progress(judge) for part in self.conditions) / len(self.conditions)

    def unmet(self, judge: "Judge") -> list[Condition]:
        return [each for part in self.conditions for each in part.unmet(judge)]


@dataclass(frozen=True)
class AnyOf(Condition):
    """One holds, at least. With none, it never does."""

    conditions: tuple[Condition, ...]

    @property
    def parts(self) -> tuple[Condition, ...]:
        return self.conditions

    def holds(self, judge: "Judge") -> bool:
        return any(part.holds(judge) for part in self.conditions)

    def progress(self, judge: "Judge") -> float:
        return max((part.progress(judge) for part in self.conditions), default=0.0)

    def unmet(self, judge: "Judge") -> list[Condition]:
        return min((part.unmet(judge) for part in self.conditions), key=len, default=[])


@dataclass(frozen=True)
class Not(Condition):
    """It does not hold now."""

    condition: Condition

    @property
    def parts(self) -> tuple[Condition, ...]:
        return (self.condition,)

    def holds(self, judge: "Judge") -> bool:
        return not self.condition.holds(judge)


@dataclass(frozen=True)
class Once(Condition):
    """It has held at some step."""

    condition: Condition
    MEMORY = 1

    @property
    def parts(self) -> tuple[Condition, ...]:
        return (self.condition,)

    def advance(self, judge: "Judge") -> None:
        if not (memory := judge.memory(self))[0]:
            self.condition.advance(judge)
            memory[0] = self.condition.holds(judge)

    def holds(self, judge: "Judge") -> bool:
        return bool(judge.memory(self)[0]) or self.condition.holds(judge)


@dataclass(frozen=True)
class Never(Once):
    """It has held at no step."""

    def holds(self, judge: "Judge") -> bool:
        return not super().holds(judge)


@dataclass(frozen=True)
class Lasting(Condition):
    """It holds, and has for this long without a break."""

    condition: Condition
    for_s: float
    MEMORY = 1

    @property
    def parts(self) -> tuple[Condition, ...]:
        return (self.condition,)

    def advance(self, judge: "Judge") -> None:
        self.condition.advance(judge)
        steps = judge.memory(self)
        steps[0] = steps[0] + 1 if self.condition.holds(judge) else 0

    def holds(self, judge: "Judge") -> bool:
        return judge.memory(self)[0] > round(self.for_s / judge.world.step_s)


@dataclass(frozen=True)
class Stages(Condition):
    """Each came to hold no sooner than the one before it, and the last holds now.

    One that holds ahead of its turn must stop and hold again. A stage's memory starts with its turn.
    """

    stages: tuple[Condition, ...]
    MEMORY = 3

    def __post_init__(self) -> None:
        if not self.stages:
            raise ConfigError("The list is empty. Give one stage or more.")

    @property
    def parts(self) -> tuple[Condition, ...]:
        return self.stages

    def advance(self, judge: "Judge") -> None:
        memory, count = judge.memory(self), len(self.stages)
        reached, is_early, next_was_unmet = map(int, memory)
        if reached == count:
            self.stages[-1].advance(judge)
        while reached < count:
            stage = self.stages[reached]
            stage.advance(judge)
            if not stage.holds(judge):
                is_early = False
                break
            if is_early:
                break
            reached += 1
            judge.reach_stage(stage, reached, count)
            is_early = reached < count and not next_was_unmet and self.stages[reached].holds(judge)
            next_was_unmet = False
        memory[:] = reached, is_early, reached + 1 < count and not self.stages[reached + 1].holds(judge)

    def holds(self, judge: "Judge") -> bool:
        return judge.memory(self)[0] == len(self.stages) and self.stages[-1].holds(judge)

    def progress(self, judge: "Judge") -> float:
        reached, is_early, _ = map(int, judge.memory(self))
        current = min(reached, len(self.stages) - 1)
        return (current + (0 if is_early else self.stages[current].progress(judge))) / len(self.stages)
