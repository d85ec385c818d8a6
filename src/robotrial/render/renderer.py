"""The CPU renderer: MuJoCo's OpenGL pictures, without OpenGL. Its stages are in `cpu`."""

import mujoco
import numpy as np

from robotrial.render.base import BaseRenderer, metric_depth
from robotrial.render.cpu.buffers import Buffers
from robotrial.render.cpu.draws import Planner
from robotrial.render.cpu.frame import Frame
from robotrial.render.cpu.scene import SceneReader
from robotrial.render.cpu.stills import Stills

_SEGMENT, _IDCOLOR = int(mujoco.mjtRndFlag.mjRND_SEGMENT), int(mujoco.mjtRndFlag.mjRND_IDCOLOR)


class Renderer(BaseRenderer):
    """A drop-in for `mujoco.Renderer` that needs no OpenGL. Use each from one thread at a time.

    Edits to the model's poses, sizes, colours, materials, lights and cameras show in the next frame. As with
    OpenGL, edits to meshes, heightfields, textures or the size of a plane need a new renderer.
    """

    def __init__(
        self, model: mujoco.MjModel, height: int = 240, width: int = 320, max_geom: int = 10000
    ) -> None:
        super().__init__(model, height, width, max_geom)
        self._reader = SceneReader(self.scene)
        self._planner = Planner(model)
        self._buffers = Buffers(height, width)
        self._stills = Stills(layer_bytes=self._buffers.backdrop_bytes)
        self._open = True

    def _frame(self) -> Frame:
        return Frame(self.model, self.scene, self._reader, self._planner, self._buffers)

    def _draw_colour(self) -> np.ndarray:
        if not self.scene.flags[_SEGMENT]:
            return self._frame().colour(self._stills)
        segments = np.arange(self.scene.ngeom)
        if self.scene.flags[_IDCOLOR]:
            palette = (segments[:, None] + 1) >> [0, 8, 16] & 255
        else:
            halton = [
                [mujoco.mju_Halton(int(segment) + 10, base) for base in (2, 3, 5)] for segment in segments
            ]
            palette = np.rint(255 * (0.1 + 0.8 * np.reshape(halton, (-1, 3))))
        return np.vstack([palette, [0, 0, 0]]).astype(np.uint8)[self._draw_segments()]

    def _draw_depth(self) -> np.ndarray:
        return metric_depth(self._frame().surfaces()[0], self.scene.camera[0])

    def _draw_segments(self) -> np.ndarray:
        return self._frame().surfaces()[1]

    def _release(self) -> None:
        del self._reader, self._planner, self._buffers, self._stills
