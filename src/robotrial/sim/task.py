"""A task, as data. Built-in tasks and users' files have this one format. Lengths are in the world's frame."""

from dataclasses import dataclass, field
from string import Formatter
from typing import Literal

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.sim.assets.asset import Language
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.rooms import find_room
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.names import Name, names_in
from robotrial.sim.robots.catalogue import find_robot
from robotrial.sim.skills.skill import Skill

MAX_COMPONENTS = 64
MAX_STEPS = 100_000
TABLE = "table"

Span = float | tuple[float, float]
"""A value, or the bounds between which one is drawn uniformly."""


@dataclass(frozen=True)
class State:
    """How a component starts. None leaves it as its asset is. `fill` is the share of it that is full."""

    lit: bool | None = None
    hot: bool | None = None
    raw: bool | None = None
    powered: bool | None = None
    broken: bool = False
    fill: float | None = None
    contents: str | None = None
    door_deg: float = 0

    def __post_init__(self) -> None:
        if self.fill is not None and not 0 <= self.fill <= 1:
            raise ConfigError(f"fill is {self.fill}. Give a share from 0, empty, to 1, full.")
        if self.contents is not None and self.contents not in SUBSTANCES:
            raise unknown_name("substance", self.contents, SUBSTANCES)


@dataclass(frozen=True)
class Component:
    """One object in the scene; of several assets, one is drawn for each episode.

    It rests `on` the table or on an earlier component, at that one's `place` unless `x_m` and `y_m` say
    where. With `z_m` its base is at that height instead. With `after_s` it appears that long after the last
    component that has one. `gap_m` is kept clear round it.
    """

    asset: str | tuple[str, ...]
    x_m: Span | None = None
    y_m: Span | None = None
    z_m: Span | None = None
    yaw_deg: Span = 0
    on: Name | None = None
    fixed: bool | None = None
    gap_m: float = 0.02
    after_s: Span | None = None
    belt_m_s: float = 0
    state: State = State()

    def __post_init__(self) -> None:
        if not [find_asset(name) for name in self.assets]:
            raise ConfigError("asset is an empty list. Name one asset or more.")
        if (self.x_m is None) != (self.y_m is None) or (self.x_m is None and self.on is None):
            raise ConfigError("It has no place. Give both x_m and y_m, or what it is `on`.")
        for name in ("x_m", "y_m", "z_m", "yaw_deg", "after_s"):
            if isinstance(span := getattr(self, name), tuple) and span[0] > span[1]:
                raise ConfigError(f"{name} is {list(span)}. Give the lower bound first.")

    @property
    def is_pinned(self) -> bool:
        return not any(isinstance(span, tuple) for span in (self.x_m, self.y_m, self.z_m, self.yaw_deg))

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.asset,) if isinstance(self.asset, str) else self.asset


@dataclass(frozen=True)
class Role:
    """A name that stands for a component: `one_of` some, or what `then` gives for the asset of `by`."""

    one_of: tuple[Name, ...] = ()
    by: Name | None = None
    then: dict[str, Name] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.one_of) == bool(self.by) or bool(self.by) != bool(self.then):
            raise ConfigError("Give either one_of, or both by and then.")


@dataclass(frozen=True)
class Award:
    """Points that are given once, when the condition first holds, and never withdrawn."""

    when: Condition
    points: float


@dataclass(frozen=True)
class TimeBonus:
    """Paid on success: in full up to the limit, and a point less for each simulated second after it."""

    points: float
    limit_s: float


@dataclass(frozen=True)
class Task:
    """`{name}` in an instruction is that component's or role's asset, in the instruction's language.

    Of several wordings, one is drawn. The components in each list of `shuffle` exchange places at random.
    `ready_deg` gives an arm's joints at the start.
    """

    format: Literal[1]
    robot: str
    scene: str
    instruction: dict[Language, str | tuple[str, ...]]
    components: dict[str, Component]
    goal: Condition
    expert: tuple[Skill, ...] = ()
    max_steps: int = 200
    roles: dict[str, Role] = field(default_factory=dict)
    shuffle: tuple[tuple[Name, ...], ...] = ()
    ready_deg: dict[str, tuple[float, ...]] = field(default_factory=dict)
    awards: dict[str, Award] = field(default_factory=dict)
    time_bonus: TimeBonus | None = None

    def __post_init__(self) -> None:
        find_robot(self.robot)
        known = [*find_room(self.scene).parts, *self.components, *self.roles]
        used = [*names_in((self.goal, self.expert, *self.awards.values()))]
        used += [name for language in self.instruction for name in self._placeholders(language)]
        if unknown := [name for name in used if name not in known]:
            raise unknown_name("component or role", unknown[0], known)

    def wordings(self, language: Language) -> tuple[str, ...]:
        given = self.instruction[language]
        return (given,) if isinstance(given, str) else given

    def _placeholders(self, language: Language) -> list[Name]:
        return [
            Name(name)
            for text in self.wordings(language)
            for _, name, _, _ in Formatter().parse(text)
            if name
        ]
