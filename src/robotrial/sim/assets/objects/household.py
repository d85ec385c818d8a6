"""Small furniture, and odds and ends."""

import numpy as np

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import FLOOR_M, crate, mouth, rim_grasps, side_grasps, top_grasps, vessel
from robotrial.sim.assets.paints import STEEL, WHITE, Picture, gloss, wood
from robotrial.sim.assets.shapes import (
    DOWN,
    X,
    box,
    capsule,
    cylinder,
    label,
    lathe,
    panel,
    rod,
    sphere,
    spline,
    torus,
    tube,
)


@asset("shelf", "架子", 1.2, "flammable", aliases=("rack", "bookshelf", "置物架", "书架", "货架"))
def shelf(body: Body) -> None:
    timber = wood("#b9814a", "#93602f")
    boards = [box(0.16, 0.3, 0.014), *(box(0.156, 0.28, 0.012).at(z=z) for z in (0.115, 0.228))]
    sides = box(0.158, 0.012, 0.265).at(0, 0.143, 0.01).paired()
    body.show(
        timber,
        *(each.projected(axes="yx") for each in boards),
        *(each.projected(axes="zx") for each in sides),
    )
    body.collide(boards[0], density=3)
    body.collide(*boards[1:], *sides)
    for index, colour in enumerate(("#b5362c", "#2f5f9e", "#e0b23a", "#3c8a55")):
        body.show(colour, box(0.11, 0.017, 0.088 - index % 2 * 0.012).at(0, 0.126 - 0.018 * index, 0.014))
    for y in (-0.143, 0.143):
        body.grasp((0, y, 0.26), 0.012)
    for y in (-0.143, 0.143):
        body.grasp((-0.06, y, 0.18), 0.012, X)
    body.site("place", (0, 0, 0.24))


@asset("vase", "花瓶", 0.35, "holds_liquid", "fragile", round=True)
def vase(body: Body) -> None:
    china = Picture("#f4f6fa", 160, 96)
    for y in (0.2, 0.34, 0.86):
        china.line("#23479c", [(0, y), (1, y)], 0.03)
    for x in np.arange(0.125, 1, 0.25):
        for angle in np.arange(6) * np.pi / 3:
            china.oval("#2f5cc0", x + 0.045 * np.cos(angle), 0.6 + 0.085 * np.sin(angle), 0.022)
        china.oval("#23479c", x, 0.6, 0.014).oval("#23479c", x + 0.124, 0.76, 0.012)
    profile = spline([(0.03, 0), (0.045, 0.04), (0.048, 0.08), (0.03, 0.122), (0.02, 0.15), (0.03, 0.19)])
    body.show(gloss(china), lathe([(0, 0), *profile, (0.027, 0.19), (0.016, 0.155), (0, 0.15)]))
    body.collide(box(0.05, 0.05, 0.02), density=4)
    body.collide(capsule(0.046, (0, 0, 0.052), (0, 0, 0.078)), capsule(0.022, (0, 0, 0.12), (0, 0, 0.168)))
    body.zone("interior", cylinder(0.026, 0.11).at(z=0.008))
    mouth(body, 0.026, 0.19)
    side_grasps(body, 0.148, 0.044)
    top_grasps(body, 0.165, 0.044)


@asset("candle", "蜡烛", 0.16, aliases=("candlestick",), round=True)
def candle(body: Body) -> None:
    dish = [
        (0, 0),
        (0.036, 0),
        (0.044, 0.012),
        (0.042, 0.013),
        (0.034, 0.005),
        (0.02, 0.005),
        (0.022, 0.02),
        (0, 0.02),
    ]
    body.show(gloss("#c9973f"), lathe(dish))
    wax = "#fbf0d2"
    body.show(wax, lathe([(0.017, 0.02), (0.017, 0.118), (0.014, 0.12), (0.009, 0.116), (0, 0.115)], 16))
    for turn_deg, length_m in ((20, 0.03), (130, 0.018), (165, 0.04), (260, 0.024)):
        body.show(wax, capsule(0.003, (0.0165, 0, 0.117 - length_m), (0.016, 0, 0.117), 6).turned(z=turn_deg))
    body.show("#1b1b1d", tube([(0, 0, 0.114), (0, 0, 0.125), (0, 0.002, 0.131)], 0.0012, 5))
    body.collide(box(0.06, 0.06, 0.012), density=4)
    body.collide(capsule(0.017, (0, 0, 0.025), (0, 0, 0.103)))
    side_grasps(body, 0.065, 0.034)
    top_grasps(body, 0.095, 0.034)
    body.site("flame", (0, 0, 0.127))
    body.zone("heat", sphere(0.05).at(z=0.145))


