"""Reading a config as Hydra does: anchors, `${...}` references, and `key=value` overrides.

It works on YAML's nodes, not through OmegaConf, so that errors keep their line and each value is read as what
its field is: to OmegaConf, `timestamp=20251118_144927` is a number. The `hydra:` block only says where Hydra
keeps its own logs, and is dropped unresolved.
"""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from copy import copy
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from yaml import MappingNode, Mark, Node, ScalarNode, SequenceNode

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import MAX_BYTES, YamlReader
from robotrial.core.yaml_nodes import MAX_DEPTH, compose

_Config = TypeVar("_Config")
_TEXT, _MAPPING = "tag:yaml.org,2002:str", "tag:yaml.org,2002:map"
_OVERRIDE = re.compile(r"(?P<sign>~|\+{0,2})(?P<key>[\w-]+(?:\.[\w-]+)*)(?:=(?P<value>.*))?", re.DOTALL)
_REFERENCE = re.compile(r"(?<!\\)\$\{([^{}]*)\}")
_COMMAND_LINE = Mark("the command line", 0, -1, 0, None, 0)


class HydraConfig(YamlReader):
    """A file, or none, with `overrides` applied in order and then its references resolved."""

    def __init__(self, file: Path | None, overrides: Sequence[str] = ()) -> None:
        if isinstance(overrides, str):
            raise ConfigError(f"The overrides are the text {overrides!r}. Give a list of key=value.")
        if file is None:
            self.root = MappingNode(_MAPPING, [], _COMMAND_LINE)
        else:
            super().__init__(file)
        self._now = datetime.now()
        self.root = self._expanded(self.root, "")
        for override in overrides:
            self._apply(override)
        _put(self.root, "hydra", None)
        self.root = self._resolved(self.root, "", ())

    def load(self, kind: type[_Config], field: str = "") -> _Config:
        """The whole config, or its dotted `field`, as a dataclass or any other type. Refuses unknown keys."""
        self._values_read = 0
        return self.read(self.find(field) or MappingNode(_MAPPING, [], self.root.start_mark), kind, field)

    def find(self, field: str) -> Node | None:
        node: Node | None = self.root
        for name in filter(None, field.split(".")):
            node = _child(node, name)
        return node

    def blame(self, field: str) -> AbstractContextManager[None]:
        """Give the dotted `field`'s place to any ConfigError of the block."""
        return self.at(self.find(field) or self.root, field)

    def place(self, node: Node, field: str) -> str:
        if node.start_mark is _COMMAND_LINE:
            return f"The override {field}" if field else "The overrides"
        return f"{self.file}, {field}" if field and node is self.root else super().place(node, field)

    def _expanded(self, node: Any, field: str, mark: Mark | None = None) -> Any:
        """A copy with no node shared, so that an override changes one place only."""
        node = copy(node)
        node.start_mark = mark or node.start_mark
        with self.at(node, field):
            self._count(1, field)
        if isinstance(node, SequenceNode):
            node.value = [self._expanded(item, path, mark) for path, item in _children(node, field)]
        elif isinstance(node, MappingNode):
            node.value = [(self._expanded(key, f"{field}.", mark), value) for key, value in node.value]
            self.entries(node, field)  # Refuses a repeated key.
            children = zip(node.value, _children(node, field), strict=True)
            node.value = [(key, self._expanded(item, path, mark)) for (key, _), (path, item) in children]
        return node

    def _apply(self, override: str) -> None:
        match = _OVERRIDE.fullmatch(override)
        if not match or (match["value"] is None and match["sign"] != "~"):
            raise ConfigError(
                f"{override!r:.80} is not an override. Write key=value, with no space by the =."
            )
        field = match["key"]
        *parents, name = field.split(".")
        with self.at(_text(""), field):
            if match["sign"] == "~" and not self.find(field):
                raise ConfigError("There is no such key to remove. Check its spelling.")
            if len(parents) >= MAX_DEPTH:
                raise ConfigError(f"It nests deeper than {MAX_DEPTH} levels. Shorten it.")
            parent: Node = self.root
            for step in parents:
                child = _child(parent, step)
                if child is None or isinstance(child, ScalarNode):
                    _put(parent, step, child := MappingNode(_MAPPING, [], _COMMAND_LINE))
                parent = child
            if match["sign"] == "~":
                _put(parent, name, None)
            else:
                _merge(parent, name, self._expanded(_parse(match["value"]), field, _COMMAND_LINE))

    def _resolved(self, node: Any, field: str, pending: tuple[str, ...]) -> Any:
        """A copy with no references. `pending` are the fields that wait for this one."""
        with self.at(node, field):
            self._count(1, field)
            if isinstance(node, ScalarNode):
                return self._interpolated(node, field, pending)
        node = copy(node)
        items = [self._resolved(item, path, pending) for path, item in _children(node, field)]
        if isinstance(node, MappingNode):
            node.value = [(key, item) for (key, _), item in zip(node.value, items, strict=True)]
        else:
            node.value = items
        return node

    def _interpolated(self, node: ScalarNode, field: str, pending: tuple[str, ...]) -> Node:
        if node.value == "???":
            raise ConfigError(f"It has no value yet. Give one there, or add {field}=VALUE to the command.")
        if field in pending or len(pending) > MAX_DEPTH:
            raise ConfigError(f"It refers to itself, or through over {MAX_DEPTH} others. Write its value.")
        if "${" in _REFERENCE.sub("", node.value).replace("\\${", ""):
            raise ConfigError(f"{node.value!r:.80} has a nested or unclosed ${{. Write its value.")
        if whole := _REFERENCE.fullmatch(node.value):
            return self._target(whole[1], field, pending, node.start_mark)

        def as_text(reference: re.Match[str]) -> str:
            target = self._target(reference[1], field, pending, node.start_mark)
            if not isinstance(target, ScalarNode) or len(target.value) > MAX_BYTES:
                raise ConfigError(f"{reference[0]} is not one short value, so cannot be text. Change it.")
            self._count(len(target.value) // 100, field)  # Or a small file could swell to gigabytes.
            return target.value

        node = copy(node)
        node.value = _REFERENCE.sub(as_text, node.value).replace("\\${", "${")
        return node

    def _target(self, reference: str, field: str, pending: tuple[str, ...], mark: Any) -> Node:
        name, is_call, argument = (part.strip() for part in reference.partition(":"))
        if not is_call:
            if dots := len(name) - len(name.lstrip(".")):
                name = ".".join([*field.split(".")[:-dots], name[dots:]])
            if not (target := self.find(re.sub(r"\[(\w+)\]", r".\1", name))):
                raise ConfigError(f"It refers to {name}, which is not set. Set that, or write the value.")
            return self._resolved(target, name, (*pending, field))
        if name == "now":
            return ScalarNode(_TEXT, self._now.strftime(argument), mark, style='"')
        if name != "oc.env":
            raise ConfigError(f"${{{name}:...}} is not understood; now and oc.env are. Write its value.")
        variable, has_default, default = (part.strip() for part in argument.partition(","))
        if variable not in os.environ and not has_default:
            raise ConfigError(f"The environment variable {variable} is not set. Set it, or write the value.")
        return ScalarNode(_TEXT, os.environ.get(variable, default.strip("'\"")), mark)


def _parse(value: str) -> Any:
    """Only a list, a mapping or quoted text is YAML. Anything else stands as typed, with its : and #."""
    return compose(value, f"{value!r:.80}") if value.startswith(("[", "{", "'", '"')) else _text(value)


def _text(value: str) -> ScalarNode:
    return ScalarNode(_TEXT, value, _COMMAND_LINE)


def _children(node: Node, field: str) -> list[tuple[str, Node]]:
    is_list = isinstance(node, SequenceNode)
    named = enumerate(node.value) if is_list else ((key.value, item) for key, item in node.value)
    return [(f"{field}.{name}".removeprefix("."), item) for name, item in named]


def _index(node: Node | None, name: str) -> int | None:
    if isinstance(node, SequenceNode):
        return int(name) if name.isdecimal() and int(name) < len(node.value) else None
    names = [key.value.lower() for key, _ in node.value] if isinstance(node, MappingNode) else []
    return names.index(name.lower()) if name.lower() in names else None


def _child(node: Node | None, name: str) -> Node | None:
    if node is None or (index := _index(node, name)) is None:
        return None
    return node.value[index] if isinstance(node, SequenceNode) else node.value[index][1]


def _put(parent: Node, name: str, child: Node | None) -> None:
    """Set a child, or remove it with None."""
    index = _index(parent, name)
    if index is None:
        if isinstance(parent, SequenceNode):
            raise ConfigError(f"The list has {len(parent.value)} items, and no {name}. Give the whole list.")
        if child:
            parent.value.append((ScalarNode(_TEXT, name, child.start_mark), child))
    elif child is None:
        del parent.value[index]
    else:
        parent.value[index] = child if isinstance(parent, SequenceNode) else (parent.value[index][0], child)


def _merge(parent: Node, name: str, child: Node) -> None:
    if isinstance(old := _child(parent, name), MappingNode) and isinstance(child, MappingNode):
        for key, item in child.value:
            _merge(old, key.value, item)
    else:
        _put(parent, name, child)
