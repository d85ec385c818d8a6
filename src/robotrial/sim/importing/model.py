"""An object on its way in. Whatever file it came from, all of it is given in one frame.

So one call of `moved` scales and turns what is seen, what collides, its sites and its joints alike.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from robotrial.sim.assets import shapes
from robotrial.sim.geometry import Pose

MAX_TRIANGLES = 1_000_000
MAX_GEOMS = 256
ROOT = "root"
ORIGIN = Pose(np.zeros(3), np.eye(3))


@dataclass(frozen=True, eq=False)
class Look:
    """Attributes of a `<material>`, and its texture. A cube's picture may be a column of six faces."""

    material: Mapping[str, str]
    picture: Image.Image | None = None
    is_cube: bool = False


PLAIN = Look({"rgba": "0.7 0.7 0.7 1"})


@dataclass(frozen=True, eq=False)
class Primitive:
    """A geom or site of one of MuJoCo's own types, with its (3,) `size`."""

    kind: str
    size_m: np.ndarray
    pose: Pose
    link: str = ROOT

    @property
    def corners_m(self) -> np.ndarray:
        x, y, z = self.size_m
        if self.kind == "box":
            shape = shapes.box(2 * x, 2 * y, 2 * z).at(z=-z)
        elif self.kind == "cylinder":
            shape = shapes.cylinder(x, 2 * y, 32).at(z=-y)
        elif self.kind == "capsule":
            shape = shapes.capsule(x, (0, 0, -y), (0, 0, y), 24)
        else:
            shape = shapes.sphere(x, 24) if self.kind == "sphere" else shapes.ellipsoid(x, y, z, 24)
        return shape.placed(self.pose).corners_m

    def moved(self, pose: Pose, scale: float) -> "Primitive":
        scaled = Pose(self.pose.pos_m * scale, self.pose.rot)
        return replace(self, size_m=self.size_m * scale, pose=pose @ scaled)


@dataclass(frozen=True, eq=False)
class Mesh:
    """(T, 3, 3) corners of triangles, with their normals and (T, 3, 2) places in a picture, from its top."""

    corners_m: np.ndarray
    normals: np.ndarray | None = None
    uv: np.ndarray | None = None
    link: str = ROOT

    def moved(self, pose: Pose, scale: float) -> "Mesh":
        normals = None if self.normals is None else _turned(self.normals, pose.rot)
        corners_m = _turned(self.corners_m, scale * pose.rot)
        corners_m += pose.pos_m
        return replace(self, corners_m=corners_m, normals=normals)


Geom = Primitive | Mesh


class Inertia(NamedTuple):
    """`tensor_m2` is (3, 3): about the centre, and for each kilogram."""

    mass_kg: float
    centre_m: np.ndarray
    tensor_m2: np.ndarray

    def moved(self, pose: Pose, scale: float) -> "Inertia":
        tensor_m2 = scale**2 * pose.rot @ self.tensor_m2 @ pose.rot.T
        return Inertia(self.mass_kg, pose.pos_m + scale * pose.rot @ self.centre_m, tensor_m2)


@dataclass(frozen=True, eq=False)
class Joint:
    """It moves `link` on `parent`, about or along the z of `pose`. `settings` are MuJoCo's attributes."""

    name: str
    kind: str
    link: str
    parent: str
    pose: Pose
    limits: np.ndarray | None
    settings: Mapping[str, float]

    def moved(self, pose: Pose, scale: float) -> "Joint":
        limits = self.limits * scale if self.kind == "slide" and self.limits is not None else self.limits
        return replace(self, pose=pose @ Pose(self.pose.pos_m * scale, self.pose.rot), limits=limits)


@dataclass(frozen=True, eq=False)
class Model:
    """A link is all that moves together. `inertias` are by link, and empty while the mass is unknown."""

    visuals: tuple[tuple[Geom, Look], ...]
    solids: tuple[Geom, ...]
    sites: Mapping[str, Primitive] = field(default_factory=dict)
    joints: tuple[Joint, ...] = ()
    inertias: Mapping[str, Inertia] = field(default_factory=dict)

    @property
    def seen_m(self) -> np.ndarray:
        return corners_of(geom for geom, _ in self.visuals)

    @property
    def felt_m(self) -> np.ndarray:
        return corners_of(self.solids)

    @property
    def inertia(self) -> Inertia:
        return combined(self.inertias.values())

    def moved(self, pose: Pose = ORIGIN, scale: float = 1) -> "Model":
        """Scaled about the origin, and then set at `pose`. Its mass stays."""
        return Model(
            tuple((geom.moved(pose, scale), look) for geom, look in self.visuals),
            tuple(geom.moved(pose, scale) for geom in self.solids),
            {name: site.moved(pose, scale) for name, site in self.sites.items()},
            tuple(joint.moved(pose, scale) for joint in self.joints),
            {link: inertia.moved(pose, scale) for link, inertia in self.inertias.items()},
        )


def corners_of(geoms: Iterable[Geom]) -> np.ndarray:
    """Not to be written to: it is a lone mesh's own array."""
    corners_m = [geom.corners_m for geom in geoms]
    return corners_m[0] if len(corners_m) == 1 else np.concatenate(corners_m)


def areas_of(corners_m: np.ndarray) -> np.ndarray:
    """(T, 3) Each triangle's normal, as long as twice its area."""
    return np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0])


def bounds_of(points_m: np.ndarray) -> np.ndarray:
    """(2, 3) The lowest and highest of (..., 3) points."""
    columns = points_m.reshape(-1, 3).T
    return np.array([(column.min(), column.max()) for column in columns]).T


def combined(inertias: Iterable[Inertia]) -> Inertia:
    masses_kg, centres_m, tensors_m2 = map(np.array, zip(*inertias, strict=True))
    shares = masses_kg / masses_kg.sum()
    offsets_m = centres_m - shares @ centres_m
    spread_m2 = offsets_m.T * shares @ offsets_m
    tensor_m2 = np.tensordot(shares, tensors_m2, 1) + np.trace(spread_m2) * np.eye(3) - spread_m2
    return Inertia(float(masses_kg.sum()), shares @ centres_m, tensor_m2)


def marker(pos_m: shapes.Vector, z: shapes.Vector = shapes.UP, y: shapes.Vector | None = None) -> Primitive:
    return Primitive("sphere", np.full(3, 0.002), Pose(np.asarray(pos_m, float), shapes.frame(z, y)))


def zone(kind: str, centre_m: shapes.Vector, *size_m: float) -> Primitive:
    return Primitive(kind, np.resize(size_m, 3), ORIGIN.moved(np.asarray(centre_m, float)))


def welded(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ones of (N, K) rows, as float32, and the index of each row among them.

    Sorting a 64-bit hash is many times quicker than sorting the rows.
    """
    rows = rows.astype(np.float32) + np.float32(0)
    keys = np.zeros(len(rows), np.uint64)
    for column in rows.view(np.uint32).T:
        keys = (keys ^ column) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    distinct, indices = np.unique(keys, return_inverse=True)
    vertices = np.empty((len(distinct), rows.shape[1]), np.float32)
    vertices[indices] = rows
    return vertices, indices


def _turned(vectors: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (vectors.reshape(-1, 3) @ matrix.T).reshape(vectors.shape)
