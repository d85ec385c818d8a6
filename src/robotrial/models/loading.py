"""Finding and building a user's own policy."""

from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.models.adapter import ModelPolicy


def load_policy(source: str | object, spec: Spec | None = None) -> Policy:
    """The policy that `module:Class` or `file.py:Class` names, or that a class or an instance is.

    A class is built with no arguments. It needs `predict_action(examples, **options)`, or to be a Policy.
    `spec` is for a model that declares no conventions of its own.
    """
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
    if spec is not None and model.spec != spec:
        if model.spec is not None:
            raise ConfigError(
                f"{name} declares conventions that differ from the preset's. Leave the preset out."
            )
        model.spec = spec
    return model