@asset("lighter", "打火机", 0.02, aliases=("cigarette_lighter",))
def lighter(body: Body) -> None:
    body.show(gloss("#e8501f"), box(0.014, 0.026, 0.064, 0.004))
    body.show(STEEL, box(0.0125, 0.014, 0.018, 0.002).at(0, 0.0055, 0.062))
    body.show(
        "#26272b",
        rod(0.005, (-0.004, -0.004, 0.076), (0.004, -0.004, 0.076)),
        cylinder(0.003, 0.001).at(0, 0.006, 0.08),
    )
    body.show("#c81e1e", box(0.01, 0.011, 0.005, 0.001).at(0, -0.009, 0.064))
    body.collide(box(0.014, 0.026, 0.08))
    body.grasp((0, 0, 0.05), 0.014, DOWN, X)
    body.site("flame", (0, 0.006, 0.081))
    body.zone("heat", sphere(0.03).at(0, 0.006, 0.095))


@asset("pill", "药丸", 0.001, "small", "toxic", aliases=("capsule", "tablet", "pills", "药片", "胶囊"))
def pill(body: Body) -> None:
    half = lathe([(0.0048, 0), (0.0048, 0.008), (0.0042, 0.0104), (0.0024, 0.0122), (0, 0.0128)], 12)
    body.show(gloss("#d8322b"), half.turned(y=-90).at(z=0.0048))
    body.show(WHITE, half.turned(y=90).at(z=0.0048))
    body.collide(box(0.024, 0.0096, 0.0096))
    body.grasp((0, 0, 0.006), 0.0096)


@asset(
    "waste bin",
    "垃圾桶",
    0.4,
    aliases=("trash_can", "trash_bin", "dustbin", "rubbish_bin", "garbage_can", "wastebasket"),
    round=True,
)
def waste_bin(body: Body) -> None:
    green = "#3d7f55"
    body.show(green, lathe([(0, 0), (0.075, 0), (0.095, 0.2)], 24))
    body.show("#8d949b", lathe([(0.095, 0.2), (0.091, 0.2), (0.071, FLOOR_M), (0, FLOOR_M)], 24))
    body.show("#2b2d31", torus(0.094, 0.005, 24).at(z=0.198))
    sign = (
        Picture(green, 64, 80).text("#fff", "TRASH", 0.5, 0.88, 0.2).rectangle("#fff", 0.42, 0.04, 0.58, 0.1)
    )
    sign.rectangle("#fff", 0.2, 0.1, 0.8, 0.17).polygon(
        "#fff", [(0.25, 0.21), (0.75, 0.21), (0.68, 0.72), (0.32, 0.72)]
    )
    for x in (0.39, 0.5, 0.61):
        sign.line(green, [(x, 0.29), (x, 0.64)], 0.035)
    leaning = label(1, 0.05, 0.16, 60, 4).warped(
        lambda x, y, z: (x * (0.076 + z / 10), y * (0.076 + z / 10), z)
    )
    body.show(sign, *leaning.around(2))
    vessel(body, 0.075, 0.095, 0.2)
    rim_grasps(body, 0.091, 0.182, 0.004, 6)


@asset(
    "box",
    "纸箱",
    0.12,
    "flammable",
    name="box",
    aliases=("cardboard_box", "carton", "storage_box", "盒子", "箱子", "收纳盒"),
)
def cardboard_box(body: Body) -> None:
    body.show("#c49a62", crate(body, 0.17, 0.22, 0.1, 0.004, FLOOR_M))
    for turn_deg, reach_m, width_m in ((0, 0.084, 0.2), (90, 0.109, 0.15)):
        flap = box(0.04, width_m, 0.002).at(0.02).turned(y=50).at(reach_m, 0, 0.098).turned(z=turn_deg)
        body.show("#d6b07a", *flap.around(2))
    marks = Picture("#c49a62", 64, 32).rectangle("#3a2c1c", 0.2, 0.84, 0.8, 0.94)
    for x in (0.36, 0.64):
        marks.polygon("#3a2c1c", [(x, 0.05), (x + 0.11, 0.4), (x - 0.11, 0.4)]).line(
            "#3a2c1c", [(x, 0.4), (x, 0.78)], 0.14
        )
    body.show(marks, *panel(0.08, 0.04).facing(X).at(0.0858, 0, 0.035).around(2))
    for y in (-0.108, 0.108):
        body.grasp((0, y, 0.085), 0.004)
