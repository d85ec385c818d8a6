"""Shapes to add to a scene, and geoms to take out of it."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.sim.consequences.shapes import LEVEL, Point

BOX, CYLINDER = int(mujoco.mjtGeom.mjGEOM_BOX), int(mujoco.mjtGeom.mjGEOM_CYLINDER)
ELLIPSOID = int(mujoco.mjtGeom.mjGEOM_ELLIPSOID)
_MODEL_GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)
_UNIT = np.ones(3)
_UNDERGROUND_M = -1000


class _Shape(NamedTuple):
    kind: int
    pos_m: np.ndarray
    axes_m: np.ndarray
    rgba: np.ndarray
    emission: float


class Sketch:
    """It is made once a step, and drawn for each camera.

    Every shape has size 1 and is scaled by its axes: the CPU renderer plans afresh whenever a size changes.
    """

    def __init__(self) -> None:
        self.hidden: set[int] = set()
        self._shapes: list[_Shape] = []

    def add(
        self,
        kind: int,
        centre_m: Point,
        half_m: Point,
        colour: Sequence[float],
        rot: Sequence[float] = LEVEL,
        emission: float = 0,
    ) -> None:
        """`colour` is RGB or RGBA, and `rot` nine numbers by rows."""
        axes_m = np.array([value * max(half_m[index % 3], 1e-5) for index, value in enumerate(rot)])
        rgba = np.array([*colour, 1][:4], np.float32)
        self._shapes.append(_Shape(kind, np.array(centre_m, float), axes_m, rgba, emission))

    def draw(self, scene: mujoco.MjvScene) -> None:
        if not (self._shapes or self.hidden):
            return
        geoms, count = scene.geoms, scene.ngeom
        for geom in geoms[:count] if self.hidden else ():
            if geom.objid in self.hidden and geom.objtype == _MODEL_GEOM:
                geom.pos[2] = _UNDERGROUND_M
        for shape in self._shapes[: scene.maxgeom - count]:
            geom = geoms[count]
            mujoco.mjv_initGeom(geom, shape.kind, _UNIT, shape.pos_m, shape.axes_m, shape.rgba)
            geom.emission, geom.specular, geom.segid, geom.objtype, geom.objid = (
                shape.emission,
                0.2,
                count,
                0,
                -1,
            )
            geom.category = 0
            count += 1
        scene.ngeom = count
