"""Fields of conditions and skills that name something in the scene, so that a task can check them all."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, NewType, TypeVar, get_args, get_type_hints

_T = TypeVar("_T")

Name = NewType("Name", str)
"""A component, a role, or a part of the room such as `table`."""

PLACEHOLDER = re.compile(r"(?<!\{)\{([^{}]*)\}")
"""A name in an instruction, where a brace of its own is written twice."""


def spelt_out(text: str, nouns: Mapping[str, str]) -> str:
    """With those nouns for the names in braces."""
    text = PLACEHOLDER.sub(lambda found: nouns.get(found[1], found[0]), text)
    return text.replace("{{", "{").replace("}}", "}")


def names_in(value: Any) -> Iterator[Name]:
    """Every `Name` in nested dataclasses and tuples."""
    if isinstance(value, tuple):
        for each in value:
            yield from names_in(each)
    elif is_dataclass(value) and not isinstance(value, type):
        for field, holds_names in _fields_of(type(value)):
            inner = getattr(value, field)
            if not holds_names:
                yield from names_in(inner)
            elif inner is not None:
                yield from (
                    Name(each)
                    for each in (inner if isinstance(inner, tuple) else (inner,))
                    if isinstance(each, str)
                )


def renamed(value: _T, rename: Callable[[str], str]) -> _T:
    """A copy of nested dataclasses and tuples, with every `Name` in it changed."""

    def visit(each: Any, is_name: bool) -> Any:
        if isinstance(each, tuple):
            return tuple(visit(inner, is_name) for inner in each)
        if not is_dataclass(each) or isinstance(each, type):
            return rename(each) if is_name and isinstance(each, str) else each
        parts = {field: visit(getattr(each, field), holds) for field, holds in _fields_of(type(each))}
        return replace(each, **parts)

    return visit(value, False)


@cache
def _fields_of(kind: type) -> list[tuple[str, bool]]:
    hints = get_type_hints(kind)
    return [(field.name, _mentions_name(hints[field.name])) for field in fields(kind)]


def _mentions_name(hint: Any) -> bool:
    return hint is Name or any(map(_mentions_name, get_args(hint)))
