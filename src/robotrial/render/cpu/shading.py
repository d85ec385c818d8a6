"""The colour of each fragment, at its pixel's centre: lit colour, times texture, then fog."""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    Lanes,
    bits,
    first_lane,
    lane,
    load,
    load_columns,
    magnitude,
    repeat,
    store,
    to_float,
    where,
)
from robotrial.render.cpu.lighting import Planes
from robotrial.render.cpu.maths import Vector, clamp, nearest_int, plane_at, scaled
from robotrial.render.cpu.sampling import EVEN_BYTES, sample
from robotrial.render.cpu.target import Fragments, block_of


class Fog(NamedTuple):
    start_m: float
    end_m: float
    rgb: tuple[float, float, float]


NO_FOG = Fog(np.inf, np.inf, (0.0, 0.0, 0.0))


@inlined
def pixel_centres(places: Lanes) -> Any:
    """Each fragment's pixel, and the bottom left pixel of its block."""
    column, row = block_of(places)
    left, bottom = to_float(column << 1) + 0.5, to_float(row << 1) + 0.5
    return left + to_float(places >> 4 & 1), bottom + to_float(places >> 5 & 1), left, bottom


@kernel
def shade(fragments: Fragments, planes: Planes, textures: np.ndarray, fog: Fog, needs_alpha: bool) -> None:
    foggy = fog.end_m < np.inf
    for start in range(0, fragments.count[0], LANES):
        colour = load_columns(planes.colour, fragments.slots, start)
        x, y, left, bottom = pixel_centres(load(fragments.places, start))
        x, y, left, bottom = x - colour[0], y - colour[1], left - colour[0], bottom - colour[1]
        w = 1.0 / plane_at(colour[2:5], x, y)
        red, green, blue = _interpolate(colour[5:14], x, y, w)
        texel, alpha, clarity = (repeat(EVEN_BYTES), repeat(EVEN_BYTES)), repeat(1.0), repeat(1.0)
        remaining = bits(colour[14] >= 0)
        if remaining or foggy or needs_alpha:
            detail = load_columns(planes.detail, fragments.slots, start)
            if remaining:
                texel = _texels(
                    textures,
                    colour[14],
                    colour[2:5],
                    detail[0:9],
                    _interpolate(detail[0:9], x, y, w),
                    left,
                    bottom,
                )
            if needs_alpha:
                alpha = clamp(plane_at(detail[9:12], x, y) * w, 0.0, 1.0)
            if foggy:
                depth_m = magnitude(plane_at(detail[12:15], x, y) * w)
                clarity = clamp((fog.end_m - depth_m) / (fog.end_m - fog.start_m), 0.0, 1.0)
        red = clamp(red * to_float(texel[0] & 255), 0.0, 255.0)
        green = clamp(green * to_float(texel[1] & 255), 0.0, 255.0)
        blue = clamp(blue * to_float(texel[0] >> 16), 0.0, 255.0)
        if foggy:
            mist = scaled(fog.rgb, (1.0 - clarity) * 255)
            red, green, blue = red * clarity + mist[0], green * clarity + mist[1], blue * clarity + mist[2]
        rgb = nearest_int(red) | nearest_int(green) << 8 | nearest_int(blue) << 16
        store(fragments.colours, start, rgb | nearest_int(alpha * to_float(texel[1] >> 16)) << 24)


@inlined
def _interpolate(planes: Any, x: Lanes, y: Lanes, w: Lanes) -> Vector:
    return plane_at(planes[0:3], x, y) * w, plane_at(planes[3:6], x, y) * w, plane_at(planes[6:9], x, y) * w


@inlined
def _texels(
    textures: np.ndarray, numbers: Lanes, one: Vector, planes: Any, at: Vector, left: Lanes, bottom: Lanes
) -> Any:
    """White where there is no texture. Neighbouring fragments seldom have more than one between them."""
    corner = _interpolate(planes, left, bottom, 1.0 / plane_at(one, left, bottom))
    right = _interpolate(planes, left + 1.0, bottom, 1.0 / plane_at(one, left + 1.0, bottom))
    above = _interpolate(planes, left, bottom + 1.0, 1.0 / plane_at(one, left, bottom + 1.0))
    red_blue = green_alpha = repeat(EVEN_BYTES)
    remaining = bits(numbers >= 0)
    while remaining:
        number = lane(numbers, first_lane(remaining))
        wanted, texture = numbers == number, textures[int(number)]
        texel = sample(texture, wanted, at, corner, right, above)
        red_blue = where(wanted, texel[0], red_blue)
        green_alpha = where(wanted, texel[1] | (0xFF0000 if texture.channels == 3 else 0), green_alpha)
        remaining &= ~bits(wanted)
    return red_blue, green_alpha
