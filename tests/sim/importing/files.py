"""Meshes as users bring them, written with the catalogue's own shapes."""

import numpy as np

from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.shapes import box, extrusion, lathe, spline, tube
from robotrial.sim.assets.sheet import outline_m, studio
from robotrial.sim.mjcf import COLLISION_GROUP

CUBE = box(0.04, 0.04, 0.04)


def cup(sides=16):
    return lathe([(0, 0), (0.032, 0), (0.032, 0.09), (0.028, 0.09), (0.028, 0.006), (0, 0.006)], sides)


def ear(steps=2, sides=6):
    path = [(0.031, 0, 0.02), (0.052, 0, 0.026), (0.061, 0, 0.05), (0.052, 0, 0.073), (0.031, 0, 0.074)]
    return tube(spline(path, steps), 0.005, sides)


def knife():
    """Its tip is at x = -0.12, and its edge faces -y."""
    outline = [(-0.12, 0.012), (-0.08, -0.012), (0, -0.014), (0, 0.012)]
    blade = extrusion(outline, 1).warped(lambda x, y, z: (x, y, 0.008 + (z - 0.5) * (0.0016 + 0.1 * y)))
    return blade, box(0.1, 0.022, 0.016).at(x=0.051)


def obj_text(*shapes, library=None, **by_material):
    lines, count = [f"mtllib {library}"] if library else [], 0
    for material, shape in [*((None, shape) for shape in shapes), *by_material.items()]:
        lines += [
            f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in shape.corners_m.reshape(-1, 3).round(9).tolist()
        ]
        lines += [f"vt {u:.6g} {v:.6g}" for u, v in shape.uv.reshape(-1, 2).tolist()]
        lines += [f"usemtl {material}"] if material else []
        numbers = count + 1 + np.arange(3 * len(shape.uv)).reshape(-1, 3)
        lines += [f"f {a}/{a} {b}/{b} {c}/{c}" for a, b, c in numbers.tolist()]
        count += numbers.size
    return "\n".join(lines) + "\n"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def compiled(name):
    """The registered asset's model and data, and the (2, 3) bounds of what is seen and of what collides."""
    model, data = studio(find_asset(name))
    seen_m = outline_m(model, data)
    groups = model.geom_group.copy()
    model.geom_group[:] = np.where(groups == COLLISION_GROUP, 0, 5)
    felt_m = outline_m(model, data)
    model.geom_group[:] = groups
    return model, data, *(np.array([each.min(axis=0), each.max(axis=0)]) for each in (seen_m, felt_m))
