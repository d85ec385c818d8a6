"""Two renderers with the interface of `mujoco.Renderer`: ours on the CPU, and MuJoCo's own on OpenGL.

Importing this package loads neither MuJoCo nor numba.
"""

from __future__ import annotations

from importlib.metadata import version
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import mujoco

    from robotrial.core.env import RendererName
    from robotrial.render.base import BaseRenderer

# Raise this whenever the CPU renderer's bytes change, so that a run is never resumed with other pictures.
_CPU_PICTURES_VERSION = 2


def make_renderer(name: RendererName, model: mujoco.MjModel, height: int, width: int) -> BaseRenderer:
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
