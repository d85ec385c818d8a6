"""Pictures of a scene, with what consequences add to it."""

from collections.abc import Callable
from functools import cached_property

import mujoco
import numpy as np

from robotrial.core.env import RendererName
from robotrial.render import make_renderer
from robotrial.render.base import BaseRenderer


class Cameras:
    """One renderer for all of a model's cameras. It is made for the first picture, which may never come."""

    def __init__(self, model: mujoco.MjModel, size: tuple[int, int], renderer: RendererName = "cpu") -> None:
        self._model, self._size, self._renderer_name = model, size, renderer

    @cached_property
    def renderer(self) -> BaseRenderer:
        return make_renderer(self._renderer_name, self._model, *self._size)

    def aim(
        self, data: mujoco.MjData, camera: str | mujoco.MjvCamera, draw: Callable[[mujoco.MjvScene], None]
    ) -> None:
        self.renderer.update_scene(data, camera)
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
        return np.where(segments[..., 1] == mujoco.mjtObj.mjOBJ_GEOM, segments[..., 0], -1)
