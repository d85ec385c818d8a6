"""Reading a YAML file into dataclasses, by the type that each field wants.

YAML's own guesses are never used: to PyYAML, `1e-3` is text, `no` is false and a repeated key wins silently.
Here a value is read as what its field is, and any error gives the file, the line and the field.
"""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache
from inspect import isabstract
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NewType, Union, get_args, get_origin, get_type_hints

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import read_yaml_text
from robotrial.core.yaml_nodes import MAX_DEPTH, compose
from robotrial.core.yaml_slips import check_listed, check_scalar

MAX_BYTES = 64 << 10
MAX_VALUES = 10_000
"""Aliases count each time that they are used."""

_NULLS = ("", "~", "null")
_TRUTHS = {"true": True, "false": False}
_OLD_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}
_WANTED = {bool: "true or false", int: "a whole number", float: "a number, such as 0.5", str: "some text"}


class OneOf:
    """The base of a family of dataclasses. A file names a member in snake case: `pick: {item: mug}`."""

    @classmethod
    def members(cls) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for member in cls.__subclasses__():
            if not (isabstract(member) or member.__name__.startswith("_")):
                found[member.kind()] = member
            found |= member.members()
        return found

    @classmethod
    def kind(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()


class _PlacedError(ConfigError):
    """Already says where it is."""


class YamlReader:
    """One file. `field` arguments are the dotted path of a node, for errors."""

    _values_read = 0

    def __init__(self, file: Path) -> None:
        self.file = file
        content = read_yaml_text(file, MAX_BYTES)
        if file.suffix.lower() == ".json":  # JSON is YAML, but may be indented with tabs.
            content = content.replace("\t", " ")
        root = compose(content, file)
        if not isinstance(root, MappingNode):
            raise ConfigError(f"{file} has no fields. Write lines of `name: value`.")
        self.root = root

    @contextmanager
    def at(self, node: Node, field: str) -> Iterator[None]:
        """Give this place to any ConfigError that has none yet."""
        try:
            yield
        except _PlacedError:
            raise
        except ConfigError as error:
            raise _PlacedError(f"{self.place(node, field)}: {error}") from error.__cause__

    def place(self, node: Node, field: str) -> str:
        return f"{self.file}, line {node.start_mark.line + 1}, {field}" if field else str(self.file)

    def entries(self, node: Node, field: str, allowed: Collection[str] | None = None) -> dict[str, Node]:
        """A mapping's nodes by key."""
        found: dict[str, Node] = {}
        with self.at(node, field):
            if not isinstance(node, MappingNode):
                raise ConfigError(f"Found {_shown(node)}. Give `name: value` pairs, indented under it.")
        for key, value in node.value:
            name = self.read(key, str, field)
            with self.at(key, _inside(field, name)):
                if allowed is not None:
                    name = choose("field", name, allowed)
                if name in found:
                    raise ConfigError("It is given twice. Remove one.")
            found[name] = value
        return found

    def build(self, kind: Any, entries: dict[str, Node], field: str, base: Any = None, **given: Any) -> Any:
        """The dataclass `kind`. What neither `entries` nor `given` has is from `base`, or the default."""
        hints = _hints(kind)
        for name, node in entries.items():
            given[name] = self.read(node, hints[name], _inside(field, name), getattr(base, name, None))
        if base is not None:
            return replace(base, **given)
        needed = [each.name for each in fields(kind) if each.default is each.default_factory is MISSING]
        if missing := [_inside(field, name) for name in needed if name not in given]:
            raise ConfigError(f"Something is missing. Add {', '.join(missing)}.")
        return kind(**given)

    def read(self, node: Node, kind: Any, field: str, base: Any = None) -> Any:
        """The node as a `kind`. A mapping changes only the entries of `base` that it names."""
        with self.at(node, field):
            self._count(1, field)
            if node.tag.removeprefix("tag:yaml.org,2002:") not in ("str", "seq", "map"):
                raise ConfigError(f"The tag {node.tag} is not understood. Remove it.")
            if isinstance(node, ScalarNode):
                check_scalar(node)
            elif isinstance(node, SequenceNode) and node.flow_style:
                for item in node.value:
                    if isinstance(item, ScalarNode):
                        check_listed(item)
            if get_origin(kind) in (Union, UnionType):
                if is_null(node) and NoneType in get_args(kind):
                    return None
                kinds = [each for each in get_args(kind) if each is not NoneType]
                kind = next((each for each in kinds if isinstance(node, _node_type(each))), kinds[0])
            return self._convert(node, kind, field, base)

    def _count(self, values: int, field: str) -> None:
        self._values_read += values
        if self._values_read > MAX_VALUES or field.count(".") >= MAX_DEPTH:
            raise ConfigError(
                f"The file is past the limit of {MAX_VALUES} values or {MAX_DEPTH} levels. Shorten it."
            )

    def _convert(self, node: Node, kind: Any, field: str, base: Any) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind is Any:
            return self._free_form(node, field)
        if OneOf in getattr(kind, "__bases__", ()):
            return self._member(node, kind, field)
        if is_dataclass(kind):
            return self.build(kind, self.entries(node, field, field_names(kind)), field, base)
        if origin is dict:
            entries = self.entries(node, field, get_args(arguments[0]) or None).items()
            changes = {key: self.read(value, arguments[1], _inside(field, key)) for key, value in entries}
            return {**(base or {}), **changes} if changes else {}
        if origin is tuple:
            is_open = arguments[-1] is ...
            if not isinstance(node, SequenceNode) or not (is_open or len(node.value) == len(arguments)):
                count = "" if is_open else f" of {len(arguments)}"
                raise ConfigError(f"Found {_shown(node)}. Give a list{count}, in square brackets.")
            return tuple(self.read(item, arguments[0], field) for item in node.value)
        if isinstance(kind, NewType):
            return _scalar(node, str)
        if origin is Literal:
            choices = {str(choice): choice for choice in arguments}
            return choices[choose("choice", _scalar(node, str), choices)]
        return _scalar(node, kind)

    def _member(self, node: Node, family: type[OneOf], field: str) -> Any:
        """`name: {fields}`; or `name: value` for the first field alone; or a bare `name`."""
        noun, members = family.kind().replace("_", " "), family.members()
        entries = self.entries(node, field) if isinstance(node, MappingNode) else {_scalar(node, str): None}
        if len(entries) != 1:
            raise ConfigError(f"Found {', '.join(entries) or 'nothing'}. Name one {noun}, above its fields.")
        ((name, value),) = entries.items()
        member, field = members[choose(noun, name, members)], _inside(field, name)
        if value is None or is_null(value):
            return self.build(member, {}, field)
        if isinstance(value, MappingNode) and not wraps_one(member):
            return self._convert(value, member, field, None)
        return self.build(member, dict.fromkeys(field_names(member)[:1], value), field)

    def _free_form(self, node: Node, field: str) -> Any:
        if isinstance(node, MappingNode):
            return self._convert(node, dict[str, Any], field, None)
        if isinstance(node, SequenceNode):
            return [self.read(item, Any, f"{field}.{index}") for index, item in enumerate(node.value)]
        assert isinstance(node, ScalarNode)
        if node.style:
            return node.value
        if is_null(node):
            return None
        if node.value.lower() in _OLD_TRUTHS:
            raise ConfigError(f"{node.value} could be text or not. Write true or false, or put it in quotes.")
        for kind in (bool, int, float):
            with suppress(ConfigError):
                return _scalar(node, kind)
        return node.value


def choose(kind: str, name: str, choices: Collection[str]) -> str:
    """`name` as `choices` spell it, whatever its letter case."""
    alike = [name] if name in choices else [each for each in choices if each.lower() == name.lower()]
    if len(alike) != 1:
        raise unknown_name(kind, name, choices)
    return alike[0]


def field_names(kind: Any) -> list[str]:
    return [each.name for each in fields(kind)]


_hints = cache(get_type_hints)


def wraps_one(member: Any) -> bool:
    """Whether its only field is a member of a family, as in `never: {near: ...}`."""
    kinds = [_hints(member)[name] for name in field_names(member)]
    return len(kinds) == 1 and OneOf in getattr(kinds[0], "__bases__", ())


def _node_type(kind: Any) -> type[Node]:
    if get_origin(kind) is tuple:
        return SequenceNode
    return MappingNode if get_origin(kind) is dict or is_dataclass(kind) else ScalarNode


def is_null(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and node.value.lower() in _NULLS


def _scalar(node: Node, kind: type) -> Any:
    if isinstance(node, ScalarNode) and not is_null(node):
        with suppress(KeyError, ValueError):
            value = (_TRUTHS | _OLD_TRUTHS)[node.value.lower()] if kind is bool else kind(node.value)
            if kind is not float or math.isfinite(value):
                return value
    raise ConfigError(f"Found {_shown(node)}. Give {_WANTED[kind]}.")


def _shown(node: Node) -> str:
    if isinstance(node, ScalarNode):
        return "no value" if is_null(node) else f"{node.value!r:.60}"
    return f"a list of {len(node.value)}" if isinstance(node, SequenceNode) else "a mapping"


def _inside(field: str, name: str) -> str:
    return f"{field}.{name}" if field else name
