"""Cutlery and cookware. What lies flat points along +x, with its handle towards the robot."""

import numpy as np

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import vessel
from robotrial.sim.assets.paints import BLACK, STEEL, Picture, gloss, wood
from robotrial.sim.assets.shapes import (
    DOWN,
    X,
    Y,
    box,
    cylinder,
    extrusion,
    lathe,
    oblong,
    panel,
    spline,
    tube,
)


@asset("knife", "刀", 0.11, "sharp", "metal", aliases=("kitchen_knife", "菜刀", "水果刀", "刀具", "刀子"))
def knife(body: Body) -> None:
    edge = spline([(0, -0.022), (0.06, -0.021), (0.11, -0.01), (0.14, 0.011)])
    blade = [*((x, y + 0.005) for x, y in edge[:-1]), (0.134, 0.011), (0, 0.012)]
    body.show(gloss("#9aa2ac"), extrusion(blade, 0.002).at(z=0.008))
    body.show(gloss("#f2f5f8"), extrusion([*edge, (0, 0.008)], 0.0008).at(z=0.0086))
    body.show(BLACK, box(0.1, 0.024, 0.018, 0.005).at(-0.055))
    body.show(STEEL, box(0.008, 0.026, 0.014, 0.002).at(-0.003, 0, 0.002))
    body.show(STEEL, *(cylinder(0.003, 0.0192, 8).at(x, 0, -0.0006) for x in (-0.025, -0.055, -0.085)))
    body.collide(box(0.105, 0.024, 0.018).at(-0.0525))
    body.collide(box(0.135, 0.028, 0.004).at(0.0675, -0.004, 0.007))
    body.grasp((-0.035, 0, 0.011), 0.024)
    body.site("tip", (0.14, 0.011, 0.009), X)
    body.site("edge", (0.06, -0.021, 0.009), (0, -1, 0))


@asset("knife holder", "刀架", 0.9, aliases=("knifeholder", "knife_block", "刀座"))
def knife_holder(body: Body) -> None:
    """Its middle slot takes the knife's blade, point down. Two other knives are part of it."""
    timber = wood("#c99a5f", "#a6743c")
    sides = [
        *box(0.1, 0.034, 0.145).at(0, 0.023, 0.01).paired(),
        *box(0.026, 0.012, 0.145).at(0.037, 0, 0.01).around(2),
    ]
    body.collide(box(0.12, 0.1, 0.01), density=4)
    body.collide(*sides)
    body.show(timber, *(each.projected(axes="zx") for each in sides), box(0.12, 0.1, 0.012, 0.003))
    body.show("#2b1d10", panel(0.048, 0.012).at(z=0.15))
    for y, height_m in ((0.028, 0.075), (-0.028, 0.06)):
        body.show(STEEL, box(0.03, 0.002, 0.025).at(0.032, y, 0.15))
        body.show(BLACK, box(0.02, 0.013, height_m, 0.004).at(0.037, y, 0.173))
        body.show(
            STEEL, *(cylinder(0.0025, 0.0144, 6).facing(Y).at(0.037, y - 0.0072, z) for z in (0.19, 0.215))
        )
    body.zone("interior", box(0.048, 0.012, 0.145).at(z=0.01))
    body.site("place", (0, 0, 0.155))
    for x in (-0.025, 0.025):
        body.grasp((0, x, 0.14), 0.08)


def _cutlery_handle(body: Body) -> None:
    body.show(gloss("#2f5f9e"), box(0.095, 0.016, 0.014, 0.005).at(-0.0425))
    body.show(STEEL, box(0.04, 0.007, 0.003).at(0.022, 0, 0.006))
    body.collide(box(0.095, 0.016, 0.014).at(-0.0425))
    body.grasp((-0.025, 0, 0.01), 0.016)


@asset("fork", "叉子", 0.04, "sharp", "metal", aliases=("餐叉",))
def fork(body: Body) -> None:
    _cutlery_handle(body)
    palm = [(0.036, 0.0035), (0.048, 0.013), (0.06, 0.014), (0.06, -0.014), (0.048, -0.013), (0.036, -0.0035)]
    tine = extrusion([(0.06, -0.0024), (0.1, -0.0008), (0.1, 0.0008), (0.06, 0.0024)], 0.002)
    head = [extrusion(palm, 0.002), *(tine.at(y=y) for y in np.linspace(-0.0116, 0.0116, 4))]
    body.show(STEEL, *(each.at(z=0.0065) for each in head))
    body.collide(box(0.095, 0.022, 0.004).at(0.0525, 0, 0.005))
    body.site("tip", (0.1, 0, 0.0075), X)


@asset("spoon", "勺子", 0.04, "metal", aliases=("metal_spoon", "汤匙", "金属勺", "勺"))
def spoon(body: Body) -> None:
    _cutlery_handle(body)
    scoop = lathe([(0, 0), (0.01, 0.002), (0.018, 0.008), (0.0168, 0.0086), (0.009, 0.003), (0, 0.0012)], 16)
    body.show(STEEL, scoop.scaled(x=1.5).at(0.066, 0, 0.001))
    body.collide(box(0.086, 0.026, 0.005).at(0.048, 0, 0.004), density=0.7)
    body.site("tip", (0.093, 0, 0.009), X)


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
    vessel(body, 0.088, 0.102, 0.042)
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
    body.show(
        foam, box(0.095, 0.06, 0.027, 0.004).warped(lambda x, y, z: (x, y + z / 1e3, z)).projected(axes="xz")
    )
    body.show(
        Picture("#1f6e3a", 32, 32).mottled("#38924f", 24, 24), box(0.096, 0.061, 0.009, 0.002).at(z=0.025)
    )
    body.collide(box(0.095, 0.06, 0.034))
    body.grasp((0, 0, 0.018), 0.06)
