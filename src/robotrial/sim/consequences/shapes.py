"""Boxes and sites in plain floats: at three numbers a time, they are several times quicker than NumPy."""

from collections.abc import Sequence
from math import dist, hypot, inf
from typing import NamedTuple

from robotrial.sim.things import Part, Thing

Point = Sequence[float]

UP = (0.0, 0.0, 1.0)
LEVEL = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
POINTERS = ("tip", "nozzle")
SHUT_DEG = 5.0
_PROJECTIONS = 6
_STEEP = 0.7


class Box(NamedTuple):
    """`rot` is the nine numbers of a rotation, by rows. A `round` one is the cylinder that fits inside."""

    centre_m: Point
    rot: Sequence[float]
    half_m: Point
    round: bool = False

    def local(self, point_m: Point) -> Point:
        (x, y, z), (cx, cy, cz), (a, b, c, d, e, f, g, h, i) = point_m, self.centre_m, self.rot
        x, y, z = x - cx, y - cy, z - cz
        return a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z

    def world(self, local_m: Point) -> Point:
        (x, y, z), (cx, cy, cz), (a, b, c, d, e, f, g, h, i) = local_m, self.centre_m, self.rot
        return cx + a * x + b * y + c * z, cy + d * x + e * y + f * z, cz + g * x + h * y + i * z

    @property
    def axis(self) -> Point:
        """Its z, in the world."""
        return self.rot[2::3]

    @property
    def top_m(self) -> float:
        return self.centre_m[2] + self.extent_m(UP)

    @property
    def bottom_m(self) -> float:
        return self.centre_m[2] - self.extent_m(UP)

    def extent_m(self, direction: Point) -> float:
        """How far the ellipsoid inside it goes that way. Corners would overstate a ball that has rolled."""
        (x, y, z), (hx, hy, hz), (a, b, c, d, e, f, g, h, i) = direction, self.half_m, self.rot
        return hypot(hx * (a * x + d * y + g * z), hy * (b * x + e * y + h * z), hz * (c * x + f * y + i * z))

    def outlines(self, local_m: Point) -> bool:
        """Whether a point in its frame is within its sides, at any height."""
        (x, y, _), (hx, hy, _) = local_m, self.half_m
        return hypot(x / hx, y / hy) <= 1 if self.round else abs(x) <= hx and abs(y) <= hy

    def has(self, point_m: Point) -> bool:
        local_m = self.local(point_m)
        return abs(local_m[2]) <= self.half_m[2] and self.outlines(local_m)

    def nearest(self, point_m: Point) -> Point:
        (x, y, z), (hx, hy, hz) = self.local(point_m), self.half_m
        if self.round:
            over = max(hypot(x / hx, y / hy), 1)
            x, y = x / over, y / over
        else:
            x, y = -hx if x < -hx else hx if x > hx else x, -hy if y < -hy else hy if y > hy else y
        return self.world((x, y, -hz if z < -hz else hz if z > hz else z))

    def distance_m(self, point_m: Point) -> float:
        return dist(point_m, self.nearest(point_m))

    def level_gap_m(self, point_m: Point) -> float:
        """From the point to its outline, as seen from above. It is rough for a box that leans."""
        x, y, _ = self.nearest((point_m[0], point_m[1], self.centre_m[2]))
        return hypot(x - point_m[0], y - point_m[1])

    def room_m(self, point_m: Point) -> float:
        """From a point on top of it to its nearest side."""
        local_m = self.local(point_m)
        if self.round and abs(self.rot[8]) > _STEEP:
            return self.half_m[0] - hypot(*local_m[:2])
        sides = zip(self.half_m, local_m, self.rot[6:], strict=True)
        return min(half - abs(offset) for half, offset, up in sides if abs(up) < _STEEP)

    def is_near(self, other: "Box", within_m: float) -> bool:
        """Going back and forth between the nearest points of two convex shapes closes on their gap."""
        point_m = other.centre_m
        if dist(self.centre_m, point_m) > hypot(*self.half_m) + hypot(*other.half_m) + within_m:
            return False
        last_m = inf
        for _ in range(_PROJECTIONS):
            own_m = self.nearest(point_m)
            point_m = other.nearest(own_m)
            if (gap_m := dist(own_m, point_m)) <= within_m + 1e-9:
                return True
            if gap_m > last_m - 1e-5:
                break
            last_m = gap_m
        return False

    def is_in_line(self, point_m: Point, margin_m: float = 0) -> bool:
        """Whether the vertical line through the point meets the box, grown by the margin."""
        low, high = -inf, inf
        for start, slope, half in zip(self.local(point_m), self.rot[6:], self.half_m, strict=True):
            if abs(slope) > 1e-9:
                middle, spread = -start / slope, (half + margin_m) / abs(slope)
                low, high = max(low, middle - spread), min(high, middle + spread)
            elif abs(start) > half + margin_m:
                return False
        return low <= high


def bounds(thing: Thing) -> Box:
    """The box round it, where it is now."""
    return _bounds(thing.part, thing.pos_m.tolist(), thing.rot.ravel().tolist())


def bounds_at(part: Part, qpos: Sequence[float]) -> Box:
    """The box round it, from the position and wxyz quaternion of its free joint."""
    w, x, y, z = qpos[3:]
    rot = (
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    )
    return _bounds(part, qpos[:3], rot)


def _bounds(part: Part, pos_m: Point, rot: Sequence[float]) -> Box:
    (lx, ly, lz), (hx, hy, hz) = part.bounds_m.tolist()
    (px, py, pz), (a, b, c, d, e, f, g, h, i) = pos_m, rot
    x, y, z = (hx + lx) / 2, (hy + ly) / 2, (hz + lz) / 2
    centre_m = px + a * x + b * y + c * z, py + d * x + e * y + f * z, pz + g * x + h * y + i * z
    return Box(centre_m, rot, (hx - x, hy - y, hz - z), part.asset.round)
