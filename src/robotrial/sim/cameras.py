"""Pictures of a scene, with what consequences add to it."""

from collections.abc import Callable
from functools import cached_property

import mujoco
import numpy as np

from robotrial.core.env import RendererName
from robotrial.render import make_renderer
from robotrial.render.base import BaseRenderer


class Cameras:
    """One renderer for all of a model's cameras. It is made for the first picture, which may never come.

    Sizes are (H, W). A picture shows what one of `true_size` would, so it is that picture stretched.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        size: tuple[int, int],
        renderer: RendererName = "cpu",
        true_size: tuple[int, int] | None = None,
    ) -> None:
        self._model, self._size, self._renderer_name = model, size, renderer
        height, width = true_size or size
        self._aspect = None if height * size[1] == width * size[0] else width / height

    @cached_property
    def renderer(self) -> BaseRenderer:
        return make_renderer(self._renderer_name, self._model, *self._size)

    def aim(
        self, data: mujoco.MjData, camera: str | mujoco.MjvCamera, draw: Callable[[mujoco.MjvScene], None]
    ) -> None:
        self.renderer.update_scene(data, camera)
        if self._aspect:
            for eye in self.renderer.scene.camera:
                eye.frustum_width = self._aspect * (eye.frustum_top - eye.frustum_bottom) / 2
        draw(self.renderer.scene)

    def colour(self) -> np.ndarray:
        return self.renderer.render()

    def depth_m(self) -> np.ndarray:
        self.renderer.enable_depth_rendering()
        depth_m = self.renderer.render()
        self.renderer.disable_depth_rendering()
        return depth_m

    def geoms(self) -> np.ndarray:
        """(H, W) the model's geom at each pixel, or -1."""
        self.renderer.enable_segmentation_rendering()
        segments = self.renderer.render()
        self.renderer.disable_segmentation_rendering()
        # Given the enum itself, NumPy would compare Python objects, pixel by pixel.
        return np.where(segments[..., 1] == int(mujoco.mjtObj.mjOBJ_GEOM), segments[..., 0], -1)

    def points_m(self, depth_m: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(..., 3) where in the world those pixels of the present view lie."""
        left, right = self.renderer.scene.camera
        height, width = self._size
        half_high = (left.frustum_top - left.frustum_bottom) / 2 / left.frustum_near
        across = ((2 * columns + 1) / width - 1) * half_high * (self._aspect or width / height)
        upward = (1 - (2 * rows + 1) / height) * half_high
        rays = (
            left.forward + across[..., None] * np.cross(left.forward, left.up) + upward[..., None] * left.up
        )
        return (left.pos + right.pos) / 2 + depth_m[rows, columns, None] * rays
