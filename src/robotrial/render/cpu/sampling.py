"""Reading textures as Mesa does: trilinear, in 8-bit steps, with one level of detail for each 2x2 pixels.

A texel travels as two lanes, red and blue in one and green and alpha in the other, a byte in every 16 bits.
"""

from typing import Any

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    float_bits,
    floor,
    gather,
    lane_numbers,
    least,
    magnitude,
    most,
    read_words,
    repeat,
    store,
    to_float,
    to_long,
    where,
)
from robotrial.render.cpu.maths import Vector, clamp, nearest_int

MAX_LEVELS = 20
TEXTURE = np.dtype(
    [
        ("address", np.int64, MAX_LEVELS),  # Of each level's first texel. Only level 0 can lack alpha bytes.
        ("width", np.int32),
        ("height", np.int32),
        ("channels", np.int32),
        ("last_level", np.int32),
        ("faces", np.int32),  # 6 for a cube with a picture for each face.
        ("is_cube", np.int32),
    ],
    align=True,
)
EVEN_BYTES = 0x00FF00FF
_HALVES = 0x00800080


@inlined
def split(colour: Lanes) -> Any:
    return colour & EVEN_BYTES, (colour >> 8) & EVEN_BYTES


@inlined
def _mix(a: Any, b: Any, weight: Lanes) -> Any:
    """`weight` is b's share, out of 256."""
    red_blue = ((a[0] << 8) + (b[0] - a[0]) * weight + _HALVES) >> 8
    green_alpha = ((a[1] << 8) + (b[1] - a[1]) * weight + _HALVES) >> 8
    return red_blue & EVEN_BYTES, green_alpha & EVEN_BYTES


@inlined
def _neighbours(position: Lanes, size: Lanes, wraps: bool) -> Any:
    """The texels on either side of a position from 0 to 1, and the second's weight."""
    fixed = nearest_int(position * to_float(size << 8)) - 128
    low, last = fixed >> 8, size - 1
    if wraps:
        return where(low < 0, last, low), where(low >= last, 0, low + 1), fixed & 255
    return most(low, 0), least(low + 1, last), fixed & 255


@inlined
def _bilinear(texture: Any, level: Lanes, face: Lanes, s: Lanes, t: Lanes, wraps: bool) -> Any:
    width, height = most(texture.width >> level, 1), most(texture.height >> level, 1)
    left, right, across = _neighbours(s, width, wraps)
    low, high, up = _neighbours(t, height, wraps)
    texel_bytes = where(level == 0, texture.channels, 4)
    left, right, row_bytes = left * texel_bytes, right * texel_bytes, width * texel_bytes
    low, high = (face * height + low) * row_bytes, (face * height + high) * row_bytes
    start = gather(texture.address, level)
    a, b = split(read_words(start + to_long(low + left))), split(read_words(start + to_long(low + right)))
    c, d = split(read_words(start + to_long(high + left))), split(read_words(start + to_long(high + right)))
    return _mix(_mix(a, b, across), _mix(c, d, across), up)


@kernel
def halve(textures: np.ndarray, number: int, level: int, out: np.ndarray, height: int, width: int) -> None:
    """Make the next level, as flat int32 RGBA with 16 to spare."""
    texture = textures[number]
    for face in range(texture.faces):
        for y in range(height):
            t = repeat((y + 0.5) / height)
            for x in range(0, width, LANES):
                s = least((to_float(lane_numbers() + x) + 0.5) / width, 1.0)
                red_blue, green_alpha = _bilinear(texture, repeat(level), repeat(face), s, t, False)
                store(out, (face * height + y) * width + x, red_blue | green_alpha << 8)


@inlined
def _cube_face(direction: Vector) -> Lanes:
    x, y, z = magnitude(direction[0]), magnitude(direction[1]), magnitude(direction[2])
    sideways = where(x > y, where(direction[0] < 0, 1, 0), where(direction[1] < 0, 3, 2))
    return where(z >= most(x, y), where(direction[2] < 0, 5, 4), sideways)


@inlined
def _on_face(face: Lanes, direction: Vector) -> Any:
    x, y, z = direction
    inverse = 0.5 / where(face < 2, x, where(face < 4, y, z))
    s = where(face < 2, 0.0 - z * inverse, x * where(face < 4, magnitude(inverse), inverse))
    t = where((face >> 1) == 1, z * inverse, 0.0 - y * magnitude(inverse))
    return s + 0.5, t + 0.5


@inlined
def _squared_texels(texture: Any, a: Any, b: Any) -> Lanes:
    s, t = (a[0] - b[0]) * texture.width, (a[1] - b[1]) * texture.height
    return s * s + t * t


@inlined
def sample(texture: Any, wanted: Lanes, at: Vector, corner: Vector, right: Vector, above: Vector) -> Any:
    """The texel `at` a texture coordinate, given those of three pixels of its 2x2."""
    face = repeat(0)
    if texture.is_cube:
        face = _cube_face(at)
        s, t = _on_face(face, at)
        origin = _on_face(face, corner)
        across = _squared_texels(texture, origin, _on_face(face, right))
        up = _squared_texels(texture, origin, _on_face(face, above))
        face = least(face, texture.faces - 1)
    else:
        s, t = at[0] - floor(at[0]), at[1] - floor(at[1])
        across, up = _squared_texels(texture, corner, right), _squared_texels(texture, corner, above)
    s, t = clamp(s, 0.0, 1.0), clamp(t, 0.0, 1.0)
    # A float's bits are a piecewise linear log2, the same that Mesa uses. This is in 256ths of a level.
    detail = (float_bits(most(most(across, up), 1.0)) - 0x3F800000) >> 16
    detail = where(wanted, least(detail, texture.last_level << 8), 0)
    level, weight, wraps = detail >> 8, detail & 255, not texture.is_cube
    texel = _bilinear(texture, level, face, s, t, wraps)
    if bits(weight > 0):
        coarser = _bilinear(texture, least(level + 1, texture.last_level), face, s, t, wraps)
        texel = _mix(texel, coarser, weight)
    return texel
