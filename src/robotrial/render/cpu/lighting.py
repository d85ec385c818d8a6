"""OpenGL's lighting at the corners of the listed triangles, and how it then varies across the screen."""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.draws import HAZE, LIT
from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    gather,
    load,
    load_columns,
    most,
    prefetch,
    repeat,
    sqrt,
    store_columns,
    where,
)
from robotrial.render.cpu.maths import (
    PACKET_FLOATS,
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
from robotrial.render.cpu.view import View


class Planes(NamedTuple):
    """Two (S, 16) tables with a row for each slot. A plane is three numbers: see `maths.plane_of`."""

    colour: np.ndarray  # Origin x and y; planes of 1, red, green and blue; the texture's number; 0.
    detail: np.ndarray  # Planes of three texture coordinates, alpha and depth; 0.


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
    planes: Planes,
) -> None:
    start = FIRST_SLOT
    for position in range(len(order)):
        draw = draws[order[position]]
        rows, depth = local_rows(view.to_clip, draw.to_world), row_through(view.depth, draw.to_world)
        for slot in range(start, ends[position], LANES):
            for ahead in range(slot + LANES, slot + 2 * LANES):
                prefetch(packed.corners, listed[ahead] * LANES)
            triangles = load(listed, slot)
            at = (triangles >> 4) * PACKET_FLOATS + (triangles & 15)
            a, b, c = (
                _corner(packed.packets, at, 0),
                _corner(packed.packets, at, 1),
                _corner(packed.packets, at, 2),
            )
            extra = load_columns(packed.corners, listed, slot)
            x, y, weights = corner_weights(
                project(rows, a), project(rows, b), project(rows, c), size_px[0], size_px[1]
            )
            zero, one = repeat(0.0), repeat(1.0)

            if draw.role == LIT:
                at_a, at_b, at_c = _lit(
                    draw, lighting, view.eye_m, (a, b, c), (extra[0:3], extra[3:6], extra[6:9])
                )
            else:
                at_a = at_b = at_c = scaled(draw.rgba, zero if lighting.is_extra else one)
            colour = plane_of(weights, one, one, one) + _planes_of(weights, at_a, at_b, at_c)
            store_columns(planes.colour, slot, (x, y) + colour + (zero + draw.texture, zero))

            at_a, at_b, at_c = (
                _mapped(draw, a, extra[9:11]),
                _mapped(draw, b, extra[11:13]),
                _mapped(draw, c, extra[13:15]),
            )
            if draw.role == HAZE:
                alpha = plane_of(weights, extra[9], extra[11], extra[13])
            else:
                alpha = scaled(colour[0:3], repeat(min(max(draw.rgba[3], 0.0), 1.0)))
            distance = plane_of(weights, affine(depth, a), affine(depth, b), affine(depth, c))
            store_columns(
                planes.detail, slot, _planes_of(weights, at_a, at_b, at_c) + alpha + distance + (zero,)
            )
        start = ends[position]


@inlined
def _corner(packets: np.ndarray, at: Lanes, corner: int) -> Vector:
    at = at + corner * 3 * LANES
    return gather(packets, at), gather(packets, at + LANES), gather(packets, at + 2 * LANES)


@inlined
def _planes_of(weights: Any, a: Vector, b: Vector, c: Vector) -> Any:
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
def _lit(draw: Any, lighting: Lighting, eye_m: np.ndarray, points: Any, normals: Any) -> Any:
    a = _lit_corner(draw, lighting, eye_m, points[0], normals[0])
    b = _lit_corner(draw, lighting, eye_m, points[1], normals[1])
    return a, b, _lit_corner(draw, lighting, eye_m, points[2], normals[2])


@inlined
def _lit_corner(draw: Any, lighting: Lighting, eye_m: np.ndarray, point: Vector, normal: Vector) -> Vector:
    pose, scale = draw.to_world, draw.scale
    point = affine(pose[0], point), affine(pose[1], point), affine(pose[2], point)
    normal = normal[0] * scale[0] ** -2, normal[1] * scale[1] ** -2, normal[2] * scale[2] ** -2
    normal = unit((dot(normal, pose[0]), dot(normal, pose[1]), dot(normal, pose[2])))
    to_eye = unit(minus(eye_m, point))
    towards_eye = dot(normal, to_eye)
    own = scaled(draw.rgba, lighting.tint)
    red, green, blue = scaled(own, repeat(0.0 if lighting.is_extra else draw.emission + lighting.ambient))
    for number in range(len(lighting.lights)):
        source = lighting.lights[number]
        to_light, strength = _incoming(source, point)
        diffuse = dot(normal, to_light)
        # The squared cosine between the normal and the vector half way between the light and the eye.
        halfway = most(diffuse + towards_eye, 0.0)
        halfway = halfway * halfway / (2.0 + 2.0 * dot(to_light, to_eye))
        shine = where(diffuse > 0, power(clamp(halfway, 0.0, 1.0), draw.shininess / 2) * draw.specular, 0.0)
        diffuse = most(diffuse, 0.0)
        red += strength * (
            (diffuse * source.diffuse[0] + source.ambient[0]) * own[0] + shine * source.specular[0]
        )
        green += strength * (
            (diffuse * source.diffuse[1] + source.ambient[1]) * own[1] + shine * source.specular[1]
        )
        blue += strength * (
            (diffuse * source.diffuse[2] + source.ambient[2]) * own[2] + shine * source.specular[2]
        )
    return clamp(red, 0.0, 1.0), clamp(green, 0.0, 1.0), clamp(blue, 0.0, 1.0)


@inlined
def _incoming(source: Any, point_m: Vector) -> Any:
    """The unit vector to a light, and how much of the light arrives."""
    back = scaled(source.dir, np.float32(-1) / np.sqrt(dot(source.dir, source.dir)))
    if source.directional:
        return (repeat(back[0]), repeat(back[1]), repeat(back[2])), repeat(1.0)
    offset_m = minus(source.pos, point_m)
    squared = dot(offset_m, offset_m)
    distance_m = sqrt(squared)
    to_light = scaled(offset_m, 1.0 / distance_m)
    strength = repeat(1.0)
    if source.cutoff < 180:
        cosine = dot(to_light, back)
        strength = where(cosine >= source.cos_cutoff, power(cosine, source.exponent), 0.0)
    fading = source.attenuation
    return to_light, strength / (fading[0] + distance_m * fading[1] + squared * fading[2])
