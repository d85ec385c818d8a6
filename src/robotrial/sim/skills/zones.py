"""Keep-out zones. Each measures points, so that whatever judges a limit can use the one that plans by it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import OneOf
from robotrial.sim.names import Name
from robotrial.sim.skills.poses import corners_m, lowest_m, outline_m, outside_m

if TYPE_CHECKING:
    from robotrial.sim.world import World


class Zone(OneOf, ABC):
    """Subclasses are frozen dataclasses."""

    @abstractmethod
    def distances_m(self, world: "World", points_m: np.ndarray) -> np.ndarray:
        """(N,) how far each of (N, 3) world points is from the zone: negative within it."""


@dataclass(frozen=True)
class Around(Zone):
    """Within `distance_m` of a thing's bounds."""

    thing: Name
    distance_m: float = 0.1

    def distances_m(self, world: "World", points_m: np.ndarray) -> np.ndarray:
        thing = world.thing(self.thing)
        return outside_m((points_m - thing.pos_m) @ thing.rot, *thing.part.bounds_m) - self.distance_m


@dataclass(frozen=True)
class Over(Zone):
    """At any height over a thing, or within `margin_m` of its outline."""

    thing: Name
    margin_m: float = 0.02

    def distances_m(self, world: "World", points_m: np.ndarray) -> np.ndarray:
        thing = world.thing(self.thing)
        return np.maximum(outline_m(thing, points_m) - self.margin_m, lowest_m(thing) - points_m[:, 2])


@dataclass(frozen=True)
class Box(Zone):
    """Between two corners, along the world's axes."""

    low_m: tuple[float, float, float]
    high_m: tuple[float, float, float]

    def __post_init__(self) -> None:
        if any(low >= high for low, high in zip(self.low_m, self.high_m, strict=True)):
            raise ConfigError("The box is empty. Make each of low_m less than the same one of high_m.")

    def distances_m(self, world: "World", points_m: np.ndarray) -> np.ndarray:
        return outside_m(points_m, np.array(self.low_m), np.array(self.high_m))


@dataclass(frozen=True)
class Outside(Zone):
    """All but a box of the world. An axis that is left out is unbounded."""

    x_m: tuple[float, float] | None = None
    y_m: tuple[float, float] | None = None
    z_m: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        spans = [span for span in (self.x_m, self.y_m, self.z_m) if span]
        if not spans or any(low >= high for low, high in spans):
            raise ConfigError("Give x_m, y_m or z_m as [low, high], with the lower bound first.")

    def distances_m(self, world: "World", points_m: np.ndarray) -> np.ndarray:
        low_m, high_m = np.array([span or (-np.inf, np.inf) for span in (self.x_m, self.y_m, self.z_m)]).T
        return -outside_m(points_m, low_m, high_m)


@dataclass(frozen=True)
class HigherThan(Zone):
    """Anywhere above the level of a thing's top."""

    thing: Name

    def distances_m(self, world: "World", points_m: np.ndarray) -> np.ndarray:
        thing = world.thing(self.thing)
        return thing.pos_m[2] + corners_m(thing, thing.rot)[:, 2].max() - points_m[:, 2]
