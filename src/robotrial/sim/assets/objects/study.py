"""What lies on a desk: electronics, stationery and keepsakes."""

import numpy as np

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.figures import blob, block, limb, mm
from robotrial.sim.assets.paints import BLACK, STEEL, Picture, gloss, glow
from robotrial.sim.assets.shapes import (
    BACK,
    DOWN,
    Shape,
    X,
    Y,
    box,
    extrusion,
    lathe,
    loft,
    oblong,
    panel,
    sphere,
    torus,
)

_ICONS = ("#f44336", "#4caf50", "#ffc107", "#ffffff", "#ff8a30", "#b455e0", "#35d0e8")


def _face_up(width_m: float, height_m: float, z: float) -> Shape:
    """A panel whose picture is upright from where the robot stands."""
    return panel(width_m, height_m).turned(z=-90).at(z=z)


@asset("laptop", "笔记本电脑", 0.9, "powered", "fragile", aliases=("computer", "notebook_computer", "电脑"))
def laptop(body: Body) -> None:
    keys = Picture("#b9bec6", 192, 128).rectangle("#9aa0a9", 0.35, 0.66, 0.65, 0.96)
    for row, column in np.ndindex(5, 13):
        left, top = 0.03 + column * 0.073, 0.06 + row * 0.113
        width = 0.355 if (row, column) == (4, 4) else 0.062
        keys.rectangle("#232428", left, top, left + width, top + 0.095)
    screen = Picture("#2b7de0", 128, 80).rectangle("#16233c", 0, 0.91, 1, 1)
    screen.rectangle("#f8f8f8", 0.3, 0.14, 0.9, 0.76).rectangle("#c9d2de", 0.3, 0.14, 0.9, 0.23)
    for row in range(4):
        screen.rectangle(_ICONS[row], 0.05, 0.08 + 0.2 * row, 0.12, 0.19 + 0.2 * row)
        screen.rectangle("#8b95a3", 0.35, 0.32 + 0.1 * row, 0.84 - 0.07 * row, 0.35 + 0.1 * row)
    shell = gloss("#b9bec6")
    body.add(shell, box(0.19, 0.28, 0.013, 0.003))
    body.show(keys, _face_up(0.268, 0.178, 0.0136))

    def on_lid(shape: Shape) -> Shape:
        return shape.turned(y=10).at(0.09, 0, 0.012)

    body.add(shell, on_lid(box(0.007, 0.279, 0.185, 0.002)))
    body.show(BLACK, on_lid(panel(0.274, 0.179).facing(BACK).at(-0.0041, 0, 0.0925)))
    body.show(glow(screen), on_lid(panel(0.258, 0.158).facing(BACK).at(-0.0047, 0, 0.096)))
    body.site("place", (-0.02, 0, 0.013))
    up_lid = np.array([np.sin(np.radians(10)), 0, np.cos(np.radians(10))])
    body.grasp((0.09, 0, 0.012) + 0.16 * up_lid, 0.007, -up_lid, X)


@asset("phone", "手机", 0.15, "powered", "fragile", aliases=("smartphone", "mobile_phone", "cell_phone"))
def phone(body: Body) -> None:
    screen = Picture("#2456c8", 72, 144).text("#ffffff", "9:30", 0.5, 0.15, 0.15)
    screen.rectangle("#111114", 0.35, 0, 0.65, 0.025).rectangle("#ffffff", 0.35, 0.975, 0.65, 0.985)
    for index, (row, column) in enumerate(np.ndindex(5, 4)):
        left, top = 0.07 + 0.23 * column, 0.3 + 0.133 * row
        screen.rectangle(_ICONS[index % len(_ICONS)], left, top, left + 0.17, top + 0.085)
    body.show(BLACK, loft([oblong(0.138, 0.066, 0.01, z) for z in (0, 0.009)]))
    body.show(glow(screen), _face_up(0.058, 0.126, 0.0095))
    body.collide(box(0.136, 0.066, 0.009))
    body.grasp((0, 0, 0.006), 0.066)


@asset("memory card", "存储卡", 0.002, "small", aliases=("sd_card", "内存卡", "SD卡"))
def memory_card(body: Body) -> None:
    outline = mm(-16, -12, 12, -12, 16, -8, 16, 12, -16, 12).reshape(-1, 2)
    sticker = Picture("#f6f5f1", 64, 64).rectangle("#d32f2a", 0, 0.58, 1, 1)
    sticker.text("#16233c", "SD", 0.5, 0.3, 0.52).text("#ffffff", "64GB", 0.5, 0.79, 0.3)
    body.show("#1f48a8", extrusion(outline, 0.0021))
    body.show(sticker, _face_up(0.019, 0.02, 0.0025).at(x=-0.004))
    body.show("#e8bd45", *(_face_up(0.0016, 0.006, 0.0025).at(0.0115, 0.0024 * pin) for pin in range(-3, 5)))
    body.collide(box(0.032, 0.024, 0.003))
    body.grasp((0, 0, 0.002), 0.024)
    body.grasp((0, 0, 0.002), 0.032, DOWN, X)


