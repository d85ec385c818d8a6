"""OpenGL's cube maps. Faces 0 to 5 lie towards +x, -x, +y, -y, +z and -z."""

from typing import Any

from robotrial.render.cpu.jit import inlined
from robotrial.render.cpu.lanes import Lanes, magnitude, most, repeat, to_float, to_int, where
from robotrial.render.cpu.maths import Vector, clamp


@inlined
def face_of(direction: Vector) -> Lanes:
    x, y, z = magnitude(direction[0]), magnitude(direction[1]), magnitude(direction[2])
    sideways = where(x > y, where(direction[0] < 0, 1, 0), where(direction[1] < 0, 3, 2))
    return where(z >= most(x, y), where(direction[2] < 0, 5, 4), sideways)


@inlined
def on_face(face: Lanes, is_cube: Lanes, direction: Vector, one: Lanes) -> Any:
    """Where a direction meets a face, from 0 to 1. Lanes that are not of a cube are divided by `one`."""
    x, y, z = direction
    inverse = 1.0 / where(is_cube, 2.0 * where(face < 2, x, where(face < 4, y, z)), one)
    s = where(face < 2, 0.0 - z * inverse, x * where(face < 4, magnitude(inverse), inverse))
    t = where((face >> 1) == 1, z * inverse, 0.0 - y * magnitude(inverse))
    return where(is_cube, s + 0.5, x * inverse), where(is_cube, t + 0.5, y * inverse)


@inlined
def over_the_edge(face: Lanes, column: Lanes, row: Lanes, size: Lanes) -> Any:
    """The face, column and row of a texel that may lie one past its own face's edge."""
    texels, sign = to_float(size), to_float(1 - 2 * (face & 1))
    s, t = to_float(2 * column + 1) / texels - 1.0, to_float(2 * row + 1) / texels - 1.0
    x = where(face < 2, sign, where(face < 4, s, s * sign))
    y = where((face >> 1) == 1, sign, 0.0 - t)
    z = where(face < 2, 0.0 - s * sign, where(face < 4, t * sign, sign))
    face = face_of((x, y, z))
    s, t = on_face(face, face >= 0, (x, y, z), repeat(1.0))
    return face, to_int(clamp(s * texels, 0.0, texels - 1.0)), to_int(clamp(t * texels, 0.0, texels - 1.0))
