"""Dataclasses to and from plain JSON data, in the form and with the errors of our YAML files."""

import json
from dataclasses import MISSING, Field, fields, is_dataclass
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import OneOf, YamlReader, wraps_one
from robotrial.core.yaml_nodes import MAX_DEPTH

_TAG = "tag:yaml.org,2002:"
_DECIMALS = 6


class DataReader(YamlReader):
    """Reads data that is parsed already. `source` says in errors where it came from."""

    def __init__(self, data: Any, source: str) -> None:
        self._source = source
        self.root = self._node(data, 0)

    def place(self, node: Node, field: str) -> str:
        return f"{self._source}, {field}" if field else self._source

    def _node(self, data: Any, depth: int) -> Any:
        if depth > 2 * MAX_DEPTH:  # A list is no level to the reader.
            raise ConfigError(f"{self._source} nests deeper than {MAX_DEPTH} levels. Flatten it.")
        if isinstance(data, dict):
            pairs = [(self._node(key, depth), self._node(each, depth + 1)) for key, each in data.items()]
            return MappingNode(f"{_TAG}map", pairs)
        if isinstance(data, list | tuple):
            return SequenceNode(f"{_TAG}seq", [self._node(each, depth + 1) for each in data])
        if isinstance(data, str):
            return ScalarNode(f"{_TAG}str", data, style='"')
        return ScalarNode(f"{_TAG}str", json.dumps(data, default=str))


def from_data(kind: Any, data: Any, source: str) -> Any:
    reader = DataReader(data, source)
    return reader.read(reader.root, kind, "")


def as_data(value: Any) -> Any:
    """What `from_data` reads back, to a millionth. A default is left out, unless its field is `shown`."""
    if is_dataclass(value):
        given = {
            each.name: as_data(getattr(value, each.name))
            for each in fields(value)
            if not _is_default(each, getattr(value, each.name))
        }
        if not isinstance(value, OneOf):
            return given
        first = [each.name for each in fields(value)][:1]
        is_bare = [*given] == first != [] and (
            wraps_one(type(value)) or not isinstance(given[first[0]], dict)
        )
        return {value.kind(): given[first[0]] if is_bare else given}
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [as_data(each) for each in value]
    return round(float(value), _DECIMALS) + 0.0 if isinstance(value, float) else value


def _is_default(field: Field[Any], value: Any) -> bool:
    if field.metadata.get("shown"):
        return False
    return value == (field.default if field.default_factory is MISSING else field.default_factory())
