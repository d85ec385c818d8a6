"""How the renderer's functions are compiled.

Kernels allocate nothing, so numba's reference counting is off. `fastmath` is off too: the same arithmetic in
the same order gives the same bytes on every processor.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

from robotrial.core.kernel_cache import cached_kernel, named_by_sources

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, cached on disk."""
    return cached_kernel(named_by_sources(function), **_OPTIONS)


def inlined(function: _Function) -> _Function:
    """Compile a helper into the kernels that call it."""
    return njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
