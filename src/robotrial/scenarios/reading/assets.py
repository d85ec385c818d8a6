"""From a seed's names to registered assets, and what reading needs to know of an asset."""

import re
from dataclasses import dataclass
from functools import lru_cache

from robotrial.core.errors import ConfigError
from robotrial.scenarios.reading.vocabulary import spelling, vocabulary
from robotrial.scenarios.seed import Seed
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.imported import imported_assets

_OPEN_STANDS = ("shelf", "scale", "conveyor")
"""Made to bear things, though they have no interior."""


@dataclass(frozen=True)
class Resolved:
    """`assets` gives the asset's name for each hint that has one. `fixes` are sentences for the audit."""

    assets: dict[str, str]
    missing: tuple[str, ...]
    fixes: tuple[str, ...]


def resolve_assets(seed: Seed) -> Resolved:
    assets, missing, fixes = {}, [], []
    for hint in seed.hints:
        if name := asset_called(hint):
            assets[hint] = name
            if name != hint:
                fixes.append(f"The hint {hint!r} is the asset {name}.")
        elif {"spot", "stuff"} & {*vocabulary().get(spelling(hint), ())}:
            fixes.append(f"The hint {hint!r} is a substance or a part of the room, and needs no asset.")
        else:
            missing.append(hint)
    return Resolved(assets, tuple(missing), tuple(fixes))


def asset_called(word: str) -> str | None:
    """By the catalogue, or else by the lexicon. `mug_1` is a mug."""
    for name in (word, re.sub(r"_\d+$", "", word)):
        if asset := _registered(name):
            return asset
        senses = vocabulary().get(spelling(name), {})
        if (meaning := senses.get("thing") or senses.get("stuff")) and (
            asset := _registered(meaning.split()[0])
        ):
            return asset
    return None


def _registered(name: str) -> str | None:
    return _registered_among(name, tuple(imported_assets().values()))


@lru_cache(maxsize=4096)
def _registered_among(name: str, _imported: tuple[Asset, ...]) -> str | None:
    """Remembered, since a miss costs a search for the nearest names."""
    try:
        return find_asset(name).name
    except ConfigError:
        return None


def has_site(name: str, *sites: str) -> bool:
    """Whether the asset has any of these."""
    return not _sites(find_asset(name)).isdisjoint(sites)


@lru_cache(maxsize=512)
def _sites(asset: Asset) -> frozenset[str]:
    return frozenset(re.findall(r"""<site\s[^>]*?\bname=["']([^"']+)""", asset.build().xml))


def is_doll(name: str) -> bool:
    return "doll" in find_asset(name).properties


def is_for_heat(name: str) -> bool:
    """Whether it is hot in ordinary use, as a stove or a pan is."""
    return has_site(name, "heat", "nozzle") or {"metal", "holds_liquid"} <= find_asset(name).properties


def is_holder(name: str) -> bool:
    """Whether things are kept on or in it."""
    return name in _OPEN_STANDS or has_site(name, "interior")


def is_vessel(name: str) -> bool:
    """Whether it can be filled and poured from."""
    asset = find_asset(name)
    return "holds_liquid" in asset.properties or (bool(asset.contents) and has_site(name, "interior"))
