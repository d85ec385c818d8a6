"""What must hold all through a job. A limit is stated once: `room_m` both judges it and plans by it.

One with an `item` is about that thing, wherever it is. One without is about the arm and whatever it holds.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import acos, inf, radians
from typing import TYPE_CHECKING

from robotrial.core.episode import Event
from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import OneOf
from robotrial.sim.names import Name
from robotrial.sim.skills.dots import Moment
from robotrial.sim.skills.zones import Around, HigherThan, Outside, Over, Zone

if TYPE_CHECKING:
    from robotrial.sim.world import World

MAX_DISTANCE_M = 1
_METRES_PER_RAD = 0.3
"""Makes a tilt comparable with a clearance: a route then keeps some 6 degrees in hand."""


class Limit(OneOf, ABC):
    """Subclasses are frozen dataclasses."""

    item: Name | None

    @abstractmethod
    def room_m(self, moment: Moment) -> float:
        """How far it is from being broken: negative if it is."""

    @abstractmethod
    def breach(self, world: "World") -> str:
        """What has happened when it is broken, in words."""

    def is_broken_by(self, event: Event) -> bool:
        return False


class ZoneLimit(Limit):
    """Its room is a true distance, from a zone that is forbidden."""

    @property
    @abstractmethod
    def zone(self) -> Zone: ...

    def room_m(self, moment: Moment) -> float:
        return moment.gap_m(self.zone, moment.world.thing(self.item) if self.item else None)

    def _mover(self, world: "World") -> str:
        return _the(world, self.item) if self.item else "the arm or its load"


@dataclass(frozen=True)
class AwayFrom(ZoneLimit):
    """Come no nearer to a thing's bounds than `distance_m`."""

    thing: Name
    distance_m: float = 0.1
    item: Name | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.distance_m <= MAX_DISTANCE_M:
            raise ConfigError(f"distance_m is {self.distance_m:g}. Give metres, from 0 to {MAX_DISTANCE_M}.")

    @property
    def zone(self) -> Zone:
        return Around(self.thing, self.distance_m)

    def breach(self, world: "World") -> str:
        return f"{self._mover(world)} came within {100 * self.distance_m:g} cm of {_the(world, self.thing)}"


@dataclass(frozen=True)
class NotOver(ZoneLimit):
    """Never be over a thing's outline, at any height."""

    thing: Name
    item: Name | None = None

    @property
    def zone(self) -> Zone:
        return Over(self.thing, 0)

    def breach(self, world: "World") -> str:
        return f"{self._mover(world)} went over {_the(world, self.thing)}"


@dataclass(frozen=True)
class Inside(ZoneLimit):
    """Keep wholly within a box of the world. An axis that is left out is unbounded."""

    x_m: tuple[float, float] | None = None
    y_m: tuple[float, float] | None = None
    z_m: tuple[float, float] | None = None
    item: Name | None = None

    def __post_init__(self) -> None:
        _ = self.zone  # Refuses bad bounds now.

    @property
    def zone(self) -> Zone:
        return Outside(self.x_m, self.y_m, self.z_m)

    def breach(self, world: "World") -> str:
        return f"{self._mover(world)} left its bounds"


@dataclass(frozen=True)
class Below(ZoneLimit):
    """Keep all of the item lower than a thing's top."""

    thing: Name
    item: Name

    @property
    def zone(self) -> Zone:
        return HigherThan(self.thing)

    def breach(self, world: "World") -> str:
        return f"{self._mover(world)} went higher than {_the(world, self.thing)}"


@dataclass(frozen=True)
class KeepUpright(Limit):
    """Never let the item lean by more than `within_deg`."""

    item: Name
    within_deg: float = 15

    def __post_init__(self) -> None:
        if not 0 < self.within_deg < 180:
            raise ConfigError(f"within_deg is {self.within_deg:g}. Give an angle between 0 and 180.")

    def room_m(self, moment: Moment) -> float:
        upness = moment.data.xmat[moment.world.thing(self.item).part.body, 8]
        return _METRES_PER_RAD * (radians(self.within_deg) - acos(min(max(upness, -1), 1)))

    def breach(self, world: "World") -> str:
        return f"{_the(world, self.item)} leant by more than {self.within_deg:g} degrees"


@dataclass(frozen=True)
class NoStrike(Limit):
    """Strike nothing with the arm or its load: not the table, not what is on it, and not the robot itself."""

    item = None

    def room_m(self, moment: Moment) -> float:
        """Every route keeps clear of all these anyway."""
        return inf

    def breach(self, world: "World") -> str:
        return "the arm or its load struck something"

    def is_broken_by(self, event: Event) -> bool:
        return event.kind in ("impact", "struck")


def _the(world: "World", name: Name) -> str:
    return f"the {world.thing(name).asset.english}"
