"""Every asset, built in or registered by the user, by any of its names."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from robotrial.core.errors import ConfigError
from robotrial.sim.assets import objects
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.imported import imported_asset, imported_assets


def find_asset(name: str) -> Asset:
    """By name, alias, or English or Chinese noun, in any letter case. `_`, `-` and space are alike."""
    key = plain_name(name)
    if found := built_in_names().get(key):
        return found
    if found := imported_asset(key):  # By its own name, which needs no look at the others.
        return found
    imported = _index(imported_assets().values())
    if found := imported.get(key):
        return found
    known = {**imported, **built_in_names()}
    nearest = get_close_matches(key, known, n=8, cutoff=0.5) + [each for each in known if key and key in each]
    names = [*dict.fromkeys(repr(known[each].name) for each in nearest)][:4]
    hint = f" The nearest: {', '.join(names)}." if names else ""
    raise ConfigError(
        f"There is no asset {name!r}.{hint} `robotrial list assets` shows them all, "
        "and `robotrial asset add` adds your own."
    )


def all_assets() -> list[Asset]:
    """The built-in ones, with their kinds together, and then the user's."""
    return [*built_in_assets(), *imported_assets().values()]


@cache
def built_in_assets() -> tuple[Asset, ...]:
    modules = [import_module(f"{objects.__name__}.{each.name}") for each in iter_modules(objects.__path__)]
    defined = (value for module in modules for value in vars(module).values())
    return tuple(dict.fromkeys(value for value in defined if isinstance(value, Asset)))


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


@cache
def built_in_names() -> Mapping[str, Asset]:
    """Each `plain_name` that a built-in asset answers to."""
    return _index(built_in_assets())


def _index(assets: Iterable[Asset]) -> dict[str, Asset]:
    """Where two share a word, a name wins over an alias, and that over a noun."""
    assets = list(assets)[::-1]
    words = [(noun, each) for each in assets for noun in (each.english, each.chinese)]
    words += [(alias, each) for each in assets for alias in each.aliases]
    words += [(each.name, each) for each in assets]
    return {plain_name(word): each for word, each in words}
