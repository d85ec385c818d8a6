"""Triangles laid out for the kernels: in packets of 16 that lie close together and face the same way.

Corners are not shared between triangles. Projecting each again costs less than looking it up.
"""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.maths import aligned_empty, cross, dot, minus, scaled

ALWAYS_FLAT, NEVER_FLAT = 2.0, -2.0
_CELL_BITS = 9


class Mesh(NamedTuple):
    """Float32 values, each with (T, 3) int32 indices into them."""

    positions: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    normal_faces: np.ndarray
    uvs: np.ndarray
    uv_faces: np.ndarray
    flat_below: float  # A corner takes its triangle's normal if the cosine between the two is below this.


class Packed(NamedTuple):
    """Shapes one after another, each filled up to a whole number of groups of 16 packets."""

    packets: np.ndarray  # (P, 9, 16): x, y and z of each corner, a triangle a lane.
    corners: np.ndarray  # (16 P, 16): a triangle's three positions, then its three texture coordinates.
    # (16 P, 16): its three normals. Only a triangle that shows is looked up in these two.
    normals: np.ndarray
    bounds: np.ndarray  # (P / 16, 8, 16): a sphere's centre and radius, a normal cone's axis and sine.


def empty_packed(groups: int) -> Packed:
    shapes = (groups * LANES, 9, LANES), *[(groups * LANES * LANES, LANES)] * 2, (groups, 8, LANES)
    return Packed(*(aligned_empty(shape, np.float32) for shape in shapes))


def pack(mesh: Mesh, keep_order: bool, out: Packed, first_packet: int) -> None:
    keys = np.arange(len(mesh.faces), dtype=np.int64)  # On Windows, NumPy 1 would choose int32.
    if not keep_order:
        _add_sort_keys(mesh, keys)
        keys.sort()
    _fill(mesh, keys & 0xFFFFFFFF, out, first_packet)


@inlined
def _point(values: np.ndarray, index: int) -> Any:
    return values[index, 0], values[index, 1], values[index, 2]


@inlined
def _face_normal(mesh: Mesh, face: int) -> Any:
    a = _point(mesh.positions, mesh.faces[face, 0])
    b = _point(mesh.positions, mesh.faces[face, 1])
    c = _point(mesh.positions, mesh.faces[face, 2])
    return cross(minus(b, a), minus(c, a))


@inlined
def _every_third_bit(cell: int) -> int:
    cell = (cell | cell << 16) & 0x030000FF
    cell = (cell | cell << 8) & 0x0300F00F
    cell = (cell | cell << 4) & 0x030C30C3
    return (cell | cell << 2) & 0x09249249


@kernel
def _add_sort_keys(mesh: Mesh, keys: np.ndarray) -> None:
    """Above each face's number, put the axis that it faces and then its place on a Morton curve."""
    reach = 1e-30
    for vertex in range(len(mesh.positions)):
        x, y, z = _point(mesh.positions, vertex)
        reach = max(reach, abs(x), abs(y), abs(z))
    cells_per_unit = ((1 << _CELL_BITS) - 1) / (6 * reach)
    for face in range(len(keys)):
        normal, key, main_axis = _face_normal(mesh, face), 0, 0
        for axis in range(3):
            total = 3 * reach
            for corner in range(3):
                total += mesh.positions[mesh.faces[face, corner], axis]
            key |= _every_third_bit(int(total * cells_per_unit)) << axis
            if abs(normal[axis]) > abs(normal[main_axis]):
                main_axis = axis
        side = 2 * main_axis + (normal[main_axis] > 0)
        keys[face] |= (side << 3 * _CELL_BITS | key) << 32


@kernel
def _fill(mesh: Mesh, order: np.ndarray, out: Packed, first_packet: int) -> None:
    for start in range(0, len(order), LANES):
        packet = first_packet + start // LANES
        used = min(LANES, len(order) - start)
        for number in range(used):
            _fill_triangle(mesh, order[start + number], out, packet, number)
        for number in range(used, LANES):  # Spare lanes are points, which cover nothing.
            for row in range(9):
                out.packets[packet, row, number] = out.packets[packet, row % 3, 0]
        bounds = out.bounds[packet // LANES]
        _bound_positions(out.packets[packet], bounds, packet % LANES)
        _bound_normals(mesh, order[start : start + used], bounds, packet % LANES)


@inlined
def _unit_normal(mesh: Mesh, face: int) -> Any:
    x, y, z = _face_normal(mesh, face)
    normal = np.float64(x), np.float64(y), np.float64(z)
    length = np.sqrt(dot(normal, normal))
    return (scaled(normal, 1 / length) if length > 0 else (0.0, 0.0, 0.0)), length


@inlined
def _fill_triangle(mesh: Mesh, face: int, out: Packed, packet: int, number: int) -> None:
    flat, length = _unit_normal(mesh, face)
    if length < 1e-10:  # As mjr_normalizeVec.
        flat = (0.0, 0.0, 1.0)
    corners, normals = out.corners[packet * LANES + number], out.normals[packet * LANES + number]
    for corner in range(3):
        smooth = _point(mesh.normals, mesh.normal_faces[face, corner])
        is_flat = dot(smooth, flat) < mesh.flat_below
        for axis in range(3):
            position = mesh.positions[mesh.faces[face, corner], axis]
            out.packets[packet, 3 * corner + axis, number] = corners[3 * corner + axis] = position
            normals[3 * corner + axis] = flat[axis] if is_flat else smooth[axis]
        for axis in range(2):
            corners[9 + 2 * corner + axis] = mesh.uvs[mesh.uv_faces[face, corner], axis]


@inlined
def _bound_positions(packet: np.ndarray, bounds: np.ndarray, number: int) -> None:
    squared = 0.0
    for axis in range(3):
        low = high = packet[axis, 0]
        for corner in range(3):
            for triangle in range(LANES):
                value = packet[3 * corner + axis, triangle]
                low, high = min(low, value), max(high, value)
        bounds[axis, number] = (low + high) / 2
        squared += ((high - low) / 2) ** 2
    bounds[3, number] = np.sqrt(squared) * 1.001


@inlined
def _bound_normals(mesh: Mesh, faces: np.ndarray, bounds: np.ndarray, number: int) -> None:
    total = (0.0, 0.0, 1e-9)
    for face in faces:
        x, y, z = _unit_normal(mesh, face)[0]
        total = (total[0] + x, total[1] + y, total[2] + z)
    axis, cosine = scaled(total, 1 / np.sqrt(dot(total, total))), 1.0
    for face in faces:
        normal, length = _unit_normal(mesh, face)
        if length > 0:
            cosine = min(cosine, dot(normal, axis))
    bounds[4, number], bounds[5, number], bounds[6, number] = axis
    bounds[7, number] = np.sqrt(1.0001 - cosine**2) if cosine > 0 else 2.0
