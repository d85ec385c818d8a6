"""The interface of `mujoco.Renderer`, shared by both renderers. MuJoCo loads on first use: see `opengl`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np

from robotrial.core.errors import ConfigError, unknown_name

if TYPE_CHECKING:
    import mujoco

MAX_SIDE_PX = 8192
_Self = TypeVar("_Self", bound="BaseRenderer")


def metric_depth(nearness: np.ndarray, camera: mujoco.MjvGLCamera) -> np.ndarray:
    """Float32 metres, from a depth buffer that holds 1 at the near plane and 0 at the far one."""
    near_m, far_m = camera.frustum_near, camera.frustum_far
    span_m = nearness.astype(np.float64) * (far_m - near_m)
    return (far_m - span_m if camera.orthographic else far_m * near_m / (near_m + span_m)).astype(np.float32)


class BaseRenderer(ABC):
    _open = False  # Set by a subclass once it holds something to release.

    def __init__(self, model: mujoco.MjModel, height: int, width: int, max_geom: int) -> None:
        import mujoco

        if not (1 <= height <= MAX_SIDE_PX and 1 <= width <= MAX_SIDE_PX):
            raise ConfigError(f"height is {height} and width {width}. Each must be from 1 to {MAX_SIDE_PX}.")
        self._model, self._height, self._width = model, height, width
        self._scene = mujoco.MjvScene(model, maxgeom=max_geom)
        self._default_option = mujoco.MjvOption()
        self._output: Literal["colour", "depth", "segmentation"] = "colour"

    @property
    def model(self) -> mujoco.MjModel:
        return self._model

    @property
    def scene(self) -> mujoco.MjvScene:
        """What `render` draws. Its flags, lights and geoms may be edited after `update_scene`."""
        return self._scene

    @property
    def height(self) -> int:
        return self._height

    @property
    def width(self) -> int:
        return self._width

    def enable_depth_rendering(self) -> None:
        self._output = "depth"

    def disable_depth_rendering(self) -> None:
        if self._output == "depth":
            self._output = "colour"

    def enable_segmentation_rendering(self) -> None:
        self._output = "segmentation"

    def disable_segmentation_rendering(self) -> None:
        if self._output == "segmentation":
            self._output = "colour"

    def update_scene(
        self,
        data: mujoco.MjData,
        camera: int | str | mujoco.MjvCamera = -1,
        scene_option: mujoco.MjvOption | None = None,
    ) -> None:
        """Take poses from `data`, seen from a camera's name or id, an `MjvCamera`, or -1 for the default."""
        import mujoco

        if not isinstance(camera, mujoco.MjvCamera):
            camera = self._model_camera(camera)
        option = scene_option or self._default_option
        mujoco.mjv_updateScene(
            self._model, data, option, None, camera, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )

    def _model_camera(self, name_or_id: int | str) -> mujoco.MjvCamera:
        import mujoco

        model, camera = self._model, mujoco.MjvCamera()
        if isinstance(name_or_id, str):
            camera.fixedcamid = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_CAMERA, name_or_id)
            if camera.fixedcamid < 0:
                raise unknown_name("camera", name_or_id, (model.camera(i).name for i in range(model.ncam)))
        elif -1 <= name_or_id < model.ncam:
            camera.fixedcamid = name_or_id
        else:
            raise ConfigError(f"There is no camera {name_or_id}. Choose from -1 to {model.ncam - 1}.")
        if camera.fixedcamid < 0:
            mujoco.mjv_defaultFreeCamera(model, camera)
        else:
            camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        return camera

    def render(self, out: np.ndarray | None = None) -> np.ndarray:
        """Draw the scene, upright, into `out` or a new array.

        Colour is (H, W, 3) uint8 RGB. Depth is (H, W) float32 metres along the camera's axis, and the far
        plane where nothing is. Segmentation is (H, W, 2) int32 object id and type, and -1 where nothing is.
        """
        if not self._open:
            raise RuntimeError("render cannot be called after close.")
        if self._scene.camera[0].frustum_near <= 0:
            raise RuntimeError("There is no scene yet. Call update_scene before render.")
        if self._output == "colour":
            picture = self._draw_colour()
        elif self._output == "depth":
            picture = self._draw_depth()
        else:
            picture = self._objects_by_segment()[self._draw_segments()]
        if out is None:
            return picture
        if self._output == "segmentation" and out.shape == (self._height, self._width, 3):
            return picture  # mujoco.Renderer asks for this shape, as scratch space, and returns a new array.
        if out.shape != picture.shape:
            raise ConfigError(f"out has shape {out.shape}, but a {self._output} picture has {picture.shape}.")
        out[...] = picture
        return out

    def _objects_by_segment(self) -> np.ndarray:
        """(N + 1, 2) object id and type. The last row is the background's, which segment -1 selects."""
        geoms = self._scene.geoms[: self._scene.ngeom]
        objects = np.full((len(geoms) + 1, 2), -1, np.int32)
        for geom in geoms:
            if geom.segid >= 0:
                objects[geom.segid] = geom.objid, geom.objtype
        return objects

    def close(self) -> None:
        if self._open:
            self._open = False
            self._release()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def _draw_colour(self) -> np.ndarray: ...

    @abstractmethod
    def _draw_depth(self) -> np.ndarray: ...

    @abstractmethod
    def _draw_segments(self) -> np.ndarray:
        """(H, W) `segid` of the nearest geom, or -1."""

    @abstractmethod
    def _release(self) -> None: ...
