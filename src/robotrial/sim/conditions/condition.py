"""What a condition is: data that a task states, and a test of the world at one moment."""

from abc import ABC, abstractmethod
from typing import Any

from robotrial.core.typed_yaml import OneOf


class Condition(OneOf, ABC):
    """Subclasses are frozen dataclasses."""

    @abstractmethod
    def holds(self, judge: Any) -> bool: ...
