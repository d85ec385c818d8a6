"""MuJoCo's C functions, callable from compiled code. Each takes the addresses of a model and its data.

They are linked by name. A ctypes pointer would be compiled in as a number, which numba cannot cache.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import mujoco
import numpy as np
from llvmlite.binding import load_library_permanently
from numba import njit, types

_Function = TypeVar("_Function", bound=Callable[..., object])

_folder = Path(mujoco.__file__).parent
load_library_permanently(str(next(iter([*_folder.glob("libmujoco*"), *_folder.glob("mujoco.dll")]))))


def compiled(function: _Function) -> _Function:
    return njit(cache=True, nogil=True, error_model="numpy")(function)


@compiled
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """Fill `target` from the start of `source`. Assigning to a slice takes seconds longer to compile."""
    for index in range(len(target)):
        target[index] = source[index]


def _stage(name: str) -> Callable[[int, int], None]:
    return types.ExternalFunction(name, types.void(types.intp, types.intp))


mj_step1 = _stage("mj_step1")
mj_fwdActuation = _stage("mj_fwdActuation")
mj_fwdAcceleration = _stage("mj_fwdAcceleration")
mj_fwdConstraint = _stage("mj_fwdConstraint")
mj_checkAcc = _stage("mj_checkAcc")
mj_Euler = _stage("mj_Euler")
