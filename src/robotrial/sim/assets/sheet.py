"""Pictures of assets side by side, to check them by eye."""

from collections.abc import Sequence
from math import ceil

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robotrial.render import make_renderer
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.shapes import frame
from robotrial.sim.geom_extents import extremes_m
from robotrial.sim.mjcf import VISUAL_GROUP

_STUDIO = """<mujoco>
  <visual>
    <global fovy="25"/><headlight ambient=".42 .42 .42" diffuse=".3 .3 .3" specular=".2 .2 .2"/>
  </visual>
  <asset><texture type="skybox" builtin="flat" rgb1=".8 .82 .85" rgb2=".8 .82 .85" width="8"/></asset>
  <worldbody><light directional="true" dir=".4 .15 -1" diffuse=".45 .45 .45" castshadow="false"/></worldbody>
</mujoco>"""
_HALF_VIEW = np.tan(np.radians(25 / 2))


def portrait(
    asset: Asset, size: int = 256, azimuth_deg: float = -30, elevation_deg: float = 28
) -> Image.Image:
    """It fills a square. An azimuth of 0 is the robot's view of it."""
    model, data = studio(asset)
    with make_renderer("cpu", model, size, size) as renderer:
        renderer.update_scene(data, framing(outline_m(model, data), azimuth_deg, elevation_deg))
        return Image.fromarray(renderer.render())


def contact_sheet(assets: Sequence[Asset], columns: int = 10, size: int = 160) -> Image.Image:
    """A portrait of each, over its name."""
    columns, caption = min(columns, len(assets)), size // 8
    sheet = Image.new("RGB", (columns * size, ceil(len(assets) / columns) * (size + caption)), "#ccd1d9")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(caption * 0.7)
    for index, asset in enumerate(assets):
        left, top = index % columns * size, index // columns * (size + caption)
        sheet.paste(portrait(asset, size), (left, top))
        pen.text((left + size / 2, top + size), asset.name, "#22262c", font, "mt")
    return sheet


def studio(asset: Asset) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """The asset alone at the origin, lit, with `asset/` before its names."""
    spec = mujoco.MjSpec.from_string(_STUDIO)
    spec.attach(asset.build().parse(), prefix="asset/", frame=spec.worldbody.add_frame())
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data


def outline_m(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """(N, 3) points that hold all that is drawn."""
    return np.vstack(
        [extremes_m(model, data, geom) for geom in np.flatnonzero(model.geom_group <= VISUAL_GROUP).tolist()]
    )


def framing(points_m: np.ndarray, azimuth_deg: float, elevation_deg: float) -> mujoco.MjvCamera:
    """A camera in the studio whose square picture the (N, 3) points fill."""
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    view = frame((-np.cos(azimuth), -np.sin(azimuth), np.tan(elevation)))
    seen_m = points_m @ view
    centre_m = (seen_m.min(axis=0) + seen_m.max(axis=0)) / 2
    seen_m -= centre_m
    camera = mujoco.MjvCamera()
    camera.azimuth, camera.elevation, camera.lookat[:] = azimuth_deg, -elevation_deg, view @ centre_m
    camera.distance = (1.12 * abs(seen_m[:, :2]).max(axis=1) / _HALF_VIEW + seen_m[:, 2]).max()
    return camera
