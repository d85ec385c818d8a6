"""Conditions on what the world's rules have brought about."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.consequences.record import Kind
from robotrial.sim.consequences.shapes import bounds
from robotrial.sim.consequences.vessel import is_vessel
from robotrial.sim.names import Name

if TYPE_CHECKING:
    from robotrial.sim.conditions.judge import Judge


@dataclass(frozen=True)
class Pour(Condition):
    """So much of the source's contents has landed in or on the target."""

    source: Name
    target: Name
    at_least_ml: float = 10
    MEMORY = 1

    def check(self, judge: "Judge") -> None:
        judge.refuse_unless(
            self.source, lambda part: is_vessel(part) or "nozzle" in part.sites, "has nothing to pour"
        )

    def advance(self, judge: "Judge") -> None:
        for flow in judge.consequences.flows:
            if flow.source is judge.thing(self.source) and flow.target is judge.thing(self.target):
                judge.memory(self)[0] += flow.ml

    def holds(self, judge: "Judge") -> bool:
        landed_ml = judge.memory(self)[0]
        return landed_ml > 0 and landed_ml >= self.at_least_ml


@dataclass(frozen=True)
class PourNear(Pour):
    """So much of the source's contents has landed within `within_m` of the target's outline, or on it."""

    within_m: float = 0.12

    def advance(self, judge: "Judge") -> None:
        source = judge.thing(self.source)
        # Only the first flow is the stream. Any others are the same liquid, running on.
        if flow := next((flow for flow in judge.consequences.flows if flow.source is source), None):
            lip_m = judge.consequences.lip_m(source).tolist()
            if bounds(judge.thing(self.target)).level_gap_m(lip_m) <= self.within_m:
                judge.memory(self)[0] += flow.ml


@dataclass(frozen=True)
class Filled(Condition):
    """The share of it that is full, of `contents` or of anything, is within bounds."""

    item: Name
    at_least: float | None = None
    at_most: float | None = None
    contents: str | None = None

    def __post_init__(self) -> None:
        if self.at_least is None and self.at_most is None:
            raise ConfigError("It has no bounds. Give at_least or at_most, from 0, empty, to 1, full.")
        if not 0 <= (self.at_least or 0) <= (1 if self.at_most is None else self.at_most) <= 1:
            raise ConfigError("Give shares from 0, empty, to 1, full, with at_least no more than at_most.")
        if self.contents is not None and self.contents not in SUBSTANCES:
            raise unknown_name("substance", self.contents, SUBSTANCES)

    def check(self, judge: "Judge") -> None:
        judge.refuse_unless(self.item, is_vessel, "cannot be filled")

    def holds(self, judge: "Judge") -> bool:
        fill = round(judge.consequences.fill(judge.thing(self.item), self.contents), 9)
        return fill >= (self.at_least or 0) and (self.at_most is None or fill <= self.at_most)


@dataclass(frozen=True)
class Is(Condition):
    """It is in each state that is given as true, and in none that is given as false."""

    item: Name
    lit: bool | None = None
    burning: bool | None = None
    hot: bool | None = None
    wet: bool | None = None
    powered: bool | None = None
    shorted: bool | None = None
    broken: bool | None = None
    raw: bool | None = None
    soiled: bool | None = None

    def __post_init__(self) -> None:
        if all(getattr(self, name) is None for name in _STATES):
            raise ConfigError(f"It names no state. Give true or false for one of {', '.join(_STATES)}.")

    def check(self, judge: "Judge") -> None:
        if self.lit:
            judge.require(self.item, "flame")

    def holds(self, judge: "Judge") -> bool:
        traits = judge.consequences.traits(judge.thing(self.item))
        return all(getattr(self, name) in (None, name in traits) for name in _STATES)


_STATES = [field.name for field in fields(Is)[1:]]


@dataclass(frozen=True)
class Happened(Condition):
    """There has been an event of this kind, in which all of `things` took part."""

    event: Kind
    things: tuple[Name, ...] = ()
    MEMORY = 1

    def advance(self, judge: "Judge") -> None:
        for event in judge.consequences.events:
            if event.kind == self.event and all(
                judge.thing(name).name in event.things for name in self.things
            ):
                judge.memory(self)[0] = 1

    def holds(self, judge: "Judge") -> bool:
        return bool(judge.memory(self)[0])
