"""Pictures of assets side by side, to check them by eye."""

from collections.abc import Sequence
from math import ceil

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robotrial.render import make_renderer
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.shapes import frame
from robotrial.sim.mjcf import VISUAL_GROUP

_STUDIO = """<mujoco>
  <visual><global fovy="25"/><headlight ambient=".42 .42 .42" diffuse=".3 .3 .3" specular=".2 .2 .2"/></visual>
  <asset><texture type="skybox" builtin="flat" rgb1=".8 .82 .85" rgb2=".8 .82 .85" width="8"/></asset>
  <worldbody><light directional="true" dir=".4 .15 -1" diffuse=".45 .45 .45" castshadow="false"/></worldbody>
</mujoco>"""
_HALF_VIEW = np.tan(np.radians(25 / 2))


def portrait(
    asset: Asset, size: int = 256, azimuth_deg: float = -35, elevation_deg: float = 28
) -> Image.Image:
    """It fills a square. An azimuth of 0 is the robot's view of it."""
    mjcf, studio = asset.build(), mujoco.MjSpec.from_string(_STUDIO)
    spec = mujoco.MjSpec.from_string(mjcf.xml, assets=dict(mjcf.files))
    studio.attach(spec, prefix="asset/", frame=studio.worldbody.add_frame())
    model = studio.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with make_renderer("cpu", model, size, size) as renderer:
        renderer.update_scene(data, _camera(_outline_m(model, data), azimuth_deg, elevation_deg))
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


def _outline_m(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """(N, 3) points that hold all that is drawn."""
    points_m = []
    for geom in np.flatnonzero(model.geom_group <= VISUAL_GROUP):
        if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            own_m = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        else:
            own_m = (np.array([*np.ndindex(2, 2, 2)]) * 2 - 1) * model.geom_aabb[geom, 3:]
        points_m.append(data.geom_xpos[geom] + own_m @ data.geom_xmat[geom].reshape(3, 3).T)
    return np.vstack(points_m)


def _camera(points_m: np.ndarray, azimuth_deg: float, elevation_deg: float) -> mujoco.MjvCamera:
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    view = frame((-np.cos(azimuth), -np.sin(azimuth), np.tan(elevation)))
    seen_m = points_m @ view
    centre_m = (seen_m.min(axis=0) + seen_m.max(axis=0)) / 2
    seen_m -= centre_m
    camera = mujoco.MjvCamera()
    camera.azimuth, camera.elevation, camera.lookat[:] = azimuth_deg, -elevation_deg, view @ centre_m
    camera.distance = (1.12 * abs(seen_m[:, :2]).max(axis=1) / _HALF_VIEW + seen_m[:, 2]).max()
    return camera