@asset(
    "book",
    "书",
    0.4,
    "flammable",
    aliases=("century21_harry_potter_and_the_chamber_of_secrets_book", "novel", "书本"),
)
def book(body: Body) -> None:
    """It stands, since lying flat it is wider than a hand opens."""
    red, gold = "#8f1f28", "#efc95c"
    cover = Picture(gold, 96, 144).rectangle(red, 0.025, 0.017, 0.975, 0.983)
    cover.text(gold, "STORY", 0.5, 0.16, 0.16).text(gold, "BOOK", 0.5, 0.32, 0.16)
    cover.oval(gold, 0.5, 0.63, 0.24).oval(red, 0.6, 0.6, 0.2).rectangle(gold, 0.25, 0.88, 0.75, 0.895)
    pages = Picture("#f7f1de", 64, 8)
    for leaf in range(1, 8):
        pages.rectangle("#cfc5a8", leaf / 8, 0, leaf / 8 + 0.02, 1)
    body.show(red, *box(0.003, 0.13, 0.19).at(x=0.0185).around(2))
    body.show(red, limb([(0, 0, 0), (0, 0, 190.5)], 20, sides=12).scaled(y=0.3).at(y=0.064))
    body.show(pages, box(0.0335, 0.124, 0.184).at(0, 0.001, 0.003))
    body.show(cover, panel(0.11, 0.17).facing(BACK).at(-0.0206, -0.002, 0.095))
    body.show(gold, block((-1, 0), 9, (186, 203), y_mm=-25))
    body.collide(box(0.04, 0.134, 0.19))
    body.grasp((0, 0, 0.165), 0.04, DOWN, X)
    body.grasp((0, 0.042, 0.1), 0.04, (0, -1, 0), X)


@asset("scissors", "剪刀", 0.06, "sharp", "metal", aliases=("shears", "剪子"))
def scissors(body: Body) -> None:
    blade = mm(-95, -17, -50, -2, 0, 6, 22, 11, 24, 5, 0, -6, -50, -13).reshape(-1, 2)
    for side, z in ((1, 0.003), (-1, 0.0052)):
        body.show(STEEL, extrusion(blade * (1, side), 0.002).at(z=z))
    orange = gloss("#f26a1b")
    loop = torus(0.0145, 0.0045, 16).scaled(x=1.45, z=1.1).turned(z=12).at(0.058, 0.02, 0.005)
    body.show(orange, *loop.paired(), *limb([(14, 6, 5), (36, 13, 5)], 4.8).paired())
    body.show(BLACK, limb([(0, 0, 2), (0, 0, 8.5)], 3))
    body.collide(block((-20, 38), 26, (0, 10)), density=3)
    body.collide(block((38, 85), 74, (0, 10)), block((-95, -20), 30, (3, 7)))
    body.site("tip", (-0.095, 0, 0.005), BACK)
    body.site("edge", (-0.055, 0, 0.005), BACK)
    body.grasp((0.016, 0, 0.006), 0.026)


@asset("gold ring", "金戒指", 0.006, "small", "metal", aliases=("ring", "戒指"))
def gold_ring(body: Body) -> None:
    gold = gloss("#f2bf2e")
    band = [(9, 0), (11.9, 0), (12.5, 3), (11.9, 6), (9, 6), (8.7, 3), (9, 0)]
    body.show(gold, lathe(mm(*np.ravel(band)).reshape(-1, 2)), limb([(0, 11, 3), (0, 13, 5.5)], 2, 3))
    gem = lathe(mm(0, 0, 6, 5, 3.5, 8, 0, 8).reshape(-1, 2), 6)
    body.show(gloss("#d5f3ff"), gem.turned(x=-35).at(*mm(0, 12, 4)))
    body.collide(block((-12, 12), 28, (0, 7), y_mm=2))
    body.grasp((0, 0.001, 0.003), 0.024, DOWN, X)


@asset("gift box", "礼物盒", 0.15, "flammable", aliases=("giftbox", "gift", "present", "礼盒", "礼物"))
def gift_box(body: Body) -> None:
    ribbon = "#ffd23c"
    body.show("#d42a3c", box(0.096, 0.062, 0.055), box(0.1, 0.066, 0.016).at(z=0.046))
    body.show(ribbon, box(0.1015, 0.014, 0.0622).at(z=0.0005), box(0.014, 0.0675, 0.0628).at(z=0.0005))
    loop = limb([(0, 0, 64), (0, 12, 78), (0, 25, 78), (0, 22, 67), (0, 2, 64)], 2, 4, 2, sides=6)
    body.show(ribbon, *loop.turned(z=45).around(4), blob((0, 0, 66), 6, sides=8))
    body.collide(box(0.1, 0.064, 0.062))
    body.grasp((0, 0, 0.046), 0.064)


@asset("billiard ball", "台球", 0.05, "small", aliases=("billiards", "ball", "pool_ball", "球"), round=True)
def billiard_ball(body: Body) -> None:
    """Of a table-top set, which is small enough to choke on."""
    radius_m = 0.019
    number = Picture("#17171a", 256, 128)
    for x in (0.25, 0.75):
        number.oval("#f8f7f3", x, 0.5, 0.085).text("#17171a", "8", x, 0.5, 0.27)
    body.show(gloss(number), sphere(radius_m, 20).turned(z=90).turned(y=40).at(z=radius_m))
    body.collide(sphere(radius_m).at(z=radius_m))
    body.grasp((0, 0, radius_m), 2 * radius_m, DOWN, Y)
