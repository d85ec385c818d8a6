"""Which geoms are solid, and how far they extend."""

from itertools import product

import mujoco
import numpy as np

_CORNERS = np.array([*product((-1, 1), repeat=3)])


def solid_geoms(model: mujoco.MjModel) -> np.ndarray:
    """(ngeom,) whether each collides with anything."""
    return (model.geom_contype | model.geom_conaffinity) != 0


def extremes_m(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> np.ndarray:
    """(N, 3) world points whose bounds hold the geom."""
    kind, rot = model.geom_type[geom], data.geom_xmat[geom].reshape(3, 3)
    size_m = model.geom_aabb[geom, 3:]
    if kind == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        offsets_m = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]] @ rot.T
    elif kind in (mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_ELLIPSOID):
        offsets_m = _CORNERS * np.linalg.norm(rot * size_m, axis=1)
    elif kind == mujoco.mjtGeom.mjGEOM_CAPSULE:
        offsets_m = _CORNERS * (size_m[0] + abs(rot[:, 2]) * (size_m[2] - size_m[0]))
    elif kind == mujoco.mjtGeom.mjGEOM_CYLINDER:
        offsets_m = _CORNERS * (size_m[0] * np.linalg.norm(rot[:, :2], axis=1) + abs(rot[:, 2]) * size_m[2])
    else:
        offsets_m = (_CORNERS * size_m) @ rot.T
    return data.geom_xpos[geom] + offsets_m
