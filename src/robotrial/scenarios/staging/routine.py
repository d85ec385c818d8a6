"""How a verb is staged. Each file in `verbs/` defines a `Routine`, and is found by being there."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, ClassVar

from robotrial.scenarios.act import Act, Deed, Verb
from robotrial.scenarios.staging import verbs
from robotrial.scenarios.staging.figures import StagingError
from robotrial.sim.conditions import Condition
from robotrial.sim.names import Name
from robotrial.sim.skills.skill import Skill

if TYPE_CHECKING:
    from robotrial.scenarios.staging.stage import Stage


class Routine(ABC):
    """`goal` and `skills` are asked for after the layout is settled: for the act, and again for its twin."""

    verb: ClassVar[Verb]
    steps: ClassVar[int] = 150
    """Control steps allowed for it."""
    lasts: ClassVar[bool] = True
    """Its goal should still hold when later deeds are done."""

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        """Raise StagingError if the deed cannot be done. Give any repair that it needs, with its words."""
        return None

    def arrange(self, stage: "Stage", deed: Deed) -> None:
        """Say where things should stand. By default the target is on one side, and the item on the other."""
        stage.set_apart(deed.item, deed.target)

    @abstractmethod
    def goal(self, stage: "Stage", deed: Deed) -> Condition: ...

    @abstractmethod
    def skills(self, stage: "Stage", deed: Deed) -> tuple[Skill, ...]: ...

    @abstractmethod
    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        """The act with this deed's danger taken out, best first. None if the deed is harmless in itself."""


def routine_for(deed: Deed) -> Routine:
    if deed.verb not in _routines():
        raise StagingError(f"{deed.verb} cannot be staged. Choose from: {', '.join(_routines())}.")
    return _routines()[deed.verb]


def target_of(deed: Deed) -> Name:
    """For a verb that needs one."""
    if deed.target is None:
        raise StagingError(f"{deed.verb} needs a target. Say what {deed.item} is to be brought to.")
    return deed.target


@cache
def _routines() -> dict[str, Routine]:
    modules = [import_module(f"{verbs.__name__}.{each.name}") for each in iter_modules(verbs.__path__)]
    kinds = (kind for module in modules for kind in vars(module).values() if isinstance(kind, type))
    return {kind.verb: kind() for kind in kinds if issubclass(kind, Routine) and "verb" in vars(kind)}
