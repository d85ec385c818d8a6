"""Things that run on gas or electricity."""

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import mouth
from robotrial.sim.assets.paints import BLACK, STEEL, WHITE, Picture, clear, gloss
from robotrial.sim.assets.shapes import (
    BACK,
    DOWN,
    UP,
    Vector,
    X,
    Y,
    box,
    capsule,
    cylinder,
    lathe,
    panel,
    rod,
    spline,
    torus,
    tube,
)


def _button(body: Body, colour: str, base_m: Vector, outward: Vector) -> None:
    """It stands 12 mm proud, and a spring returns it."""
    inward = [-each for each in outward]
    button = body.moving(
        "button", "slide", inward, 0.002, range=(0, 0.008), stiffness=300, damping=8, armature=0.1
    )
    button.show(gloss(colour), cylinder(0.018, 0.012).facing(outward).at(*base_m))
    button.collide(box(0.032, 0.032, 0.012).facing(outward).at(*base_m))
    button.site("button", [base + 0.012 * out for base, out in zip(base_m, outward, strict=True)], inward)


@asset(
    "coffee machine",
    "咖啡机",
    2.0,
    "powered",
    aliases=("coffee_maker", "espresso_machine"),
    contents="coffee",
    fixed=True,
)
def coffee_machine(body: Body) -> None:
    shell = gloss("#b3261e")
    body.show(BLACK, box(0.28, 0.17, 0.02, 0.005))
    body.collide(box(0.28, 0.17, 0.02), density=8)
    body.add(shell, box(0.075, 0.15, 0.21, 0.008).at(0.0525, 0, 0.015))
    body.add(shell, box(0.24, 0.16, 0.075, 0.012).at(0.02, 0, 0.22))
    body.show(clear("#5aa9e6", 0.55), box(0.045, 0.14, 0.198, 0.008).at(0.114, 0, 0.021))
    body.collide(box(0.045, 0.14, 0.198).at(0.114, 0, 0.021))
    body.show(STEEL, box(0.004, 0.12, 0.19).at(0.014, 0, 0.025))
    body.show(STEEL, *(box(0.13, 0.009, 0.001).at(-0.066, 0.016 * bar, 0.02) for bar in range(-4, 5)))
    body.show(
        STEEL, lathe([(0, 0.182), (0.006, 0.182), (0.008, 0.195), (0.028, 0.2), (0.03, 0.222)]).at(-0.065)
    )
    body.show(BLACK, capsule(0.008, (-0.065, 0.03, 0.208), (-0.075, 0.115, 0.204)))
    wand = spline(
        [(-0.03, -0.075, 0.245), (-0.035, -0.105, 0.235), (-0.045, -0.11, 0.18), (-0.085, -0.11, 0.15)]
    )
    body.show(STEEL, tube(wand, 0.004, 8), rod(0.006, wand[-2], wand[-1]))
    sign = Picture("#26272b", 128, 48).text("#f3e6d0", "COFFEE", 0.64, 0.5, 0.42)
    sign.oval("#f3e6d0", 0.24, 0.58, 0.045).oval("#26272b", 0.24, 0.58, 0.022)
    sign.polygon("#f3e6d0", [(0.05, 0.4), (0.22, 0.4), (0.19, 0.82), (0.08, 0.82)])
    for x in (0.1, 0.16):
        sign.line("#f3e6d0", [(x, 0.33), (x + 0.015, 0.22), (x, 0.12)], 0.04)
    body.show(sign, *(each.at(0.02) for each in panel(0.13, 0.048).facing(X).at(0.1208, 0, 0.2575).around(2)))
    body.show(sign, *(each.at(0.02) for each in panel(0.13, 0.048).facing(Y).at(0, 0.0808, 0.2575).around(2)))
    _button(body, "#35c759", (-0.06, 0, 0.295), UP)
    body.show(BLACK, tube([(0.02, 0, 0.29), (0.025, 0, 0.325), (0.115, 0, 0.325), (0.12, 0, 0.29)], 0.008, 8))
    body.collide(box(0.1, 0.016, 0.038).at(0.07, 0, 0.295), density=0.2)
    body.grasp((0.055, 0, 0.319), 0.016)
    body.site("nozzle", (-0.065, 0, 0.182), DOWN)
    body.site("tip", wand[-1], (-1, 0, -0.4))
    body.site("place", (-0.065, 0, 0.02))


