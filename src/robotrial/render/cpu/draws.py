"""What to draw for each geom: one or more shapes, each with a scale, a pose, a material and a texture."""

from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np
from mujoco import mjtGeom

from robotrial.render.cpu.scene import GEOM, cannot_draw
from robotrial.render.cpu.shapes import ShapeName, Shapes
from robotrial.render.cpu.textures import Textures

LIT, SKY, HAZE = 0, 1, 2
DRAW = np.dtype(
    [
        # Fixed by the kinds and sizes of the scene's geoms.
        *(
            (name, np.int32)
            for name in ("geom", "role", "first_packet", "packets", "texture_kind", "texture_size")
        ),
        ("scale", np.float64, 3),
        ("lift_m", np.float64),  # Along the geom's z axis.
        ("texgen", np.float32, (3, 6)),  # From (x, y, z, 1, u, v) to a texture coordinate.
        # Set for each frame.
        ("to_world", np.float64, (3, 4)),
        ("rgba", np.float32, 4),
        *((name, np.float32) for name in ("emission", "specular", "shininess")),
        ("facing", np.int32),  # The side that shows: 1 for the front, -1 for the back, 0 for both.
        ("transparent", np.bool_),
        ("distance_m", np.float32),  # The key of the drawing order.
    ],
    align=True,
)
OPAQUE_ALPHA = 0.995
_PLANE = int(mjtGeom.mjGEOM_PLANE)
_SKY_TEXGEN = [[1, 0, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], [0, -1, 0, 0, 0, 0]]
_PRESCALED = mjtGeom.mjGEOM_MESH, mjtGeom.mjGEOM_SDF, mjtGeom.mjGEOM_HFIELD
_PRIMITIVES_HAVE_UVS = mujoco.mj_version() >= 3_012_000
_KEPT_PLANS = 32
# The fields before this one are all that a plan depends on.
_PLAN_BYTES = GEOM.fields["objtype"][1]  # type: ignore[index]


class Planner:
    """Makes a scene's draws, and remembers them for scenes that differ only in poses and colours."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._materials = model.mat_texid, model.mat_texrepeat, model.mat_texuniform
        self._plans: dict[bytes, np.ndarray] = {}
        self.shapes, self.textures = Shapes(model), Textures(model)

    def plan(self, geoms: np.ndarray) -> np.ndarray:
        """(D,) DRAW in the order of the geoms, and then the sky and its haze if the model has a skybox."""
        kinds = geoms.view(np.uint8).reshape(-1, GEOM.itemsize)[:, :_PLAN_BYTES]
        transparent = geoms["rgba"][:, 3] < OPAQUE_ALPHA
        key = b"".join([array.tobytes() for array in (kinds, transparent, *self._materials)])
        if key not in self._plans:
            if len(self._plans) == _KEPT_PLANS:
                del self._plans[next(iter(self._plans))]
            self._plans[key] = self._make_plan(geoms, transparent.tolist())
        return self._plans[key]

    def _make_plan(self, geoms: np.ndarray, transparent: list[bool]) -> np.ndarray:
        rows: list[tuple[Any, ...]] = []
        for number, geom in enumerate(geoms):
            kind = mjtGeom(int(geom["type"]))
            texture, texgen = self._texturing(kind, geom)
            for name, scale, lift_m in _pieces(kind, int(geom["dataid"]), *geom["size"].tolist()):
                shape = name._replace(keep_order=transparent[number])
                rows.append((shape, texture, number, LIT, scale, lift_m, texgen))
        for sky in np.flatnonzero(self._model.tex_type == int(mujoco.mjtTexture.mjTEXTURE_SKYBOX))[:1]:
            endless = np.flatnonzero((geoms["type"] == _PLANE) & ~geoms["size"][:, :2].any(axis=1))
            rows.append((ShapeName("cylinder"), int(sky), -1, SKY, (1, 1, 1), 0, _SKY_TEXGEN))
            rows += [(ShapeName("haze"), -1, plane, HAZE, (1, 1, 1), 0, _SKY_TEXGEN) for plane in endless[:1]]
        draws = np.zeros(len(rows), DRAW)
        if rows:
            names, textures, *columns = zip(*rows, strict=True)
            for field, column in zip(("geom", "role", "scale", "lift_m", "texgen"), columns, strict=True):
                draws[field] = column
            draws["first_packet"], draws["packets"] = zip(*self.shapes.packet_ranges(names), strict=True)
            draws["texture_kind"], draws["texture_size"] = zip(
                *map(self.textures.describe, textures), strict=True
            )
        return draws

    def _texturing(self, kind: Any, geom: Any) -> tuple[int, Any]:
        """The texture, and how its coordinates are made, as MuJoCo's `settexture` has them."""
        model, texgen = self._model, np.zeros((3, 6))
        material, texture, has_uvs = int(geom["matid"]), int(geom["texid"]), geom["texcoord"]
        uniform, repeats, size = geom["texuniform"], geom["texrepeat"], geom["size"].tolist()
        if material < 0:
            return -1, texgen
        if texture < 0:
            texture = int(model.mat_texid[material, int(mujoco.mjtTextureRole.mjTEXROLE_RGB)])
            uniform, repeats = model.mat_texuniform[material], model.mat_texrepeat[material]
        if texture < 0:
            return -1, texgen
        if texture >= model.ntex:
            raise cannot_draw(f"texture {texture}, which the model lacks")
        is_flat = model.tex_type[texture] == int(mujoco.mjtTexture.mjTEXTURE_2D)
        extent = np.array([side if side > 0 else 1 for side in size[:2]])
        if has_uvs and not is_flat:
            raise cannot_draw(f"cube texture {texture} on a mesh with texture coordinates")
        if has_uvs and not _PRIMITIVES_HAVE_UVS:
            texgen[0, 4] = texgen[1, 5] = 1
        elif has_uvs or (_PRIMITIVES_HAVE_UVS and is_flat and kind not in _PRESCALED):
            texgen[0, 4], texgen[1, 5] = np.where(repeats > 0, repeats, 1) * (extent if uniform else 1)
            if kind == mjtGeom.mjGEOM_PLANE and min(size[:2]) <= 0:
                texgen[:2, 3] = -0.5
        elif is_flat:
            scale = repeats / (extent if geom["dataid"] >= 0 else 1) * (extent if uniform else 1)
            texgen[0, 0], texgen[1, 1], texgen[:2, 3] = scale[0] / 2, -scale[1] / 2, -0.5
        else:
            texgen[0, 0], texgen[1, 1], texgen[2, 2] = size if uniform else (1, 1, 1)
        return texture, texgen


