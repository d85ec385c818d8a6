"""Bringing an object to its true size and mass, and standing it on the origin."""

from collections import defaultdict
from dataclasses import replace
from math import degrees

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.containers import CLEARANCE_M
from robotrial.sim.assets.shapes import X, frame
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.importing.hulls import convex_pieces, hull_of
from robotrial.sim.importing.model import (
    MAX_GEOMS,
    ORIGIN,
    ROOT,
    Geom,
    Inertia,
    Mesh,
    Model,
    Primitive,
    bounds_of,
    combined,
    corners_of,
)
from robotrial.sim.importing.probe import HEADINGS, sections_m

Y_UP = Pose(np.zeros(3), np.array([[0.0, 0, -1], [-1, 0, 0], [0, 1, 0]]))
"""Stands a Y-up model, whose front is its +z, with that towards the robot."""
LOOSE_LENGTH_M, FIXED_LENGTH_M = (0.005, 0.8), (0.02, 4.0)
MAX_LEAN_DEG = 30

_UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "decimetres": 0.1}
_FLAT = 1e-4
_STEADY = ("box", "sphere", "capsule")


def true_scale(model: Model, scale: float | None, height_m: float | None, fixed: bool) -> float:
    points = model.seen_m.reshape(-1, 3)
    size = np.ptp(bounds_of(points), axis=0)
    spreads = np.linalg.eigvalsh(np.cov(((points - points[0]) / (size.max() or 1)).T))
    if spreads[0] <= _FLAT**2 * spreads[2]:
        raise ConfigError("Its mesh is flat, and encloses nothing. Give it a thickness.")
    scale = height_m / size[2] if height_m else scale or 1
    least_m, most_m = FIXED_LENGTH_M if fixed else LOOSE_LENGTH_M
    if least_m <= size.max() * scale <= most_m:
        return float(scale)
    guesses = [
        f"--scale {factor:g} if it is in {unit} ({size.max() * factor:.3g} m)"
        for unit, factor in ({"metres": 1} | _UNITS | {"kilometres": 1000}).items()
        if 2 * least_m <= size.max() * factor <= most_m
    ]
    furniture = " For furniture, add --fixed." if not fixed and most_m < size.max() * scale < 4 else ""
    raise ConfigError(
        f"It would be {size.max() * scale:.3g} m long, but must be from {least_m:g} to {most_m:g} m. "
        f"Pass {', or '.join([*guesses[:2], '--height in metres'])}.{furniture}"
    )


def decomposed(model: Model) -> Model:
    pieces = convex_pieces(model.solids)
    if not pieces:
        raise ConfigError("What collides is flat, and encloses nothing. Give it a thickness.")
    if len(pieces) > MAX_GEOMS:
        raise ConfigError(
            f"It needs {len(pieces)} convex pieces, past the limit of {MAX_GEOMS}. Simplify it."
        )
    return replace(model, solids=tuple(pieces))


def weighed(model: Model, mass_kg: float | None, density_kg_m3: float) -> Model:
    """A link whose mass is not known has that density. Then all are brought to `mass_kg`, if it is given."""
    pieces = defaultdict(list)
    for solid in model.solids:
        pieces[solid.link].append(_inertia(solid, density_kg_m3))
    inertias = {link: combined(each) for link, each in pieces.items()} | dict(model.inertias)
    if any(link not in inertias for link in (ROOT, *(joint.link for joint in model.joints))):
        raise ConfigError("One of its parts has neither a mass nor a geom that collides. Give it one.")
    model = replace(model, inertias=inertias)
    return heavier(model, mass_kg / model.inertia.mass_kg) if mass_kg else model


def heavier(model: Model, factor: float) -> Model:
    inertias = {link: each._replace(mass_kg=each.mass_kg * factor) for link, each in model.inertias.items()}
    return replace(model, inertias=inertias)


