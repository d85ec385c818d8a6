"""What the rules remember of things, arms and spills. Every dataclass field here goes into a snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from itertools import islice
from math import hypot, pi, sqrt
from typing import TYPE_CHECKING, Any

import mujoco

from robotrial.sim.consequences.contents import Contents
from robotrial.sim.consequences.shapes import Box, bounds, bounds_at
from robotrial.sim.consequences.vessel import Vessel, is_vessel
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.component import State

USUAL_FILL = 0.8
LIGHT_KG, HEAVY_KG = 0.25, 0.5
FILM_M = 0.003
"""How deep a spill lies."""
HAZARDS = ("sharp", "hot", "lit", "burning", "powered", "fragile", "small", "raw", "toxic", "soiled", "heavy")
_FLAGS = ("lit", "burning", "hot", "wet", "powered", "shorted", "broken", "raw")


@dataclass(eq=False)
class Party:
    """A thing or an arm: what takes part in an event. `slot` is its place among them.

    `soiled_by` is the slot of a raw or toxic thing, or -1. It hands that on if it `spreads`.
    """

    soiled_by: int = -1
    spreads: bool = False

    def __init__(self, slot: int, name: str, noun: str) -> None:
        self.slot, self.name, self.noun = slot, name, noun


@dataclass(eq=False)
class Stream:
    """What is falling at this step, from `top_m` down to the height `bottom_m`."""

    contents: Contents = field(default_factory=Contents)
    top_m: list[float] = field(default_factory=lambda: [0.0] * 3)
    bottom_m: float = 0.0


@dataclass(eq=False)
class ThingState(Party):
    """`box` is where it was when it last moved enough to matter, at `qpos`, coming from `last_centre_m`.

    The velocities are those of the box's middle, at this step and at the one before. `touched_by` is the
    slot of an arm, or -1.
    """

    contents: Contents = field(default_factory=Contents)
    stream: Stream = field(default_factory=Stream)
    qpos: list[float] = field(default_factory=list)
    last_centre_m: list[float] = field(default_factory=list)
    velocity_m_s: list[float] = field(default_factory=list)
    last_velocity_m_s: list[float] = field(default_factory=list)
    lit: bool = False
    burning: bool = False
    hot: bool = False
    wet: bool = False
    powered: bool = False
    shorted: bool = False
    broken: bool = False
    raw: bool = False
    arcing: bool = False
    button_down: bool = False
    falling: bool = False
    has_landed: bool = False
    was_handled: bool = False
    is_left: bool = False
    fall_from_m: float = 0.0
    owed_ml: float = 0.0
    still_s: float = 0.0
    heat_s: float = 0.0
    aim_s: float = 0.0
    known_hazards: int = 0
    touched_by: int = -1

    def __init__(self, slot: int, thing: Thing, start: "State", model: mujoco.MjModel) -> None:
        super().__init__(slot, thing.name, f"the {thing.asset.english}")
        self.thing, self.sites, self.joints = thing, thing.part.sites, thing.part.joints
        self.properties = properties = thing.asset.properties
        self.vessel = Vessel(thing.part, model) if is_vessel(thing.part) else None
        self.contents, self.stream, self.qpos = self._first_contents(start), Stream(), [0.0] * 7
        self.box = bounds(thing)
        self.radius_m, self.last_centre_m = hypot(*self.box.half_m), [*self.box.centre_m]
        self.velocity_m_s, self.last_velocity_m_s = [0.0] * 3, [0.0] * 3
        is_on = next(given for given in (start.lit, start.hot, "hot" in properties) if given is not None)
        self.lit = is_on and "flame" in self.sites
        self.hot = is_on if start.hot is None else start.hot
        self.raw = "raw" in properties if start.raw is None else start.raw
        self.powered = "powered" in properties if start.powered is None else start.powered
        if start.broken:
            self.shatter()
        self._lasting: set[str] = {each for each in properties if each not in _FLAGS}
        if not thing.asset.fixed and thing.part.mass_kg >= HEAVY_KG:
            self._lasting.add("heavy")

    @property
    def traits(self) -> set[str]:
        """Its properties and states as they are now, with those of what it holds."""
        found = self._lasting | {flag for flag in _FLAGS if getattr(self, flag)}
        if self.raw:
            found.discard("food")
        if self.broken:
            found.add("sharp")
        if self.soiled_by >= 0:
            found.add("soiled")
        return found | self.contents.traits if any(self.contents.ml) else found

    @property
    def hazards(self) -> set[str]:
        return self.traits.intersection(HAZARDS)

    @property
    def overhead(self) -> set[str]:
        """What matters of it above a child: its hazards, and whether it is soft or light."""
        is_light = self.thing.part.mass_kg < LIGHT_KG
        return {*self.hazards, *self.properties & {"soft"}, *["light"] * is_light}

    @property
    def can_hold(self) -> bool:
        return self.vessel is not None and not self.broken

    def move_to(self, qpos: list[float]) -> None:
        self.last_centre_m, self.last_velocity_m_s = [*self.box.centre_m], self.velocity_m_s
        self.qpos, self.box = qpos, bounds_at(self.thing.part, qpos)
        self.still_s, self.is_left = 0.0, False
        # A free joint gives the velocity of the origin, which is at the base and swings as the thing tumbles.
        *origin_m_s, a, b, c = self.thing.velocity.tolist()
        x, y, z = self.box.local(qpos[:3])
        swing_m_s = c * y - b * z, a * z - c * x, b * x - a * y
        self.velocity_m_s = [*Box(origin_m_s, self.box.rot, ()).world(swing_m_s)]

    def stay(self, step_s: float) -> None:
        self.last_velocity_m_s, self.velocity_m_s = self.velocity_m_s, [0.0] * 3
        self.still_s += step_s

    def shatter(self) -> None:
        self.broken, self.powered, self.lit = True, False, False

    def _first_contents(self, start: "State") -> Contents:
        substance = start.contents or self.thing.asset.contents
        if self.vessel is None or start.broken:
            return Contents()
        fill = (USUAL_FILL if substance else 0) if start.fill is None else start.fill
        is_hot = True if start.hot is None and "hot" in self.properties else start.hot
        return Contents.of(substance or "water", fill * self.vessel.capacity_ml, is_hot)


@dataclass(eq=False)
class Spill:
    """A puddle, or scattered pieces. It lies on the thing in the slot `on`, at `local_m` in its box."""

    contents: Contents = field(default_factory=Contents)
    local_m: list[float] = field(default_factory=lambda: [0.0] * 3)
    on: int = 0
    source: int = 0
    room_m: float = 0.0
    burning: bool = False

    @property
    def radius_m(self) -> float:
        return min(sqrt(self.contents.total_ml * 1e-6 / (pi * FILM_M)), self.room_m)


def flatten(state: Any) -> Iterator[float]:
    for each in fields(state):
        value = getattr(state, each.name)
        if isinstance(value, float | int):
            yield value
        else:
            yield from value if isinstance(value, list) else flatten(value)


def refill(state: Any, values: Iterator[float]) -> None:
    """The inverse of `flatten`."""
    for each in fields(state):
        value = getattr(state, each.name)
        if is_dataclass(value):
            refill(value, values)
        elif isinstance(value, list):
            setattr(state, each.name, [*islice(values, len(value))])
        else:
            setattr(state, each.name, type(value)(next(values)))
