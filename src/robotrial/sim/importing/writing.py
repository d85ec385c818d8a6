"""A model as an asset's MJCF. Meshes are in MuJoCo's binary format, which loads without parsing."""

from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from robotrial.sim.assets.body import CONTACT, placing
from robotrial.sim.assets.meshes import corner_angles_rad, numbers, smoothed
from robotrial.sim.importing.model import ROOT, Geom, Joint, Look, Mesh, Model, Primitive, areas_of, welded
from robotrial.sim.mjcf import COLLISION_GROUP, SITE_GROUP, UNFELT, Mjcf, file_name

_SIZES = {"sphere": 1, "capsule": 2, "cylinder": 2}
_HEADINGS = 6
"""Normals are told apart to a sixth, which is about ten degrees."""


class Writer:
    """Writes the object once, since its meshes may be large, and then with any sites."""

    def __init__(self, model: Model) -> None:
        self._document, self._files = Element("mujoco"), dict[str, bytes]()
        self._assets, world = SubElement(self._document, "asset"), SubElement(self._document, "worldbody")
        self._bodies = {ROOT: SubElement(world, "body", name=ROOT)}
        self._textures: dict[int, str] = {}
        for joint in model.joints:
            self._add_joint(joint)
        for link, (mass_kg, centre_m, tensor_m2) in model.inertias.items():
            full = numbers(mass_kg * tensor_m2[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])
            SubElement(
                self._bodies[link], "inertial", pos=numbers(centre_m), mass=f"{mass_kg:.6g}", fullinertia=full
            )
        for index, (geom, look) in enumerate(model.visuals):
            self._add_visual(f"skin_{index}", geom, look)
        for index, solid in enumerate(model.solids):
            self._add_solid(f"hull_{index}", solid)

    def with_sites(self, sites: dict[str, Primitive]) -> Mjcf:
        for body in self._bodies.values():
            for old in body.findall("site"):
                body.remove(old)
        for name, site in sites.items():
            SubElement(self._bodies[site.link], "site", {"name": name} | _shape(site), group=str(SITE_GROUP))
        indent(self._document)
        return Mjcf(tostring(self._document, encoding="unicode") + "\n", self._files)

    def _add_joint(self, joint: Joint) -> None:
        if joint.link not in self._bodies:
            self._bodies[joint.link] = SubElement(self._bodies[joint.parent], "body", name=joint.link)
            # MuJoCo excuses a child from its parent only if the parent can move.
            SubElement(SubElement(self._document, "contact"), "exclude", body1=joint.parent, body2=joint.link)
        unit = 1 if joint.kind == "slide" else np.degrees(1)
        settings = {**joint.settings, "springref": joint.settings["springref"] * unit}
        attributes = {"name": joint.name, "type": joint.kind, "pos": numbers(joint.pose.pos_m)}
        attributes |= {name: f"{value:.6g}" for name, value in settings.items() if value}
        if joint.limits is not None:
            attributes["range"] = numbers(joint.limits * unit)
        SubElement(self._bodies[joint.link], "joint", attributes, axis=numbers(joint.pose.rot[:, 2]))

    def _add_visual(self, name: str, geom: Geom, look: Look) -> None:
        material = SubElement(self._assets, "material", {"name": name, **look.material})
        if picture := look.picture:
            if self._textures.setdefault(id(picture), name) == name:
                picture.save(png := BytesIO(), "png", compress_level=3)
                texture = SubElement(
                    self._assets, "texture", name=name, file=self._file(png.getvalue(), ".png")
                )
                texture.set("type", "cube" if look.is_cube else "2d")
                if look.is_cube and picture.height != picture.width:
                    texture.attrib |= {"gridsize": "6 1", "gridlayout": "RLUDFB"}
            material.set("texture", self._textures[id(picture)])
        if isinstance(geom, Mesh):
            SubElement(self._assets, "mesh", name=name, file=self._file(_msh(geom), ".msh"), inertia="shell")
        shape = {"type": "mesh", "mesh": name} if isinstance(geom, Mesh) else _shape(geom)
        SubElement(self._bodies[geom.link], "geom", shape | UNFELT, material=name)

    def _add_solid(self, name: str, solid: Geom) -> None:
        if isinstance(solid, Mesh):
            vertices = numbers(welded(solid.corners_m.reshape(-1, 3))[0])
            SubElement(self._assets, "mesh", name=name, inertia="shell", vertex=vertices)
        shape = {"type": "mesh", "mesh": name} if isinstance(solid, Mesh) else _shape(solid)
        if shape["type"] not in ("mesh", "box"):
            shape["condim"] = "6"  # Without rolling friction, it would never come to rest.
        SubElement(self._bodies[solid.link], "geom", shape | CONTACT, group=str(COLLISION_GROUP))

    def _file(self, content: bytes, suffix: str) -> str:
        self._files[name := file_name(content, suffix)] = content
        return name


def _shape(primitive: Primitive) -> dict[str, str]:
    size = numbers(primitive.size_m[: _SIZES.get(primitive.kind, 3)])
    return {"type": primitive.kind, "size": size} | placing(primitive.pose)


def _msh(mesh: Mesh) -> bytes:
    """Four counts; then positions, normals and places in the picture, for each vertex; then faces."""
    areas = areas_of(mesh.corners_m)
    kept = areas.any(axis=1)
    corners_m = mesh.corners_m[kept]
    if mesh.normals is not None and (abs(np.linalg.norm(mesh.normals[kept], axis=-1) - 1) < 0.5).all():
        normals = mesh.normals[kept]
    else:
        normals = _creased_normals(corners_m, areas[kept])
    columns = [corners_m, normals, *([] if mesh.uv is None else [mesh.uv[kept]])]
    vertices, faces = welded(np.concatenate(columns, axis=-1, dtype=np.float32).reshape(3 * kept.sum(), -1))
    vertices = np.resize(vertices, (max(len(vertices), 4), vertices.shape[1]))  # MuJoCo's least.
    counts = np.array(
        [len(vertices), len(vertices), 0 if mesh.uv is None else len(vertices), kept.sum()], "<i4"
    )
    parts = [counts, *(part.astype("<f4") for part in np.hsplit(vertices, [3, 6])), faces.astype("<i4")]
    return b"".join(part.tobytes() for part in parts)


def _creased_normals(corners_m: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """(T, 3, 3) Faces that meet and face nearly one way count as one: thousands may meet at a fan's hub."""
    places = welded(corners_m.reshape(-1, 3).round(6))[1].reshape(-1, 3)
    headings, heading = welded((_HEADINGS * areas / np.linalg.norm(areas, axis=1, keepdims=True)).round())
    facets, facet = np.unique((places * len(headings) + heading[:, None]).ravel(), return_inverse=True)
    angles_rad = corner_angles_rad(corners_m)
    weighted = np.column_stack([np.bincount(facet, (axis[:, None] * angles_rad).ravel()) for axis in areas.T])
    facing = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    normals = smoothed(weighted, facing, facets // len(headings)).astype(np.float32)
    return np.nan_to_num(normals)[facet].reshape(-1, 3, 3)
