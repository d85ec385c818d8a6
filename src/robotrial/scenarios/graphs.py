"""Running a graph. LangSmith hears of it only if the user's own environment turns tracing on."""

import sys
from typing import Any

_MAX_NODE_RUNS = 1000
_SHOWN_CHARACTERS = 300


def run_graph(graph: Any, state: dict[str, Any], label: str, debug: bool) -> dict[str, Any]:
    """The state at the end. With `debug`, what each node changes is printed after `label`."""
    for update in graph.stream(state, {"recursion_limit": _MAX_NODE_RUNS}, stream_mode="updates"):
        for node, changes in update.items():
            state = state | (changes or {})
            if debug:
                shown = (f"{key}={value!r:.{_SHOWN_CHARACTERS}}" for key, value in (changes or {}).items())
                print(f"{label} {graph.name}.{node}:", *shown, file=sys.stderr)
    return state
