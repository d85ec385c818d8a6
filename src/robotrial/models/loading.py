"""Finding and building a user's own policy."""

import os
from pathlib import Path
from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class
from robotrial.core.policy import Policy
from robotrial.models.adapter import ModelPolicy
from robotrial.models.builtin import BUILTIN_NAMES, PRIVILEGED_NAMES
from robotrial.models.starvla import load_starvla
from robotrial.models.weights import WEIGHTS_SUFFIXES

DEMO_CHECKPOINT = Path(__file__).parent / "compact" / "demo"


def checkpoint_in(source: object) -> Path | None:
    """The path that `source` is, unless it names a built-in policy, an address, a class or a Python file."""
    if isinstance(source, os.PathLike):
        return Path(source)
    if isinstance(source, str) and source.lower() == "demo":
        return DEMO_CHECKPOINT
    if (
        not isinstance(source, str)
        or "://" in source
        or source.lower() in (*BUILTIN_NAMES, *PRIVILEGED_NAMES)
    ):
        return None
    path = Path(source)
    is_written_as_path = ":" not in path.name and (path.name != source or path.suffix in WEIGHTS_SUFFIXES)
    is_path = is_written_as_path or os.path.lexists(source)
    return path if is_path and path.suffix.lower() != ".py" else None


def load_policy(source: str | object) -> Policy:
    """The policy at `module:Class`, `file.py:Class` or a StarVLA checkpoint, or a class or an instance.

    A class is built with no arguments. It needs `predict_action(examples, **options)`, or to be a Policy.
    """
    if checkpoint := checkpoint_in(source):
        source = load_starvla(checkpoint)
    found: Any = find_class(source, "policy", "predict_action") if isinstance(source, str) else source
    is_class = isinstance(found, type)
    name = found.__name__ if is_class else type(found).__name__
    with blaming(f"Building {name}() failed"):
        model = found() if is_class else found
    if callable(getattr(model, "predict_action", None)):
        model = ModelPolicy(model, found if is_class else None)
    elif not all(hasattr(model, member) for member in ("infer", "reset", "spec")):
        raise ConfigError(
            f"{name} is not a policy. Give it a method predict_action(examples, **options) that returns "
            "{'normalized_actions': ...} or {'actions': ...}, of shape (examples, steps, action width)."
        )
    return model
