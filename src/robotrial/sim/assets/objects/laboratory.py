"""Laboratory glassware."""

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import mouth, side_grasps, top_grasps, vessel
from robotrial.sim.assets.figures import block, limb, mm
from robotrial.sim.assets.paints import clear
from robotrial.sim.assets.shapes import DOWN, X, box, capsule, cylinder, label, lathe, torus

_GLASS, _RIM, _MARK = clear(alpha=0.4), clear("#e4f4fa", 0.75), "#20508f"


@asset(
    "flask",
    "锥形瓶",
    0.11,
    "holds_liquid",
    "fragile",
    aliases=("conical_flask", "erlenmeyer_flask", "烧瓶"),
    contents="reagent",
    round=True,
)
def flask(body: Body) -> None:
    outside = [(0, 0), (0.036, 0), (0.04, 0.004), (0.04, 0.01), (0.015, 0.092), (0.015, 0.135)]
    inside = [(0.0135, 0.135), (0.0135, 0.092), (0.038, 0.01), (0.036, 0.003), (0, 0.003)]
    body.show(_GLASS, lathe(outside + inside))
    body.show(_RIM, torus(0.0155, 0.0022, 16).at(z=0.135), torus(0.0385, 0.002).at(z=0.003))
    for z in (0.03, 0.045, 0.06):
        body.show(_MARK, *label(0.0406 - (z - 0.01) * 25 / 82, z, z + 0.0016, 40, 4).around(2))
    body.collide(box(0.06, 0.06, 0.02), density=2)
    body.collide(box(0.042, 0.042, 0.036).at(z=0.02), box(0.028, 0.028, 0.079).at(z=0.056))
    body.zone("interior", cylinder(0.024, 0.056).at(z=0.003))
    mouth(body, 0.0135, 0.135)
    side_grasps(body, 0.105, 0.028)
    top_grasps(body, 0.115, 0.028)


@asset("beaker", "烧杯", 0.1, "holds_liquid", "fragile", round=True)
def beaker(body: Body) -> None:
    profile = [(0, 0), (0.031, 0), (0.033, 0.003), (0.033, 0.082), (0.036, 0.092)]
    wall = lathe([*profile, (0.0315, 0.082), (0.0315, 0.003), (0, 0.003)], 24)
    for paint, shape in ((_GLASS, wall), (_RIM, torus(0.036, 0.0014, 24).at(z=0.092))):
        body.show(paint, shape.warped(lambda x, y, z: (x, y - 0.009 * (y < -0.035) * (abs(x) < 0.003), z)))
    body.show(_RIM, torus(0.0315, 0.0016, 24).at(z=0.002))
    for step in range(1, 8):
        z = 0.01 * step + 0.003
        body.show(_MARK, *label(0.0336, z, z + 0.0016, 24 if step % 2 else 48, 4).around(2))
    vessel(body, 0.033, 0.033, 0.092, floor_m=0.004)
    side_grasps(body, 0.055, 0.066)
    top_grasps(body, 0.072, 0.066)


@asset(
    "test-tube stand",
    "试管架",
    0.25,
    "fragile",
    aliases=("chemistry_tube_stand", "test_tube_rack", "tube_stand"),
)
def test_tube_stand(body: Body) -> None:
    """The tubes are part of it. The ledge in front of them holds one more thing, such as a flask."""
    wood = "#c8975a"
    body.add(wood, block((-65, 65), 170, (0, 10)))
    body.show(wood, block((20, 56), 164, (66, 73)), *block((22, 54), 8, (9, 67), y_mm=76).paired())
    for index, colour in enumerate(("#e53935", "#fdd835", "#43a047", "#1e88e5", "#8e24aa")):
        y = 27 * (index - 2)
        body.show(_GLASS, lathe(mm(0, 10, 6, 12, 9, 19, 9, 125).reshape(-1, 2), 10).at(*mm(38, y)))
        body.show(_RIM, limb([(38, y, 124), (38, y, 127)], 10.5, sides=10))
        body.show(colour, capsule(0.0075, mm(38, y, 19), mm(38, y, 45 + 37 * (index % 2) + 3 * index), 8))
    body.collide(block((20, 56), 164, (10, 73)), block((29, 47), 126, (73, 127)), density=0.15)
    body.zone("interior", box(0.085, 0.17, 0.08).at(-0.0225, 0, 0.01))
    body.site("place", (-0.024, 0, 0.01))
    body.grasp((0.038, 0, 0.105), 0.018, DOWN, X)
    for way in (-1, 1):
        body.grasp((0.038, 0.068 * way, 0.06), 0.036, (0, -way, 0), X)
