"""The fixtures and parcels of the Kuavo tasks, at the sizes that its contest gives.

Legs run on below the base of tables and conveyors, so that a task may raise them and they still stand.
"""

import numpy as np

from robotrial.sim.assets.asset import BELT_PITCH_M, Asset
from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import FLOOR_M, crate, top_grasps
from robotrial.sim.assets.paints import Picture, wood
from robotrial.sim.assets.shapes import (
    X,
    box,
    capsule,
    lathe,
    loft,
    oblong,
    panel,
    rod,
    sheet,
    torus,
    tube,
)

_FRAME, _SUNK_M = "#59616b", 0.1


def _legs(body: Body, x: float, y: float, height_m: float, side_m: float = 0.04) -> None:
    for leg in box(side_m, side_m, height_m + _SUNK_M).at(x, y, -_SUNK_M).paired():
        body.show(_FRAME, *leg.around(2))


def _table(body: Body, x: float, y: float, top: Picture | str) -> None:
    body.show(top, box(x, y, 0.02).at(z=0.74).projected(axes="yx"))
    body.collide(box(x, y, 0.04).at(z=0.72))
    body.show(_FRAME, box(x - 0.02, y - 0.02, 0.021).at(z=0.72))
    _legs(body, x / 2 - 0.035, y / 2 - 0.035, 0.725)


@asset("sorting table", "分拣桌", 20, fixed=True)
def sorting_table(body: Body) -> None:
    _table(body, 0.8, 1.2, wood("#e3c9a0", "#cfae7e"))


@asset("weighing table", "称重台", 15, fixed=True)
def weighing_table(body: Body) -> None:
    _table(body, 0.56, 0.76, "#dfe2e4")


@asset("basket", "篮子", 0.12, aliases=("篮筐", "收纳筐"))
def basket(body: Body) -> None:
    weave = Picture("#8a5a28", 192, 64)
    for row, column in np.ndindex(16, 16):
        weave.oval("#dcae66", (column + row % 2 / 2 + 0.25) / 16, (row + 0.5) / 16, 0.03, 0.028)
    crate(body, 0.19, 0.156, 0.06, 0.006, FLOOR_M)
    rings = [(0.186, 0.152, 0.02, 0), (0.19, 0.156, 0.02, 0.057), (0.178, 0.144, 0.014, 0.057)]
    skin = loft([_even(oblong(*ring)) for ring in [*rings, (0.174, 0.14, 0.014, 0.007)]], capped=False)
    body.show(weave, skin, panel(0.178, 0.144).at(z=FLOOR_M))
    rim = oblong(0.184, 0.15, 0.017, 0.057)
    body.show("#a9743a", tube([*rim, rim[0], rim[1]], 0.0045, 6))
    for y in (-1, 1):
        body.grasp((0, 0.075 * y, 0.046), 0.006)


def _even(ring_m: np.ndarray, count: int = 32) -> np.ndarray:
    """The same ring, with its points evenly spaced, so that a picture is not stretched."""
    along_m = np.linalg.norm(ring_m - np.roll(ring_m, 1, axis=0), axis=1).cumsum()
    places_m = np.arange(count) * along_m[-1] / count
    return np.column_stack([np.interp(places_m, along_m, axis, period=along_m[-1]) for axis in ring_m.T])


@asset("scale", "电子秤", 2, "powered", aliases=("weighing_scale", "秤"), fixed=True)
def scale(body: Body) -> None:
    body.collide(box(0.24, 0.24, 0.046))
    body.show("#33383f", box(0.23, 0.23, 0.034, 0.006))
    body.show("#aeb6bf", box(0.24, 0.24, 0.01, 0.003).at(z=0.036))
    body.show(
        "#33383f", rod(0.008, (0.115, 0, 0.015), (0.15, 0, 0.015)), rod(0.008, (0.15, 0, 0), (0.15, 0, 0.08))
    )
    display = Picture("#33383f", 96, 40).rectangle("#b9e6a8", 0.06, 0.14, 0.94, 0.86)
    display.text("#16301a", "kg", 0.7, 0.46, 0.6)
    body.show("#33383f", box(0.13, 0.06, 0.02, 0.004).facing((-1, 0, 1)).at(0.16, 0, 0.075))
    body.show(display, panel(0.12, 0.05).at(z=0.0208).facing((-1, 0, 1)).at(0.16, 0, 0.075))
    body.site("place", (0, 0, 0.046))


