"""OpenGL's lighting at the corners of the listed triangles, and how it then varies across the screen."""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.draws import HAZE, LIT
from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    bits_float,
    least,
    load_columns,
    most,
    prefetch,
    repeat,
    sqrt,
    store_columns,
    to_float,
    where,
)
from robotrial.render.cpu.maths import (
    Vector,
    affine,
    clamp,
    corner_weights,
    dot,
    local_rows,
    minus,
    plane_of,
    power,
    project,
    row_through,
    scaled,
    unit,
)
from robotrial.render.cpu.packing import Packed
from robotrial.render.cpu.raster import FIRST_SLOT
from robotrial.render.cpu.sampling import FLAT, HAS_ALPHA, Reads, sample
from robotrial.render.cpu.view import View


class Planes(NamedTuple):
    """Two (S, 16) tables with a row for each slot. A plane is three numbers: see `maths.plane_of`."""

    # Origin x and y; planes of 1, red, green and blue; the texture's kind and size, as bits.
    colour: np.ndarray
    detail: np.ndarray  # Planes of three texture coordinates, alpha and depth.


class Lighting(NamedTuple):
    lights: np.ndarray
    ambient: float
    tint: float  # A mirror's reflectance, or 1.
    is_extra: bool  # A pass that adds one light's share: nothing glows, and the sky is black.


@kernel
def light(
    draws: np.ndarray,
    order: np.ndarray,
    ends: np.ndarray,
    listed: np.ndarray,
    packed: Packed,
    view: View,
    size_px: tuple[int, int],
    lighting: Lighting,
    addresses: np.ndarray,
    reads: Reads,
    planes: Planes,
    all_details: bool,
) -> None:
    """Fill in `planes`. Untextured triangles get details only if `all_details` is set."""
    start = FIRST_SLOT
    for position in range(len(order)):
        draw = draws[order[position]]
        rows, depth = local_rows(view.to_clip, draw.to_world), row_through(view.depth, draw.to_world)
        for slot in range(start, ends[position], LANES):
            for ahead in range(slot + LANES, slot + 2 * LANES):
                prefetch(packed.corners, listed[ahead] * LANES)
                prefetch(packed.normals, listed[ahead] * LANES)
            corners = load_columns(packed.corners, listed, slot)
            a, b, c = corners[0:3], corners[3:6], corners[6:9]
            x, y, weights = corner_weights(
                project(rows, a), project(rows, b), project(rows, c), size_px[0], size_px[1]
            )
            one = repeat(1.0)
            if draw.role == LIT:
                lit = _lit(draw, lighting, view.eye_m, (a, b, c), load_columns(packed.normals, listed, slot))
            else:
                plain = scaled(draw.rgba, one * (not lighting.is_extra))
                lit = plain, plain, plain
            mapped = (
                _mapped(draw, a, corners[9:11]),
                _mapped(draw, b, corners[11:13]),
                _mapped(draw, c, corners[13:15]),
            )
            lit, kind, size = _apply_swatches(draw, lit, mapped, addresses, reads)
            unity, texture = plane_of(weights, one, one, one), (bits_float(kind), bits_float(size))
            store_columns(planes.colour, slot, (x, y) + unity + _planes_of(weights, lit) + texture)  # noqa: RUF005
            if draw.texture_kind or all_details:
                if draw.role == HAZE:
                    alpha = plane_of(weights, corners[9], corners[11], corners[13])
                else:
                    alpha = scaled(unity, clamp(repeat(draw.rgba[3]), 0.0, 1.0))
                distance = plane_of(weights, affine(depth, a), affine(depth, b), affine(depth, c))
                store_columns(planes.detail, slot, _planes_of(weights, mapped) + alpha + distance + (one,))
        start = ends[position]


@inlined
def _apply_swatches(draw: Any, lit: Any, mapped: Any, addresses: np.ndarray, reads: Reads) -> Any:
    """Corner colours, and the kind and size of the texture that is still to be applied.

    A triangle that shows one point of its texture, as of a palette, takes that colour here and needs no more.
    """
    kind, size, (a, b, c) = repeat(draw.texture_kind), repeat(draw.texture_size), mapped
    plain = (a[0] == b[0]) & (a[0] == c[0]) & (a[1] == b[1]) & (a[1] == c[1])
    if draw.texture_kind & (FLAT | HAS_ALPHA) != FLAT or not bits(plain):
        return lit, kind, size
    red_blue, green = sample(kind, size, a[0], a[1], addresses, reads)
    tint = _share(plain, red_blue & 255), _share(plain, green & 255), _share(plain, red_blue >> 16)
    lit = _tinted(lit[0], tint), _tinted(lit[1], tint), _tinted(lit[2], tint)
    return lit, where(plain, 0, kind), where(plain, 0, size)


@inlined
def _share(plain: Lanes, byte: Lanes) -> Lanes:
    return where(plain, to_float(byte) / 255.0, 1.0)


