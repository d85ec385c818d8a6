"""Shapes and paints as MuJoCo's meshes, materials and textures.

Every geom costs time in every substep, so a body's plain colours share one mesh and one small palette.
"""

from collections.abc import Iterator, Sequence
from io import BytesIO
from math import cos, radians
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from PIL import Image

from robotrial.sim.assets.paints import Finish, Paint, Picture, rgb
from robotrial.sim.assets.shapes import Shape
from robotrial.sim.mjcf import UNFELT, file_name

_CREASE = cos(radians(50))
"""Faces that meet at more than this angle keep a sharp edge."""
_SWATCH = 4


class Skin(NamedTuple):
    """One visual geom: attributes of its `<mesh>` and its `<material>`, and its texture as a PNG file."""

    mesh: dict[str, str]
    material: dict[str, str]
    png: bytes | None

    def geom(self, name: str, assets: Element, files: dict[str, bytes]) -> Element:
        """Its geom, once what that names has been added to `assets` and `files`."""
        SubElement(assets, "mesh", self.mesh, name=name, inertia="shell")
        material = SubElement(assets, "material", self.material, name=name)
        if self.png:
            files[file := file_name(self.png, ".png")] = self.png
            SubElement(assets, "texture", name=name, type="2d", file=file)
            material.set("texture", name)
        return Element("geom", UNFELT, type="mesh", mesh=name, material=name)


def numbers(values: Sequence[float] | np.ndarray) -> str:
    flat = np.ravel(values).tolist()
    return ("%.6g " * len(flat) % tuple(flat))[:-1]


def skins(painted: Sequence[tuple[Paint, Shape]]) -> Iterator[Skin]:
    groups: dict[tuple[Finish, Picture | None], list[tuple[Paint, Shape]]] = {}
    for paint, shape in painted:
        picture = paint.look if isinstance(paint.look, Picture) else None
        groups.setdefault((paint.finish, picture), []).append((paint, shape))
    for (finish, picture), members in groups.items():
        shapes = [shape for _, shape in members]
        colours = [rgb(paint.look) for paint, _ in members if isinstance(paint.look, str)]
        if picture:
            yield _skin(shapes, finish, picture.finished())
        elif len(set(colours)) == 1:
            yield _skin(shapes, finish, None, np.divide(colours[0], 255))
        else:
            palette = list(dict.fromkeys(colours))
            spots = [((palette.index(colour) + 0.5) / len(palette), 0.5) for colour in colours]
            shapes = [
                Shape(shape.corners_m, np.broadcast_to(spot, shape.uv.shape))
                for shape, spot in zip(shapes, spots, strict=True)
            ]
            swatches = np.array([palette], np.uint8).repeat(_SWATCH, axis=0).repeat(_SWATCH, axis=1)
            yield _skin(shapes, finish, Image.fromarray(swatches))


def hull(shape: Shape) -> dict[str, str]:
    """Attributes of a `<mesh>` that MuJoCo wraps in a convex hull."""
    return {"vertex": numbers(_distinct(shape.corners_m.reshape(-1, 3))[0])}


def _skin(
    shapes: Sequence[Shape],
    finish: Finish,
    image: Image.Image | None,
    tint: Sequence[float] | np.ndarray = (1, 1, 1),
) -> Skin:
    corners, uv = np.concatenate([each.corners_m for each in shapes]), np.concatenate([s.uv for s in shapes])
    owners = np.repeat(np.arange(len(shapes)), [len(each.uv) for each in shapes])
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    kept = np.linalg.norm(areas, axis=1) > 1e-11
    normals = _creased_normals(corners[kept], areas[kept], owners[kept])
    columns = [corners[kept], normals] + ([uv[kept] * (1, -1) + (0, 1)] if image else [])
    vertices, faces = _distinct(np.concatenate(columns, axis=-1).reshape(3 * len(normals), -1))
    mesh = {"vertex": numbers(vertices[:, :3]), "normal": numbers(vertices[:, 3:6]), "face": numbers(faces)}
    material = {name: str(getattr(finish, name)) for name in ("specular", "shininess", "emission")}
    material["rgba"] = numbers([*tint, finish.alpha])
    if image is None:
        return Skin(mesh, material, None)
    image.save(png := BytesIO(), "png", compress_level=1)
    return Skin(mesh | {"texcoord": numbers(vertices[:, 6:])}, material, png.getvalue())


def _creased_normals(corners: np.ndarray, areas: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """(T, 3, 3) At each corner, the mean over those faces of its shape that meet there with no crease."""
    weighted = (areas[:, None] * corner_angles_rad(corners)[..., None]).reshape(-1, 3)
    facing = (areas / np.linalg.norm(areas, axis=1, keepdims=True)).repeat(3, axis=0)
    places = _distinct(np.column_stack([corners.reshape(-1, 3), owners.repeat(3)]))[1]
    return smoothed(weighted, facing, places).reshape(-1, 3, 3)


def corner_angles_rad(corners: np.ndarray) -> np.ndarray:
    """(T, 3), never quite 0."""
    edges = np.roll(corners, -1, axis=1) - corners
    edges /= np.linalg.norm(edges, axis=-1, keepdims=True)
    return np.arccos(np.clip(-(edges * np.roll(edges, 1, axis=1)).sum(axis=-1), -1, 1)) + 1e-9


def smoothed(weighted: np.ndarray, facing: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(N, 3) For each row, the direction of all that is `weighted` at its place and `facing` alike."""
    order, counts = np.argsort(places, kind="stable"), np.bincount(places)
    # Every pair of corners at one place.
    sharers = counts[places]
    corner = np.arange(len(places)).repeat(sharers)
    shift = (counts.cumsum() - counts)[places] - (sharers.cumsum() - sharers)
    other = order[np.arange(len(corner)) + shift[corner]]
    smooth = np.einsum("ij,ij->i", facing[corner], facing[other]) > _CREASE
    sums = np.column_stack([np.bincount(corner, axis[other] * smooth) for axis in weighted.T])
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).round(3)


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that differ by a millionth or more, and the index of each given row among them."""
    rounded = rows.round(6) + 0.0
    order = np.lexsort(rounded.T)
    is_new = np.concatenate([[True], np.diff(rounded[order], axis=0).any(axis=1)])
    indices = np.empty(len(rows), int)
    indices[order] = is_new.cumsum() - 1
    return rounded[order[is_new]], indices
