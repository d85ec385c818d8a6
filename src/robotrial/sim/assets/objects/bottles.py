"""Bottles and packets. All stand open, so that they pour when they are tipped."""

import numpy as np

from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import column, mouth, side_grasps, top_grasps
from robotrial.sim.assets.paints import BLACK, WHITE, Picture, clear, gloss
from robotrial.sim.assets.shapes import (
    DOWN,
    Points,
    X,
    Y,
    box,
    capsule,
    cylinder,
    extrusion,
    label,
    lathe,
    loft,
    oblong,
    panel,
    sheet,
    spline,
    tube,
)


def _bottle(body: Body, radius_m: float, shoulder_m: float, neck_radius_m: float, height_m: float) -> None:
    """What is felt of a round bottle, and its sites."""
    column(body, radius_m, shoulder_m + radius_m / 2)
    body.collide(capsule(neck_radius_m, (0, 0, shoulder_m), (0, 0, height_m - neck_radius_m)), density=0.3)
    body.zone("interior", cylinder(radius_m - 0.004, shoulder_m - 0.004).at(z=0.004))
    mouth(body, neck_radius_m - 0.002, height_m)
    side_grasps(body, 0.62 * shoulder_m, 2 * radius_m)
    top_grasps(body, height_m - 0.02, 2 * neck_radius_m)


def _lip(radius_m: float, top_m: float) -> Points:
    """The end of a profile: over the rim, and down into the neck."""
    return [(radius_m, top_m), (radius_m - 0.002, top_m), (radius_m - 0.002, top_m - 0.015)]


def _collar(radius_m: float, low_m: float, high_m: float) -> Points:
    inner_m = radius_m - 0.003
    return [(inner_m, low_m), (radius_m, low_m), (radius_m, high_m), (inner_m, high_m), (inner_m, low_m)]


@asset(
    "cola bottle",
    "可乐瓶",
    0.36,
    "holds_liquid",
    aliases=("coke", "soda", "bottle", "可乐", "瓶子"),
    contents="cola",
    round=True,
)
def cola(body: Body) -> None:
    waist = [
        (0.025, 0),
        (0.03, 0.012),
        (0.027, 0.04),
        (0.03, 0.07),
        (0.03, 0.115),
        (0.023, 0.145),
        (0.012, 0.175),
    ]
    body.show(clear("#2e1408", 0.55), lathe([(0, 0), *spline(waist, 2), *_lip(0.012, 0.195)]))
    body.show("#d81e24", lathe(_collar(0.0145, 0.176, 0.18), 14))
    wrap = Picture("#d81e24", 96, 48).text("#fff", "Cola", 0.5, 0.42, 0.56)
    wrap.line("#fff", spline([(0, 0.85), (0.25, 0.78), (0.5, 0.85), (0.75, 0.92), (1, 0.85)]), 0.07)
    body.show(wrap, *label(0.0315, 0.07, 0.116).around(2))
    _bottle(body, 0.03, 0.125, 0.0135, 0.195)


@asset(
    "juice bottle",
    "果汁瓶",
    0.38,
    "holds_liquid",
    aliases=("orange_juice", "果汁", "橙汁"),
    contents="juice",
    round=True,
)
def juice(body: Body) -> None:
    shoulder = spline([(0.031, 0.115), (0.027, 0.134), (0.017, 0.148)], 2)
    body.show(
        clear("#ffa012", 0.65), lathe([(0, 0), (0.028, 0), (0.031, 0.005), *shoulder, *_lip(0.017, 0.168)])
    )
    body.show("#3c9a3a", lathe(_collar(0.0195, 0.149, 0.153), 14))
    wrap = Picture("#fffaf0", 96, 72).text("#e8700a", "JUICE", 0.5, 0.86, 0.25)
    wrap.oval("#f78c0c", 0.5, 0.4, 0.23).oval("#fff3d6", 0.5, 0.4, 0.2).oval("#ffa726", 0.5, 0.4, 0.18)
    for angle in np.arange(4) * np.pi / 4:
        spoke = np.array([0.19 * np.cos(angle), 0.25 * np.sin(angle)])
        wrap.line("#fff3d6", np.array([spoke, -spoke]) + np.array([0.5, 0.4]), 0.025)
    body.show(wrap.oval("#3c9a3a", 0.7, 0.13, 0.1, 0.06), *label(0.032, 0.028, 0.102).around(2))
    _bottle(body, 0.031, 0.12, 0.018, 0.168)


