"""Compiling with numba's disk cache, and keeping that from going stale.

numba names a cache entry after its function and watches only that function's file. It would miss a change to
a helper in another file, which is compiled into the entry.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])


def cached_kernel(function: _Function, **options: Any) -> _Function:
    """Compile on first use, to run without the GIL. `options` are numba's."""
    from numba import njit

    options["nogil"] = True
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable, as in a container.
        return njit(**options)(function)


def named_by_sources(function: _Function) -> _Function:
    """Add to the function's name a digest of every source file in its folder."""
    function.__qualname__ += f"_{source_digest(Path(function.__code__.co_filename).parent)}"
    return function


@cache
def source_digest(folder: Path) -> str:
    """The same on every system, whatever its line endings and its order of names."""
    files = sorted(folder.rglob("*.py"), key=lambda file: file.parts)
    return sha256("".join(file.read_text(encoding="utf-8") for file in files).encode()).hexdigest()[:8]
