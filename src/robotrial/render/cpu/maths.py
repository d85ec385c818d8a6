"""Arithmetic on lanes that several stages share. A vector is a tuple of three lanes or scalars."""

from typing import Any, TypeAlias

import numpy as np

from robotrial.render.cpu.jit import inlined
from robotrial.render.cpu.lanes import LANES, Lanes, bits_float, float_bits, least, load, most, sqrt, to_float

Vector: TypeAlias = Any
PACKET_FLOATS = 9 * LANES

# Adding this leaves a float32's rounded value in its low bits.
_ROUNDER, _ROUNDER_BITS = 12582912.0, 0x4B400000


def aligned_empty(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array of 4-byte items that starts on a cache line, so that no 16 lanes straddle two."""
    count = int(np.prod(shape))
    memory: np.ndarray = np.empty(count + LANES, dtype)
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + count].reshape(shape)


@inlined
def clamp(value: Lanes, low: Any, high: Any) -> Lanes:
    """NaN becomes `low`."""
    return least(most(value, low), high)


@inlined
def nearest_int(value: Lanes) -> Lanes:
    """For magnitudes under 2**22."""
    return float_bits(value + _ROUNDER) - _ROUNDER_BITS


@inlined
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def scaled(a: Vector, factor: Lanes) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def unit(a: Vector) -> Vector:
    return scaled(a, 1.0 / sqrt(dot(a, a)))


@inlined
def affine(row: Any, point: Vector) -> Lanes:
    return point[0] * row[0] + point[1] * row[1] + point[2] * row[2] + row[3]


@inlined
def row_through(row: np.ndarray, to_world: np.ndarray) -> tuple[Any, Any, Any, Any]:
    """A (4,) linear function of world points, as one of the local points of a (3, 4) pose."""
    x, y, z = row[0], row[1], row[2]
    return (
        np.float32(x * to_world[0, 0] + y * to_world[1, 0] + z * to_world[2, 0]),
        np.float32(x * to_world[0, 1] + y * to_world[1, 1] + z * to_world[2, 1]),
        np.float32(x * to_world[0, 2] + y * to_world[1, 2] + z * to_world[2, 2]),
        np.float32(x * to_world[0, 3] + y * to_world[1, 3] + z * to_world[2, 3] + row[3]),
    )


@inlined
def local_rows(to_clip: np.ndarray, to_world: np.ndarray) -> Any:
    return (
        row_through(to_clip[0], to_world),
        row_through(to_clip[1], to_world),
        row_through(to_clip[2], to_world),
        row_through(to_clip[3], to_world),
    )


@inlined
def project(rows: Any, point: Vector) -> Any:
    """Clip coordinates (x, y, z, w), as `view` defines them."""
    return affine(rows[0], point), affine(rows[1], point), affine(rows[2], point), affine(rows[3], point)


@inlined
def packet_corner(packets: np.ndarray, packet: int, corner: int) -> Vector:
    at = packet * PACKET_FLOATS + corner * 3 * LANES
    return load(packets, at), load(packets, at + LANES), load(packets, at + 2 * LANES)


@inlined
def corner_weights(a: Any, b: Any, c: Any, width: float, height: float) -> Any:
    """An origin in pixels, and each corner's weight over w, as (per x, per y, at the origin).

    Working in clip coordinates needs no clipping, and an origin near the triangle keeps float32 precise.
    """
    x, y = clamp(a[0] / a[3], 0.0, width), clamp(a[1] / a[3], 0.0, height)
    p = (a[0] - x * a[3], a[1] - y * a[3], a[3])
    q = (b[0] - x * b[3], b[1] - y * b[3], b[3])
    r = (c[0] - x * c[3], c[1] - y * c[3], c[3])
    first = cross(q, r)
    scale = 1.0 / dot(p, first)
    return x, y, (scaled(first, scale), scaled(cross(r, p), scale), scaled(cross(p, q), scale))


@inlined
def plane_of(weights: Any, at_a: Lanes, at_b: Lanes, at_c: Lanes) -> Vector:
    """A quantity over w across the screen, from its values at the corners."""
    a, b, c = weights
    return (
        at_a * a[0] + at_b * b[0] + at_c * c[0],
        at_a * a[1] + at_b * b[1] + at_c * c[1],
        at_a * a[2] + at_b * b[2] + at_c * c[2],
    )


@inlined
def plane_at(plane: Vector, x: Lanes, y: Lanes) -> Lanes:
    return plane[0] * x + plane[1] * y + plane[2]


@inlined
def power(base: Lanes, exponent: Any) -> Lanes:
    """For bases from 0 to 1 and exponents up to 128, within 0.001."""
    raw = float_bits(most(base, 1e-30))
    whole = (raw - 0x3F3504F3) >> 23  # Leaves a mantissa from 1/sqrt(2) to sqrt(2).
    m = bits_float(raw - (whole << 23)) - 1.0
    log2 = to_float(whole) + m * (1.44264 + m * (-0.72063 + m * (0.48574 + m * (-0.38967 + m * 0.25027))))
    product = most(log2 * exponent, -100.0)
    halvings = nearest_int(product)
    f = product - to_float(halvings)
    return bits_float(float_bits(1.0 + f * (0.69312 + f * (0.24221 + f * 0.05598))) + (halvings << 23))