def _pieces(kind: Any, data: int, x: float, y: float, z: float) -> Iterator[tuple[ShapeName, Any, float]]:
    """A geom's shapes, each with its scale and its lift, as in MuJoCo's `renderGeom`."""
    match kind:
        case mjtGeom.mjGEOM_MESH | mjtGeom.mjGEOM_SDF | mjtGeom.mjGEOM_HFIELD:
            if data >= 0:
                yield (
                    ShapeName("heightfield" if kind == mjtGeom.mjGEOM_HFIELD else "mesh", data),
                    (1, 1, 1),
                    0,
                )
        case mjtGeom.mjGEOM_PLANE:
            yield ShapeName("plane", data), (1, 1, 1) if data >= 0 else (x, y, 1), 0
        case mjtGeom.mjGEOM_SPHERE | mjtGeom.mjGEOM_ELLIPSOID:
            yield ShapeName("sphere"), (x, y, z), 0
        case mjtGeom.mjGEOM_CYLINDER:
            yield ShapeName("cylinder"), (x, y, z), 0
        case mjtGeom.mjGEOM_BOX:
            yield ShapeName("box"), (x, y, z), 0
        case mjtGeom.mjGEOM_CAPSULE:
            radius = (x + y) / 2
            yield ShapeName("tube"), (x, y, z), 0
            yield ShapeName("dome", 1), (x, y, radius), z - radius
            yield ShapeName("dome", -1), (x, y, radius), radius - z
        case mjtGeom.mjGEOM_ARROW | mjtGeom.mjGEOM_ARROW1:
            head = 1.75 if kind == mjtGeom.mjGEOM_ARROW else 1
            yield ShapeName("cylinder"), (x, y, z / 6), z / 6
            yield ShapeName("cone"), (head * x, head * y, z / 6), z / 3
        case mjtGeom.mjGEOM_ARROW2:
            yield ShapeName("tube"), (x, y, z / 3), 0
            yield ShapeName("cone"), (1.75 * x, -1.75 * y, -z / 6), -z / 3
            yield ShapeName("cone"), (1.75 * x, 1.75 * y, z / 6), z / 3
        case mjtGeom.mjGEOM_NONE | mjtGeom.mjGEOM_LABEL:
            pass
        case _:
            raise cannot_draw(f"a {kind.name.removeprefix('mjGEOM_').lower()} geom")