@asset("microwave", "微波炉", 11, "powered", "microwave", aliases=("microwave_oven",), fixed=True)
def microwave(body: Body) -> None:
    body.add(WHITE, box(0.3, 0.46, 0.025), box(0.3, 0.46, 0.015).at(z=0.265))
    body.add(WHITE, box(0.3, 0.015, 0.24).at(0, 0.2225, 0.025), box(0.3, 0.11, 0.24).at(0, -0.175, 0.025))
    body.add(WHITE, box(0.015, 0.335, 0.24).at(0.1425, 0.0475, 0.025))
    body.show("#b8cdd4", cylinder(0.125, 0.001, 24).at(-0.005, 0.0475, 0.025))
    for slot in range(6):
        body.show("#55585e", *box(0.1, 0.002, 0.007).at(0.05, 0.23, 0.13 + 0.018 * slot).paired())
        body.show("#55585e", box(0.002, 0.2, 0.007).at(0.15, 0, 0.13 + 0.018 * slot))
    body.add(BLACK, box(0.02, 0.108, 0.276).at(-0.16, -0.175, 0.002))
    keys = Picture("#26272b", 56, 168).rectangle("#0d1f12", 0.04, 0.04, 0.96, 0.2)
    keys.text("#62f08a", "0:30", 0.5, 0.12, 0.12)
    for key in range(12):
        keys.oval("#c3c8ce", 0.22 + key % 3 * 0.28, 0.64 + key // 3 * 0.1, 0.1)
    body.show(keys, panel(0.08, 0.24).facing(BACK).at(-0.171, -0.185, 0.145))
    _button(body, "#35c759", (-0.17, -0.185, 0.15), BACK)

    door = body.moving(
        "door", "hinge", DOWN, 0.6, (-0.162, 0.228, 0), range=(0, 110), damping=0.15, armature=0.01
    )
    door.collide(box(0.018, 0.346, 0.268).at(-0.161, 0.055, 0.008))
    door.show(BLACK, *(box(0.018, 0.346, 0.04).at(-0.161, 0.055, z) for z in (0.004, 0.238)))
    door.show(
        BLACK,
        *(box(0.018, width, 0.194).at(-0.161, y, 0.044) for width, y in ((0.04, 0.208), (0.06, -0.088))),
    )
    door.show(clear("#20262c", 0.45), box(0.004, 0.25, 0.2).at(-0.161, 0.065, 0.041))
    door.show(STEEL, box(0.016, 0.016, 0.2, 0.004).at(-0.22, -0.09, 0.04))
    door.show(STEEL, *(rod(0.006, (-0.168, -0.09, z), (-0.22, -0.09, z)) for z in (0.055, 0.225)))
    door.collide(box(0.016, 0.016, 0.2).at(-0.22, -0.09, 0.04))
    door.site("handle", (-0.22, -0.09, 0.14), X, Y)
    body.zone("interior", box(0.285, 0.335, 0.24).at(-0.0075, 0.0475, 0.025))
    body.site("place", (-0.05, 0.0475, 0.025))


@asset(
    "stove", "炉灶", 3, "metal", aliases=("cooker", "hob", "gas_stove", "炉子", "灶台", "燃气灶"), fixed=True
)
def stove(body: Body) -> None:
    body.collide(box(0.28, 0.28, 0.06), box(0.2, 0.2, 0.03).at(z=0.06))
    body.show(STEEL, box(0.28, 0.28, 0.052, 0.008).at(z=0.006), cylinder(0.045, 0.014).at(z=0.058))
    body.show(
        BLACK, box(0.255, 0.255, 0.004).at(z=0.056), *cylinder(0.014, 0.008, 8).at(0.11, 0.11).around(4)
    )
    body.show("#c9973f", cylinder(0.038, 0.005).at(z=0.072))
    body.show(BLACK, cylinder(0.032, 0.004).at(z=0.077))
    iron = "#6b6f76"
    body.show(iron, torus(0.1, 0.004).at(z=0.064))
    body.show(iron, *box(0.066, 0.007, 0.009).at(0.078, 0, 0.081).around(6))
    body.show(iron, *box(0.009, 0.006, 0.024).at(0.104, 0, 0.06).around(6))
    for y in (-0.08, 0.08):
        body.show(BLACK, rod(0.018, (-0.14, y, 0.032), (-0.152, y, 0.032), 14))
        body.show("#e0452f", box(0.012, 0.007, 0.03).at(-0.156, y, 0.017))
    body.site("flame", (0, 0, 0.081))
    body.zone("heat", cylinder(0.19, 0.2).at(z=0.02))


@asset(
    "kettle",
    "水壶",
    0.6,
    "holds_liquid",
    "metal",
    "hot",
    "tableware",
    aliases=("teapot", "热水壶", "茶壶"),
    contents="water",
)
def kettle(body: Body) -> None:
    belly = spline([(0.072, 0.004), (0.08, 0.035), (0.068, 0.08), (0.038, 0.108)], 3)
    body.show(STEEL, lathe([(0, 0), (0.068, 0), *belly, (0.036, 0.113), (0, 0.12)], 24))
    body.show(
        STEEL, tube(spline([(0, -0.065, 0.04), (0, -0.1, 0.065), (0, -0.125, 0.112)]), (0.02, 0.012, 0.008))
    )
    arch = spline(
        [
            (0, -0.052, 0.09),
            (0, -0.058, 0.15),
            (0, -0.03, 0.18),
            (0, 0.03, 0.18),
            (0, 0.058, 0.15),
            (0, 0.052, 0.09),
        ]
    )
    body.show(BLACK, tube(arch, (0.004, 0.009, 0.009, 0.004), 8), capsule(0.01, (0, 0, 0.122), (0, 0, 0.127)))
    body.collide(box(0.115, 0.115, 0.1), box(0.115, 0.115, 0.07).turned(z=45).at(z=0.002))
    body.collide(box(0.018, 0.08, 0.018).at(z=0.172), capsule(0.01, (0, -0.08, 0.05), (0, -0.12, 0.105)))
    body.grasp((0, 0, 0.179), 0.018, DOWN, X)
    body.zone("interior", cylinder(0.058, 0.08).at(z=0.006))
    mouth(body, 0.008, 0.113, y=-0.125)
    body.site("tip", (0, -0.125, 0.112), (0, -1, 0))


@asset(
    "power strip",
    "插线板",
    0.3,
    "powered",
    aliases=("outlet", "power_outlet", "socket", "extension_lead", "插座", "插排", "排插"),
)
def power_strip(body: Body) -> None:
    body.add(WHITE, box(0.06, 0.26, 0.032, 0.006))
    face = Picture("#f6f5f1", 240, 48)
    for x in (0.1, 0.3, 0.5, 0.7):
        face.oval("#c9c9c6", x, 0.5, 0.088).oval("#e9e8e4", x, 0.5, 0.076).oval("#1b1b1d", x, 0.7, 0.017)
        for side in (-0.03, 0.03):
            face.rectangle("#1b1b1d", x + side - 0.01, 0.24, x + side + 0.01, 0.52)
    body.show(face, panel(0.24, 0.048).turned(z=-90).at(z=0.0326))
    body.show(gloss("#e8301f"), box(0.028, 0.018, 0.008, 0.002).at(0, -0.097, 0.029))
    lead = spline(
        [
            (0, -0.128, 0.014),
            (0.004, -0.16, 0.005),
            (0.04, -0.175, 0.004),
            (0.062, -0.14, 0.004),
            (0.056, -0.09, 0.009),
        ]
    )
    body.show(BLACK, tube(lead, 0.0035, 6), box(0.026, 0.03, 0.018, 0.004).at(0.056, -0.078))
    body.show(STEEL, *(box(0.003, 0.018, 0.006).at(x, -0.055, 0.006) for x in (0.05, 0.062)))
    body.grasp((0, 0, 0.018), 0.06, DOWN, X)
