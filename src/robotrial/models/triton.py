"""Keeping torch's compiler from crashing the process that has MuJoCo's software OpenGL in it."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec


def load_triton_safely() -> None:
    """Call before torchvision or an optimiser is imported, as either imports Triton where it is installed.

    With MUJOCO_GL=osmesa, Mesa's LLVM is loaded for all to see. Triton has an LLVM of its own, and crashes
    unless it is told to look there first.
    """
    if sys.platform != "linux":
        return
    if "mujoco.osmesa" not in sys.modules or not hasattr(os, "RTLD_DEEPBIND") or not find_spec("triton"):
        return
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        import_module("triton")
    finally:
        sys.setdlopenflags(flags)
