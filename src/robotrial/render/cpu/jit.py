"""How the renderer's functions are compiled.

Kernels allocate nothing, so numba's reference counting is off. `fastmath` is off too: the same arithmetic in
the same order gives the same bytes on every processor.
"""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_DIGEST = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, cached on disk."""
    # numba names the cache after the function and watches only its file, not the helpers in other files.
    function.__qualname__ += f"_{_DIGEST}"
    return njit(cache=True, **_OPTIONS)(function)


def inlined(function: _Function) -> _Function:
    """Compile a helper into the kernels that call it."""
    return njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
