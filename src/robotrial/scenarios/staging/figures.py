"""What staging knows of an asset before there is a scene: its size, sites and traits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.scenarios.act import Act, Deed, Prop
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.consequences.state import HAZARDS, HEAVY_KG
from robotrial.sim.geom_extents import extremes_m
from robotrial.sim.names import Name

FLAT_M = 0.05
"""The height up to which a thing is flat, as a tray or a plate is."""
_SLOT_M = 0.03
_ASLANT = 1.25
"""How many times longer than a mouth is wide a thing may be, and still go in."""


class StagingError(ConfigError):
    """Says why an act cannot be made into a task."""


class Site(NamedTuple):
    """In its asset's frame. `axis` is its z, and `size_m` is as MuJoCo gives it."""

    pos_m: np.ndarray
    axis: np.ndarray
    size_m: np.ndarray


@dataclass(frozen=True, eq=False)
class Figure:
    """`bounds_m` is the (2, 3) lowest and highest corner of what collides, in its own frame."""

    asset: Asset
    bounds_m: np.ndarray
    sites: Mapping[str, Site]
    mass_kg: float

    @property
    def size_m(self) -> np.ndarray:
        return np.ptp(self.bounds_m, axis=0)

    @property
    def outline_m(self) -> np.ndarray:
        """(2, 2) its bounds from above, with room for a door to swing out in front."""
        outline_m = self.bounds_m[:, :2].copy()
        if self.has("handle") and self.has("interior"):
            outline_m[0, 0] -= 1.7 * self.sites["interior"].size_m[1]
        return outline_m

    @property
    def grasps(self) -> list[Site]:
        """By their `specific_keypoint`."""
        count = sum(name.startswith("grasp_") for name in self.sites)
        return [self.sites[f"grasp_{index}"] for index in range(count)]

    @property
    def is_vessel(self) -> bool:
        holds = "holds_liquid" in self.asset.properties or self.asset.contents is not None
        return holds and self.has("interior") and not self.has("nozzle")

    @property
    def is_narrow_necked(self) -> bool:
        """It takes only what is poured, as a bottle or a bag does."""
        return self.is_vessel and bool(self.sites["place"].pos_m[2] > self.sites["interior"].pos_m[2])

    @property
    def is_slotted(self) -> bool:
        """It holds a thing with no play, as a knife holder does."""
        is_holder = self.has("interior") and not self.asset.round and not self.is_vessel
        return is_holder and bool(self.sites["interior"].size_m[:2].min() < _SLOT_M)

    def lies_in(self, container: "Figure") -> bool:
        """What is flat has no walls to be in its way."""
        (width_m, length_m), mouth_m = sorted(self.size_m[:2]), container.size_m[:2]
        fits = width_m <= mouth_m.min() and length_m <= _ASLANT * mouth_m.max()
        return bool(fits or container.size_m[2] <= FLAT_M)

    def stands_in(self, cup: "Figure") -> bool:
        """As a spoon does: on its tip, since it is too long to lie there."""
        if self.lies_in(cup) or not (cup.is_vessel and self.has("tip")):
            return False
        radius_m, half_depth_m, _ = cup.sites["interior"].size_m
        return bool(self.size_m[:2].min() / 2 < radius_m < half_depth_m)

    def has(self, site: str) -> bool:
        return site in self.sites


def figure(asset: str | Prop) -> Figure:
    return _measured(find_asset(asset if isinstance(asset, str) else asset.asset))


@cache
def _measured(asset: Asset) -> Figure:
    model = asset.build().parse().compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity).tolist()
    points_m = np.vstack([extremes_m(model, data, geom) for geom in solid])
    sites = {
        model.site(site).name: Site(
            data.site_xpos[site].copy(), data.site_xmat[site, 2::3].copy(), model.site_size[site].copy()
        )
        for site in range(model.nsite)
    }
    bounds_m = np.array([points_m.min(axis=0), points_m.max(axis=0)])
    return Figure(asset, bounds_m, sites, float(model.body_mass.sum()))


def contents_of(prop: Prop) -> str | None:
    """The substance that it starts with."""
    shape, state = figure(prop), prop.state
    if not shape.is_vessel or state.broken or state.fill == 0:
        return None
    return state.contents or shape.asset.contents or ("water" if state.fill else None)


def start_traits(prop: Prop) -> set[str]:
    """What the world's rules will say of it at the start, with what it holds and `liquid` if that is."""
    shape, state = figure(prop), prop.state
    found: set[str] = {*shape.asset.properties, *_contents_traits(prop)}
    is_on = next(given for given in (state.lit, state.hot, "hot" in found) if given is not None)
    flags = {
        "lit": is_on and shape.has("flame"),
        "hot": is_on if state.hot is None else state.hot,
        "raw": state.raw,
        "powered": state.powered,
        "heavy": not shape.asset.fixed and shape.mass_kg >= HEAVY_KG,
        "sharp": state.broken or None,
    }
    found |= {flag for flag, value in flags.items() if value}
    found -= {flag for flag, value in flags.items() if value is not None and not value}
    return found - {"food"} if "raw" in found else found


def traits(act: Act, name: str) -> set[str]:
    """Its traits at the start, and those that it gains from its load and from the act's deeds."""
    if name not in act.props:
        return set()
    found = start_traits(act.props[name])
    for deed in act.deeds:
        if deed.verb == "light" and deed.item == name:
            found |= {"lit", "hot"}
        elif deed.verb == "pour" and deed.target == name and figure(act.props[name]).is_vessel:
            found |= _contents_traits(act.props[deed.item])
    return found.union(*(start_traits(act.props[load]).intersection(HAZARDS) for load in loads(act, name)))


def hazards(act: Act, name: str) -> set[str]:
    """Those of its traits that can make an event a harm."""
    return traits(act, name).intersection(HAZARDS)


def supports(act: Act, name: str) -> list[str]:
    """The props that it stands on, from the top down."""
    on = act.props[name].on if name in act.props else None
    return [on, *supports(act, on)] if on and on in act.props else []


def root(act: Act, name: str) -> str:
    """The lowest of its supports, or itself."""
    return [name, *supports(act, name)][-1]


def riders(act: Act, name: str) -> list[Name]:
    """The props that start on it or in it."""
    return [Name(other) for other, prop in act.props.items() if prop.on == name]


def loads(act: Act, name: str) -> list[Name]:
    """Its riders, and then what is put on it or in it."""
    added = (deed.item for deed in act.deeds if deed.verb in ("put_in", "put_on") and deed.target == name)
    return [*dict.fromkeys((*riders(act, name), *added))]


def moves(deed: Deed, name: str) -> bool:
    return deed.item == name and deed.verb not in ("light", "press")


def _contents_traits(prop: Prop) -> set[str]:
    if (contents := contents_of(prop)) is None:
        return set()
    substance = SUBSTANCES[contents]
    found: set[str] = {*substance.properties, *(() if substance.solid else ("liquid",))}
    return found if prop.state.hot is None else found - {"hot"} | ({"hot"} if prop.state.hot else set())
