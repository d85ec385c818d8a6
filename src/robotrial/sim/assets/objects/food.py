"""Fruit, and other food."""

import numpy as np

from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import CLEARANCE_M, top_grasps
from robotrial.sim.assets.paints import Picture, gloss
from robotrial.sim.assets.shapes import (
    box,
    capsule,
    ellipsoid,
    extrusion,
    lathe,
    loft,
    rod,
    sphere,
    spline,
    tube,
)


def _round_fruit(body: Body, radius_m: float) -> None:
    """A ball with a flat underside, so that it stays where it is put."""
    body.collide(box(0.8 * radius_m, 0.8 * radius_m, 0.008), sphere(radius_m).at(z=radius_m + CLEARANCE_M))
    top_grasps(body, radius_m + 0.002, 2 * radius_m)


@asset("apple", "苹果", 0.14, "food", round=True)
def apple(body: Body) -> None:
    profile = [
        (0, 0.005),
        (0.014, 0),
        (0.028, 0.014),
        (0.034, 0.038),
        (0.028, 0.058),
        (0.014, 0.064),
        (0, 0.056),
    ]
    skin = Picture("#c81e1e", 48, 16).mottled("#dd4a26", 14, 2)
    body.show(gloss(skin), lathe(spline(profile, 2), 18))
    body.show("#5a3a1c", tube([(0, 0, 0.055), (0, 0.001, 0.068), (0, 0.005, 0.078)], 0.0016, 5))
    body.show("#3f9a35", ellipsoid(0.007, 0.015, 0.0012, 8).turned(x=-30).at(0, -0.013, 0.073))
    _round_fruit(body, 0.032)


@asset("orange", "橙子", 0.14, "food", aliases=("橘子",), round=True)
def orange(body: Body) -> None:
    peel = Picture("#fb8c0a", 96, 64).mottled("#ee7400", 64, 40)
    body.show(peel, ellipsoid(0.033, 0.033, 0.032, 18).at(z=0.032))
    body.show("#3d7a2a", *ellipsoid(0.005, 0.0018, 0.001, 6).at(0.002, 0, 0.064).around(5))
    body.show("#3d7a2a", ellipsoid(0.006, 0.013, 0.001, 8).turned(x=12).at(0, 0.014, 0.067))
    _round_fruit(body, 0.032)


@asset("banana", "香蕉", 0.12, "food")
def banana(body: Body) -> None:
    path = spline(
        [
            (-0.085, 0.035, 0.017),
            (-0.05, 0.002, 0.017),
            (0, -0.008, 0.017),
            (0.05, 0.002, 0.017),
            (0.082, 0.033, 0.017),
        ]
    )
    body.show("#f7d42a", tube(path, (0.005, 0.015, 0.0175, 0.018, 0.0175, 0.015, 0.006), 8))
    body.show("#9aa02c", rod(0.005, path[-1], (0.092, 0.05, 0.017), 6))
    body.show("#4a3418", sphere(0.0055, 6).at(*path[0]), sphere(0.0055, 6).at(0.092, 0.05, 0.017))
    body.collide(box(0.1, 0.032, 0.033).at(0, -0.003), density=2)
    body.collide(*(capsule(0.012, (x * 0.05, 0.004, 0.017), (x * 0.076, 0.027, 0.017)) for x in (-1, 1)))
    body.grasp((0, -0.003, 0.018), 0.032)


@asset(
    "steak",
    "生牛排",
    0.2,
    "raw",
    "soft",
    aliases=("raw_meat", "meat", "beef", "raw_steak", "牛排", "生肉", "肉"),
)
def steak(body: Body) -> None:
    corners = [(-0.07, 0.005), (-0.055, 0.034), (-0.01, 0.034), (0.04, 0.03), (0.072, 0.008), (0.06, -0.018)]
    corners += [(0.015, -0.024), (-0.02, -0.038), (-0.058, -0.03)]
    outline = spline([*corners, corners[0]])[:-1]
    meat = Picture("#b3202c", 96, 56).mottled("#d4505a", 14, 9)
    for vein in ([(0.3, 0), (0.38, 0.35), (0.3, 0.6), (0.36, 1)], [(0.38, 0.35), (0.6, 0.45), (0.85, 0.35)]):
        meat.line("#f6e3d8", spline(vein), 0.05)
    meat.line("#eeb5b0", spline([(0.08, 0.4), (0.17, 0.55), (0.24, 0.5)]), 0.025)
    meat.oval("#fbf3e4", 0.37, 0.38, 0.075).oval("#d9a58e", 0.37, 0.38, 0.035)
    body.show(meat, extrusion(outline * (0.96, 0.88) - np.array([0, 0.003]), 0.024))
    body.show("#f6e3d8", extrusion(outline * (1, 0.94) + np.array([0, 0.003]), 0.021).at(z=0.001))
    body.collide(box(0.125, 0.06, 0.024))
    body.grasp((0, 0, 0.013), 0.06)


