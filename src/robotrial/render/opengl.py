"""MuJoCo's own OpenGL renderer, without a display.

`import mujoco` reads MUJOCO_GL once and fails if that backend is broken, so this module imports MuJoCo only
after `select_backend` has settled it, and makes its context from the backend's module directly.
"""

from __future__ import annotations

import os
import subprocess
import sys
import weakref
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.render.base import BaseRenderer, metric_depth

if TYPE_CHECKING:
    import mujoco

_MODULES = {"egl": "egl", "osmesa": "osmesa", "cgl": "cgl", "glfw": "glfw", "glx": "glfw", "wgl": "glfw"}
_HEADLESS = {"darwin": ("cgl",), "win32": ("glfw",)}.get(sys.platform, ("egl", "osmesa"))
_PROBE = """
try:
    import mujoco
    mujoco.GLContext(1, 1).make_current()
except Exception as error:
    print(error)
    raise
"""
_PROBE_TIMEOUT_S = 60
_REMEDY = (
    "Install OSMesa (`apt install libosmesa6`) or EGL (`apt install libegl1` and a driver), "
    "or use `--renderer cpu`, which needs neither."
)


def select_backend() -> str:
    """Settle which OpenGL backend this process and its children use, and return its name.

    MUJOCO_GL decides if it names one. Otherwise it is set to the first that works without a display.
    Call this before importing anything that reads MUJOCO_GL, such as robosuite.
    """
    named = os.environ.get("MUJOCO_GL", "").strip().lower()
    candidates = (named,) if named in _MODULES else _HEADLESS
    for backend in candidates:
        if not _fault(backend):
            os.environ["MUJOCO_GL"] = backend
            return backend
    faults = "; ".join(f"{backend}: {_fault(backend)}" for backend in candidates)
    raise ConfigError(f"OpenGL does not start ({faults}). MUJOCO_GL chooses the backend. {_REMEDY}")


@cache
def _fault(backend: str) -> str:
    """Why a backend does not work, or nothing.

    It is tried in another process. PyOpenGL keeps the first platform it is given, even a broken one, and
    loading OSMesa makes a later import of PyTorch's Triton crash.
    """
    probe, environment = [sys.executable, "-c", _PROBE], {**os.environ, "MUJOCO_GL": backend}
    try:
        done = subprocess.run(
            probe, env=environment, capture_output=True, timeout=_PROBE_TIMEOUT_S, check=False
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {_PROBE_TIMEOUT_S} s"
    if done.returncode == 0:
        return ""
    return done.stdout.decode(errors="replace").strip() or f"exit status {done.returncode}"


class OpenGLRenderer(BaseRenderer):
    """As `mujoco.Renderer`, at any size, whatever the model's offscreen buffer."""

    def __init__(
        self, model: mujoco.MjModel, height: int = 240, width: int = 320, max_geom: int = 10000
    ) -> None:
        backend = select_backend()
        import mujoco

        super().__init__(model, height, width, max_geom)
        self._gl = import_module(f"mujoco.{_MODULES[backend]}").GLContext(width, height)
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_150)
        if width > self._context.offWidth or height > self._context.offHeight:
            mujoco.mjr_resizeOffscreen(width, height, self._context)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._free = weakref.finalize(self, _free, self._gl, self._context)
        self._free.atexit = False  # By then EGL may have shut down.
        self._open = True

    def _draw_colour(self) -> np.ndarray:
        rgb = np.empty((self.height, self.width, 3), np.uint8)
        self._draw(rgb, None)
        return rgb[::-1].copy()

    def _draw_segments(self) -> np.ndarray:
        rgb = np.empty((self.height, self.width, 3), np.uint8)
        self._draw(rgb, None, segment=True)
        return rgb[::-1] @ np.array([1, 1 << 8, 1 << 16]) - 1

    def _draw_depth(self) -> np.ndarray:
        reversed_z = np.empty((self.height, self.width), np.float32)
        self._draw(None, reversed_z, segment=True)
        return metric_depth(reversed_z[::-1], self.scene.camera[0])

    def _draw(self, rgb: np.ndarray | None, reversed_z: np.ndarray | None, segment: bool = False) -> None:
        import mujoco

        flags = self.scene.flags.copy()
        if segment:
            self.scene.flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = 1
            self.scene.flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = 1
        viewport = mujoco.MjrRect(0, 0, self.width, self.height)
        self._gl.make_current()
        mujoco.mjr_render(viewport, self.scene, self._context)
        mujoco.mjr_readPixels(rgb, reversed_z, viewport, self._context)
        self.scene.flags[:] = flags

    def _release(self) -> None:
        self._free()


def _free(gl: Any, context: mujoco.MjrContext) -> None:
    # Freeing deletes objects by number in whichever context is current, which must be their own.
    gl.make_current()
    context.free()
    gl.free()