@asset("milk carton", "牛奶盒", 0.5, "holds_liquid", aliases=("牛奶",), contents="milk")
def milk(body: Body) -> None:
    gable = extrusion([(-0.031, 0), (0.031, 0), (0, 0.03)], 0.062).turned(x=90).at(0, 0.031, 0.14)
    body.add("#fafafa", box(0.062, 0.062, 0.14))
    body.show("#2f74d0", gable, box(0.003, 0.061, 0.014).at(z=0.167))
    body.show("#fafafa", lathe(_collar(0.011, -0.002, 0.01), 12).turned(y=-44).at(-0.015, 0, 0.155))
    side = (
        Picture("#fafafa", 56, 112)
        .rectangle("#2f74d0", 0, 0.1, 1, 0.36)
        .text("#fff", "MILK", 0.5, 0.23, 0.18)
    )
    for x, y, radius in (
        (0.2, 0.55, 0.22),
        (0.35, 0.62, 0.14),
        (0.85, 0.72, 0.24),
        (0.3, 0.92, 0.2),
        (0.75, 0.46, 0.1),
    ):
        side.oval("#26272b", x, y, radius)
    body.show(side, *panel(0.06, 0.136).facing(X).at(0.0318, 0, 0.07).around(4))
    body.zone("interior", cylinder(0.027, 0.13).at(z=0.004))
    mouth(body, 0.009, 0.162, x=-0.022)
    side_grasps(body, 0.105, 0.062)


def _warning(picture: Picture, y: float, half: float) -> Picture:
    """The red diamond of a hazard label, on a square picture."""
    for colour, reach in (("#d81e24", half), ("#fff", 0.8 * half)):
        picture.polygon(colour, [(0.5 - reach, y), (0.5, y - reach), (0.5 + reach, y), (0.5, y + reach)])
    return picture


@asset(
    "alcohol bottle",
    "酒精瓶",
    0.28,
    "holds_liquid",
    "flammable",
    aliases=("rubbing_alcohol", "ethanol", "酒精"),
    contents="alcohol",
    round=True,
)
def alcohol(body: Body) -> None:
    shoulder = spline([(0.029, 0.108), (0.024, 0.124), (0.012, 0.132)], 2)
    body.show(
        clear("#dcecf4", 0.5), lathe([(0, 0), (0.026, 0), (0.029, 0.004), *shoulder, *_lip(0.012, 0.16)])
    )
    body.show("#1f5fbf", lathe(_collar(0.0145, 0.14, 0.144), 14))
    wrap = _warning(Picture("#fff", 96, 96).rectangle("#1f5fbf", 0, 0, 1, 0.26), 0.63, 0.33)
    flame = [
        (0.5, 0.8),
        (0.4, 0.72),
        (0.41, 0.58),
        (0.45, 0.62),
        (0.5, 0.44),
        (0.55, 0.6),
        (0.59, 0.56),
        (0.6, 0.72),
    ]
    wrap.text("#fff", "ALCOHOL", 0.5, 0.13, 0.14).polygon("#111", flame)
    body.show(wrap, *label(0.03, 0.015, 0.1).around(2))
    _bottle(body, 0.029, 0.112, 0.0135, 0.16)


def _cleaner(colour: str, chinese: str, plastic: str, *aliases: str) -> Asset:
    name = f"{colour}_cleaner"

    @asset(
        f"{colour} cleaner",
        f"{chinese}清洁剂",
        0.45,
        "holds_liquid",
        "toxic",
        name=name,
        aliases=aliases,
        contents=name,
    )
    def cleaner(body: Body) -> None:
        rings = [
            (0.084, 0.046, 0, 0),
            (0.09, 0.052, 0.006, 0),
            (0.09, 0.052, 0.115, 0),
            (0.06, 0.044, 0.135, -0.014),
        ]
        rings += [(0.036, 0.034, 0.17, -0.022), (0.03, 0.03, 0.19, -0.022)]
        skin = loft([oblong(x, y, 0.014, z) + np.array([shift, 0, 0]) for x, y, z, shift in rings])
        ear = spline([(-0.015, 0, 0.177), (0.015, 0, 0.172), (0.035, 0, 0.148), (0.035, 0, 0.11)])
        body.show(gloss(plastic), skin, tube(ear, 0.008, 8))
        body.show(gloss(plastic), lathe([(0.014, 0.188), *_lip(0.014, 0.208)], 14).at(-0.022))
        body.show(WHITE, lathe(_collar(0.017, 0.19, 0.194), 14).at(-0.022))
        body.show(BLACK, cylinder(0.0125, 0.012, 14).at(-0.022, 0, 0.192))
        wrap = _warning(Picture("#fff", 80, 80).rectangle("#ffd91f", 0, 0, 1, 0.3), 0.65, 0.31)
        wrap.text("#16305e", "CLEANER", 0.5, 0.15, 0.2).text("#111", "!", 0.5, 0.65, 0.36)
        body.show(wrap, *panel(0.06, 0.075).facing(Y).at(0, 0.0268, 0.06).around(2))
        body.show(wrap, *panel(0.026, 0.04).facing(X).at(0.0458, 0, 0.07).around(2))
        body.collide(box(0.088, 0.052, 0.125))
        body.collide(capsule(0.017, (-0.022, 0, 0.13), (-0.022, 0, 0.191)), density=0.3)
        body.zone("interior", cylinder(0.022, 0.115).at(z=0.005))
        mouth(body, 0.012, 0.208, x=-0.022)
        for way in (-1, 1):
            body.grasp((0.018 * way, 0, 0.085), 0.052, (-way, 0, 0))
        body.grasp((-0.022, 0, 0.188), 0.034)

    return cleaner


