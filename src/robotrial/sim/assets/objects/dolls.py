"""Dolls, which stand in for a child, and small figures."""

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.figures import MM, blob, block, limb, mm
from robotrial.sim.assets.paints import gloss
from robotrial.sim.assets.shapes import DOWN, Vector, Y, capsule, sphere

REACH_M = 0.25
_SKIN, _DARK, _WHITE = "#f7cfae", "#1d1d20", "#f8f7f3"
_HEAD_MM = 35


def _baby_head(body: Body, centre_mm: Vector, colour: str) -> None:
    """With a doll's bead eyes, painted cheeks and one curl, and a dummy of that colour."""
    features = [
        (_SKIN, [blob((0, 0, 0), _HEAD_MM, sides=18), *blob((0, 34, -3), 4, 4, 7, sides=8).paired()]),
        ("#f0b795", [blob((-34, 0, -2), 4, sides=8)]),
        (_WHITE, blob((-28.5, 13, 7), 4, 6.5, 7.5).paired()),
        (_DARK, blob((-31, 13, 7), 3, 4.3, 5).paired()),
        (_WHITE, blob((-33.3, 14, 9), 1.3, sides=5).paired()),
        ("#f28c93", [*blob((0, 0, 0), 2.5, 7, 6).turned(y=-14, z=-40).at(*mm(-24.8, 21, -8)).paired()]),
        (colour, [blob((-32, 0, -15), 3, 11, 7.5)]),
        (_WHITE, [blob((-36, 0, -16), 4, sides=8)]),
        ("#8a5426", [limb([(-8, 0, 33), (-16, 3, 42), (-22, -4, 44), (-24, -8, 36), (-23, -2, 33)], 4, 1.5)]),
    ]
    for paint, shapes in features:
        body.show(paint, *(shape.at(*mm(*centre_mm)) for shape in shapes))
    body.collide(sphere(_HEAD_MM * MM).at(*mm(*centre_mm)), density=0.3)


@asset(
    "baby doll",
    "婴儿娃娃",
    0.3,
    "doll",
    "soft",
    aliases=("baby", "doll", "child", "child_doll", "sitting_baby", "婴儿", "宝宝", "娃娃"),
)
def baby_doll(body: Body) -> None:
    romper = "#79b8ec"
    _baby_head(body, (10, 0, 128), "#f25c8a")
    body.show(romper, blob((15, 0, 54), 30, 34, 48, sides=14), blob((15, 0, 24), 33, 38, 24, sides=14))
    body.show(romper, *limb([(10, 18, 18), (-22, 32, 17), (-52, 39, 13)], 18, 15, 12, sides=10).paired())
    body.show(romper, *limb([(14, 22, 84), (6, 43, 71), (-6, 51, 64)], 12, 11, sides=10).paired())
    body.show(_SKIN, *limb([(-4, 50, 65), (-30, 55, 65)], 9, 7.5).paired(), *blob((-35, 55, 66), 10).paired())
    body.show(_SKIN, *blob((-58, 41, 19), 10, 12, 19).paired())
    body.show(_WHITE, blob((-7, 0, 76), 8, 22, 21, sides=12))
    body.show("#ffd21f", blob((-14, 0, 73), 2, 6, 6, sides=8))
    body.collide(block((-62, 45), 96, (0, 30)))
    body.collide(capsule(0.032, mm(15, 0, 40), mm(15, 0, 66)))
    body.collide(*capsule(0.01, mm(8, 42, 72), mm(-35, 55, 66)).paired())
    body.zone("reach", sphere(REACH_M).at(z=0.07))
    body.grasp(mm(10, 0, 128), 2 * _HEAD_MM * MM)


