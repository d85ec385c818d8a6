"""MuJoCo's built-in shapes, cut into the very triangles that it gives OpenGL.

Lighting is computed at corners, so another tessellation of the same shape would be lit differently. A shape
is (T, 3, 8): for each corner of each triangle a position, a normal and a texture coordinate.
"""

from typing import Any

import numpy as np

_PLANE_GRID = 200  # mjMAXPLANEGRID


def _corners(*columns: Any) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float32)


def _quads(grid: np.ndarray, reverse: bool = False) -> np.ndarray:
    """Triangles of an (R, C, 8) grid whose quads go along a row first. Mesa cuts from corner 1 to 3."""
    corners = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
    quads = np.stack(corners[::-1] if reverse else corners, axis=2)
    return quads[:, :, [0, 1, 3, 1, 2, 3]].reshape(-1, 3, 8)


def _to_pole(grid: np.ndarray, reverse: bool = False) -> np.ndarray:
    """As `_quads`, for a grid whose last row is a single point."""
    fan = np.stack([grid[-2, :-1], grid[-2, 1:], (grid[-1, :-1] + grid[-1, 1:]) / 2], axis=1)
    return np.concatenate([fan[:, ::-1] if reverse else fan, _quads(grid[:-1], reverse)])


def _around(slices: int, stacks: int) -> tuple[np.ndarray, ...]:
    """Cosine, sine and fraction of a turn along a row, and a fraction down a column."""
    turn = np.linspace(0, 1, slices + 1)
    angle = 2 * np.pi * (turn % 1)
    return np.cos(angle), np.sin(angle), turn, np.linspace(0, 1, max(stacks, 1) + 1)[:, None]


def dome(sign: int, slices: int, stacks: int, of_capsule: bool) -> np.ndarray:
    """The upper (+1) or lower (-1) half of a unit sphere. A capsule's is centred one unit further out."""
    cos, sin, turn, rise = _around(slices, stacks // 2)
    radius, z = np.sin((1 - rise) * np.pi / 2), sign * np.sin(rise * np.pi / 2)
    x, y = cos * radius, sin * radius
    v = (1 - rise if sign > 0 else rise) if of_capsule else 0.5 - sign * rise / 2
    return _to_pole(_corners(x, y, z + sign * of_capsule, x, y, z, turn, v), reverse=sign < 0)


def sphere(slices: int, stacks: int) -> np.ndarray:
    lower, upper = (dome(sign, slices, stacks, of_capsule=False) for sign in (-1, 1))
    return np.concatenate([lower[:slices], upper[:slices], lower[slices:], upper[slices:]])


def _disk(z: int, slices: int, rings: int) -> np.ndarray:
    cos, sin, _, inward = _around(slices, rings)
    x, y = cos * (1 - inward), sin * (1 - inward)
    return _to_pole(_corners(x, y, z, 0, 0, 1 if z > 0 else -1, (x + 1) / 2, (y + 1) / 2), reverse=z <= 0)


def tube(slices: int, stacks: int) -> np.ndarray:
    cos, sin, turn, rise = _around(slices, stacks)
    return _quads(_corners(cos, sin, 2 * rise - 1, cos, sin, 0, turn, 1 - rise))


def cylinder(slices: int, stacks: int) -> np.ndarray:
    return np.concatenate(
        [_disk(-1, slices, stacks // 2), tube(slices, stacks), _disk(1, slices, stacks // 2)]
    )


def cone(slices: int, stacks: int) -> np.ndarray:
    cos, sin, turn, rise = _around(slices, stacks)
    side = _corners(cos * (1 - rise), sin * (1 - rise), rise, cos, sin, 1, turn, 1 - rise)
    return np.concatenate([_to_pole(side), _disk(0, slices, stacks)])


def haze(slices: int, thickness: float) -> np.ndarray:
    """A band above the horizon. Its first texture coordinate is its opacity."""
    cos, sin, _, _ = _around(slices, 1)
    slope = np.arctan2(1, thickness)
    densest = np.sqrt(0.5) * thickness * np.sin(slope) / np.sin(0.75 * np.pi - slope)
    z, opacity = np.array([[0], [densest], [1]]), np.array([[0], [1], [0]])
    radius = 1 - thickness * (1 - z)
    return _quads(_corners(cos * radius, sin * radius, z, 0, 0, 1, opacity, 0))


def box(quads: int) -> np.ndarray:
    a = np.linspace(-1, 1, quads + 1)
    b = a[:, None]
    u, v = (a + 1) / 2, (1 - b) / 2
    faces = [_quads(_corners(a, b, side, 0, 0, side, u, v), reverse=side < 0) for side in (1, -1)]
    faces += [_quads(_corners(side, a, b, side, 0, 0, u, v), reverse=side < 0) for side in (1, -1)]
    faces += [_quads(_corners(a, side, b, 0, side, 0, u, v), reverse=side > 0) for side in (-1, 1)]
    # Blending depends on the order: a quad of each face in turn, column by column.
    return np.stack(faces).reshape(6, quads, quads, 2, 3, 8).swapaxes(0, 2).reshape(-1, 3, 8)


def plane_lines(half_size_m: float, spacing_m: float, repeats: float, far_m: float) -> np.ndarray:
    """Where a plane is cut along one axis. An infinite one reaches past the sky."""
    if half_size_m <= 0:
        margin_m = 2 / repeats if repeats > 0 else 2.1 * far_m / (_PLANE_GRID - 2)
        return np.linspace(-0.5, 0.5, _PLANE_GRID + 1) * (2.1 * far_m + 2 * margin_m)
    spacing_m = max(spacing_m, half_size_m / (_PLANE_GRID - 2))
    cells = int(half_size_m / spacing_m) // 2 * 2
    return np.array([-half_size_m, *(np.arange(-cells, cells + 1, 2) * spacing_m), half_size_m])


def plane(x: np.ndarray, y: np.ndarray, finite: tuple[bool, bool] = (True, True)) -> np.ndarray:
    u = (x / x[-1] + 1) / 2 if finite[0] else x / 2
    v = (1 - y / y[-1]) / 2 if finite[1] else -y / 2
    return _quads(_corners(x, y[:, None], 0, 0, 0, 1, u, v[:, None]))


def heightfield(heights: np.ndarray, size_m: np.ndarray, quads: int) -> np.ndarray:
    """From (R, C) heights from 0 to 1. Normals are left at zero: every triangle is flat."""

    def points(x: Any, y: Any, z: Any) -> np.ndarray:
        return _corners(x * size_m[0], y * size_m[1], z, 0, 0, 0, 0, 0)

    def wall(edge: np.ndarray) -> np.ndarray:
        foot = edge.copy()
        foot[:, 2] = -size_m[3]
        return _quads(np.stack([foot, edge]))

    rows, columns = heights.shape
    top = points(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows)[:, None], heights * size_m[2])
    across = np.linspace(-1, 1, quads + 1)
    bottom = _quads(points(across[:, None], across, -size_m[3]))
    walls = map(wall, (top[::-1, 0], top[:, -1], top[0], top[-1, ::-1]))
    return np.concatenate([_quads(top[::-1].swapaxes(0, 1)), *walls, bottom])
