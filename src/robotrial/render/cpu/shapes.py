"""A model's shapes, packed when they are first drawn."""

from collections.abc import Iterable
from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.render.cpu import primitives
from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.packing import ALWAYS_FLAT, NEVER_FLAT, Mesh, empty_packed, pack

_CREASE_COSINE = 0.8  # MuJoCo lights an untextured mesh flat where it bends more than this.


class ShapeName(NamedTuple):
    kind: str
    number: int = -1
    keep_order: bool = False  # Blending depends on the order of triangles.


class Shapes:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._ranges: dict[ShapeName, tuple[int, int]] = {}
        self.packed = empty_packed(0)

    def packet_ranges(self, names: Iterable[ShapeName]) -> list[tuple[int, int]]:
        """Each shape's first packet in `packed`, and how many it has."""
        names = list(names)
        if missing := {name: self._mesh(name) for name in dict.fromkeys(names) if name not in self._ranges}:
            self._add(missing)
        return [self._ranges[name] for name in names]

    def _add(self, meshes: dict[ShapeName, Mesh]) -> None:
        groups = [-(-len(mesh.faces) // LANES**2) for mesh in meshes.values()]
        before, group = self.packed, len(self.packed.bounds)
        self.packed = empty_packed(group + sum(groups))
        for old, new in zip(before, self.packed, strict=True):
            new[: len(old)] = old
        self.packed.bounds[group:] = 0
        for (name, mesh), count in zip(meshes.items(), groups, strict=True):
            pack(mesh, name.keep_order, self.packed, group * LANES)
            self._ranges[name] = group * LANES, -(-len(mesh.faces) // LANES)
            group += count

    def _mesh(self, name: ShapeName) -> Mesh:
        model, quality = self._model, self._model.vis.quality
        match name.kind:
            case "mesh":
                return _model_mesh(model, name.number // 2, hull=name.number % 2 == 1)
            case "heightfield":
                field = model.hfield(name.number)
                return _loose(primitives.heightfield(field.data, field.size, quality.numquads), ALWAYS_FLAT)
            case "plane":
                return _loose(_plane(model, name.number))
            case "box":
                return _loose(primitives.box(quality.numquads))
            case "haze":
                return _loose(primitives.haze(quality.numslices, model.vis.map.haze))
            case "dome":
                return _loose(primitives.dome(name.number, quality.numslices, quality.numstacks, True))
            case _:
                return _loose(getattr(primitives, name.kind)(quality.numslices, quality.numstacks))


def _loose(triangles: np.ndarray, flat_below: float = NEVER_FLAT) -> Mesh:
    corners = triangles.reshape(-1, 8)
    faces = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    return Mesh(
        corners[:, :3].copy(), faces, corners[:, 3:6].copy(), faces, corners[:, 6:].copy(), faces, flat_below
    )


def _plane(model: mujoco.MjModel, number: int) -> np.ndarray:
    if number < 0:
        across = np.linspace(-1, 1, model.vis.quality.numquads + 1)
        return primitives.plane(across, across)
    geom = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE)[number]
    size_m, material = model.geom_size[geom], model.geom_matid[geom]
    repeats = model.mat_texrepeat[material] if material >= 0 else (0, 0)
    far_m = model.vis.map.zfar * model.stat.extent
    x, y = (primitives.plane_lines(size_m[axis], size_m[2], repeats[axis], far_m) for axis in (0, 1))
    return primitives.plane(x, y, (size_m[0] > 0, size_m[1] > 0))


def _model_mesh(model: mujoco.MjModel, mesh: int, hull: bool) -> Mesh:
    own_faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    positions = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    normals = model.mesh_normal[model.mesh_normaladr[mesh] :]
    textured = model.mesh_texcoordadr[mesh] >= 0
    uvs = np.zeros((1, 2), np.float32)
    if textured:
        uvs = model.mesh_texcoord[model.mesh_texcoordadr[mesh] :][: model.mesh_texcoordnum[mesh]]
    if hull:
        graph = model.mesh_graph[model.mesh_graphadr[mesh] :]
        faces = graph[2 + 3 * graph[0] + 3 * graph[1] :][: 3 * graph[1]].reshape(-1, 3)
        return Mesh(positions, faces, normals, faces * 0, uvs, np.minimum(faces, len(uvs) - 1), ALWAYS_FLAT)
    faces = model.mesh_face[own_faces]
    uv_faces = model.mesh_facetexcoord[own_faces] if textured else np.zeros_like(faces)
    flat_below = NEVER_FLAT if textured else _CREASE_COSINE
    return Mesh(positions, faces, normals, model.mesh_facenormal[own_faces], uvs, uv_faces, flat_below)
