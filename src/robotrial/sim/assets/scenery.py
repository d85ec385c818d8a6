"""The walls and furniture round a room's table. They are seen, and never felt.

A piece is drawn against its wall: x is out into the room, y to the right of one who faces it, and z up.
"""

from itertools import pairwise

import numpy as np

from robotrial.sim.assets.body import Body
from robotrial.sim.assets.paints import Finish, Paint, Picture
from robotrial.sim.assets.shapes import DOWN, Shape, X, box, ellipsoid, lathe, panel, rod, spline, tube

CENTRE_X_M, SIDE_M, HEIGHT_M = 0.6, 4.4, 2.6
_PLASTER = Finish(specular=0, emission=0.12)
_SPINES = ("#a63d36", "#2f5f9e", "#d9b44a", "#3c7a55", "#e8e2d2", "#5b4a72", "#c8743a", "#31404f")


class Wall:
    """Walls have one side, so a camera outside the room looks through them."""

    def __init__(self, body: Body, turn_deg: float, colour: str) -> None:
        self._body, self._turn_deg = body, turn_deg
        self.show(Paint(colour, _PLASTER), panel(SIDE_M, HEIGHT_M).facing(X).at(z=HEIGHT_M / 2))
        self.slab("#f4f2ec", 0.015, SIDE_M, 0.1, 0)

    def show(self, paint: Paint | Picture | str, *shapes: Shape) -> None:
        self._body.show(
            paint, *(each.at(-SIDE_M / 2).turned(z=self._turn_deg).at(CENTRE_X_M) for each in shapes)
        )

    def slab(
        self,
        colour: str,
        depth: float,
        width: float,
        height: float,
        y: float,
        z: float = 0,
        out: float = 0,
        rounded: float = 0,
    ) -> None:
        self.show(colour, box(depth, width, height, rounded).at(out + depth / 2, y, z))

    def framed(
        self, picture: Paint | Picture, frame: str, width: float, height: float, y: float, z: float
    ) -> None:
        self.slab(frame, 0.03, width + 0.08, height + 0.08, y, z - 0.04)
        self.show(picture, panel(width, height).facing(X).at(0.034, y, z + height / 2))

    def window(self, y: float, z: float = 1.05, width: float = 1.1) -> None:
        view = (
            Picture("#b5dcf7", 96, 96)
            .oval("#fff", 0.3, 0.22, 0.16, 0.05)
            .oval("#fff", 0.74, 0.36, 0.13, 0.04)
        )
        view.oval("#9cc98a", 0.2, 1, 0.6, 0.35).oval("#7ab36c", 0.9, 1.05, 0.6, 0.33)
        self.framed(Paint(view, Finish(specular=0, emission=1)), "#f4f2ec", width, 1.0, y, z)
        self.slab("#f4f2ec", 0.05, 0.04, 1.0, y, z)
        self.slab("#f4f2ec", 0.045, width, 0.03, y, z + 0.6)
        self.slab("#f4f2ec", 0.09, width + 0.16, 0.03, y, z - 0.06)

    def door(self, y: float, colour: str = "#b98a55") -> None:
        self.slab("#f4f2ec", 0.025, 1.0, 2.1, y)
        self.slab(colour, 0.04, 0.86, 2.03, y)
        self.slab("#8d949b", 0.02, 0.13, 0.02, y + 0.32, 1.0, 0.06)

    def painting(self, y: float, z: float) -> None:
        scene = Picture("#f3e3c8", 96, 64).oval("#e08a4a", 0.72, 0.32, 0.1)
        scene.polygon("#7d9bb0", [(0, 1), (0, 0.75), (0.3, 0.3), (0.7, 1)])
        scene.polygon("#47657d", [(0.25, 1), (0.62, 0.52), (1, 0.85), (1, 1)])
        self.framed(scene, "#4a3626", 0.8, 0.52, y, z)

    def cupboards(self, colour: str, depth: float, height: float, left: float, count: int, z: float) -> None:
        """A row of doors, each half a metre wide, with handles at the edge nearer to the waist."""
        self.slab("#5c6360", depth, 0.5 * count - 0.004, height - 0.004, left + 0.25 * count, z + 0.002)
        for y in left + 0.25 + 0.5 * np.arange(count):
            self.slab(colour, depth + 0.02, 0.492, height, y, z)
            self.slab("#3a3d42", 0.02, 0.16, 0.014, y, z + (0.06 if z > 1 else height - 0.08), depth + 0.02)

    def bookcase(self, y: float, timber: str, rows: int = 5) -> None:
        random = np.random.default_rng(rows)
        self.slab("#4a3626", 0.02, 0.9, 0.36 * rows + 0.05, y)
        for side in (-0.45, 0.45):
            self.slab(timber, 0.32, 0.03, 0.36 * rows + 0.085, y + side)
        for z in 0.05 + 0.36 * np.arange(rows + 1):
            self.slab(timber, 0.31, 0.9, 0.03, y, z)
        for z in 0.08 + 0.36 * np.arange(rows):
            edges = y - 0.43 + np.cumsum([0, *random.uniform(0.04, 0.07, random.integers(8, 13))])
            for left, right in pairwise(edges):
                colour, height = _SPINES[random.integers(len(_SPINES))], random.uniform(0.2, 0.29)
                self.slab(colour, 0.24, right - left - 0.004, height, (left + right) / 2, z, 0.03)

    def sofa(self, y: float, cloth: str, seats: str) -> None:
        self.slab(cloth, 0.7, 1.7, 0.24, y, 0.06, 0.02)
        self.slab(cloth, 0.16, 1.7, 0.6, y, 0.25, 0.01, 0.04)
        for side in (-1, 1):
            self.slab(cloth, 0.74, 0.18, 0.56, y + 0.9 * side, 0.05, 0, 0.05)
            self.slab(seats, 0.58, 0.8, 0.15, y + 0.405 * side, 0.3, 0.17, 0.04)
            self.slab(seats, 0.16, 0.78, 0.46, y + 0.4 * side, 0.45, 0.13, 0.05)
            self.slab("#4a3626", 0.05, 0.05, 0.06, y + 0.9 * side, 0, 0.64)
            self.show("#e3b04b", box(0.1, 0.34, 0.34, 0.045).turned(y=-18).at(0.42, y + 0.6 * side, 0.44))

    def plant(self, y: float, z: float = 0, size: float = 1) -> None:
        pot = lathe([(0, 0), (0.12, 0), (0.17, 0.32), (0.15, 0.32), (0, 0.3)], 12)
        self.show("#c8743a", pot.scaled(size, size, size).at(0.33 * size, y, z))
        for colour, lean_deg, count in (("#3c7a45", 28, 6), ("#58a055", 10, 4)):
            leaves = ellipsoid(0.012, 0.06, 0.38, 6).at(z=0.36).turned(y=lean_deg).at(z=0.28).around(count)
            self.show(colour, *(leaf.scaled(size, size, size).at(0.33 * size, y, z) for leaf in leaves))

    def lamp(self, y: float) -> None:
        stand = lathe([(0, 0), (0.15, 0), (0.15, 0.02), (0.012, 0.03), (0.012, 1.3)], 10)
        self.show("#3a3d42", stand.at(0.3, y))
        self.show("#fff3cf", lathe([(0, 1.2), (0.2, 1.2), (0.13, 1.48), (0, 1.48)], 14).at(0.3, y))


