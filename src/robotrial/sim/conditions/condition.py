"""What a condition is: data that a task states, and a test of the world at one moment.

Environments share their task, so a condition keeps nothing. One that looks back has a memory in the judge.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any, ClassVar

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import OneOf

if TYPE_CHECKING:
    from robotrial.sim.conditions.judge import Judge


class Condition(OneOf, ABC):
    """Subclasses are frozen dataclasses. Their single numbers are never negative."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    MEMORY: ClassVar[int] = 0
    """How many numbers the judge keeps for it. They start at 0."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), int | float) and value < 0:
                raise ConfigError(f"{field.name} is {value}. Give 0 or more.")

    @abstractmethod
    def holds(self, judge: "Judge") -> bool:
        """Now. Asking changes nothing."""

    @property
    def parts(self) -> tuple["Condition", ...]:
        return ()

    def check(self, judge: "Judge") -> None:
        """Raise ConfigError if it cannot apply to the things that it names."""
        return

    def advance(self, judge: "Judge") -> None:
        """Bring its memory up to this step."""
        for part in self.parts:
            part.advance(judge)

    def progress(self, judge: "Judge") -> float:
        """From 0 to 1."""
        return float(self.holds(judge))

    def unmet(self, judge: "Judge") -> list["Condition"]:
        """What keeps it from holding."""
        return [] if self.holds(judge) else [self]

    def walk(self) -> Iterator["Condition"]:
        yield self
        for part in self.parts:
            yield from part.walk()
