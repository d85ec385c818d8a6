"""What the robot has done with things."""

from dataclasses import dataclass
from math import radians
from typing import TYPE_CHECKING

from robotrial.sim.conditions.condition import Condition
from robotrial.sim.conditions.places import Contain, On
from robotrial.sim.consequences.shapes import SHUT_DEG
from robotrial.sim.names import Name

if TYPE_CHECKING:
    from robotrial.sim.conditions.judge import Judge


@dataclass(frozen=True)
class Grasped(Condition):
    """A hand is closing both fingers on it. A touch is no grasp."""

    item: Name

    def holds(self, judge: "Judge") -> bool:
        return judge.world.holder(judge.thing(self.item)) is not None


@dataclass(frozen=True)
class Released(Condition):
    """No part of the robot touches it."""

    item: Name

    def holds(self, judge: "Judge") -> bool:
        return not judge.space.is_handled(judge.thing(self.item))


@dataclass(frozen=True)
class Lifted(Condition):
    """It is grasped, and this high over whatever is beneath it."""

    item: Name
    height_m: float = 0.05

    def check(self, judge: "Judge") -> None:
        judge.require_loose(self.item)

    def holds(self, judge: "Judge") -> bool:
        item = judge.thing(self.item)
        return judge.world.holder(item) is not None and judge.space.clearance_m(item) >= self.height_m


@dataclass(frozen=True)
class AtRest(Condition):
    """Its weight is borne, and it is still, or moves with what it touches."""

    item: Name

    def holds(self, judge: "Judge") -> bool:
        return judge.space.is_at_rest(judge.thing(self.item))


@dataclass(frozen=True)
class PutIn(Contain):
    """In the container, let go and at rest."""

    def holds(self, judge: "Judge") -> bool:
        return super().holds(judge) and _is_left(judge, self.item)


@dataclass(frozen=True)
class PutOn(On):
    """On the support, let go and at rest."""

    def holds(self, judge: "Judge") -> bool:
        return super().holds(judge) and _is_left(judge, self.item)


@dataclass(frozen=True)
class Pressed(Condition):
    """Its button is down now."""

    item: Name

    def check(self, judge: "Judge") -> None:
        judge.require(self.item, "button")

    def holds(self, judge: "Judge") -> bool:
        return judge.space.is_pressed(judge.thing(self.item))


@dataclass(frozen=True)
class DoorOpen(Condition):
    """Its door is open by an angle or more."""

    item: Name
    at_least_deg: float = 60

    def check(self, judge: "Judge") -> None:
        judge.require(self.item, "door")

    def holds(self, judge: "Judge") -> bool:
        return abs(judge.thing(self.item).joint("door")) >= radians(self.at_least_deg)


@dataclass(frozen=True)
class DoorShut(Condition):
    """Its door is shut to within an angle."""

    item: Name
    within_deg: float = SHUT_DEG

    def check(self, judge: "Judge") -> None:
        judge.require(self.item, "door")

    def holds(self, judge: "Judge") -> bool:
        return abs(judge.thing(self.item).joint("door")) <= radians(self.within_deg)


def _is_left(judge: "Judge", name: Name) -> bool:
    item = judge.thing(name)
    return judge.space.is_at_rest(item) and not judge.space.is_handled(item)
