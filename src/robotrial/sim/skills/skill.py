"""What a skill is: data that a task states, and a closed loop that carries it out."""

from abc import ABC, abstractmethod
from typing import Any

from robotrial.core.typed_yaml import OneOf


class Skill(OneOf, ABC):
    """Subclasses are frozen dataclasses."""

    @abstractmethod
    def run(self, performer: Any) -> Any: ...
