"""Where a camera, its mirror image or a light looks from.

Clip coordinates are (x, y, z, w). x / w and y / w are pixels from the bottom left corner. z / w is nearness:
1 at the near plane and 0 at the far one, as in MuJoCo's reversed depth buffer.
"""

import math
from typing import Any, NamedTuple

import mujoco
import numpy as np


class View(NamedTuple):
    to_clip: np.ndarray  # (4, 4) from world points.
    depth: np.ndarray  # (4,) giving a world point's metres along the line of sight.
    eye_m: np.ndarray  # (3,)
    floor: np.ndarray  # (4,) negative for world points that a mirror hides.
    orthographic: bool
    winding: int  # -1 in a mirror.


_NO_FLOOR = np.array([0.0, 0.0, 0.0, 1.0])


def _unit(x: float, y: float, z: float) -> tuple[float, float, float]:
    length = math.hypot(x, y, z) or 1.0
    return x / length, y / length, z / length


def _cross(a: Any, b: Any) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _view(
    eye_m: Any, forward: Any, up: Any, frustum: Any, orthographic: bool, width: int, height: int
) -> View:
    left, right, bottom, top, near, far = frustum
    forward = _unit(*forward)
    side = _unit(*_cross(forward, up))
    axes = side, _cross(side, forward), forward
    to_eye = np.array(
        [*([*a, -(a[0] * eye_m[0] + a[1] * eye_m[1] + a[2] * eye_m[2])] for a in axes), [0, 0, 0, 1]]
    )
    x, y, z = width / (right - left), height / (top - bottom), 1 / (far - near)
    if orthographic:
        lens = [[x, 0, 0, -left * x], [0, y, 0, -bottom * y], [0, 0, -z, far * z], [0, 0, 0, 1]]
    else:
        lens = [
            [near * x, 0, -left * x, 0],
            [0, near * y, -bottom * y, 0],
            [0, 0, -near * z, near * far * z],
            [0, 0, 1, 0],
        ]
    return View(np.dot(lens, to_eye), to_eye[2], np.array(eye_m), _NO_FLOOR, orthographic, 1)


def camera_view(camera: mujoco.MjvGLCamera, width: int, height: int) -> View:
    bottom, top, centre = camera.frustum_bottom, camera.frustum_top, camera.frustum_center
    half_width = camera.frustum_width or width / height * (top - bottom) / 2
    frustum = centre - half_width, centre + half_width, bottom, top, camera.frustum_near, camera.frustum_far
    pose = camera.pos.tolist(), camera.forward.tolist(), camera.up.tolist()
    return _view(*pose, frustum, bool(camera.orthographic), width, height)


def light_view(light: np.void, model: mujoco.MjModel, camera: mujoco.MjvGLCamera, size: int) -> View:
    """The view of a shadow map with `size` texels a side."""
    forward, near = light["dir"].tolist(), camera.frustum_near
    up = _cross(forward, (-1, 0, 0))
    if math.hypot(*up) <= 0.1:
        up = _cross(forward, (0, 1, 0))
    if light["directional"]:
        half = model.stat.extent * model.vis.map.shadowclip
    else:
        half = near * math.tan(math.radians(min(float(light["cutoff"]) * model.vis.map.shadowscale, 80)))
    frustum = -half, half, -half, half, near, camera.frustum_far
    return _view(light["pos"].tolist(), forward, up, frustum, bool(light["directional"]), size, size)


def mirrored(view: View, point_m: np.ndarray, normal: np.ndarray) -> View:
    floor = np.append(normal, -normal @ point_m)
    reflect = np.eye(4)
    reflect[:3] -= 2 * normal[:, None] * floor
    eye_m = reflect[:3, :3] @ view.eye_m + reflect[:3, 3]
    return View(view.to_clip @ reflect, view.depth @ reflect, eye_m, floor, view.orthographic, -1)
