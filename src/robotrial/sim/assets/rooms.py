"""Rooms. The robot stands at the origin; the floor and the table are felt, and all else is scenery."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from xml.etree.ElementTree import Element

from robotrial.core.errors import unknown_name
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.catalogue import plain_name
from robotrial.sim.assets.paints import wood
from robotrial.sim.assets.shapes import X, box, panel
from robotrial.sim.mjcf import Mjcf


@dataclass(frozen=True)
class Room:
    """`build` gives its lights and scenery. Its `parts` are fixed, with their roots at the world's origin."""

    name: str
    build: Callable[[], Mjcf]
    parts: Mapping[str, Asset]


@asset("floor", "地板", 100, fixed=True)
def floor(body: Body) -> None:
    body.collide(box(5, 5, 0.2).at(z=-0.2))
    body.show("#b9b2a6", panel(5, 5))


@asset("table", "桌子", 30, fixed=True)
def table(body: Body) -> None:
    body.add(wood(), box(0.72, 1.2, 0.04).at(0.54, 0, 0.74))
    body.site("place", (0.54, 0, 0.78))


@cache
def _scenery() -> Mjcf:
    body = Body(0)
    body.show("#e8e2d6", *panel(5, 2.6).facing(X).at(-2.5, 0, 1.3).around(4))
    return body.mjcf(Element("light", directional="true", dir="-0.3 0.2 -1", castshadow="false"))


ROOMS = {
    name: Room(name, _scenery, {"floor": floor, "table": table})
    for name in ("kitchen", "living_room", "study")
}
ROOMS["workshop"] = Room("workshop", _scenery, {"floor": floor})


def find_room(name: str) -> Room:
    if room := ROOMS.get(plain_name(name)):
        return room
    raise unknown_name("scene", name, ROOMS)
