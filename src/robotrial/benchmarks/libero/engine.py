"""MuJoCo's C functions, callable from compiled code. Each takes the addresses of a model and its data.

They are linked by name. A ctypes pointer would be compiled in as a number, which numba cannot cache.
"""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import mujoco
import numpy as np
from llvmlite.binding import load_library_permanently
from numba import njit, types
from numpy.lib.stride_tricks import as_strided

from robotrial.core.kernel_cache import cached_kernel, named_by_sources

_Function = TypeVar("_Function", bound=Callable[..., object])

_folder = Path(mujoco.__file__).parent
load_library_permanently(str(next(iter([*_folder.glob("libmujoco*"), *_folder.glob("mujoco.dll")]))))


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, cached on disk."""
    return cached_kernel(named_by_sources(function), error_model="numpy", no_cfunc_wrapper=True)


def compiled(function: _Function) -> _Function:
    """Compile a helper of kernels. A way in from Python would double the time that this takes."""
    return njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)(function)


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


def contact_views(data: mujoco.MjData) -> tuple[np.ndarray, np.ndarray]:
    """Views of `ncon` and of all the room for `contact.geom`. They last as long as `data` does."""
    count = field_view(data, "ncon", np.int32, data._address, data.energy)
    before, count[0] = count[0], 2  # Contacts lie in a row from the start of the arena.
    first_two, count[0] = data.contact.geom, before
    return count, as_strided(first_two, (data.narena // first_two.strides[0], 2))


def field_view(
    owner: object, name: str, dtype: type[np.generic], address: int, later: np.ndarray
) -> np.ndarray:
    """A (1,) view of a number in the struct at `address`, of which `later` is a field further on.

    MuJoCo's bindings give views only of arrays. Offsets change between versions, so we change it and look.
    """
    memory = np.asarray((ctypes.c_byte * (later.ctypes.data - address)).from_address(address)).view(dtype)
    before, unmarked = getattr(owner, name), memory.copy()
    setattr(owner, name, type(before)(before + 1))
    (index,) = np.flatnonzero((memory != unmarked) & (memory == before + 1))
    setattr(owner, name, before)
    return memory[index : index + 1]
