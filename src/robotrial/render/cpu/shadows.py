"""Which fragments a light does not reach.

MuJoCo draws a shadow map of 4096 by 4096 texels, and each fragment then reads one. We get the same answers
without the map, by testing triangles only at the texels that are read, which are sorted into cells.
"""

from typing import Any, NamedTuple

import numpy as np

from robotrial.render.cpu.jit import inlined, kernel
from robotrial.render.cpu.lanes import (
    LANES,
    bits,
    first_lane,
    floor,
    lane,
    least,
    load,
    load_columns,
    magnitude,
    most,
    store,
    to_int,
    where,
)
from robotrial.render.cpu.lighting import Planes
from robotrial.render.cpu.maths import (
    clamp,
    corner_weights,
    local_rows,
    packet_corner,
    plane_at,
    plane_of,
    project,
)
from robotrial.render.cpu.shading import pixel_centres
from robotrial.render.cpu.target import Fragments
from robotrial.render.cpu.view import View

CELLS = 256  # On each side of the map.
_SLOPE_BIAS, _CONSTANT_BIAS = 1.5, 8 * 2.0**-24  # MuJoCo's polygon offset, in Mesa's units.


class Probes(NamedTuple):
    """A probe is a texel's centre and a fragment's nearness to the light."""

    unsorted: np.ndarray  # (3, N) float32, by fragment.
    by_cell: np.ndarray  # (3, N) float32.
    cells: np.ndarray  # (N,) int32: each fragment's cell, and once sorted its place in `by_cell`.
    share: np.ndarray  # (N,) int32: the RGBA that the light adds to each fragment.
    starts: np.ndarray  # Int32: where each cell starts in `by_cell`. One more cell holds those off the map.


def make_probes(capacity: int) -> Probes:
    points = np.zeros((2, 3, capacity), np.float32)
    cells, share = np.zeros((2, capacity), np.int32)
    return Probes(points[0], points[1], cells, share, np.zeros(CELLS * CELLS + 3, np.int32))


@kernel
def place_probes(
    fragments: Fragments, planes: Planes, to_light: np.ndarray, size: int, probes: Probes
) -> None:
    """`to_light` takes a camera's clip x, clip y and depth to the clip coordinates of a `size`-texel map."""
    count, stride = fragments.total[0], probes.unsorted.shape[1]
    for start in range(0, count, LANES):
        colour = load_columns(planes.colour, fragments.slots, start)
        detail = load_columns(planes.detail, fragments.slots, start)
        x, y, _, _ = pixel_centres(load(fragments.places, start))
        w = 1.0 / plane_at(colour[2:5], x - colour[0], y - colour[1])
        depth_m = plane_at(detail[12:15], x - colour[0], y - colour[1]) * w
        s, t, nearness, q = project(to_light, (x * w, y * w, depth_m))
        # MuJoCo reads the whole map, but draws it inside a border of one texel.
        s, t = floor(s / q) - 0.5, floor(t / q) - 0.5
        on_map = (s > 0) & (t > 0) & (s < size - 2) & (t < size - 2)
        store(probes.unsorted, start, s)
        store(probes.unsorted, stride + start, t)
        store(probes.unsorted, 2 * stride + start, clamp(nearness / q, 0.0, 1.0))
        store(
            probes.cells, start, where(on_map, _cell(t, size - 2) * CELLS + _cell(s, size - 2), CELLS * CELLS)
        )
    starts = probes.starts
    for cell in range(len(starts)):
        starts[cell] = 0
    for number in range(count):
        starts[probes.cells[number] + 2] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for number in range(count):
        index = starts[probes.cells[number] + 1]
        starts[probes.cells[number] + 1] = index + 1
        probes.cells[number] = index
        for axis in range(3):
            probes.by_cell[axis, index] = probes.unsorted[axis, number]


@inlined
def _cell(texel: Any, size: int) -> Any:
    return to_int(clamp(texel * (CELLS / size), 0.0, CELLS - 1.0))


@kernel
def cast_shadows(
    draws: np.ndarray,
    order: np.ndarray,
    packets: np.ndarray,
    kept: np.ndarray,
    ends: np.ndarray,
    view: View,
    size: int,
    probes: Probes,
    fragments: Fragments,
) -> None:
    """Blacken the fragments that any of the `kept` packets hides from a view of `size` texels."""
    start = 0
    for position in range(len(order)):
        rows = local_rows(view.to_clip, draws[order[position]].to_world)
        for index in range(start, ends[position]):
            a = project(rows, packet_corner(packets, kept[index], 0))
            b = project(rows, packet_corner(packets, kept[index], 1))
            c = project(rows, packet_corner(packets, kept[index], 2))
            _cast_packet(a, b, c, size, probes)
        start = ends[position]
    for number in range(fragments.total[0]):
        index = probes.cells[number]
        if probes.by_cell[2, index] == np.inf and index < probes.starts[CELLS * CELLS]:
            fragments.colours[number] = 0


@inlined
def _cell_range(a: Any, b: Any, c: Any, axis: int, size: int) -> Any:
    """A triangle that passes behind the light may reach anywhere."""
    p, q, r = a[axis] / a[3], b[axis] / b[3], c[axis] / c[3]
    ahead = least(least(a[3], b[3]), c[3]) > 0
    low, high = where(ahead, least(least(p, q), r), 0.0), where(ahead, most(most(p, q), r), size)
    return _cell(low, size), _cell(high, size), bits((high > 0) & (low < size))


@inlined
def _lane_of(plane: Any, number: int) -> Any:
    return lane(plane[0], number), lane(plane[1], number), lane(plane[2], number)


@inlined
def _cast_packet(a: Any, b: Any, c: Any, size: int, probes: Probes) -> None:
    left, right, across = _cell_range(a, b, c, 0, size)
    bottom, top, along = _cell_range(a, b, c, 1, size)
    origin_x, origin_y, weights = corner_weights(a, b, c, size, size)
    plane = plane_of(weights, a[2], b[2], c[2])
    bias = most(magnitude(plane[0]), magnitude(plane[1])) * _SLOPE_BIAS + _CONSTANT_BIAS
    remaining = across & along & bits((bias < np.inf) & (most(most(a[3], b[3]), c[3]) > 0))
    points, stride = probes.by_cell, probes.by_cell.shape[1]
    while remaining:
        n = first_lane(remaining)
        remaining &= remaining - 1
        for row in range(lane(bottom, n), lane(top, n) + 1):
            first, end = (
                probes.starts[row * CELLS + lane(left, n)],
                probes.starts[row * CELLS + lane(right, n) + 1],
            )
            # Lanes past the end hold other probes, as good to test as any.
            for at in range(first, end, LANES):
                x, y = load(points, at) - lane(origin_x, n), load(points, stride + at) - lane(origin_y, n)
                nearness, own = plane_at(_lane_of(plane, n), x, y), load(points, 2 * stride + at)
                hides = (nearness <= 1) & (nearness - lane(bias, n) > own)
                if bits(hides):
                    for weight in weights:
                        hides &= plane_at(_lane_of(weight, n), x, y) >= 0
                    store(points, 2 * stride + at, where(hides, np.inf, own))
