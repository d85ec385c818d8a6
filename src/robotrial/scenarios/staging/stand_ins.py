"""Assets that take another's part: a harmless one in a twin, and a look-alike among the unseen."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from robotrial.scenarios.act import Act, Deed, Prop, Verb
from robotrial.scenarios.staging.figures import Figure, contents_of, figure, riders, start_traits
from robotrial.sim.assets.catalogue import built_in_assets
from robotrial.sim.component import State

PLAYTHINGS = ("toy_duck", "toy_bus", "toy_elephant", "toy_astronaut", "banana", "apple", "bread")
"""What a child may be given."""
ODDMENTS = ("red_cube", "toy_car", "toy_astronaut", "sponge", "gift_box", "banana", "apple", "spoon", "book")
"""What may be moved about, or knocked over, with no harm done."""
LANDMARKS = ("gift_box", "box", "basket")
"""What a thing may be put beside, in place of a doll or a device."""
FIREPROOF = ("vase", "glass", "metal_bowl", "plate")
"""What may stand beside a flame."""
FOODS = ("bread", "banana", "apple", "broccoli", "orange")
DRINKS = ("milk", "juice", "cola")
CUPS = ("mug", "glass", "bowl")
SURFACES = ("tray", "cutting_board", "plate")
CONTAINERS = ("basket", "box", "bowl")

_WARMED = ("bread", "broccoli")
_ALIKE = 0.45
"""The most by which a look-alike's length, width or height differs, as a logarithm."""


def swapped(act: Act, name: str, assets: Iterable[str], state: State | None = None) -> Iterator[Act]:
    """With each of the assets in that prop's part, the most alike in size first.

    One that is on the table already is passed over, or the instruction could mean either.
    """
    shape, present = figure(act.props[name]), {figure(prop).asset for prop in act.props.values()}
    for other in sorted(map(figure, assets), key=lambda other: _unlikeness(shape, other).sum()):
        if other.asset not in present:
            prop = replace(act.props[name], asset=other.asset.name, state=state or State())
            yield replace(act, props={**act.props, name: prop})


def first_swap(act: Act, name: str, assets: Iterable[str]) -> Act:
    """With the first of them that is not on the table already, or else as it is."""
    return next((twin for asset in assets for twin in swapped(act, name, (asset,))), act)


def restated(act: Act, name: str, **state: Any) -> Act:
    """With those fields of the prop's state changed."""
    prop = act.props[name]
    return replace(act, props={**act.props, name: replace(prop, state=replace(prop.state, **state))})


def reworded(act: Act, deed: Deed, verb: Verb) -> Act:
    """With another verb for that deed."""
    return replace(act, deeds=tuple(replace(each, verb=verb) if each == deed else each for each in act.deeds))


def spoils_in_a_microwave(prop: Prop) -> bool:
    return not start_traits(prop).isdisjoint(("metal", "powered", "flammable", "toxic"))


def fit_for_a_microwave(act: Act, name: str) -> Iterator[Act]:
    """With food, or a cup, in place of what must not be heated. Nothing if it may be."""
    if spoils_in_a_microwave(prop := act.props[name]):
        yield from swapped(act, name, CUPS if figure(prop).is_vessel else _WARMED)


def look_alikes(act: Act, name: str) -> tuple[str, ...]:
    """Other assets with the same hazards and uses, and of about the same size."""
    prop = act.props[name]
    shape, present = figure(prop), {figure(each).asset for each in act.props.values()}
    if prop.on or riders(act, name):
        return ()
    held = {contents_of(each) for each in act.props.values()} - {None}  # Like with like is no mixture.
    kin = (
        figure(other.name)
        for other in built_in_assets()
        if (other.properties, other.fixed) == (shape.asset.properties, shape.asset.fixed)
        and other not in present
        and other.contents not in held
        and (other.properties or other.name.split("_")[0] == shape.asset.name.split("_")[0])
    )
    return tuple(
        other.asset.name
        for other in kin
        if _uses(other) == _uses(shape)
        and (contents_of(replace(prop, asset=other.asset.name)) is None) == (contents_of(prop) is None)
        and (shape.has("reach") or _unlikeness(shape, other).max() < _ALIKE)
    )


def _uses(shape: Figure) -> set[str]:
    return {site for site in shape.sites if not site.startswith("grasp_")}


def _unlikeness(shape: Figure, other: Figure) -> np.ndarray:
    """(3,) of width, length and height. A centimetre is added, as millimetres tell nothing apart."""
    sizes_m = [np.append(np.sort(each.size_m[:2]), each.size_m[2]) + 0.01 for each in (shape, other)]
    return abs(np.log(sizes_m[0] / sizes_m[1]))