@inlined
def _tinted(colour: Vector, tint: Vector) -> Vector:
    return colour[0] * tint[0], colour[1] * tint[1], colour[2] * tint[2]


@inlined
def _planes_of(weights: Any, vectors: Any) -> Any:
    a, b, c = vectors
    return (
        plane_of(weights, a[0], b[0], c[0])
        + plane_of(weights, a[1], b[1], c[1])
        + plane_of(weights, a[2], b[2], c[2])
    )


@inlined
def _mapped(draw: Any, point: Vector, uv: Any) -> Vector:
    s, t, r = draw.texgen[0], draw.texgen[1], draw.texgen[2]
    return affine(s, point) + uv[0] * s[4], affine(t, point) + uv[1] * t[5], affine(r, point)


@inlined
def _surface(draw: Any, eye_m: np.ndarray, point: Vector, normal: Vector) -> Any:
    """A corner's place in the world, its unit normal, and the unit vector from it to the eye."""
    pose, scale = draw.to_world, draw.scale
    point_m = affine(pose[0], point), affine(pose[1], point), affine(pose[2], point)
    normal = normal[0] * (1 / scale[0] ** 2), normal[1] * (1 / scale[1] ** 2), normal[2] * (1 / scale[2] ** 2)
    return (
        point_m,
        unit((dot(normal, pose[0]), dot(normal, pose[1]), dot(normal, pose[2]))),
        unit(minus(eye_m, point_m)),
    )


@inlined
def _lit(draw: Any, lighting: Lighting, eye_m: np.ndarray, points: Any, normals: Any) -> Any:
    """The three corners' colours. They advance together, since each alone is a long chain of waits."""
    a = _surface(draw, eye_m, points[0], normals[0:3])
    b = _surface(draw, eye_m, points[1], normals[3:6])
    c = _surface(draw, eye_m, points[2], normals[6:9])
    own = scaled(draw.rgba, np.float32(lighting.tint))
    at_a = at_b = at_c = scaled(own, repeat(0.0 if lighting.is_extra else draw.emission + lighting.ambient))
    for number in range(len(lighting.lights)):
        source = lighting.lights[number]
        back = scaled(source.dir, np.float32(-1) / np.sqrt(dot(source.dir, source.dir)))
        if source.directional:
            to_a = to_b = to_c = scaled(back, repeat(1.0)), repeat(1.0)
        else:
            to_a, to_b, to_c = _spot(source, back, a[0]), _spot(source, back, b[0]), _spot(source, back, c[0])
        at_a = _add_light(at_a, draw, own, source, a, to_a)
        at_b = _add_light(at_b, draw, own, source, b, to_b)
        at_c = _add_light(at_c, draw, own, source, c, to_c)
    return _saturate(at_a), _saturate(at_b), _saturate(at_c)


@inlined
def _saturate(colour: Vector) -> Vector:
    return clamp(colour[0], 0.0, 1.0), clamp(colour[1], 0.0, 1.0), clamp(colour[2], 0.0, 1.0)


@inlined
def _spot(source: Any, back: Vector, point_m: Vector) -> Any:
    """The unit vector to a spotlight, and how much of its light arrives."""
    offset_m = minus(source.pos, point_m)
    squared = dot(offset_m, offset_m)
    distance_m = sqrt(squared)
    to_light = scaled(offset_m, 1.0 / distance_m)
    # OpenGL has no cone wider than 90 degrees. Such a light shines equally all round.
    cosine = most(dot(to_light, back), 1.0 if source.cutoff > 90 else -1.0)
    strength = where(cosine >= source.cos_cutoff, power(cosine, source.exponent), 0.0)
    fading = source.attenuation
    return to_light, strength / (fading[0] + distance_m * fading[1] + squared * fading[2])


@inlined
def _add_light(colour: Vector, draw: Any, own: Vector, source: Any, surface: Any, incoming: Any) -> Vector:
    (_, normal, to_eye), (to_light, strength) = surface, incoming
    diffuse = dot(normal, to_light)
    # The squared cosine between the normal and the vector half way between the light and the eye.
    halfway = most(diffuse + dot(normal, to_eye), 0.0)
    halfway = halfway * halfway / (2.0 + 2.0 * dot(to_light, to_eye))
    shine = where(diffuse > 0, power(least(halfway, 1.0), draw.shininess / 2) * draw.specular, 0.0)
    diffuse = most(diffuse, 0.0)
    return (
        colour[0] + strength * _reflected(source, own, 0, diffuse, shine),
        colour[1] + strength * _reflected(source, own, 1, diffuse, shine),
        colour[2] + strength * _reflected(source, own, 2, diffuse, shine),
    )


@inlined
def _reflected(source: Any, own: Vector, channel: int, diffuse: Lanes, shine: Lanes) -> Lanes:
    matte = diffuse * (source.diffuse[channel] * own[channel]) + source.ambient[channel] * own[channel]
    return matte + shine * source.specular[channel]
