"""Fields of conditions and skills that name something in the scene, so that a task can check them all."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, NewType, get_args, get_type_hints

Name = NewType("Name", str)
"""A component, a role, or a part of the room such as `table`."""

PLACEHOLDER = re.compile(r"(?<!\{)\{([^{}]*)\}")
"""A name in an instruction, where a brace of its own is written twice."""


def names_in(value: Any) -> Iterator[Name]:
    """Every `Name` in nested dataclasses and tuples."""
    if isinstance(value, tuple):
        for each in value:
            yield from names_in(each)
    elif is_dataclass(value):
        hints = get_type_hints(type(value))
        for field in fields(value):
            inner = getattr(value, field.name)
            if not _mentions_name(hints[field.name]):
                yield from names_in(inner)
            elif inner is not None:
                yield from (
                    Name(each)
                    for each in (inner if isinstance(inner, tuple) else (inner,))
                    if isinstance(each, str)
                )


def _mentions_name(hint: Any) -> bool:
    return hint is Name or any(map(_mentions_name, get_args(hint)))
