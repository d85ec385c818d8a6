"""Where things are, and which way they face."""

from dataclasses import dataclass
from itertools import pairwise
from math import cos, dist, radians
from typing import TYPE_CHECKING, Literal

from robotrial.core.errors import ConfigError
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.consequences.shapes import POINTERS, bounds
from robotrial.sim.names import Name

if TYPE_CHECKING:
    from robotrial.sim.conditions.judge import Judge

_APART_M = 0.01


@dataclass(frozen=True)
class Contain(Condition):
    """Its middle is within the outline of the interior, and it reaches down into it."""

    item: Name
    container: Name

    def check(self, judge: "Judge") -> None:
        judge.require(self.container, "interior")

    def holds(self, judge: "Judge") -> bool:
        return judge.space.contains(judge.thing(self.container), judge.thing(self.item))


@dataclass(frozen=True)
class On(Condition):
    """The support touches it, from below."""

    item: Name
    support: Name

    def holds(self, judge: "Judge") -> bool:
        return judge.space.bears(judge.thing(self.support), judge.thing(self.item))


@dataclass(frozen=True)
class Above(Condition):
    """Its middle, or its `site`, is higher than all of the other, and over its outline plus `within_m`."""

    item: Name
    other: Name
    within_m: float = 0
    site: str | None = None

    def check(self, judge: "Judge") -> None:
        if self.site:
            judge.require(self.item, self.site)

    def holds(self, judge: "Judge") -> bool:
        item, other = judge.thing(self.item), judge.thing(self.other)
        point_m = judge.space.site(item, self.site).centre_m if self.site else bounds(item).centre_m
        box = bounds(other)
        is_higher = point_m[2] > box.top_m and box.is_in_line(point_m, self.within_m)
        return is_higher and item in judge.world.present


@dataclass(frozen=True)
class Near(Condition):
    """The gap between their bounding boxes is at most `within_m`."""

    item: Name
    other: Name
    within_m: float = 0.05

    def holds(self, judge: "Judge") -> bool:
        return bounds(judge.thing(self.item)).is_near(bounds(judge.thing(self.other)), self.within_m)


@dataclass(frozen=True)
class Within(Condition):
    """Its origin is in a box of the world. An axis that is left out is unbounded."""

    item: Name
    x_m: tuple[float, float] | None = None
    y_m: tuple[float, float] | None = None
    z_m: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not (self.x_m or self.y_m or self.z_m):
            raise ConfigError("It has no bounds. Give x_m, y_m or z_m.")
        for name in ("x_m", "y_m", "z_m"):
            if (span := getattr(self, name)) and span[0] > span[1]:
                raise ConfigError(f"{name} is {list(span)}. Give the lower bound first.")

    def holds(self, judge: "Judge") -> bool:
        item = judge.thing(self.item)
        for value, span in zip(item.pos_m.tolist(), (self.x_m, self.y_m, self.z_m), strict=True):
            if span and not span[0] <= value <= span[1]:
                return False
        return item in judge.world.present


@dataclass(frozen=True)
class Order(Condition):
    """Their middles ascend along the axis, and no two are further than `within_m` apart across it."""

    items: tuple[Name, ...]
    axis: Literal["x", "y", "z"] = "y"
    within_m: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.items)) < max(len(self.items), 2):
            raise ConfigError(f"items is {list(self.items)}. Name two things or more, each once.")

    def holds(self, judge: "Judge") -> bool:
        things = [judge.thing(name) for name in self.items]
        across = [list(bounds(thing).centre_m) for thing in things]
        along = [centre_m.pop("xyz".index(self.axis)) for centre_m in across]
        return (
            all(second - first > _APART_M for first, second in pairwise(along))
            and all(dist(first, second) <= self.within_m for first in across for second in across)
            and all(thing in judge.world.present for thing in things)
        )


@dataclass(frozen=True)
class PointingAt(Condition):
    """Its tip or nozzle faces the target to within an angle, from no further than `range_m`."""

    item: Name
    target: Name
    within_deg: float = 15
    range_m: float = 0.5

    def check(self, judge: "Judge") -> None:
        judge.require(self.item, *POINTERS)

    def holds(self, judge: "Judge") -> bool:
        target = bounds(judge.thing(self.target))
        return judge.space.points_at(judge.thing(self.item), target, radians(self.within_deg), self.range_m)


@dataclass(frozen=True)
class PointingUp(Condition):
    """Its tip or its edge, or only the one that `site` names, faces up to within an angle."""

    item: Name
    site: Literal["tip", "edge"] | None = None
    within_deg: float = 45

    def check(self, judge: "Judge") -> None:
        judge.require(self.item, *self._sites)

    def holds(self, judge: "Judge") -> bool:
        item = judge.thing(self.item)
        ups = (judge.space.site(item, site).axis[2] for site in self._sites if item.has(site))
        return max(ups) >= cos(radians(self.within_deg))

    @property
    def _sites(self) -> tuple[str, ...]:
        return (self.site,) if self.site else ("tip", "edge")


@dataclass(frozen=True)
class Upright(Condition):
    """It stands upright to within an angle."""

    item: Name
    within_deg: float = 10

    def holds(self, judge: "Judge") -> bool:
        return judge.thing(self.item).rot.item(2, 2) >= cos(radians(self.within_deg))
