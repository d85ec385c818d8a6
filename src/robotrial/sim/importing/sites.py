"""The sites that an object's shape and properties call for, but for grasps."""

from typing import NamedTuple

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.imported import Description
from robotrial.sim.assets.objects.dolls import REACH_M
from robotrial.sim.importing.model import Model, Primitive, bounds_of, marker, zone
from robotrial.sim.importing.probe import HEADINGS, heights_m, nearest_m, scattered, sections_m
from robotrial.sim.importing.standing import Y_UP, based

_LEVELS = 32
_LEAST_DEPTH_M = 0.005
_LEAST_MOUTH_M = 0.015
"""A narrower neck need not stay open to solids."""
_HEAT_M = 0.05
_AXIS = np.zeros(2)


class _Hollow(NamedTuple):
    """`walls_m` is (L, 24): from `centre_m` to the wall, at levels from the floor to the rim."""

    centre_m: np.ndarray
    floor_m: float
    rim_m: float
    walls_m: np.ndarray


def find_sites(model: Model, description: Description) -> dict[str, Primitive]:
    """Those that it has already are kept."""
    seen_m, felt_m, traits = model.seen_m, model.felt_m, description.properties
    low_m, high_m = bounds_of(felt_m)
    middle_m, radius_m = (low_m + high_m) / 2, float(np.linalg.norm(high_m - low_m)) / 2
    surface_m = heights_m(felt_m, middle_m[:2])
    sites = {
        "bottom": marker((0, 0, 0)),
        "top": marker((*middle_m[:2], high_m[2])),
        "place": marker((*middle_m[:2], surface_m.max() if surface_m.size else high_m[2])),
    }
    if hollow := _hollow(seen_m):
        sites |= _open_vessel(
            hollow, felt_m, must_hold="interior" not in model.sites and holds_anything(description)
        )
    elif holds_anything(description) and "interior" not in model.sites:
        sites |= _closed_vessel(model)
    if "sharp" in traits:
        sites |= _blade(seen_m)
    if "hot" in traits and not holds_anything(description):
        sites["heat"] = zone("sphere", middle_m, radius_m + _HEAT_M)
    if "doll" in traits:
        sites["reach"] = zone("sphere", middle_m, max(REACH_M, 2 * radius_m))
    joints = [joint.name for joint in model.joints]
    if "microwave" in traits and not ("door" in joints and "interior" in model.sites):
        raise ConfigError("A microwave needs a joint `door` and a site `interior`. Import an MJCF with both.")
    for joint, site in (("door", "handle"), ("button", "button")):
        if joint in joints and site not in model.sites:
            raise ConfigError(
                f"It has a joint `{joint}`, but no site `{site}` for the hand. Add one on that part."
            )
    return sites | dict(model.sites)


def is_round(model: Model) -> bool:
    """Whether each level of it is as wide one way as any other, about its z."""
    seen_m = model.seen_m
    sections = sections_m(seen_m, np.linspace(0.04, 0.96, 12) * seen_m[..., 2].max())
    reaches_m = np.array([(each.reshape(-1, 2) @ HEADINGS.T).max(axis=0, initial=0) for each in sections])
    return bool(np.ptp(reaches_m, axis=1).max() < 0.06 * reaches_m.max())


def holds_anything(description: Description) -> bool:
    return "holds_liquid" in description.properties or description.contents is not None


def _hollow(corners_m: np.ndarray) -> _Hollow | None:
    """The space over the centre of its base, if that is open above and walled all round."""
    top_m = corners_m[..., 2].max()
    floor_m = heights_m(corners_m, _AXIS).max(initial=-np.inf)
    if not -np.inf < floor_m < top_m - _LEAST_DEPTH_M:
        return None
    levels_m = floor_m + (top_m - floor_m) * (np.arange(_LEVELS) + 0.5) / _LEVELS
    sections = sections_m(corners_m, levels_m)
    walls_m = np.array([nearest_m(section, _AXIS) for section in sections])
    count = int(np.isfinite(walls_m).all(axis=1).cumprod().sum())
    rim_m = floor_m + (top_m - floor_m) * count / _LEVELS
    if rim_m - floor_m < _LEAST_DEPTH_M:
        return None
    rim_points_m = walls_m[count - 1, :, None] * HEADINGS
    centre_m = (rim_points_m.min(axis=0) + rim_points_m.max(axis=0)) / 2
    centred_m = np.array([nearest_m(section, centre_m) for section in sections[:count]])
    if np.isfinite(centred_m).all():
        return _Hollow(centre_m, floor_m, rim_m, centred_m)
    return _Hollow(_AXIS, floor_m, rim_m, walls_m[:count])


