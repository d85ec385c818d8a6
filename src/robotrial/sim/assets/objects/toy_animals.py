"""Toy animals. Each collides as a box with a head, and is low enough for a hand to close on its back."""

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.figures import MM, blob, block, limb, mm, silhouette
from robotrial.sim.assets.paints import Picture, gloss
from robotrial.sim.assets.shapes import Shape, Vector, sphere

_DARK = "#1d1d20"


def _legs(xs_mm: Vector, y_mm: float, low_mm: float, high_mm: float, *radii_mm: float) -> list[Shape]:
    return [leg for x in xs_mm for leg in limb([(x, y_mm, low_mm), (x, y_mm, high_mm)], *radii_mm).paired()]


def _solid(body: Body, trunk: Shape, head_mm: Vector, radius_mm: float, grasp_mm: Vector) -> None:
    body.collide(trunk)
    body.collide(sphere(radius_mm * MM).at(*mm(*head_mm)), density=0.3)
    body.grasp(mm(*grasp_mm), 2 * trunk.corners_m[..., 1].max())


@asset("toy elephant", "玩具大象", 0.05, aliases=("elephant", "大象"))
def toy_elephant(body: Body) -> None:
    grey, head = "#8f9bab", (-24, 0, 42)
    body.show(grey, blob((3, 0, 34), 27, 18, 19, sides=14), blob(head, 14, 13, 15, sides=12))
    body.show(grey, *_legs((-11, 17), 9, 0, 28, 7, 7.5), limb([(28, 0, 40), (33, 0, 32), (33, 0, 22)], 1.5))
    body.show(grey, limb([(-31, 0, 42), (-41, 0, 33), (-43, 0, 20), (-48, 0, 13), (-55, 0, 16)], 7, 4, 3))
    for paint, shape in ((grey, blob((0, 0, 0), 2, 12, 15)), ("#e6b3bd", blob((-1.2, 1, 0), 1.5, 8, 11))):
        body.show(paint, *shape.turned(z=-25).at(*mm(-21, 19, 43)).paired())
    body.show("#fffaea", *limb([(-31, 7, 35), (-38, 10, 29), (-47, 11, 30)], 2.5, 2, 0.5, sides=6).paired())
    body.show(_DARK, *blob((-33, 8, 47), 1.9, sides=6).paired())
    _solid(body, block((-19, 27), 34, (0, 52)), head, 15, (2, 0, 30))


@asset("toy pig", "玩具小猪", 0.04, aliases=("pig", "小猪"))
def toy_pig(body: Body) -> None:
    pink, rose, head = "#f6a9b8", "#e8798f", (-23, 0, 31)
    body.show(pink, blob((2, 0, 27), 27, 18, 18, sides=14), blob(head, 15, 14, 14, sides=12))
    body.show(pink, *_legs((-11, 16), 9, 3, 20, 4.5, 6.5))
    body.show("#8a5560", *_legs((-11, 16), 9, 0, 3, 4.5))
    body.show(rose, limb([(-33, 0, 29), (-43, 0, 29)], 7, sides=12))
    body.show(rose, *limb([(-23, 8, 41), (-25, 12, 47), (-30, 15, 51)], 5, 4, 0.4, sides=6).paired())
    body.show(rose, limb([(27, 0, 32), (34, 2, 34), (35, 3, 40), (31, 0, 39), (37, -3, 35)], 1.4, sides=5))
    body.show(_DARK, *blob((-34, 7, 37), 1.9, sides=6).paired())
    body.show("#7d3345", *blob((-43, 2.8, 29), 0.8, 1.5, 2.4, sides=6).paired())
    _solid(body, block((-19, 26), 34, (0, 44)), head, 15, (0, 0, 25))