def _walls(body: Body, colour: str) -> list[Wall]:
    """Behind the robot, on its right, before it, and on its left."""
    body.show(Paint(colour, _PLASTER), panel(SIDE_M, SIDE_M).facing(DOWN).at(CENTRE_X_M, 0, HEIGHT_M))
    return [Wall(body, turn_deg, colour) for turn_deg in (0, 90, 180, 270)]


def kitchen(body: Body) -> None:
    behind, right, before, left = _walls(body, "#ebe5d8")
    for wall, start, count in ((behind, -2.2, 7), (left, -0.8, 4)):
        middle = start + count / 4
        wall.slab("#3a3d42", 0.5, count / 2, 0.1, middle)
        wall.cupboards("#8fb0a3", 0.55, 0.76, start, count, 0.1)
        wall.slab("#c99a5f", 0.6, count / 2 + 0.02, 0.04, middle, 0.86)
    tiles = Picture("#cfd3d2", 32, 32).rectangle("#fbfbf8", 0.04, 0.04, 0.96, 0.96)
    behind.show(tiles, panel(3.5, 0.6).projected(0.15).facing(X).at(0.005, -0.45, 1.2))
    behind.cupboards("#f4f2ec", 0.3, 0.65, -2.2, 7, 1.5)
    behind.slab("#d5d9dd", 0.62, 0.7, 1.85, 1.7, rounded=0.02)
    behind.slab("#5c6360", 0.625, 0.69, 0.012, 1.7, 0.7)
    for z in (0.35, 0.8):
        behind.slab("#5c6360", 0.03, 0.025, 0.3, 1.42, z, 0.62)
    behind.slab("#aab1ba", 0.42, 0.6, 0.006, -0.95, 0.9, 0.12)
    behind.slab("#6f767e", 0.36, 0.54, 0.009, -0.95, 0.9, 0.15)
    tap = spline([(0.08, -0.95, 0.9), (0.08, -0.95, 1.12), (0.17, -0.95, 1.19), (0.26, -0.95, 1.1)])
    behind.show("#8d949b", tube(tap, 0.014, 6))
    behind.slab("#aab1ba", 0.59, 0.496, 0.72, 0.55, 0.12)
    behind.slab("#26272b", 0.595, 0.42, 0.4, 0.55, 0.22)
    behind.slab("#5c6360", 0.03, 0.42, 0.02, 0.55, 0.66, 0.59)
    behind.show("#26272b", *(rod(0.02, (0.59, y, 0.77), (0.61, y, 0.77), 8) for y in (0.4, 0.5, 0.6, 0.7)))
    behind.plant(1.08, 0.9, 0.4)
    left.window(0.2, 1.1)
    before.window(0)
    before.plant(1.4)
    right.door(-0.8)
    right.painting(0.6, 1.3)