def settled(model: Model) -> Model:
    """Leant onto the face that it would come to rest on, if that is near: a scan is never quite level."""
    if not all(isinstance(solid, Mesh) for solid in model.solids):
        return model
    points_m = model.felt_m.reshape(-1, 3) - model.inertia.centre_m
    sole_m = sections_m(points_m.reshape(-1, 3, 3), np.array([points_m[:, 2].min() + CLEARANCE_M]))[0]
    reach_m = (sole_m.reshape(-1, 2) @ HEADINGS.T).max(axis=0, initial=0)
    if reach_m.min() > reach_m.max() / 2:
        return model  # Its weight is over the middle of its foot.
    hull = ConvexHull(points_m)
    downs, feet_m = hull.equations[:, :3], -hull.equations[:, :3] * hull.equations[:, 3:]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = trimesh.triangles.points_to_barycentric(points_m[hull.simplices], feet_m)
    stable = downs[(shares > -1e-6).all(axis=1)]
    up = -stable[stable[:, 2].argmin()]
    if not 0.01 < degrees(np.arccos(min(up[2], 1))) < MAX_LEAN_DEG:
        return model
    return model.moved(Pose(np.zeros(3), frame(up, np.cross(up, X)).T))


def based(model: Model) -> Model:
    """With the origin at the centre of what it stands on: under a mug's cup, wherever its handle is."""
    felt_m, seen_m = model.felt_m.reshape(-1, 3), model.seen_m.reshape(-1, 3)
    low_m, high_m = bounds_of(seen_m)
    base_m = seen_m[seen_m[:, 2] <= low_m[2] + 0.05 * (high_m[2] - low_m[2])]
    return model.moved(ORIGIN.moved(-np.append(bounds_of(base_m).mean(axis=0)[:2], felt_m[:, 2].min())))


def footed(model: Model) -> Model:
    """On one thin box, with the rest lifted clear, as built-in assets are.

    MuJoCo holds a box still with four contacts. On hulls an object creeps, and costs more for each.
    """
    rise_m = min(CLEARANCE_M, model.felt_m[..., 2].max() / 10)
    low = [solid for solid in model.solids if solid.corners_m[..., 2].min() < rise_m]
    is_steady = all(isinstance(solid, Primitive) and solid.kind in _STEADY for solid in low)
    if is_steady or any(solid.link != ROOT for solid in low):
        return model
    outline_m = sections_m(corners_of(low), np.array([rise_m]))[0].reshape(-1, 2)
    if hull_of(np.vstack([np.insert(outline_m, 2, z_m, axis=1) for z_m in (0, rise_m)])) is None:
        return model
    foot = _foot(outline_m, model.inertia.centre_m[:2], 3 * rise_m)
    lifted = (hull_of(np.maximum(solid.corners_m, (-np.inf, -np.inf, rise_m))) for solid in low)
    others = (solid for solid in model.solids if solid not in low)
    return replace(model, solids=(foot, *filter(None, lifted), *others))


def _foot(outline_m: np.ndarray, weight_m: np.ndarray, height_m: float) -> Primitive:
    """The box round (N, 2) points, shrunk to lie within them unless it would then not be under the weight."""
    to_box, size_m = trimesh.bounds.oriented_bounds_2D(outline_m)
    axes, centre_m = to_box[:2, :2].T, -to_box[:2, 2] @ to_box[:2, :2]
    sides = ConvexHull((outline_m - centre_m) @ axes).equations
    inside = (-sides[:, 2] / (abs(sides[:, :2]) @ size_m / 2)).min()
    under = 1.25 * (abs((weight_m - centre_m) @ axes) / (size_m / 2)).max()
    half_m = np.append(np.clip(max(inside, under), 0.3, 1) * size_m, height_m) / 2
    rot = about_z(np.arctan2(axes[1, 0], axes[0, 0]))
    return Primitive("box", half_m, Pose(np.append(centre_m, height_m / 2), rot))


def _inertia(solid: Geom, density_kg_m3: float) -> Inertia:
    # About its own middle and at a size of 1, where trimesh's tolerances hold.
    low_m, high_m = bounds_of(solid.corners_m)
    length_m = (high_m - low_m).max()
    unit = trimesh.triangles.mass_properties((solid.corners_m - low_m) / length_m)
    assert unit.inertia is not None
    inertia = Inertia(density_kg_m3 * unit.volume * length_m**3, unit.center_mass, unit.inertia / unit.volume)
    return inertia.moved(ORIGIN.moved(low_m), length_m)
