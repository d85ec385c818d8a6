"""What cups, bottles and boxes share: cheap shapes to collide with, their sites and their grasps.

Each rests on one box, which MuJoCo holds still with four contacts. All else is lifted clear of the table.
"""

from math import atan2, cos, degrees, hypot, pi, radians, sin, tan

from robotrial.sim.assets.body import Body
from robotrial.sim.assets.shapes import DOWN, Shape, X, Y, box, capsule, cylinder, loft, oblong

CLEARANCE_M = 0.001
FLOOR_M = 0.012
"""Thick, because a small thing that falls past its middle in one step comes out below."""


def vessel(
    body: Body,
    base_radius_m: float,
    rim_radius_m: float,
    height_m: float,
    wall_m: float = 0.004,
    floor_m: float = FLOOR_M,
) -> None:
    """A round, open vessel of those outer radii: its floor, eight walls, `interior`, `top` and `place`."""
    side_m, flare_m = 1.5 * base_radius_m, rim_radius_m - base_radius_m
    body.collide(box(side_m, side_m, floor_m), density=2)
    body.collide(box(side_m, side_m, floor_m - 1.5 * CLEARANCE_M).turned(z=45).at(z=CLEARANCE_M))
    rise_m = height_m - 2 * CLEARANCE_M
    width_m = 2 * tan(pi / 8) * (rim_radius_m - wall_m / 2)
    wall = box(wall_m, width_m, hypot(flare_m, rise_m)).at(x=-wall_m / 2)
    body.collide(*wall.turned(y=degrees(atan2(flare_m, rise_m))).at(base_radius_m, 0, CLEARANCE_M).around(8))
    mean_radius_m = (base_radius_m + rim_radius_m) / 2 - wall_m
    body.zone("interior", cylinder(mean_radius_m, height_m - floor_m).at(z=floor_m))
    mouth(body, rim_radius_m - wall_m, height_m)
    body.site("place", (0, 0, floor_m))


def mouth(body: Body, radius_m: float, z: float, x: float = 0, y: float = 0) -> None:
    body.zone("top", cylinder(radius_m, 0.001).at(x, y, z - 0.0005))


def column(body: Body, radius_m: float, height_m: float) -> None:
    """Collides as a standing cylinder does, for less: a capsule on a square foot."""
    body.collide(box(1.45 * radius_m, 1.45 * radius_m, radius_m / 2), density=2)
    body.collide(capsule(radius_m, (0, 0, radius_m + CLEARANCE_M), (0, 0, height_m - radius_m)))


def side_grasps(
    body: Body, z: float, width_m: float, headings_deg: tuple[float, ...] = (0, 90, -90, 180)
) -> None:
    """Level, and through its axis. A heading of 0 comes straight from the robot."""
    for angle in map(radians, headings_deg):
        body.grasp((0, 0, z), width_m, (cos(angle), sin(angle), 0), (-sin(angle), cos(angle), 0))


def top_grasps(body: Body, z: float, width_m: float) -> None:
    body.grasp((0, 0, z), width_m, DOWN, Y)
    body.grasp((0, 0, z), width_m, DOWN, X)


def rim_grasps(body: Body, radius_m: float, z: float, wall_m: float, flare_deg: float = 0) -> None:
    """Down the wall, which leans out by `flare_deg`, with a finger on each side of it."""
    out, down = sin(radians(flare_deg)), cos(radians(flare_deg))
    for x, y in ((0, -1), (0, 1), (-1, 0), (1, 0)):
        body.grasp((x * radius_m, y * radius_m, z), wall_m, (-x * out, -y * out, -down), (x, y, 0))


def crate(
    body: Body, x: float, y: float, rim_m: float, wall_m: float, floor_m: float, base_m: float = 0
) -> Shape:
    """An open box of those outer sizes, with its `interior` and `place`. Returns a shape to show."""
    low_m, inner_x, inner_y = base_m + CLEARANCE_M, x - 2 * wall_m, y - 2 * wall_m
    body.collide(box(x, y, floor_m - base_m).at(z=base_m))
    body.collide(*box(wall_m, y, rim_m - low_m).at((x - wall_m) / 2, 0, low_m).around(2))
    body.collide(*box(x, wall_m, rim_m - low_m).at(0, (y - wall_m) / 2, low_m).around(2))
    body.zone("interior", box(inner_x, inner_y, rim_m - floor_m).at(z=floor_m))
    body.site("place", (0, 0, floor_m))
    outer = [oblong(x, y, 2 * wall_m, z) for z in (base_m, rim_m)]
    return loft(outer + [oblong(inner_x, inner_y, wall_m, z) for z in (rim_m, floor_m)])
