"""Dropping packets that are out of view or face away, 16 packets at a time."""

from typing import Any

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import LANES, Lanes, bits, first_lane, lane_numbers, load, sqrt
from robotrial.render.cpu.maths import affine, cross, dot, local_rows, minus, row_through, scaled
from robotrial.render.cpu.view import View


@inlined
def _side(row: Any, w: Any, limit: float, sign: float) -> Any:
    """The plane on whose positive side `sign * (row / w - limit)` is positive."""
    return _normalised(
        (
            sign * (row[0] - limit * w[0]),
            sign * (row[1] - limit * w[1]),
            sign * (row[2] - limit * w[2]),
            sign * (row[3] - limit * w[3]),
        )
    )


@inlined
def _normalised(plane: Any) -> Any:
    scale = 1 / max(np.sqrt(dot(plane, plane)), 1e-20)
    x, y, z = scaled(plane, scale)
    return np.float32(x), np.float32(y), np.float32(z), np.float32(plane[3] * scale)


@inlined
def _local_eye(view: View, to_world: np.ndarray) -> Any:
    """In the draw's own frame. An orthographic view looks from very far back."""
    back_m = 1e6 if view.orthographic else 0.0
    offset = minus(minus(view.eye_m, scaled(view.depth, back_m)), to_world[:, 3])
    x, y, z = to_world[:, 0], to_world[:, 1], to_world[:, 2]
    volume = dot(x, cross(y, z))
    return scaled((dot(offset, cross(y, z)), dot(offset, cross(z, x)), dot(offset, cross(x, y))), 1 / volume)


@inlined
def _faces_away(bounds: np.ndarray, at: int, sight: Any, radius: Lanes, facing: int) -> Lanes:
    axis = load(bounds, at + 4 * LANES), load(bounds, at + 5 * LANES), load(bounds, at + 6 * LANES)
    return dot(sight, axis) * facing > load(bounds, at + 7 * LANES) * sqrt(dot(sight, sight)) + radius


@kernel
def cull(
    draws: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
    view: View,
    window_px: tuple[int, int, int, int],
    both_sides: bool,
    kept: np.ndarray,
    ends: np.ndarray,
) -> int:
    """List in `kept` the packets that may show, draw after draw, and in `ends` where each draw's end."""
    count = 0
    for position in range(len(order)):
        draw = draws[order[position]]
        x, y, z, w = local_rows(view.to_clip, draw.to_world)
        planes = (
            _side(x, w, window_px[0], 1.0),
            _side(y, w, window_px[1], 1.0),
            _side(x, w, window_px[2], -1.0),
            _side(y, w, window_px[3], -1.0),
            _side(z, w, 1, -1.0),
            _normalised(row_through(view.floor, draw.to_world)),
        )
        eye = _local_eye(view, draw.to_world)
        end = draw.first_packet + draw.packets
        for first in range(draw.first_packet, end, LANES):
            at = first * 8
            centre = load(bounds, at), load(bounds, at + LANES), load(bounds, at + 2 * LANES)
            radius = load(bounds, at + 3 * LANES)
            shown = lane_numbers() < end - first
            for plane in planes:
                shown &= affine(plane, centre) + radius >= 0
            remaining = bits(shown)
            if remaining and not both_sides:
                remaining &= ~bits(_faces_away(bounds, at, minus(centre, eye), radius, draw.facing))
            while remaining:
                kept[count] = first + first_lane(remaining)
                count += 1
                remaining &= remaining - 1
        ends[position] = count
    return count
