"""YAML text as a tree of nodes, which keep their lines and leave each value as the text that was typed."""

from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from robotrial.core.errors import ConfigError
from robotrial.core.yaml_slips import remedy_for

MAX_DEPTH = 16
MAX_MERGED = 200_000
"""Entries that `<<` may copy in one file."""

_Pair = tuple[Node, Node]


def compose(text: str, source: object) -> Any:
    """The root node, or None, with each `<<` merged. `source` says in errors where the text came from."""
    try:
        return yaml.compose(text, _MergingLoader)
    except RecursionError:
        raise ConfigError(f"{source} nests deeper than {MAX_DEPTH} levels. Flatten it.") from None
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise ConfigError(f"{source} is not valid YAML: {problem}. {remedy_for(error, text)}") from None
    except ConfigError as error:
        raise ConfigError(f"{source}, {error}") from None


class _MergingLoader(yaml.BaseLoader):
    """Gives PyYAML's values and order. Its own merging would hide a key that is given twice."""

    _merged = 0

    def compose_mapping_node(self, anchor: Any) -> MappingNode:
        node = super().compose_mapping_node(anchor)
        if merges := [pair for pair in node.value if _is_merge(pair[0])]:
            own = [pair for pair in node.value if not _is_merge(pair[0])]
            inherited = [pair for merge in merges for pair in self._inherited(*merge)]
            last = {_name(pair[0]): pair for pair in inherited + own}
            node.value = [*last.values(), *(pair for pair in own if last[_name(pair[0])] is not pair)]
        return node

    def _inherited(self, key: Node, value: Node) -> list[_Pair]:
        """Those that win come last."""
        place, pairs = f"line {key.start_mark.line + 1}, <<", []
        for base in reversed(value.value) if isinstance(value, SequenceNode) else [value]:
            if not isinstance(base, MappingNode):
                raise ConfigError(f"{place}: It merges no mapping. Mark one with &name, and write <<: *name.")
            if base.end_mark is None:
                raise ConfigError(f"{place}: It merges the mapping that holds it. Name an earlier one.")
            self._merged += len(base.value) + 1
            if self._merged > MAX_MERGED:
                raise ConfigError(f"{place}: The file merges over {MAX_MERGED} entries. Shorten it.")
            pairs += base.value
        return pairs


def _is_merge(key: Node) -> bool:
    return isinstance(key, ScalarNode) and key.value == "<<" and not key.style


def _name(key: Node) -> object:
    return key.value if isinstance(key, ScalarNode) else key