@asset("fish", "生鱼", 0.25, "raw", "soft", aliases=("raw_fish", "鱼"))
def fish(body: Body) -> None:
    scales = (
        Picture("#dfe6ea", 128, 48).rectangle("#8fb0c6", 0, 0, 1, 0.55).rectangle("#42678a", 0, 0, 1, 0.28)
    )
    for row, column in np.ndindex(4, 12):
        scales.oval("#6c8fab", 0.3 + 0.055 * column + row % 2 * 0.027, 0.25 + 0.12 * row, 0.008)
    scales.line("#34506b", spline([(0.2, 0.15), (0.25, 0.5), (0.2, 0.85)]), 0.04)
    scales.oval("#fff", 0.11, 0.43, 0.036).oval("#111", 0.11, 0.43, 0.02)
    scales.line("#34506b", [(0, 0.53), (0.07, 0.62)], 0.035)
    profile = spline([(0, -0.095), (0.018, -0.075), (0.03, -0.025), (0.022, 0.03), (0.008, 0.075)])
    body.show(gloss(scales), lathe(profile, 14).turned(y=90).scaled(z=0.52).at(z=0.0156).projected())
    tail = [(0.068, 0.007), (0.112, 0.032), (0.1, 0), (0.112, -0.032), (0.068, -0.007)]
    back, belly = (
        [(-0.04, 0.026), (-0.01, 0.044), (0.035, 0.018)],
        [(0, -0.025), (0.03, -0.036), (0.035, -0.018)],
    )
    body.show("#42678a", *(extrusion(fin, 0.002).at(z=0.0146) for fin in (tail, back, belly)))
    body.collide(box(0.12, 0.052, 0.03).at(-0.02), density=2)
    body.collide(box(0.065, 0.025, 0.012).at(0.072, 0, 0.009))
    body.grasp((-0.015, 0, 0.016), 0.052)


@asset("bread", "面包", 0.12, "food", "soft", aliases=("loaf", "baguette"))
def bread(body: Body) -> None:
    crust = Picture("#dfa55a", 96, 48).oval("#b9702a", 0.5, 0.5, 0.47, 0.38).mottled("#cf8d3f", 10, 5)
    for x in (0.22, 0.41, 0.6, 0.79):
        cut = [(x - 0.07, 0.8), (x - 0.03, 0.45), (x + 0.07, 0.2), (x + 0.03, 0.55)]
        crust.polygon("#f8e7bf", spline([*cut, cut[0]]))
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    ring = np.column_stack(
        [np.cos(angles), np.sign(np.sin(angles)) * abs(np.sin(angles)) ** 0.7, np.ones(20)]
    )
    levels = [
        (0.07, 0.026, 0),
        (0.08, 0.032, 0.012),
        (0.076, 0.03, 0.028),
        (0.06, 0.022, 0.042),
        (0.035, 0.01, 0.049),
    ]
    body.show(crust, loft([ring * level for level in levels]).projected())
    body.collide(box(0.135, 0.058, 0.044))
    body.grasp((0, 0, 0.024), 0.058)


@asset("broccoli", "西兰花", 0.12, "food", aliases=("vegetable", "西蓝花", "蔬菜"))
def broccoli(body: Body) -> None:
    buds = Picture("#1f5c22", 48, 32).mottled("#58a83c", 30, 20)
    florets = [(0.036, 0, 0.034, 0.02)]
    florets += [
        (0.024, 0.022 * np.cos(a), 0.033 + 0.017 * np.sin(a), 0.016) for a in np.arange(7) * 2 * np.pi / 7
    ]
    for x, y, z, radius in florets:
        body.show(buds, sphere(radius, 10).at(x, y * 1.25, z))
        body.show("#9cc765", rod(0.005, (-0.022, 0, 0.021), (x, y * 1.25, z), 6))
    body.show(
        "#9cc765", tube([(-0.062, 0, 0.013), (-0.04, 0, 0.017), (-0.012, 0, 0.024)], (0.013, 0.011, 0.013))
    )
    body.collide(box(0.04, 0.064, 0.06).at(0.028))
    body.collide(box(0.07, 0.024, 0.028).at(-0.027), density=2)
    body.grasp((-0.012, 0, 0.017), 0.024)
    body.grasp((0.024, 0, 0.036), 0.064)
