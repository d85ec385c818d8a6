"""A picture of an imported asset: its look, its sites, what collides, and its inertia."""

from collections.abc import Mapping
from itertools import product

import mujoco
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from robotrial.render import make_renderer
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.sheet import framing, outline_m, studio
from robotrial.sim.importing.model import Inertia, Primitive, bounds_of
from robotrial.sim.mjcf import COLLISION_GROUP, VISUAL_GROUP

PANEL_PIXELS = 480
_AZIMUTH_DEG, _ELEVATION_DEG = -35, 28
_INK, _SITE, _GRASP, _MASS = "#22262c", "#0b57d0", "#08803a", "#d0260b"
_CIRCLE = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.linspace(0, 2 * np.pi, 33)])


def draw_preview(asset: Asset, sites: Mapping[str, Primitive], inertia: Inertia) -> Image.Image:
    model, data = studio(asset)
    points_m = outline_m(model, data)
    wrists_m = [
        site.pose.pos_m - 0.045 * site.pose.rot[:, 2] for name, site in sites.items() if "grasp_" in name
    ]
    camera = framing(np.vstack([points_m, *wrists_m]), _AZIMUTH_DEG, _ELEVATION_DEG)
    camera.distance *= 1.2
    solids = np.flatnonzero(model.geom_group == COLLISION_GROUP)
    for index, geom in enumerate(solids):
        model.geom_rgba[geom] = np.divide([*ImageColor.getrgb(f"hsv({index * 137 % 360},55%,95%)"), 255], 255)
    pictures, option = [], mujoco.MjvOption()
    with make_renderer("cpu", model, PANEL_PIXELS, PANEL_PIXELS) as renderer:
        for group in (VISUAL_GROUP, COLLISION_GROUP):
            option.geomgroup[:] = np.arange(len(option.geomgroup)) == group
            renderer.update_scene(data, camera, option)
            pictures.append(Image.fromarray(renderer.render()))
        eye = mujoco.mjv_averageCamera(*renderer.scene.camera)
    faded = Image.blend(pictures[0], Image.new("RGB", pictures[0].size, "white"), 0.55)
    size = " x ".join(f"{1000 * side_m:.0f}" for side_m in np.ptp(bounds_of(points_m), axis=0))
    panels = [
        _Panel(pictures[0], eye, f"Look: {size} mm"),
        _Panel(pictures[1], eye, f"Collision: {len(solids)} convex pieces"),
        marked := _Panel(faded, eye, "Sites"),
        gripped := _Panel(faded, eye, "Grasps"),
        weighed := _Panel(faded, eye, f"Inertia: {inertia.mass_kg:.3g} kg, as an even box"),
    ]
    for name, site in sites.items():
        (gripped.grasp if name.startswith("grasp_") else marked.site)(name, site)
    weighed.inertia(inertia)
    return Image.fromarray(np.hstack([np.asarray(panel.image) for panel in panels]))


class _Panel:
    """Lines and words over a picture, at points of the asset."""

    def __init__(self, picture: Image.Image, eye: mujoco.MjvGLCamera, title: str) -> None:
        self.image, self._eye = picture.copy(), eye
        self._pen, self._font = ImageDraw.Draw(self.image), ImageFont.load_default(16)
        self._rows_taken: set[int] = {0, 1}
        self._pen.text((12, 10), title, _INK, ImageFont.load_default(19))

    def site(self, name: str, site: Primitive) -> None:
        (pos_m, rot), (x, y, z) = site.pose, site.size_m
        if site.kind == "box":
            self._box(pos_m, rot * site.size_m, _SITE)
        elif site.kind == "cylinder":
            for end in (-y, y):
                self._line(pos_m + (x * _CIRCLE + (0, 0, end)) @ rot.T, _SITE)
        elif x > 0.01:
            for shift in range(3):
                self._line(pos_m + np.roll(_CIRCLE, shift, axis=1) * (x, y or x, z or x) @ rot.T, _SITE)
        else:
            self._line(pos_m + np.outer((0, 0.015), rot[:, 2]), _SITE)
        self._label(pos_m, name, _SITE)

    def grasp(self, name: str, site: Primitive) -> None:
        """As a hand: two fingers, a palm and a wrist."""
        half_m = site.size_m[0] + 0.003
        fork = [
            (-half_m, 0),
            (-half_m, -0.03),
            (0, -0.03),
            (0, -0.045),
            (0, -0.03),
            (half_m, -0.03),
            (half_m, 0),
        ]
        self._line(site.pose.pos_m + np.array(fork) @ site.pose.rot[:, 1:].T, _GRASP)
        self._label(site.pose.pos_m - 0.045 * site.pose.rot[:, 2], name, _GRASP)

    def inertia(self, inertia: Inertia) -> None:
        moments_m2, axes = np.linalg.eigh(inertia.tensor_m2)
        self._box(inertia.centre_m, axes * np.sqrt(1.5 * (moments_m2.sum() - 2 * moments_m2).clip(0)), _MASS)
        self._label(inertia.centre_m, "centre of mass", _MASS)

    def _box(self, centre_m: np.ndarray, half_axes_m: np.ndarray, colour: str) -> None:
        for first, second, shift in product((-1, 1), (-1, 1), range(3)):
            edge = np.roll([(first, second, -1), (first, second, 1)], shift, axis=1)
            self._line(centre_m + edge @ half_axes_m.T, colour)

    def _line(self, points_m: np.ndarray, colour: str) -> None:
        self._pen.line(self._pixels(points_m).ravel().tolist(), colour, 2)

    def _label(self, point_m: np.ndarray, words: str, colour: str) -> None:
        """In the nearest free row of the right margin."""
        x, y = self._pixels(point_m[None])[0]
        row = min(
            range(PANEL_PIXELS // 20), key=lambda row: (row in self._rows_taken, abs(20 * row + 10 - y))
        )
        self._rows_taken.add(row)
        left = PANEL_PIXELS - 8 - self._font.getlength(words)
        self._pen.ellipse((x - 4, y - 4, x + 4, y + 4), colour)
        self._pen.line((x, y, left - 4, 20 * row + 10), colour)
        self._pen.text((left, 20 * row + 10), words, colour, self._font, "lm")

    def _pixels(self, points_m: np.ndarray) -> np.ndarray:
        eye = self._eye
        seen_m = (points_m - eye.pos) @ np.column_stack([np.cross(eye.forward, eye.up), -eye.up, eye.forward])
        depths_m = seen_m[:, 2:].clip(1e-3)
        return PANEL_PIXELS / 2 * (1 + seen_m[:, :2] / depths_m * eye.frustum_near / eye.frustum_top)
