"""Shapes to build objects from. Lengths are in metres and angles in degrees.

Boxes, cylinders and extrusions stand on the origin; spheres and ellipsoids are centred on it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import cos, pi, radians, sin
from typing import Literal, NamedTuple

import numpy as np

from robotrial.sim.geometry import Pose, about_z, cross_2d

Vector = Sequence[float] | np.ndarray
Points = Sequence[Vector] | np.ndarray

X, Y, UP, DOWN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
BACK = (-1.0, 0.0, 0.0)
"""Towards the robot."""


class Primitive(NamedTuple):
    """One of MuJoCo's own geoms, with its `size`."""

    kind: Literal["box", "sphere", "capsule", "cylinder"]
    size_m: tuple[float, ...]
    pose: Pose


@dataclass(frozen=True, eq=False)
class Shape:
    """(T, 3, 3) corners of triangles, anticlockwise from outside, and their (T, 3, 2) places in a picture.

    It collides as its `primitive`, and without one as its convex hull, which costs several times as much.
    """

    corners_m: np.ndarray
    uv: np.ndarray
    primitive: Primitive | None = None

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        return self.placed(Pose(np.array([x, y, z]), np.eye(3)))

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """About the origin's x, then its y, then its z."""
        about_x, about_y = np.roll(about_z(radians(x)), 1, (0, 1)), np.roll(about_z(radians(y)), 2, (0, 1))
        return self.placed(Pose(np.zeros(3), about_z(radians(z)) @ about_y @ about_x))

    def facing(self, direction: Vector) -> "Shape":
        """Turned so that its z points that way. A picture on it is upright if that way is level."""
        return self.placed(Pose(np.zeros(3), frame(direction)))

    def placed(self, pose: Pose) -> "Shape":
        primitive = self.primitive and self.primitive._replace(pose=pose @ self.primitive.pose)
        return Shape(self.corners_m @ pose.rot.T + pose.pos_m, self.uv, primitive)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> "Shape":
        return Shape(self.corners_m * (x, y, z), self.uv)

    def warped(self, warp: Callable[[np.ndarray, np.ndarray, np.ndarray], Sequence[np.ndarray]]) -> "Shape":
        """Each point moved to `warp(x, y, z)`."""
        return Shape(np.stack(warp(*np.moveaxis(self.corners_m, -1, 0)), axis=-1), self.uv)

    def paired(self) -> tuple["Shape", "Shape"]:
        """Itself, and its mirror image on the other side of y = 0."""
        flip, primitive = np.array([1, -1, 1]), self.primitive
        if primitive:
            pos_m, rot = primitive.pose
            primitive = primitive._replace(pose=Pose(pos_m * flip, rot * np.outer(flip, flip)))
        return self, Shape(self.corners_m[:, ::-1] * flip, self.uv[:, ::-1], primitive)

    def around(self, count: int) -> list["Shape"]:
        """Copies, evenly spread about z."""
        return [self.turned(z=360 * index / count) for index in range(count)]

    def projected(self, tile_m: float | None = None, axes: str = "xy") -> "Shape":
        """With its picture laid flat along two axes: once over all of it, or again every `tile_m`."""
        flat_m = self.corners_m[..., ["xyz".index(axis) for axis in axes]]
        flat_m = flat_m - flat_m.min(axis=(0, 1))
        return replace(self, uv=flat_m / (tile_m or flat_m.max(axis=(0, 1))))


def frame(z: Vector, y: Vector | None = None) -> np.ndarray:
    """The rotation with that z, and with its y as near as can be to `y`: by default, up."""
    z_axis = np.asarray(z) / np.linalg.norm(z)
    x_axis = np.cross((UP if abs(z_axis[2]) < 0.999 else Y) if y is None else y, z_axis)
    x_axis /= np.linalg.norm(x_axis)
    return np.column_stack([x_axis, np.cross(z_axis, x_axis), z_axis])


def spline(points: Points, steps: int = 3) -> np.ndarray:
    """A smooth curve through points of any dimension, with `steps` pieces between neighbours."""
    given = np.asarray(points, float)
    padded = np.vstack([2 * given[0] - given[1], given, 2 * given[-1] - given[-2]])
    catmull_rom = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = np.vander(np.arange(steps) / steps, 4, increasing=True) @ catmull_rom
    return np.vstack([*(weights @ padded[start : start + 4] for start in range(len(given) - 1)), given[-1]])


