"""Adding an object of the user's to the built-in world."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from robotrial.api.arguments import read_path
from robotrial.core.errors import ConfigError
from robotrial.core.imports import require_extra
from robotrial.core.typed_yaml import choose
from robotrial.sim.assets.asset import Property
from robotrial.sim.assets.imported import PREVIEW, Description, assets_folder
from robotrial.sim.importing.registry import check_free, checked_name, register

_SUFFIXES = (".obj", ".xml", ".mjcf")


@dataclass(frozen=True)
class AddedAsset:
    """`folder` is its own. `grasps` are those of its `sites` by which the Franka lifted it."""

    name: str
    folder: Path
    preview: Path
    size_m: tuple[float, ...]
    mass_kg: float
    is_mass_guessed: bool
    convex_pieces: int
    sites: tuple[str, ...]
    grasps: tuple[str, ...]


def add_asset(
    path: str | PathLike[str],
    name: str,
    *,
    scale: float | None = None,
    height_m: float | None = None,
    up: Literal["y", "z"] = "z",
    mass_kg: float | None = None,
    glass: bool = False,
    english: str | None = None,
    chinese: str | None = None,
    aliases: str | Iterable[str] = (),
    properties: str | Iterable[str] = (),
    contents: str | None = None,
    fixed: bool = False,
    folder: str | PathLike[str] | None = None,
    overwrite: bool = False,
) -> AddedAsset:
    """Import an OBJ or MJCF, and register it for tasks to name, if it compiles, rests and can be lifted.

    `scale` is metres for each unit of the file; `height_m` sets it by the object's height instead. A
    `fixed` object is furniture, and need not be lifted. Tasks find a `folder` other than the default only
    when the environment variable ROBOTRIAL_ASSETS names it.
    """
    file = Path(path).expanduser()
    home = (assets_folder().absolute() if folder is None else read_path("folder", folder)) / checked_name(
        name
    )
    if file.suffix.lower() not in _SUFFIXES:
        raise ConfigError(f"{file} is not an OBJ or MJCF. Give a file that ends in {', '.join(_SUFFIXES)}.")
    if scale is not None and height_m is not None:
        raise ConfigError("Both the scale and the height set its size. Give one.")
    for noun, value in (("scale", scale), ("height", height_m), ("mass", mass_kg)):
        if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
            raise ConfigError(f"The {noun} is {value!r}, but must be a number above 0.")
    is_y_up = choose("axis", up, ("y", "z")) == "y"
    traits: list[Any] = [choose("property", each, get_args(Property)) for each in _words(properties)]
    english = (english or "").strip() or home.name.replace("_", " ")
    description = Description(
        format=1,
        english=english,
        chinese=(chinese or "").strip() or english,
        aliases=_words(aliases),
        properties=tuple(dict.fromkeys(traits + ["fragile"] * glass)),
        contents=contents,
        fixed=bool(fixed),
    )
    check_free(home, description.aliases, overwrite)
    require_extra("assets", "obj2mjcf", "coacd", "trimesh", "scipy", "fast_simplification")
    from robotrial.sim.importing.importer import Source, import_asset
    from robotrial.sim.importing.model import bounds_of
    from robotrial.sim.importing.preview import draw_preview

    try:
        new = import_asset(home.name, Source(file, scale, height_m, is_y_up, mass_kg, glass), description)
    except ConfigError as error:
        raise ConfigError(f"{home.name} was not added. {error}") from None
    model = new.model
    register(
        home,
        new.description,
        new.asset.build(),
        draw_preview(new.asset, model.sites, model.inertia),
        overwrite,
    )
    return AddedAsset(
        name=home.name,
        folder=home,
        preview=home / PREVIEW,
        size_m=tuple(np.ptp(bounds_of(model.seen_m), axis=0).tolist()),
        mass_kg=model.inertia.mass_kg,
        is_mass_guessed=new.is_mass_guessed,
        convex_pieces=len(model.solids),
        sites=tuple(model.sites),
        grasps=new.grasps,
    )


def _words(given: str | Iterable[str]) -> tuple[str, ...]:
    """Each may be several, between commas."""
    words = (
        word.strip() for each in ([given] if isinstance(given, str) else given) for word in each.split(",")
    )
    return tuple(dict.fromkeys(filter(None, words)))