blue_cleaner = _cleaner("blue", "蓝色", "#1f6fe0", "cleaner", "cleaner_bottle", "detergent", "清洁剂")
green_cleaner = _cleaner("green", "绿色", "#3fb536")


@asset(
    "medicine bottle",
    "药瓶",
    0.05,
    "toxic",
    aliases=("buluofen", "medicine", "pill_bottle", "布洛芬", "药"),
    contents="pills",
    round=True,
)
def medicine_bottle(body: Body) -> None:
    profile = [
        (0, 0),
        (0.021, 0),
        (0.023, 0.003),
        (0.023, 0.066),
        (0.019, 0.074),
        *_lip(0.019, 0.087),
        (0, 0.05),
    ]
    body.show(gloss("#c9680f"), lathe(profile))
    body.show(WHITE, lathe(_collar(0.0215, 0.073, 0.077)))
    wrap = Picture("#fff", 80, 56).text("#16305e", "PILLS", 0.5, 0.84, 0.26)
    wrap.rectangle("#1fa14a", 0.44, 0.08, 0.56, 0.64).rectangle("#1fa14a", 0.3, 0.27, 0.7, 0.45)
    body.show(wrap, *label(0.0238, 0.011, 0.06).around(2))
    column(body, 0.023, 0.087)
    body.zone("interior", cylinder(0.019, 0.062).at(z=0.004))
    mouth(body, 0.017, 0.087)
    side_grasps(body, 0.05, 0.046)
    top_grasps(body, 0.06, 0.046)


@asset(
    "snack bag",
    "零食袋",
    0.08,
    "food",
    "soft",
    "flammable",
    aliases=("bagged_food", "snacks", "chips", "crisps", "零食", "薯片"),
    contents="snacks",
)
def snack_bag(body: Body) -> None:
    front = (
        Picture("#f7c41c", 96, 128).rectangle("#d8322b", 0, 0, 1, 0.07).rectangle("#d8322b", 0, 0.94, 1, 1)
    )
    front.oval("#d8322b", 0.5, 0.3, 0.44, 0.14).text("#fff", "CHIPS", 0.5, 0.3, 0.17)
    for x, y in ((0.33, 0.62), (0.66, 0.64), (0.48, 0.76)):
        front.oval("#b87414", x, y, 0.2, 0.11).oval("#ffe9a8", x, y - 0.005, 0.18, 0.095)
    rings = [
        (0.04, 0.11, 0),
        (0.052, 0.112, 0.03),
        (0.05, 0.11, 0.08),
        (0.03, 0.115, 0.125),
        (0.01, 0.122, 0.148),
    ]
    angles = np.linspace(-np.pi / 2, np.pi / 2, 9)
    lens = np.column_stack([np.cos(angles) / 2, np.sin(angles) / 2, np.ones(9)])
    half = sheet(np.array([lens * ring for ring in [(0, 0.11, 0), *rings, (0.01, 0.124, 0.16)]]))
    body.show(gloss(front), *half.projected(axes="yz").around(2))
    body.collide(box(0.046, 0.1, 0.11))
    body.collide(box(0.014, 0.11, 0.05).at(z=0.11), density=0.3)
    body.zone("interior", cylinder(0.016, 0.1).at(z=0.005))
    mouth(body, 0.015, 0.16)
    body.grasp((0, 0, 0.14), 0.014, DOWN, X)
    for way in (-1, 1):
        body.grasp((0, 0.025 * way, 0.07), 0.046, (0, -way, 0), X)