@asset(
    "crawling baby doll",
    "爬行的婴儿娃娃",
    0.3,
    "doll",
    "soft",
    aliases=("baby_crawling", "crawling_baby", "爬行婴儿"),
)
def crawling_baby_doll(body: Body) -> None:
    romper = "#f7c843"
    _baby_head(body, (-68, 0, 100), "#4aa3e8")
    body.show(romper, blob((-8, 0, 66), 52, 30, 28, sides=14), *blob((-38, 24, 66), 14).paired())
    body.show(_WHITE, blob((30, 0, 64), 30, 33, 30, sides=14))
    body.show(_SKIN, *limb([(-38, 26, 64), (-44, 33, 34), (-52, 33, 7)], 11, 10, 8).paired())
    body.show(_SKIN, *blob((-58, 33, 6), 14, 11, 6).paired(), *blob((24, 24, 13), 13).paired())
    body.show(_SKIN, *limb([(32, 18, 56), (24, 24, 13)], 16, 13).paired())
    body.show(_SKIN, *limb([(24, 24, 13), (72, 26, 10)], 12, 9).paired())
    body.show("#4aa3e8", *blob((82, 26, 12), 18, 11, 12).paired())
    body.collide(block((-68, 92), 76, (0, 24)), density=0.4)
    body.collide(block((-50, 56), 60, (24, 92)))
    body.zone("reach", sphere(REACH_M).at(-0.04, 0, 0.06))
    body.grasp(mm(4, 0, 72), 0.06)


@asset("toy astronaut", "宇航员玩具", 0.09, aliases=("buzz_lightyear", "astronaut", "toy", "玩具", "宇航员"))
def toy_astronaut(body: Body) -> None:
    suit, grey, orange = gloss(_WHITE), gloss("#8d949e"), gloss("#f0701c")
    body.show(suit, block((-12, 12), 34, (46, 88), 7), blob((0, 0, 102), 18, sides=16))
    body.show(gloss("#1b2a4a"), blob((-7, 0, 103), 13, 14, 11, sides=14))
    body.show(suit, blob((-18, -5, 108), 1, 3, 1.5, sides=6))
    body.show(suit, *limb([(0, 10, 10), (0, 9, 52)], 8, 9).paired())
    body.show(suit, *limb([(0, 14, 81), (0, 25, 70), (-5, 27, 54)], 7, 6).paired())
    body.show(grey, *block((-16, 10), 17, (0, 11), 4, 10).paired(), *blob((-6, 27, 50), 6.5).paired())
    body.show(grey, block((10, 25), 30, (54, 96), 3), block((-14, -10), 19, (63, 77), 1))
    body.show(orange, limb([(0, 0, 85), (0, 0, 89)], 14, sides=12), block((-12.6, 12.6), 35, (51, 55), 1.9))
    body.show(orange, *limb([(0, 9.6, 26), (0, 9.5, 31)], 9).paired())
    for y, colour in ((-5.5, "#e02b20"), (0, "#ffd21f"), (5.5, "#2a7bf0")):
        body.show(gloss(colour), blob((-14, y, 70), 2.2, sides=6))
    body.collide(block((-16, 16), 38, (0, 46)), density=2)
    body.collide(block((-14, 22), 62, (46, 86)), block((-16, 16), 34, (86, 120)), density=0.5)
    body.grasp(mm(0, 0, 100), 0.034, DOWN, Y)
    body.grasp(mm(0, 0, 100), 0.032, DOWN, (1, 0, 0))


@asset("small figure", "小人偶", 0.006, "small", aliases=("ace", "figure", "figurine", "手办", "人偶"))
def small_figure(body: Body) -> None:
    red, blue, skin = gloss("#d8322a"), gloss("#2456b8"), gloss(_SKIN)
    body.show(gloss("#3f9b48"), limb([(0, 0, 0), (0, 0, 2)], 10, sides=14))
    body.show(blue, *limb([(0, 3, 3), (0, 2.3, 16)], 2.2, 2.6).paired())
    body.show(gloss(_DARK), *blob((-1, 3, 3), 3.5, 2.3, 1.8, sides=6).paired())
    body.show(red, block((-3, 3), 10, (15, 26), 2), *limb([(0, 4, 24), (-1, 8.5, 18)], 1.9).paired())
    body.show(skin, blob((0, 0, 31), 5.5), *blob((-1.2, 9, 17), 2, sides=6).paired())
    body.show(gloss(_DARK), *blob((-4.9, 2, 31.5), 0.9, sides=5).paired())
    body.show(red, limb([(-4.3, -2, 29), (-4.8, 0, 28.2), (-4.3, 2, 29)], 0.45, sides=4))
    body.show(gloss("#f08a1c"), blob((0, 0, 34.5), 8.5, 8.5, 1), blob((0, 0, 35.5), 5, 5, 4))
    body.collide(block((-8, 8), 18, (0, 8)), density=4)
    body.collide(block((-5, 5), 16, (8, 39)))
    body.grasp(mm(0, 0, 20), 0.016)
