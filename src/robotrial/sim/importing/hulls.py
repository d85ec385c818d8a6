"""Convex pieces to collide with, from obj2mjcf's CoACD, which is slow and is given as little as can be.

A dense mesh is thinned first, separate closed parts are cut one by one, and a convex part is not cut at all.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from fast_simplification import simplify
from scipy.spatial import ConvexHull, QhullError

from robotrial.core.errors import ConfigError
from robotrial.sim.importing.model import Geom, Mesh, areas_of, bounds_of, corners_of, welded

MAX_CUTTING_S = 300

_MAX_TRIANGLES, _MAX_PARTS, _MAX_HULL_VERTICES = 2000, 24, 256
_CONVEX_SHARE = 0.98
_CONCAVITY = 0.07
"""A piece may stand off the surface by about this much of half the object's length."""


class _Part(NamedTuple):
    """`mesh` is in lengths of the whole object."""

    mesh: trimesh.Trimesh
    link: str


def convex_pieces(solids: Sequence[Geom]) -> list[Geom]:
    """Primitives stay as they are, and flat scraps are dropped."""
    length_m = np.ptp(bounds_of(corners_of(solids)), axis=0).max()
    parts = [part for solid in solids if isinstance(solid, Mesh) for part in _parts(solid, length_m)]
    pieces: list[Geom] = [solid for solid in solids if not isinstance(solid, Mesh)]
    for part, clouds in zip(parts, _cut([part.mesh for part in parts]), strict=True):
        # CoACD thickens an open mesh, which must not then stand on what it gained.
        hulls = (hull_of(_few(cloud.clip(*part.mesh.bounds)) * length_m) for cloud in clouds)
        pieces += [replace(hull, link=part.link) for hull in hulls if hull]
    return pieces


def hull_of(points_m: np.ndarray) -> Mesh | None:
    """None if they are flat."""
    points_m = points_m.reshape(-1, 3)
    with suppress(QhullError):
        hull = ConvexHull(points_m)
        corners_m = points_m[hull.simplices]
        inwards = (areas_of(corners_m) * hull.equations[:, :3]).sum(axis=1) < 0
        corners_m[inwards] = corners_m[inwards, ::-1]
        if hull.volume > 1e-6 * hull.area**1.5:
            return Mesh(corners_m)
    return None


def _few(points: np.ndarray) -> np.ndarray:
    """Those that stand out most. A contact costs more for each."""
    with suppress(QhullError):
        if len(points) > _MAX_HULL_VERTICES:
            return points[ConvexHull(points, qhull_options=f"TA{_MAX_HULL_VERTICES}").vertices]
    return points


def _parts(solid: Mesh, length_m: float) -> Iterator[_Part]:
    vertices, faces = welded(solid.corners_m.reshape(-1, 3) / length_m)
    faces = faces.reshape(-1, 3)
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    if len(faces) > _MAX_TRIANGLES:
        # At its default `agg`, it eats a vase's whole neck to meet the target. At this one it stops short.
        vertices, faces = simplify(vertices, faces, target_count=_MAX_TRIANGLES, agg=3.5)
    whole = trimesh.Trimesh(vertices, faces)
    whole.update_faces(whole.nondegenerate_faces() & whole.unique_faces())
    whole.remove_unreferenced_vertices()
    is_several = len(whole.faces) and whole.is_watertight and 1 < whole.body_count <= _MAX_PARTS
    for mesh in whole.split(only_watertight=False, repair=False) if is_several else [whole]:
        if len(mesh.faces) and hull_of(mesh.vertices):
            if mesh.is_watertight and mesh.volume < 0:
                mesh.invert()
            yield _Part(mesh, solid.link)


def _cut(meshes: Sequence[trimesh.Trimesh]) -> list[list[np.ndarray]]:
    """For each mesh, the points of each of its convex pieces."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = []
        for index, mesh in enumerate(meshes):
            concavity = _CONCAVITY / mesh.extents.max()
            is_convex = mesh.is_watertight and mesh.volume > _CONVEX_SHARE * ConvexHull(mesh.vertices).volume
            if concavity < 1 and not is_convex:
                mesh.export(file := Path(folder, f"{index}.ply"))
                arguments += [str(file), str(concavity)]
        if arguments:
            _run_coacd(arguments)
        return [
            [trimesh.load_mesh(piece).vertices for piece in sorted(Path(folder).glob(f"{index}_*.obj"))]
            or [mesh.vertices]
            for index, mesh in enumerate(meshes)
        ]


def _run_coacd(arguments: list[str]) -> None:
    """In another process: it can be neither interrupted nor caught in this one."""
    advice = "Repair or simplify its mesh, or import an MJCF that has convex geoms to collide with."
    command = [sys.executable, "-m", f"{__package__}.cutting", *arguments]
    try:
        subprocess.run(command, capture_output=True, timeout=MAX_CUTTING_S, check=True)
    except subprocess.TimeoutExpired:
        raise ConfigError(f"It was not cut into convex pieces within {MAX_CUTTING_S} s. {advice}") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ConfigError(f"CoACD failed on it ({said or error.returncode}). {advice}") from None
