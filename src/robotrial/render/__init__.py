"""Two renderers with the interface of `mujoco.Renderer`: ours on the CPU, and MuJoCo's own on OpenGL.

Importing this package loads neither MuJoCo nor numba.
"""

from __future__ import annotations

from importlib.metadata import version
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import mujoco
    import numpy as np

    from robotrial.core.env import RendererName

# Raise this whenever the CPU renderer's bytes change, so that a run is never resumed with other pictures.
_CPU_PICTURES_VERSION = 1


class SceneRenderer(Protocol):
    """What a benchmark needs of either renderer."""

    def update_scene(
        self,
        data: mujoco.MjData,
        camera: int | str | mujoco.MjvCamera = -1,
        scene_option: mujoco.MjvOption | None = None,
    ) -> None: ...

    def render(self, out: np.ndarray | None = None) -> np.ndarray:
        """An upright (H, W, 3) uint8 RGB picture of the scene."""

    def close(self) -> None: ...


def make_renderer(name: RendererName, model: mujoco.MjModel, height: int, width: int) -> SceneRenderer:
    if name == "gl":
        from robotrial.render.opengl import OpenGLRenderer

        return OpenGLRenderer(model, height, width)
    from robotrial.render.renderer import Renderer

    return Renderer(model, height, width)


def renderer_version(name: RendererName) -> str:
    """What decides the pictures, for a run's record."""
    if name == "gl":
        from robotrial.render.opengl import select_backend

        return f"gl {select_backend()}, MuJoCo {version('mujoco')}"
    return f"cpu {_CPU_PICTURES_VERSION}"
