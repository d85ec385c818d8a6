"""Keeping numba's disk cache from going stale.

numba names a cache entry after its function and watches only that function's file. It would miss a change to
a helper in another file, which is compiled into the entry.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])


def named_by_sources(function: _Function) -> _Function:
    """Add to the function's name a digest of every source file in its folder."""
    function.__qualname__ += f"_{source_digest(Path(function.__code__.co_filename).parent)}"
    return function


@cache
def source_digest(folder: Path) -> str:
    return sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))).hexdigest()[:8]