def loft(rings_m: Points | Sequence[Points], capped: bool = True) -> Shape:
    """A skin over (R, N, 3) rings, each anticlockwise when seen from the next. A picture wraps round once."""
    rings = np.asarray(rings_m, float)
    if capped:
        ends = np.broadcast_to(rings[[0, -1]].mean(axis=1, keepdims=True), (2, *rings.shape[1:]))
        rings = np.concatenate([ends[:1], rings, ends[1:]])
    return sheet(np.concatenate([rings, rings[:, :1]], axis=1))


def sheet(grid_m: np.ndarray) -> Shape:
    """A surface through (R, C, 3) points, seen from where its rows rise and its columns run to the right."""
    along_m = np.linalg.norm(np.diff(grid_m, axis=0), axis=2).mean(axis=1).cumsum()
    uv = np.stack(np.meshgrid(np.linspace(0, 1, grid_m.shape[1]), [0, *along_m / along_m[-1]]), axis=-1)
    grid = np.concatenate([grid_m, uv], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 5)
    return Shape(corners[..., :3], corners[..., 3:])


def lathe(profile_m: Points, sides: int = 20) -> Shape:
    """(radius, z) points swept round z: from the bottom, up the outside, and down the inside if it has one.

    The middle of a picture faces -x.
    """
    return sheet(_swept(profile_m, np.linspace(0, 2 * pi, sides + 1)))


def label(radius_m: float, low_m: float, high_m: float, arc_deg: float = 180, sides: int = 10) -> Shape:
    """A strip of a cylinder, to carry a picture that faces -x."""
    angles = pi + np.radians(np.linspace(-arc_deg / 2, arc_deg / 2, sides + 1))
    return sheet(_swept([(radius_m, low_m), (radius_m, high_m)], angles))


def panel(width_m: float, height_m: float) -> Shape:
    """A one-sided rectangle about the origin, facing up. Keep it half a millimetre off what it lies on."""
    x, y = width_m / 2, height_m / 2
    return sheet(np.array([[(-x, -y, 0), (x, -y, 0)], [(-x, y, 0), (x, y, 0)]]))


def box(x: float, y: float, z: float, rounded: float = 0) -> Shape:
    """Of those full sizes. With its edges `rounded` to that radius, it still collides as a box."""
    if rounded:
        insets = [(rounded * (1 - sin(angle)), rounded * (1 - cos(angle))) for angle in (0, pi / 4, pi / 2)]
        levels = insets + [(inset, z - rise) for inset, rise in reversed(insets)]
        shape = loft([oblong(x - 2 * inset, y - 2 * inset, rounded - inset, h, 2) for inset, h in levels])
    else:
        shape = extrusion([(-x / 2, -y / 2), (x / 2, -y / 2), (x / 2, y / 2), (-x / 2, y / 2)], z)
    return _as("box", (x / 2, y / 2, z / 2), shape.projected(), z / 2)


def oblong(x: float, y: float, radius_m: float, z: float = 0, steps: int = 3) -> np.ndarray:
    """(N, 3) A ring for `loft` or `tube`: a level rectangle with round corners, at height `z`."""
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps + 1)) * pi / 2
    centres = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * (x / 2 - radius_m, y / 2 - radius_m)
    flat = (centres[:, None] + radius_m * np.stack([np.cos(angles), np.sin(angles)], axis=-1)).reshape(-1, 2)
    return np.column_stack([flat, np.full(len(flat), z)])


def cylinder(radius_m: float, height_m: float, sides: int = 16) -> Shape:
    shape = lathe([(0, 0), (radius_m, 0), (radius_m, height_m), (0, height_m)], sides)
    return _as("cylinder", (radius_m, height_m / 2), shape, height_m / 2)


