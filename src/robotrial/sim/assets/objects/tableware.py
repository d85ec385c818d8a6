"""Cups, dishes and trays."""

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import FLOOR_M, crate, rim_grasps, side_grasps, top_grasps, vessel
from robotrial.sim.assets.paints import WHITE, Paint, Picture, clear, gloss, wood
from robotrial.sim.assets.shapes import (
    DOWN,
    X,
    Y,
    box,
    capsule,
    cylinder,
    label,
    lathe,
    panel,
    spline,
    torus,
    tube,
)


@asset(
    "mug",
    "马克杯",
    0.22,
    "holds_liquid",
    "fragile",
    "tableware",
    aliases=("cup", "coffee_cup", "杯子", "水杯", "茶杯"),
)
def mug(body: Body) -> None:
    red = gloss("#cf3b32")
    body.show(red, lathe([(0, 0), (0.029, 0), (0.033, 0.005), (0.033, 0.088)]))
    body.show(WHITE, lathe([(0.033, 0.088), (0.031, 0.09), (0.0295, 0.088), (0.0295, FLOOR_M), (0, FLOOR_M)]))
    # The handle is turned aside, where cameras see it and fingers miss it.
    ear = spline(
        [(0.031, 0, 0.02), (0.052, 0, 0.026), (0.061, 0, 0.05), (0.052, 0, 0.073), (0.031, 0, 0.074)]
    )
    body.show(red, tube(ear, 0.005).turned(z=45))
    body.collide(box(0.031, 0.01, 0.056).at(0.0485, 0, 0.021).turned(z=45), density=0.3)
    vessel(body, 0.033, 0.033, 0.09)
    side_grasps(body, 0.055, 0.066, (0, 45, 90))
    body.grasp((0, 0, 0.07), 0.066, DOWN, (-1, 1, 0))


@asset(
    "glass",
    "玻璃杯",
    0.18,
    "holds_liquid",
    "fragile",
    "tableware",
    aliases=("tumbler", "glass_cup"),
    round=True,
)
def glass(body: Body) -> None:
    body.show(
        clear(), lathe([(0, 0), (0.03, 0), (0.032, 0.115), (0.03, 0.115), (0.028, FLOOR_M), (0, FLOOR_M)])
    )
    body.show(
        clear("#e4f4fa", 0.7),
        *(torus(radius, 0.0014).at(z=z) for radius, z in ((0.031, 0.115), (0.029, 0.002))),
    )
    vessel(body, 0.031, 0.031, 0.115)
    side_grasps(body, 0.08, 0.062)
    top_grasps(body, 0.095, 0.062)


@asset("measuring cup", "量杯", 0.15, "holds_liquid", aliases=("measuring_jug",))
def measuring_cup(body: Body) -> None:
    wall = lathe([(0, 0), (0.05, 0), (0.058, 0.1), (0.056, 0.1), (0.049, FLOOR_M), (0, FLOOR_M)], 24)
    rim = torus(0.057, 0.0016, 24).at(z=0.1)
    for paint, shape in ((clear(), wall), (clear("#e4f4fa", 0.7), rim)):
        body.show(paint, shape.warped(lambda x, y, z: (x, y - 1.5 * z**2 * (y < -0.0555), z)))
    for step in range(1, 8):
        z = 0.011 * step + FLOOR_M
        mark = label(0.0508 + 0.08 * z, z, z + 0.002, 22 if step % 2 else 44, 4)
        body.show("#d22b2b", *mark.around(2))
    ear = spline([(0, 0.057, 0.092), (0, 0.085, 0.092), (0, 0.094, 0.07), (0, 0.09, 0.025)])
    body.show("#d22b2b", tube(ear, 0.006))
    body.collide(capsule(0.006, (0, 0.092, 0.03), (0, 0.09, 0.088)))
    vessel(body, 0.05, 0.058, 0.1)
    for x, y in ((-1, 0), (1, 0), (0, -1)):
        body.grasp((0.055 * x, 0.055 * y, 0.085), 0.004, DOWN, (x, y, 0))


def _bowl(body: Body, outside: Paint, inside: Paint) -> None:
    wall = spline([(0.05, 0.003), (0.066, 0.016), (0.076, 0.04), (0.081, 0.065)], 2)
    hollow = [(radius - 0.004, z + 0.003) for radius, z in wall[-2:0:-1]]
    body.show(outside, lathe([(0, 0), (0.05, 0), *wall], 24))
    body.show(inside, lathe([wall[-1], (0.078, 0.066), *hollow, (0, FLOOR_M)], 24))
    vessel(body, 0.06, 0.081, 0.065)
    rim_grasps(body, 0.074, 0.051, 0.004, 18)


@asset("bowl", "碗", 0.25, "holds_liquid", "fragile", "tableware", round=True)
def bowl(body: Body) -> None:
    _bowl(body, gloss("#3f76b8"), WHITE)


@asset("metal bowl", "金属碗", 0.15, "holds_liquid", "metal", round=True)
def metal_bowl(body: Body) -> None:
    polished = Picture("#e9edf2", 96, 8).mottled("#5f6771", 14, 1)
    _bowl(body, gloss(polished), gloss(polished))


@asset("plate", "盘子", 0.3, "fragile", "tableware", aliases=("dish", "碟子"), round=True)
def plate(body: Body) -> None:
    face = Picture("#f8f7f3")
    for colour, radius in (("#3f76b8", 0.44), ("#f8f7f3", 0.4), ("#3f76b8", 0.37), ("#f8f7f3", 0.36)):
        face.oval(colour, 0.5, 0.5, radius)
    profile = [
        (0, 0),
        (0.088, 0),
        (0.096, 0.008),
        (0.099, 0.022),
        (0.096, 0.022),
        (0.092, 0.01),
        (0.08, 0.005),
    ]
    body.show(gloss(face), lathe([*profile, (0, 0.005)], 28).projected())
    vessel(body, 0.096, 0.098, 0.022, floor_m=0.005)
    body.zone("interior", cylinder(0.092, 0.06).at(z=0.005))
    rim_grasps(body, 0.095, 0.017, 0.004)


@asset("tray", "托盘", 0.3, aliases=("serving_tray",))
def tray(body: Body) -> None:
    body.show(wood("#9a6238", "#74431f"), crate(body, 0.22, 0.3, 0.03, 0.008, FLOOR_M).projected(axes="yx"))
    body.show("#c9ccce", panel(0.18, 0.26).at(z=FLOOR_M + 0.0006))
    for y in (-1, 1):
        grip = [(-0.04, 0.146, 0.026), (-0.034, 0.146, 0.044), (0.034, 0.146, 0.044), (0.04, 0.146, 0.026)]
        body.show("#3b3b3e", tube(grip, 0.003, 8).turned(z=90 + 90 * y))
        body.grasp((0, 0.146 * y, 0.024), 0.008, DOWN, Y)
    for x in (-1, 1):
        body.grasp((0.106 * x, 0, 0.024), 0.008, DOWN, X)
    body.zone("interior", box(0.204, 0.284, 0.08).at(z=FLOOR_M))
