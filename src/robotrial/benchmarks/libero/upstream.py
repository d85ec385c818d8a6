"""Imports LIBERO's simulation code quietly and without OpenGL. The only place where others' code is patched.

Left alone, importing robosuite 1.4 links libGL through OpenCV's GUI build, overwrites MUJOCO_GL with `egl`
and loads it, prints three warnings and opens /tmp/robosuite.log.
"""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from robotrial.benchmarks.libero.installation import INSTALL_HINT, environment, installation, quiet
from robotrial.core.errors import ConfigError

# Used only for on-screen windows and coloured masks. Matplotlib alone takes a third of a second to import.
_DEFERRED = ("cv2", "matplotlib", "matplotlib.cm")
_GL_CONTEXTS = {"egl": "egl_context.EGLGLContext", "osmesa": "osmesa_context.OSMesaGLContext"}


@cache
def libero_envs() -> Any:
    """The module `libero.libero.envs`."""
    installation()
    import_module("mujoco")  # Before MUJOCO_GL is hidden, so that MuJoCo's own GL classes stay as they were.
    try:
        with quiet() as sink, redirect_stderr(sink), warnings.catch_warnings(), _deferred_imports():
            warnings.simplefilter("ignore")
            if "robosuite" not in sys.modules:
                _import_robosuite()
            return import_module("libero.libero.envs")
    except ImportError as error:
        raise ConfigError(f"LIBERO does not load: {error}. {INSTALL_HINT}") from error


def _import_robosuite() -> None:
    """Its settings are read while the package is imported, so they are loaded and changed ahead of it."""
    package = find_spec("robosuite")
    assert package is not None and package.origin is not None  # noqa: PT018
    spec = spec_from_file_location("robosuite.macros", Path(package.origin).with_name("macros.py"))
    assert spec is not None and spec.loader is not None  # noqa: PT018
    macros = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(macros)
    vars(macros).update(MUJOCO_GPU_RENDERING=False, CONSOLE_LOGGING_LEVEL="ERROR", FILE_LOGGING_LEVEL=None)
    with environment("MUJOCO_GL", "disable"):
        vars(import_module("robosuite")).update(macros=macros)
    vars(import_module("robosuite.utils.binding_utils")).update(GLContext=_open_gl_context)


def _open_gl_context(**options: Any) -> Any:
    """robosuite's own context, chosen when one is first needed."""
    from robotrial.render.opengl import select_backend

    module, name = _GL_CONTEXTS.get(select_backend(), "glfw_context.GLFWGLContext").split(".")
    return getattr(import_module(f"robosuite.renderers.context.{module}"), name)(**options)


class _DeferredModule(ModuleType):
    """Stands for a module, and imports it when something in it is used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(import_module(self.__name__), name)


@contextmanager
def _deferred_imports() -> Iterator[None]:
    names = [name for name in _DEFERRED if name.partition(".")[0] not in sys.modules]
    sys.modules.update({name: _DeferredModule(name) for name in names})
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]