def sphere(radius_m: float, sides: int = 14) -> Shape:
    angles = np.linspace(0, pi, sides * 2 // 3 + 1)
    profile = radius_m * np.column_stack([np.sin(angles), -np.cos(angles)])
    return _as("sphere", (radius_m,), lathe(profile, sides), 0)


def ellipsoid(x: float, y: float, z: float, sides: int = 14) -> Shape:
    """Of those radii."""
    return sphere(1, sides).scaled(x, y, z)


def capsule(radius_m: float, start_m: Vector, end_m: Vector, sides: int = 10) -> Shape:
    span_m = np.subtract(end_m, start_m)
    length_m = float(np.linalg.norm(span_m))
    cap = [(radius_m * sin(angle), radius_m * cos(angle)) for angle in np.linspace(0, pi / 2, 4)]
    shape = lathe([(r, -z) for r, z in cap] + [(r, length_m + z) for r, z in reversed(cap)], sides)
    return _as("capsule", (radius_m, length_m / 2), shape, length_m / 2).facing(span_m).at(*start_m)


def rod(radius_m: float, start_m: Vector, end_m: Vector, sides: int = 10) -> Shape:
    """A cylinder between two points."""
    span_m = np.subtract(end_m, start_m)
    return cylinder(radius_m, float(np.linalg.norm(span_m)), sides).facing(span_m).at(*start_m)


def tube(path_m: Points, radius_m: float | Vector, sides: int = 10) -> Shape:
    """Along (N, 3) points. Several radii are spread evenly over the points."""
    path, radii = np.asarray(path_m, float), np.atleast_1d(radius_m)
    radii = np.interp(np.linspace(0, 1, len(path)), np.linspace(0, 1, len(radii)), radii)
    circle = _swept([(1, 0)], np.arange(sides) * 2 * pi / sides)[0]
    rings, y_axis = [], None
    for centre, tangent, radius in zip(path, np.gradient(path, axis=0), radii, strict=True):
        rot = frame(tangent, y_axis)
        y_axis = rot[:, 1]
        rings.append(centre + radius * circle @ rot.T)
    return loft(rings)


def torus(radius_m: float, thickness_m: float, sides: int = 20) -> Shape:
    """A level ring about the origin, of wire whose radius is `thickness_m`."""
    angles = np.linspace(0, 2 * pi, 10)
    return lathe((radius_m, 0) + thickness_m * np.column_stack([np.cos(angles), np.sin(angles)]), sides)


def extrusion(outline_m: Points, height_m: float) -> Shape:
    """An (x, y) outline that does not cross itself, raised from z = 0. A picture lies flat over it."""
    outline = np.asarray(outline_m, float)[:, :2]
    if cross_2d(outline, np.roll(outline, -1, axis=0)).sum() < 0:
        outline = outline[::-1]
    low, high = (np.column_stack([outline, np.full(len(outline), z)]) for z in (0, height_m))
    faces = ear_triangles(outline)
    corners = np.concatenate([loft([low, high], capped=False).corners_m, high[faces], low[faces[:, ::-1]]])
    return Shape(corners, corners[..., :2]).projected()


def ear_triangles(outline: np.ndarray) -> np.ndarray:
    """(T, 3) indices of triangles that fill an anticlockwise outline."""
    left, faces = list(range(len(outline))), []
    while len(left) > 2:
        for index in range(len(left)):
            ear = [left[index - 2], left[index - 1], left[index]]
            corners = outline[ear]
            edges = corners[[1, 2, 0]] - corners
            others = outline[[each for each in left if each not in ear], None]
            if (
                cross_2d(edges[0], edges[1]) >= 0
                and not (cross_2d(edges, others - corners) > -1e-12).all(1).any()
            ):
                break
        faces.append(ear)
        left.remove(ear[1])
    return np.array(faces)


def _swept(profile_m: Points, angles_rad: np.ndarray) -> np.ndarray:
    radius, z = np.asarray(profile_m, float).T[..., None]
    return np.stack(np.broadcast_arrays(radius * np.cos(angles_rad), radius * np.sin(angles_rad), z), axis=-1)


def _as(
    kind: Literal["box", "sphere", "capsule", "cylinder"], size_m: tuple[float, ...], shape: Shape, z: float
) -> Shape:
    return replace(shape, primitive=Primitive(kind, size_m, Pose(np.array([0, 0, z]), np.eye(3))))