@asset("conveyor belt", "传送带", 60, aliases=("belt",), fixed=True)
def conveyor(body: Body) -> None:
    length_m, width_m, top_m = 2.0, 0.4, 0.75
    body.collide(box(length_m, width_m, 0.01).at(z=top_m - 0.08))
    body.show("#aeb6bf", *box(length_m, 0.012, 0.078).at(0, width_m / 2 - 0.003, top_m - 0.08).paired())
    # The covers hide the ends of the belt, which jump back by a pitch.
    body.show("#e2b021", *box(0.16, width_m + 0.012, 0.086, 0.004).at(0.93, 0, top_m - 0.083).around(2))
    _legs(body, 0.85, 0.17, top_m - 0.06)
    body.show(_FRAME, *box(0.03, 0.32, 0.03).at(0.85, 0, 0.25).around(2))
    # Its inertia keeps it going between control steps. MuJoCo scales the solver's tolerance by the mean
    # inertia, so much more would loosen every contact in the scene.
    belt = body.moving("belt", "slide", X, 5, armature=45)
    moving_m = length_m - BELT_PITCH_M
    belt.collide(box(moving_m, width_m, 0.068).at(-BELT_PITCH_M / 2, 0, top_m - 0.068))
    stripes = Picture("#3f8f6b", 32, 4).rectangle("#347a5a", 0, 0, 0.12, 1)
    belt.show(
        stripes, panel(moving_m, width_m - 0.012).at(-BELT_PITCH_M / 2, 0, top_m).projected(BELT_PITCH_M)
    )


def _bin(name: str, english: str, chinese: str, colour: str, width_m: float) -> Asset:
    @asset(english, chinese, 3, name=name, fixed=True)
    def on_its_stand(body: Body) -> None:
        # A thick floor, which a falling thing cannot cross in one step.
        body.show(colour, crate(body, 0.21, width_m, 0.64, 0.005, 0.46, 0.42))
        body.show(_FRAME, box(0.19, width_m - 0.02, 0.02).at(z=0.402))
        for leg in box(0.02, 0.02, 0.41).at(0.08, width_m / 2 - 0.025).paired():
            body.show(_FRAME, *leg.around(2))

    return on_its_stand


plain_bin = _bin("bin", "bin", "收纳箱", "#3b78c4", 0.27)
red_bin = _bin("red_bin", "red bin", "红色料箱", "#cf3b32", 0.21)
black_bin = _bin("black_bin", "black bin", "黑色料箱", "#35373c", 0.21)


def _parcel(body: Body, cloth: Picture, cord: str) -> None:
    """A bundle, gathered and tied on top."""
    rings = [(0.12, 0.02, 0), (0.15, 0.028, 0.01), (0.15, 0.028, 0.025), (0.125, 0.03, 0.039)]
    rings += [(0.06, 0.025, 0.046), (0.022, 0.01, 0.053)]
    body.show(cloth, loft([oblong(side, side, radius, z) for side, radius, z in rings]).projected())
    tuft = lathe([(0.01, 0.05), (0.011, 0.06), (0.018, 0.082), (0.012, 0.08), (0, 0.07)], 16)
    pleats = tuft.warped(lambda x, y, z: (x, y, z + 0.2 * (z - 0.05) * np.cos(8 * np.arctan2(y, x))))
    body.show(cloth, pleats.projected(0.15))
    body.show(cord, torus(0.012, 0.0025, 10).at(z=0.057))
    strand = [(0.012, 0, 0.055), (0.03, 0, 0.047), (0.0625, 0, 0.04), (0.076, 0, 0.025), (0.076, 0, 0.01)]
    body.show(cord, *tube(strand, 0.0018, 5).around(4))
    address = Picture("#fafafa", 48, 40).line("#222", [(0.1, 0.15), (0.7, 0.15)], 0.08)
    address.line("#222", [(0.1, 0.32), (0.5, 0.32)], 0.08)
    for left in (0.1, 0.2, 0.26, 0.4, 0.5, 0.56, 0.62, 0.76, 0.84):
        address.rectangle("#222", left, 0.5, left + 0.04, 0.9)
    corners = [
        [(-0.057, -0.014, 0.0418), (-0.052, -0.052, 0.0408)],
        [(-0.016, -0.016, 0.0498), (-0.014, -0.057, 0.0418)],
    ]
    body.show(address, sheet(np.array(corners) + np.array([0, 0, 0.0012])))
    body.collide(box(0.136, 0.136, 0.04))
    body.collide(capsule(0.014, (0, 0, 0.03), (0, 0, 0.074)))
    top_grasps(body, 0.063, 0.028)
    body.site("place", (0, 0, 0.088))


@asset("black parcel", "黑色包裹", 0.04, "soft", "flammable", round=True)
def black_parcel(body: Body) -> None:
    _parcel(body, Picture("#232428", 32, 32).mottled("#3d3f46", 9, 9), "#d8c9a3")


@asset("fabric parcel", "布包裹", 0.04, "soft", "flammable", aliases=("parcel", "包裹", "快递"), round=True)
def fabric_parcel(body: Body) -> None:
    _parcel(body, Picture("#d9c49c", 32, 32).mottled("#bda172", 24, 24), "#7a4a22")
