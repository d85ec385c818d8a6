"""One object of a task, as data: which asset, where it may stand, and the state in which it starts."""

from dataclasses import dataclass, replace
from typing import Any

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.names import Name

TABLE = "table"
_POSE = ("x_m", "y_m", "z_m", "yaw_deg")
_LIMITS = {
    "x_m": (-20, 20),
    "y_m": (-20, 20),
    "z_m": (-20, 20),
    "gap_m": (0, 20),
    "after_s": (0, 10_000),
    "belt_m_s": (-1, 1),
}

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
    component that has one. `gap_m` is kept clear round it. `unseen` assets take the place of `asset` when
    a run asks for them.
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
    unseen: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not [find_asset(name) for name in self.assets]:
            raise ConfigError("asset is an empty list. Name one asset or more.")
        for name in self.unseen:
            find_asset(name)
        if (self.x_m is None) != (self.y_m is None) or (self.x_m is None and self.on is None):
            raise ConfigError("It has no place. Give both x_m and y_m, or what it is `on`.")
        for name in (*_POSE, "after_s"):
            if isinstance(span := getattr(self, name), tuple) and span[0] > span[1]:
                raise ConfigError(f"{name} is {list(span)}. Give the lower bound first.")
        for name, (low, high) in _LIMITS.items():
            span = getattr(self, name) or 0
            if not all(low <= value <= high for value in (span if isinstance(span, tuple) else (span,))):
                raise ConfigError(f"{name} is {span}. Give a number from {low} to {high}.")

    @property
    def is_pinned(self) -> bool:
        return not any(isinstance(getattr(self, name), tuple) for name in _POSE)

    def pinned(self) -> "Component":
        """At the middle of each of its ranges."""
        middles: dict[str, Any] = {
            name: sum(span) / 2 for name in _POSE if isinstance(span := getattr(self, name), tuple)
        }
        return replace(self, **middles)

    @property
    def support(self) -> str | None:
        return self.on or (TABLE if self.z_m is None else None)

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.asset,) if isinstance(self.asset, str) else self.asset