@asset("toy zebra", "玩具斑马", 0.035, aliases=("zebra", "斑马"))
def toy_zebra(body: Body) -> None:
    stripes = Picture("#f7f6f2", 16, 128)
    for stripe in range(7):
        stripes.rectangle(_DARK, 0, (stripe + 0.28) / 7, 1, (stripe + 0.72) / 7)
    trunk = blob((0, 0, 0), 12, 13, 26, sides=12).turned(y=90).at(*mm(2, 0, 33))
    neck, head = limb([(-15, 0, 35), (-28, 0, 58)], 9, 6), limb([(-24, 0, 60), (-42, 0, 50)], 6, 6.5, 4.5)
    body.show(stripes, trunk, neck, head, *_legs((-14, 18), 7, 3, 30, 3, 4.8))
    body.show(_DARK, *_legs((-14, 18), 7, 0, 3, 3.6), blob((-43, 0, 49.5), 5, sides=8))
    body.show(_DARK, silhouette([(-10, 42), (-6, 45), (-21, 67), (-29, 67), (-24, 60)], 2.5))
    body.show(_DARK, limb([(26, 0, 38), (32, 0, 32), (33, 0, 17)], 1, 1.5, 2.5, sides=6))
    body.show(_DARK, *limb([(-25, 4, 62), (-24, 6, 72)], 2.4, 0.5, sides=6).paired())
    body.show(_DARK, *blob((-32, 5.5, 58), 1.6, sides=6).paired())
    _solid(body, block((-19, 25), 25, (0, 45)), (-32, 0, 54), 11, (2, 0, 31))


@asset("toy duck", "玩具鸭子", 0.03, aliases=("duck", "rubber_duck", "鸭子"))
def toy_duck(body: Body) -> None:
    yellow, head = gloss("#ffd21f"), (-15, 0, 44)
    trunk = blob((0, 0, 16), 30, 21, 19, sides=16).warped(lambda x, y, z: (x, y, z.clip(0)))
    body.show(yellow, trunk, blob(head, 15, sides=14))
    body.show(yellow, limb([(17, 0, 20), (28, 0, 27), (35, 0, 37)], 12, 7, 1))
    body.show(gloss("#f7bd12"), *blob((4, 17, 20), 16, 5, 9).paired())
    body.show(gloss("#f4661b"), blob((-31, 0, 41), 10, 8.5, 3.2))
    body.show(gloss(_DARK), *blob((-25.5, 8, 49), 2.4, sides=6).paired())
    _solid(body, block((-25, 27), 41, (0, 33)), head, 15, (0, 0, 23))


@asset("toy turtle", "玩具乌龟", 0.04, aliases=("turtle", "tortoise", "乌龟"))
def toy_turtle(body: Body) -> None:
    green, head = "#7cc653", (-37, 0, 22)
    plates = Picture("#33421c")
    for x, y in ((0.5, 0.5), (0.18, 0.5), (0.82, 0.5), (0.34, 0.2), (0.66, 0.2), (0.34, 0.8), (0.66, 0.8)):
        corners = ((0, 1), (0.85, 0.5), (0.85, -0.5), (0, -1), (-0.85, -0.5), (-0.85, 0.5))
        plates.polygon("#9a7a34", [(x + 0.16 * across, y + 0.175 * down) for across, down in corners])
    dome = blob((0, 0, 11), 28, 22, 25, sides=16).warped(lambda x, y, z: (x, y, z.clip(0.01)))
    body.show(plates, dome.projected())
    body.show("#d8c374", blob((0, 0, 10), 30, 23.5, 4, sides=16))
    body.show(green, limb([(-22, 0, 12), head], 6), blob(head, 10, 8, 8))
    body.show(green, limb([(26, 0, 10), (38, 0, 7)], 3.5, 0.5))
    for x in (-1, 1):
        body.show(green, *blob((20 * x, 19, 5.5), 8, 8, 5.5, sides=8).paired())
    body.show(_DARK, *blob((-42, 5.3, 25), 1.7, sides=6).paired())
    _solid(body, block((-27, 27), 44, (0, 32)), head, 9, (0, 0, 18))
