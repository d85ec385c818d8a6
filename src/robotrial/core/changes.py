"""Where stored settings and present ones differ, which decides whether a job may be resumed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec


class Change(NamedTuple):
    """`path` is the keys that lead to the value. One that is absent is None."""

    path: tuple[str, ...]
    old: Any
    new: Any


def changes(old: object, new: object) -> list[Change]:
    """Compared as JSON, so that a tuple or a dataclass equals what it was stored as."""
    return [*_walk((), *msgspec.json.decode(msgspec.json.encode((old, new))))]


def _walk(path: tuple[str, ...], old: Any, new: Any) -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _walk((*path, key), old.get(key), new.get(key))
    elif old != new:
        yield Change(path, old, new)
