"""From a file to an asset that has passed its checks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.imported import Description, on_trial
from robotrial.sim.importing import standing
from robotrial.sim.importing.grasps import OPENING_M, propose_grasps
from robotrial.sim.importing.mjcf_file import read_mjcf
from robotrial.sim.importing.model import ORIGIN, Look, Model, Primitive
from robotrial.sim.importing.obj_file import read_obj
from robotrial.sim.importing.sites import find_sites, holds_anything, is_round
from robotrial.sim.importing.trial import Trial, check_compiles
from robotrial.sim.importing.writing import Writer

DENSITY_KG_M3, GLASS_DENSITY_KG_M3 = 500, 2500
"""Where nothing gives the mass. The first is wood's, between a solid thing's and a box's."""

_GRASPS_TRIED, _GRASPS_KEPT = 10, 4
_GLASS = Look({"rgba": "0.75 0.88 0.93 0.4", "specular": "0.6", "shininess": "0.5", "emission": "0.15"})


@dataclass(frozen=True)
class Source:
    """A file, and what it cannot say for itself."""

    file: Path
    scale: float | None = None
    height_m: float | None = None
    is_y_up: bool = False
    mass_kg: float | None = None
    is_glass: bool = False


class Imported(NamedTuple):
    """`grasps` names the sites by which it was lifted."""

    asset: Asset
    description: Description
    model: Model
    grasps: tuple[str, ...]
    is_mass_guessed: bool


def import_asset(name: str, source: Source, description: Description) -> Imported:
    model = _sized(source, description.fixed)
    is_mass_guessed = not (source.mass_kg or model.inertias)
    density_kg_m3 = GLASS_DENSITY_KG_M3 if source.is_glass else DENSITY_KG_M3
    model = standing.weighed(standing.decomposed(model), source.mass_kg, density_kg_m3)
    if description.fixed:
        model = standing.based(model)
    else:
        model = standing.footed(standing.based(standing.settled(model)))
    if source.is_glass:
        model = replace(model, visuals=tuple((geom, _GLASS) for geom, _ in model.visuals))
    description = replace(description, round=is_round(model) and not model.joints)
    sites, writer = find_sites(model, description), Writer(model)

    def asset_with(sites: dict[str, Primitive]) -> Asset:
        mjcf = writer.with_sites(sites)
        return description.asset(name, lambda: mjcf)

    own = [int(site[6:]) for site in sites if site.startswith("grasp_") and site[6:].isdecimal()]
    if description.fixed:
        with on_trial(asset_with(sites)):
            check_compiles(name)
        grasps = []
    elif own:
        grasps = [f"grasp_{number}" for number in _good_grasps(asset_with(sites), own, model)]
    else:
        proposed = propose_grasps(model, holds_anything(description), _GRASPS_TRIED)
        good = _good_grasps(asset_with(sites | _numbered(proposed)), range(len(proposed)), model)
        sites |= (kept := _numbered([proposed[number] for number in good]))
        grasps = [*kept]
    return Imported(
        asset_with(sites), description, replace(model, sites=sites), tuple(grasps), is_mass_guessed
    )


def _sized(source: Source, is_fixed: bool) -> Model:
    is_obj = source.file.suffix.lower() == ".obj"
    model, mass_grows = (read_obj(source.file), False) if is_obj else read_mjcf(source.file)
    if source.is_y_up:
        model = model.moved(standing.Y_UP)
    scale = standing.true_scale(model, source.scale, source.height_m, is_fixed)
    return standing.heavier(model.moved(ORIGIN, scale), scale**3 if mass_grows else 1)


def _numbered(grasps: list[Primitive]) -> dict[str, Primitive]:
    return {f"grasp_{number}": site for number, site in enumerate(grasps)}


def _good_grasps(asset: Asset, numbers: Sequence[int], model: Model) -> list[int]:
    """Those of its grasps by which it is lifted, once it has shown that it rests. There must be one."""
    good, reasons = [], []
    with on_trial(asset):
        trial = Trial(asset.name)
        trial.check_rest()
        for number in numbers:
            if reason := trial.why_not_lifted(number):
                reasons.append(reason)
            else:
                good.append(number)
            if len(good) == _GRASPS_KEPT:
                break
    if good:
        return good
    why = f"no part of it fits a hand that opens {1000 * OPENING_M:.0f} mm"
    if reasons:
        why = f"the Franka tried to lift its {model.inertia.mass_kg:.3g} kg, but {reasons[0]}"
    raise ConfigError(
        f"It cannot be grasped: {why}. Check its size and --mass, or for furniture add --fixed."
    )
