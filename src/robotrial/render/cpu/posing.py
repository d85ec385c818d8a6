"""Placing and colouring a frame's draws, and putting them in order."""

from typing import Any

import mujoco
import numpy as np

from robotrial.render.cpu.draws import HAZE, LIT, OPAQUE_ALPHA, SKY
from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.maths import dot, minus

_PLANE, _BOX = int(mujoco.mjtGeom.mjGEOM_PLANE), int(mujoco.mjtGeom.mjGEOM_BOX)
_CAPSULE, _CYLINDER = int(mujoco.mjtGeom.mjGEOM_CAPSULE), int(mujoco.mjtGeom.mjGEOM_CYLINDER)
_MODEL_GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)
_SKY_REACH = 0.7  # Of the far plane's distance.


@kernel
def pose(
    draws: np.ndarray, geoms: np.ndarray, eye_m: np.ndarray, far_m: float, haze_rgba: np.ndarray, culls: bool
) -> int:
    """Fill in the draws' per-frame fields. Returns the draw that is a mirror, or -1: MuJoCo allows one."""
    mirror = -1
    for number in range(len(draws)):
        draw = draws[number]
        if draw.role == LIT:
            geom = geoms[draw.geom]
            _pose_geom(draw, geom, eye_m)
            if mirror < 0 and geom.type in (_PLANE, _BOX) and geom.reflectance > 0 and not draw.transparent:
                mirror = number
        else:
            _pose_sky(draw, geoms, eye_m, far_m * _SKY_REACH, haze_rgba)
        draw.facing *= culls
    return mirror


@inlined
def _height_above(geom: Any, point_m: np.ndarray) -> float:
    return dot(minus(point_m, geom.pos), (geom.mat[0, 2], geom.mat[1, 2], geom.mat[2, 2]))


@inlined
def _pose_geom(draw: Any, geom: Any, eye_m: np.ndarray) -> None:
    for row in range(3):
        for axis in range(3):
            draw.to_world[row, axis] = geom.mat[row, axis] * draw.scale[axis]
        draw.to_world[row, 3] = geom.pos[row] + geom.mat[row, 2] * draw.lift_m
    for channel in range(4):
        draw.rgba[channel] = geom.rgba[channel]
    draw.emission, draw.specular, draw.shininess = geom.emission, geom.specular, geom.shininess * 128
    from_behind = geom.type == _PLANE and _height_above(geom, eye_m) < 0
    draw.facing = -1 if from_behind else 1
    draw.transparent = from_behind or geom.rgba[3] < OPAQUE_ALPHA
    if from_behind:
        draw.rgba[3] *= 0.3
    offset_m = minus(geom.pos, eye_m)
    draw.distance_m = np.sqrt(dot(offset_m, offset_m))
    if geom.type == _PLANE:
        draw.distance_m = 1e10
    elif draw.transparent:
        draw.distance_m -= _bounding_radius(geom)


@inlined
def _bounding_radius(geom: Any) -> float:
    """As `mjv_rbound`, which decides the order of blending."""
    x, y, z = geom.size[0], geom.size[1], geom.size[2]
    if geom.objtype == _MODEL_GEOM:
        return geom.modelrbound
    if geom.type == _CAPSULE:
        return x + z
    if geom.type == _CYLINDER:
        return np.sqrt(x * x + z * z)
    return np.sqrt(x * x + y * y + z * z) if geom.type == _BOX else max(x, y, z)


@inlined
def _pose_sky(
    draw: Any, geoms: np.ndarray, eye_m: np.ndarray, radius_m: float, haze_rgba: np.ndarray
) -> None:
    """The sky is a cylinder round the eye. Its haze rises from an endless plane to the eye's height."""
    draw.facing, draw.transparent, draw.distance_m = -1, draw.role == HAZE, np.inf
    height_m = radius_m if draw.role == SKY else _height_above(geoms[draw.geom], eye_m)
    for row in range(3):
        for axis in range(3):
            turn = 1.0 * (row == axis) if draw.role == SKY else geoms[draw.geom].mat[row, axis]
            draw.to_world[row, axis] = turn * (radius_m if axis < 2 else height_m)
        draw.to_world[row, 3] = eye_m[row] - (draw.to_world[row, 2] if draw.role == HAZE else 0)
        draw.rgba[row] = 1 if draw.role == SKY else haze_rgba[row]
    draw.rgba[3] = height_m >= 0