def living_room(body: Body) -> None:
    behind, right, before, left = _walls(body, "#e9dfd0")
    behind.sofa(-0.1, "#4f6f8f", "#6485a6")
    behind.painting(-0.1, 1.15)
    behind.lamp(-1.45)
    behind.plant(1.35)
    left.window(-0.6, 0.9, 1.4)
    for y in (-1.5, 0.3):
        left.slab("#b9694f", 0.11, 0.3, 2.0, y, 0.15, rounded=0.04)
    right.bookcase(0.9, "#b98a55", 3)
    right.door(-0.9)
    before.cupboards("#b98a55", 0.4, 0.45, -0.75, 3, 0.02)
    before.slab("#1b1c20", 0.05, 1.2, 0.68, 0, 0.8)
    before.plant(-1.3)


def study(body: Body) -> None:
    behind, right, before, left = _walls(body, "#d5dfd8")
    for y, rows in ((-1.15, 5), (1.15, 4)):
        behind.bookcase(y, "#8a5d38", rows)
    behind.cupboards("#e8e2d2", 0.36, 0.72, -0.5, 2, 0.02)
    behind.window(0, 1.0, 1.0)
    behind.plant(0.36, 0.74, 0.35)
    left.painting(-0.5, 1.25)
    left.lamp(-1.6)
    right.door(-0.6, "#8a5d38")
    right.plant(1.3)
    before.painting(0, 1.3)


def workshop(body: Body) -> None:
    walls = _walls(body, "#dde1e4")
    for wall in walls:
        wall.slab("#7f98ad", 0.008, SIDE_M, 0.9, 0, 0.1)
    walls[0].door(1.2, "#59616b")
    walls[2].window(0, 1.25, 1.8)
