"""Rounded shapes for toys and dolls, which are sketched in whole millimetres."""

import numpy as np

from robotrial.sim.assets.shapes import Points, Shape, Vector, box, ellipsoid, extrusion, spline, tube

MM = 0.001


def mm(*lengths_mm: float) -> np.ndarray:
    """In metres."""
    return np.multiply(lengths_mm, MM)


def blob(centre_mm: Vector, *radii_mm: float, sides: int = 10) -> Shape:
    """A ball of one radius, or an ellipsoid of three."""
    x, y, z = np.broadcast_to(mm(*radii_mm), 3)
    return ellipsoid(x, y, z, sides).at(*mm(*centre_mm))


def limb(path_mm: Points, *radii_mm: float, sides: int = 8) -> Shape:
    """A tube, curved smoothly through the points."""
    path_m = MM * np.asarray(path_mm)
    return tube(spline(path_m, 2) if len(path_m) > 2 else path_m, mm(*radii_mm), sides)


def block(x_mm: Vector, width_mm: float, z_mm: Vector, rounded_mm: float = 0, y_mm: float = 0) -> Shape:
    """A box between two x and two z."""
    x, y, z = mm(x_mm[1] - x_mm[0], width_mm, z_mm[1] - z_mm[0])
    return box(x, y, z, rounded_mm * MM).at(*mm((x_mm[0] + x_mm[1]) / 2, y_mm, z_mm[0]))


def silhouette(outline_mm: Points, width_mm: float, y_mm: float = 0) -> Shape:
    """An (x, z) outline, given that width."""
    flat = extrusion(MM * np.asarray(outline_mm), width_mm * MM)
    return flat.turned(x=90).at(y=(y_mm + width_mm / 2) * MM)
