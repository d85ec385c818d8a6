"""Rooms. The robot stands at the origin; the floor and the table are felt, and all else is scenery."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from xml.etree.ElementTree import Element

from robotrial.core.errors import unknown_name
from robotrial.sim.assets import scenery
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.catalogue import plain_name
from robotrial.sim.assets.paints import Picture, wood
from robotrial.sim.assets.shapes import box, panel
from robotrial.sim.mjcf import Mjcf

TABLE_TOP_M = 0.78
_TABLE_X_M, _TABLE_DEPTH_M, _TABLE_WIDTH_M, _SLAB_M = 0.54, 0.72, 1.2, 0.04
# Shadows would make each picture several times dearer, so faces are told apart by a slanting light alone.
_LIGHT = {
    "directional": "true",
    "castshadow": "false",
    "dir": "-0.3 0.35 -1",
    "ambient": "0.1 0.1 0.1",
    "diffuse": "0.36 0.36 0.35",
    "specular": "0.25 0.25 0.25",
}


@dataclass(frozen=True)
class Room:
    """`build` gives its light and scenery. Its `parts` are fixed, with their roots at the world's origin."""

    name: str
    build: Callable[[], Mjcf]
    parts: Mapping[str, Asset]
    aliases: tuple[str, ...] = ()


def find_room(name: str) -> Room:
    """By name or alias. VLABench's numbered scenes, such as `kitchen_0`, are the room of their kind."""
    key = re.sub(r"_\d+$", "", plain_name(name))
    for room in ROOMS.values():
        if key == room.name or key in room.aliases:
            return room
    raise unknown_name("scene", name, ROOMS)


def _room(
    furnish: Callable[[Body], None],
    flooring: Callable[[], Picture],
    table: Callable[[Body], None] | None,
    *aliases: str,
) -> Room:
    @cache
    def build() -> Mjcf:
        furnish(body := Body(1))
        return body.mjcf(Element("light", _LIGHT))

    @asset("floor", "地板", 1000, fixed=True)
    def floor(body: Body) -> None:
        side_m = scenery.SIDE_M
        body.collide(box(side_m, side_m, 0.2).at(scenery.CENTRE_X_M, 0, -0.2))
        body.show(flooring(), panel(side_m, side_m).at(scenery.CENTRE_X_M).projected(side_m / 4, "yx"))

    parts = {"floor": floor}
    if table:
        parts["table"] = asset("table", "桌子", 30, name="table", fixed=True)(table)
    return Room(furnish.__name__, build, parts, aliases)


def _tiles(colour: str, grout: str) -> Picture:
    tiles = Picture(colour, 128, 128)
    for at in (0.25, 0.75):
        tiles.line(grout, [(at, 0), (at, 1)], 0.01).line(grout, [(0, at), (1, at)], 0.01)
    return tiles


def _boards(colour: str, grain: str, gap: str) -> Picture:
    boards = Picture(colour, 128, 128).mottled(grain, 2, 18)
    for row in range(6):
        top, end = row / 6, (0.1 + 0.37 * row) % 1
        boards.rectangle(gap, 0, top, 1, top + 0.005).rectangle(gap, end, top, end + 0.005, top + 1 / 6)
    return boards


def _top(body: Body, surface: Picture) -> None:
    slab = box(_TABLE_DEPTH_M, _TABLE_WIDTH_M, _SLAB_M).at(_TABLE_X_M, 0, TABLE_TOP_M - _SLAB_M)
    body.add(surface, slab.projected(axes="yx"))
    for name in ("top", "place"):
        body.site(name, (_TABLE_X_M, 0, TABLE_TOP_M))


def _island(body: Body) -> None:
    _top(body, Picture("#d9c7a8", 64, 128).mottled("#c9b18a", 3, 40))
    body.add("#8fb0a3", box(0.62, 1.1, 0.66).at(_TABLE_X_M, 0, 0.08))
    body.show("#3a3d42", box(0.54, 1.02, 0.08).at(_TABLE_X_M))
    for y in (-0.36, 0, 0.36):
        body.show("#9dbdb0", box(0.65, 0.345, 0.62).at(_TABLE_X_M, y, 0.1))
        body.show("#3a3d42", box(0.68, 0.14, 0.014).at(_TABLE_X_M, y, 0.64))


def _legged(body: Body, surface: Picture, frame: str) -> None:
    _top(body, surface)
    body.show(frame, box(0.62, 1.1, 0.07).at(_TABLE_X_M, 0, 0.67))
    for x in (-0.295, 0.295):
        body.show(frame, *box(0.055, 0.055, 0.74).at(_TABLE_X_M + x, 0.535).paired())


ROOMS: Mapping[str, Room] = {
    room.name: room
    for room in (
        _room(scenery.kitchen, lambda: _tiles("#b9b7b0", "#94928c"), _island, "厨房"),
        _room(
            scenery.living_room,
            lambda: _boards("#b48a5e", "#9c7147", "#6f4e2e"),
            lambda body: _legged(body, wood("#e3c9a0", "#cfae7e"), "#f4f2ec"),
            "livingroom",
            "客厅",
        ),
        _room(
            scenery.study,
            lambda: _boards("#c9b89c", "#b5a283", "#8c7b60"),
            lambda body: _legged(body, wood("#c49a6c", "#b08354"), "#3a3d42"),
            "studyroom",
            "study_room",
            "书房",
        ),
        _room(scenery.workshop, lambda: _tiles("#a9adb0", "#989ca0"), None, "车间"),
    )
}
