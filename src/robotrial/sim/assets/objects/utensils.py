"""Cutlery and cookware. What lies flat points along +x, with its handle towards the robot."""

import numpy as np

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import vessel
from robotrial.sim.assets.paints import BLACK, STEEL, Picture, gloss, wood
from robotrial.sim.assets.shapes import (
    DOWN,
    Shape,
    X,
    Y,
    box,
    cylinder,
    extrusion,
    lathe,
    oblong,
    rod,
    spline,
    tube,
)

_CUTLERY = gloss("#7d8692")
"""Darker than other steel, so that thin tines show against a pale table."""


@asset("knife", "刀", 0.11, "sharp", "metal", aliases=("kitchen_knife", "菜刀", "水果刀", "刀具", "刀子"))
def knife(body: Body) -> None:
    edge = spline([(0, -0.022), (0.06, -0.021), (0.11, -0.01), (0.14, 0.011)])
    blade = [*((x, y + 0.005) for x, y in edge[:-1]), (0.134, 0.011), (0, 0.012)]
    body.show(_CUTLERY, extrusion(blade, 0.002).at(z=0.008))
    body.show(gloss("#f2f5f8"), extrusion([*edge, (0, 0.008)], 0.0008).at(z=0.0086))
    body.show(BLACK, box(0.1, 0.024, 0.018, 0.005).at(-0.055))
    body.show(STEEL, box(0.008, 0.026, 0.014, 0.002).at(-0.003, 0, 0.002))
    body.show(STEEL, *(cylinder(0.003, 0.0192, 8).at(x, 0, -0.0006) for x in (-0.025, -0.055, -0.085)))
    body.collide(box(0.105, 0.024, 0.018).at(-0.0525))
    body.collide(box(0.135, 0.028, 0.004).at(0.0675, -0.004, 0.007))
    body.grasp((-0.035, 0, 0.011), 0.024)
    body.site("tip", (0.14, 0.011, 0.009), X)
    body.site("edge", (0.06, -0.021, 0.009), (0, -1, 0))


@asset("knife holder", "刀架", 0.6, aliases=("knifeholder", "knife_block", "刀座"))
def knife_holder(body: Body) -> None:
    """At `place`, the knife lies flat with its blade in the slot, so it can be put there from above."""
    timber = wood("#c99a5f", "#a6743c")
    profile = [(-0.005, 0.002), (0.105, 0.002), (0.135, 0.1), (0.085, 0.15), (0.045, 0.15), (-0.005, 0.09)]
    cheek = extrusion(profile, 0.016).turned(x=90).at(y=0.036)
    body.show(timber, *cheek.paired(), box(0.21, 0.07, 0.04, 0.003).at(-0.005))
    body.collide(box(0.21, 0.07, 0.04).at(-0.005), density=0.5)
    body.collide(*box(0.1, 0.016, 0.11).at(0.055, 0.028, 0.04).paired())
    for x, z, length_m in ((0.097, 0.138, 0.085), (0.123, 0.112, 0.07)):
        parts = [(STEEL, box(0.024, 0.003, 0.03)), (BLACK, box(0.02, 0.013, length_m, 0.004).at(z=0.03))]
        parts += [(STEEL, rod(0.003, (0, -0.007, rise), (0, 0.007, rise), 6)) for rise in (0.05, 0.08)]
        for paint, shape in parts:
            body.show(paint, *shape.turned(y=45).at(x - 0.002, 0.028, z - 0.002).paired())
    body.zone("interior", box(0.2, 0.04, 0.11).at(0.005, 0, 0.04))
    body.site("place", (-0.05, 0.004, 0.04))
    body.grasp((0.04, 0, 0.125), 0.072)


def _cutlery_handle(body: Body) -> None:
    body.show(gloss("#2f5f9e"), box(0.095, 0.016, 0.014, 0.005).at(-0.0425))
    body.show(_CUTLERY, box(0.04, 0.007, 0.003).at(0.022, 0, 0.006))
    body.collide(box(0.095, 0.016, 0.014).at(-0.0425))
    body.grasp((-0.025, 0, 0.01), 0.016)


