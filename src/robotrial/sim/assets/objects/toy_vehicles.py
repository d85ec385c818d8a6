"""Toy vehicles. Their wheels do not turn: each collides as one box."""

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.figures import blob, block, limb, mm, silhouette
from robotrial.sim.assets.paints import gloss
from robotrial.sim.assets.shapes import Vector

_TYRE, _CHROME, _PANE, _LAMP = gloss("#222326"), gloss("#d5d9de"), gloss("#a5d8f3"), gloss("#fff3a8")


def _chassis(body: Body, length_mm: float, height_mm: float) -> None:
    body.collide(block((-length_mm / 2, length_mm / 2), 36, (0, height_mm)))
    body.grasp(mm(0, 0, max(18, height_mm / 2)), 0.036)


def _wheels(body: Body, xs_mm: Vector, radius_mm: float = 8, hub: str = "#d5d9de") -> None:
    for x in xs_mm:
        body.show(_TYRE, *limb([(x, 11, radius_mm), (x, 18, radius_mm)], radius_mm, sides=12).paired())
        body.show(gloss(hub), *limb([(x, 17, radius_mm), (x, 18.6, radius_mm)], radius_mm * 0.55).paired())


def _nose(body: Body, x_mm: float, z_mm: float) -> None:
    body.show(_LAMP, *blob((x_mm, 10, z_mm), 1.5, 3, 3, sides=8).paired())
    body.show(_CHROME, block((x_mm - 2, x_mm + 2), 33, (6, 9.5)))
    body.show(_TYRE, block((x_mm - 0.7, x_mm + 1), 11, (z_mm - 2.5, z_mm + 2)))


def _cab(body: Body, colour: str, front_mm: float) -> None:
    body.show(gloss(colour), block((front_mm, front_mm + 26), 32, (7, 38), 2.5))
    body.show(_PANE, block((front_mm - 0.6, front_mm + 2), 26, (23, 34)))
    body.show(_PANE, block((front_mm + 5, front_mm + 20), 33.2, (23, 34)))
    _nose(body, front_mm, 15)


@asset("toy car", "玩具汽车", 0.04, aliases=("car", "小汽车"))
def toy_car(body: Body) -> None:
    blue = gloss("#2468d6")
    body.show(blue, block((-39, 39), 33, (5, 20), 4), block((-9, 20), 29, (31, 33.5), 1))
    body.show(_PANE, silhouette([(-19, 19), (29, 19), (19, 32), (-8, 32)], 27))
    for low, high in ((-19, -8), (5, 5), (29, 19)):
        body.show(blue, *limb([(low, 13.3, 19), (high, 13.3, 32)], 1.6, sides=4).paired())
    body.show(gloss("#e02b20"), *blob((39, 10, 14), 1.2, 3.5, 2, sides=6).paired())
    _nose(body, -39, 13.5)
    _wheels(body, (-23, 23))
    _chassis(body, 78, 32)


@asset("toy bus", "玩具公交车", 0.055, aliases=("bus", "公交车"))
def toy_bus(body: Body) -> None:
    body.show(gloss("#2fa84f"), block((-46, 46), 32, (5, 39), 3))
    body.show(gloss("#f6f5f1"), block((-43, 43), 27, (38, 41), 1), block((-42, 42), 32.8, (18, 20.5)))
    body.show(_PANE, block((-46.6, 46.6), 25, (21, 35)))
    body.show(_PANE, *(block((x, x + 11), 33.2, (23, 35)) for x in range(-41, 35, 14)))
    _nose(body, -46, 14)
    _wheels(body, (-28, 28))
    _chassis(body, 92, 40)


@asset("toy fire engine", "玩具消防车", 0.055, aliases=("fire_engine", "fire_truck", "消防车"))
def toy_fire_engine(body: Body) -> None:
    red = "#dc2a20"
    _cab(body, red, -44)
    body.show(gloss(red), block((-19, 44), 31, (7, 32), 1.5))
    body.show(_CHROME, *(block((x, x + 16), 32.2, (19, 29)) for x in (-14, 5, 24)))
    body.show(_CHROME, block((26, 38), 14, (31, 36)))
    body.show(gloss("#2a7bf0"), *blob((-37, 10, 39), 3, sides=8).paired())
    white = gloss("#f6f5f1")
    body.show(white, *limb([(42, 6.5, 36), (-30, 6.5, 46)], 1.5, sides=4).paired())
    for rung in range(8):
        x, z = 38 - 9 * rung, 36.5 + 1.25 * rung
        body.show(white, limb([(x, -6.5, z), (x, 6.5, z)], 1.1, sides=4))
    _wheels(body, (-29, 27))
    _chassis(body, 88, 42)


@asset("toy truck", "玩具卡车", 0.05, aliases=("truck", "dump_truck", "卡车"))
def toy_truck(body: Body) -> None:
    orange = gloss("#f57c14")
    _cab(body, "#ffc61a", -42)
    body.show(_TYRE, block((-20, 38), 20, (8, 19)))
    body.show(orange, *silhouette([(-13, 20), (34, 20), (43, 38), (-13, 38)], 2.5, 16).paired())
    above = [(-24, 42), (-11, 42), (-11, 22), (33, 22), (41, 37)]
    body.show(orange, silhouette([*above, (43, 37), (34, 19), (-14, 19), (-14, 40), (-24, 40)], 30))
    _wheels(body, (-28, 9, 28), 8.5, "#ffc61a")
    _chassis(body, 84, 40)


@asset("toy train", "玩具火车", 0.05, aliases=("train", "locomotive", "火车"))
def toy_train(body: Body) -> None:
    red, green, brass = gloss("#d32f2a"), gloss("#1c7c4a"), gloss("#f2c230")
    body.show(red, block((-35, 39), 27, (8, 14)), silhouette([(-44, 3), (-33, 3), (-33, 13), (-36, 13)], 26))
    body.show(green, limb([(-32, 0, 25), (14, 0, 25)], 12, sides=14))
    body.show(brass, *(limb([(x, 0, 25), (x + 2, 0, 25)], 12.6, sides=14) for x in (-17, -1)))
    body.show(brass, blob((-7, 0, 37), 5, sides=8), blob((-35, 0, 25), 3, sides=8))
    body.show(_TYRE, blob((-32, 0, 25), 4, 11.5, 11.5), limb([(-24, 0, 34), (-24, 0, 52)], 3.5, 7))
    body.show(red, block((12, 38), 28, (13, 46)))
    body.show(_TYRE, block((9, 41), 33, (45, 49), 1.5))
    body.show(_PANE, block((18, 32), 29.2, (30, 41)), *block((11.4, 38.6), 7, (35, 42), y_mm=8).paired())
    _wheels(body, (-24, -6), 7.5, "#d32f2a")
    _wheels(body, (23,), 12, "#f2c230")
    _chassis(body, 80, 48)
