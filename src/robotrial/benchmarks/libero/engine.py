"""MuJoCo's C functions, callable from compiled code. Each takes the addresses of a model and its data.

They are linked by name. A ctypes pointer would be compiled in as a number, which numba cannot cache.
"""

from pathlib import Path

import mujoco
from llvmlite.binding import load_library_permanently
from numba import types

_folder = Path(mujoco.__file__).parent
load_library_permanently(str(next(iter([*_folder.glob("libmujoco*"), *_folder.glob("mujoco.dll")]))))


def _stage(name: str) -> types.ExternalFunction:
    return types.ExternalFunction(name, types.void(types.intp, types.intp))


mj_step1 = _stage("mj_step1")
mj_step2 = _stage("mj_step2")