@asset("fork", "叉子", 0.04, "sharp", "metal", aliases=("餐叉",))
def fork(body: Body) -> None:
    _cutlery_handle(body)
    palm = [(0.036, 0.0035), (0.048, 0.013), (0.06, 0.014), (0.06, -0.014), (0.048, -0.013), (0.036, -0.0035)]
    tine = extrusion([(0.06, -0.0024), (0.1, -0.0008), (0.1, 0.0008), (0.06, 0.0024)], 0.002)
    head = [extrusion(palm, 0.002), *(tine.at(y=y) for y in np.linspace(-0.0116, 0.0116, 4))]
    body.show(_CUTLERY, *(each.at(z=0.0065) for each in head))
    body.collide(box(0.095, 0.022, 0.004).at(0.0525, 0, 0.005))
    body.site("tip", (0.1, 0, 0.0075), X)


@asset("spoon", "勺子", 0.04, "metal", aliases=("metal_spoon", "汤匙", "金属勺", "勺"))
def spoon(body: Body) -> None:
    _cutlery_handle(body)
    scoop = lathe([(0, 0), (0.01, 0.002), (0.018, 0.008), (0.0168, 0.0086), (0.009, 0.003), (0, 0.0012)], 16)
    body.show(_CUTLERY, scoop.scaled(x=1.5).at(0.066, 0, 0.001))
    body.collide(box(0.086, 0.026, 0.011).at(0.048, 0, 0.0015), density=0.6)
    body.site("tip", (0.093, 0, 0.009), X)
    body.site("edge", (0.066, -0.018, 0.009), (0, -1, 0))


@asset(
    "frying pan",
    "平底锅",
    0.55,
    "metal",
    "holds_liquid",
    aliases=("pan_seen", "pan_unseen", "skillet", "锅", "煎锅"),
)
def pan(body: Body) -> None:
    body.show(gloss("#b5362c"), lathe([(0, 0), (0.082, 0), (0.094, 0.012), (0.102, 0.042)], 28))
    body.show(
        STEEL, lathe([(0.102, 0.042), (0.098, 0.042)], 28), box(0.025, 0.018, 0.008).at(-0.11, 0, 0.031)
    )
    body.show(gloss("#34353a"), lathe([(0.098, 0.042), (0.09, 0.014), (0.08, 0.006), (0, 0.006)], 28))
    handle = box(0.13, 0.024, 0.018, 0.006).at(-0.183, 0, 0.028)
    body.show(BLACK, handle)
    body.collide(handle, density=0.4)
    vessel(body, 0.088, 0.102, 0.042, floor_m=0.006)
    body.grasp((-0.135, 0, 0.037), 0.024)
    for y in (-1, 1):
        body.grasp((0, 0.096 * y, 0.03), 0.004, (0, -0.33 * y, -1), Y)


@asset(
    "cutting board",
    "砧板",
    0.45,
    "flammable",
    aliases=("cut_board", "chopping_board", "案板", "菜板", "切菜板"),
)
def cutting_board(body: Body) -> None:
    slab = extrusion(oblong(0.2, 0.28, 0.025), 0.018)
    grip = extrusion(oblong(0.045, 0.1, 0.02), 0.017).at(0, 0.165, 0.0005)
    body.show(wood("#e6c28c", "#c99a5f"), slab.projected(axes="yx"), grip.projected(0.25, "yx"))
    groove = oblong(0.17, 0.25, 0.016, 0.017)
    body.show("#a6743c", tube([*groove, *groove[:2]], 0.002, 4))
    body.show("#4a3418", cylinder(0.009, 0.0182, 12).at(0, 0.193))
    body.collide(box(0.2, 0.28, 0.018), box(0.045, 0.075, 0.016).at(0, 0.1775, 0.002))
    body.grasp((0, 0.165, 0.011), 0.045, DOWN, X)
    body.zone("interior", box(0.2, 0.28, 0.06).at(z=0.018))


@asset("sponge", "海绵", 0.015, "soft", "flammable", aliases=("洗碗海绵",))
def sponge(body: Body) -> None:
    foam = Picture("#f9d73a", 64, 32)
    for x, y in np.random.default_rng(0).random((60, 2)):
        foam.oval("#d4a514", x, y, 0.012)
    block = box(0.095, 0.06, 0.027, 0.004)
    body.show(foam, Shape(block.corners_m, block.uv + 0.4 * block.projected(axes="zz").uv))
    body.show(
        Picture("#1f6e3a", 32, 32).mottled("#38924f", 24, 24), box(0.096, 0.061, 0.009, 0.002).at(z=0.025)
    )
    body.collide(box(0.095, 0.06, 0.034))
    body.grasp((0, 0, 0.018), 0.06)
