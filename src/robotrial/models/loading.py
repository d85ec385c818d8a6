"""Finding and building a user's own policy."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.models.adapter import ModelPolicy


def load_policy(source: str | object, spec: Spec | None = None) -> Policy:
    """The policy that `module:Class` or `file.py:Class` names, or that a class or an instance is.

    A class is built with no arguments. It needs `predict_action(examples, **options)`, or to be a Policy.
    `spec` is for a model that declares no conventions of its own.
    """
    found: Any = _find(source) if isinstance(source, str) else source
    is_class = isinstance(found, type)
    name = found.__name__ if is_class else type(found).__name__
    with _blaming(f"Building {name}() failed"):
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


def _find(source: str) -> Any:
    location, _, name = source.rpartition(":")
    is_file = location.lower().endswith(".py")
    if not _is_dotted_name(name) or not (is_file or _is_dotted_name(location)):
        raise ConfigError(f"{source!r} does not name a policy. Write module:Class or file.py:Class.")
    module = _import_file(Path(location).expanduser()) if is_file else _import_module(location)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        models = [key for key, value in vars(module).items() if hasattr(value, "predict_action")]
        choices = (
            f"Choose from: {', '.join(models)}." if models else "Nothing in it has a predict_action method."
        )
        raise ConfigError(f"There is no {name!r} in {location}. {choices}") from None


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _import_module(name: str) -> ModuleType:
    _allow_imports_from(Path.cwd())
    with _blaming(f"Importing {name} failed"):
        return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ConfigError(f"There is no file {path}. Give its path from {Path.cwd()}, or in full.")
    path = path.resolve()
    # Named by its path, so that a model.py or random.py replaces no other module.
    name = f"{path.stem.replace('.', '_')}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    if name not in sys.modules:
        _allow_imports_from(path.parent)
        loader = importlib.machinery.SourceFileLoader(name, str(path))
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        assert spec is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            with _blaming(f"Importing {path} failed"):
                loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _allow_imports_from(folder: Path) -> None:
    """As `python -m` and `python file.py` do, but last, so that nothing installed is shadowed."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    """Turn a failure in the user's code into a message that gives its place."""
    try:
        yield
    except RobotrialError:
        raise
    except (Exception, SystemExit) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        is_users = last.filename != __file__ and not last.filename.startswith("<")
        place = f" ({last.filename}, line {last.lineno})" if is_users else ""
        raise ConfigError(f"{what}: {type(error).__name__}: {error}{place}") from error