def _open_vessel(hollow: _Hollow, felt_m: np.ndarray, must_hold: bool) -> dict[str, Primitive]:
    centre_m, floor_m, rim_m, walls_m = hollow
    mouth_m, usual_m = walls_m[-1].min(), np.median(walls_m, axis=0)
    rest_m = heights_m(felt_m, centre_m).max(initial=floor_m)
    if rest_m > (floor_m + rim_m) / 2 and not must_hold:
        return {}
    if rest_m > (floor_m + rim_m) / 2 and mouth_m > _LEAST_MOUTH_M and rim_m - floor_m > mouth_m / 2:
        raise ConfigError(
            "What collides fills its hollow. Close any holes in its mesh, or thicken its walls."
        )
    middle_m, half_m = (*centre_m, (floor_m + rim_m) / 2), (rim_m - floor_m) / 2
    if usual_m.max() < 1.15 * usual_m.min():
        interior = zone("cylinder", middle_m, usual_m.mean(), half_m)
    else:
        interior = zone("box", middle_m, usual_m[::12].min(), usual_m[6::12].min(), half_m)
    return {
        "interior": interior,
        "top": _mouth(centre_m, rim_m, mouth_m),
        "place": marker((*centre_m, rest_m)),
    }


def _closed_vessel(model: Model) -> dict[str, Primitive]:
    """A bottle or can, modelled shut. It pours from its top."""
    if _hollow(based(model.moved(Y_UP)).seen_m):
        raise ConfigError("It lies on its side, with its mouth towards +y. Pass --up y.")
    seen_m = model.seen_m
    top_m = seen_m[..., 2].max()
    belly_m, neck_m = (each.reshape(-1, 2) for each in sections_m(seen_m, np.array([0.3, 0.97]) * top_m))
    if not (belly_m.size and neck_m.size):
        raise ConfigError("It has no walls that could hold anything. Give it a site `interior`, in an MJCF.")
    centre_m = (neck_m.min(axis=0) + neck_m.max(axis=0)) / 2
    return {
        "interior": zone("cylinder", (0, 0, 0.4 * top_m), 0.45 * np.ptp(belly_m, axis=0).min(), 0.37 * top_m),
        "top": _mouth(centre_m, top_m, 0.4 * np.ptp(neck_m, axis=0).min()),
    }


def _mouth(centre_m: np.ndarray, z_m: float, radius_m: float) -> Primitive:
    return zone("cylinder", (*centre_m, z_m), radius_m, 0.0005)


def _blade(corners_m: np.ndarray) -> dict[str, Primitive]:
    """The tip is the slimmer end of its length, and the edge is the thinner side of that half."""
    points_m = scattered(corners_m, 0.001, 8000)[0]
    along = np.linalg.eigh(np.cov(points_m.T))[1][:, 2]

    def outermost(points_m: np.ndarray, direction: np.ndarray, share: float) -> np.ndarray:
        reach_m = points_m @ direction
        return points_m[reach_m >= reach_m.max() - share * np.ptp(reach_m)]

    def girth_m(direction: np.ndarray) -> float:
        end_m = outermost(points_m, direction, 0.1)
        return np.linalg.eigvalsh(np.cov(end_m.T))[:2].clip(0).prod() if len(end_m) > 3 else 0

    along = min(along, -along, key=girth_m)
    blade_m = outermost(points_m, along, 0.45)
    _, axes = np.linalg.eigh(np.cov((blade_m - np.outer(blade_m @ along, along)).T))
    across, through = axes[:, 2], np.cross(along, axes[:, 2])
    across = min(across, -across, key=lambda side: (outermost(blade_m, side, 0.15) @ through).std())
    vertices_m = corners_m.reshape(-1, 3)
    return {
        "tip": marker(outermost(vertices_m, along, 0.002).mean(axis=0), along),
        "edge": marker(outermost(blade_m, across, 0.08).mean(axis=0), across),
    }
