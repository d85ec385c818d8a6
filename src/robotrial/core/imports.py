"""Finding a user's own class, named as `module:Class` or `file.py:Class`. This runs their code.

A name comes from the command line, a call or a file of the user's, and never from a socket.
"""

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

FILES: dict[str, Path] = {}
"""Those that were named as `file.py:Class`, by the name of their module."""
_SOURCES: dict[str, bytes] = {}


def require_extra(extra: str, *modules: str) -> None:
    """Give the install command unless each of the top-level `modules`, which `extra` brings, is there."""
    if missing := [name for name in modules if not importlib.util.find_spec(name)]:
        raise ConfigError(f"This needs {' and '.join(missing)}. {how_to_install(extra)}")


def how_to_install(extra: str) -> str:
    """It names this very Python, whose pip has robotrial already. Another would look for the name on PyPI."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    has_pip = importlib.util.find_spec("pip")  # uv's environments have none.
    install = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
    return f'Install with `{install} "robotrial[{extra}]"`, or in a clone use `uv run --extra {extra}`.'


def find_class(source: str, kind: str, method: str) -> Any:
    """What `source` names. Errors call it a `kind`, and offer whatever has `method` in its place."""
    location, _, name = source.rpartition(":")
    is_file = location.lower().endswith(".py")
    if not _is_dotted_name(name) or not (is_file or _is_dotted_name(location)):
        server = f"; for a server, write ws://{source}" if name.isdigit() else ""
        raise ConfigError(f"{source!r} does not name a {kind}. Write module:Class or file.py:Class{server}.")
    module = find_module(location)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        others = [key for key, value in vars(module).items() if hasattr(value, method)]
        choices = f"Choose from: {', '.join(others)}." if others else f"Nothing in it has a {method} method."
        raise ConfigError(f"There is no {name!r} in {location}. {choices}") from None


def find_module(location: str) -> ModuleType:
    """Import `module` or `file.py`."""
    is_file = location.lower().endswith(".py")
    return import_file(Path(location).expanduser()) if is_file else _import_module(location)


def is_from_file(module: str) -> bool:
    """Whether it is the script, or came from a `file.py:Class`. No other machine can import it by name."""
    return module == "__main__" or module in FILES


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _import_module(name: str) -> ModuleType:
    _allow_imports_from(Path.cwd())
    with blaming(f"Importing {name} failed"):
        return importlib.import_module(name)


def import_file(path: Path) -> ModuleType:
    """It runs once, and again after each edit: a notebook outlives many versions of a file."""
    if not path.is_file():
        raise ConfigError(f"There is no file {path}. Give its path from {Path.cwd()}, or in full.")
    path = path.resolve()
    # Named by its path, so that a model.py or random.py replaces no other module.
    name = f"{path.stem.replace('.', '_')}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    with blaming(f"Importing {path} failed"):
        source = path.read_bytes()
        if name not in sys.modules or _SOURCES.get(name) != source:
            _allow_imports_from(path.parent)
            _run_as_module(name, path, source)
            FILES[name], _SOURCES[name] = path, source
    return sys.modules[name]


def _run_as_module(name: str, path: Path, source: bytes) -> None:
    """From the source, since cached bytecode misses an edit of equal length within the same second."""
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        exec(loader.source_to_code(source, str(path)), vars(module))
    except BaseException:
        del sys.modules[name]
        raise


def _allow_imports_from(folder: Path) -> None:
    """As `python -m` and `python file.py` do, but last, so that nothing installed is shadowed."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


@contextmanager
def blaming(what: str, fault: type[RobotrialError] = ConfigError) -> Iterator[None]:
    """Turn a failure in the user's code into a message that gives its place."""
    try:
        yield
    except RobotrialError:
        raise
    except (Exception, SystemExit) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        is_users = last.filename != __file__ and not last.filename.startswith("<")
        place = f" ({last.filename}, line {last.lineno})" if is_users else ""
        raise fault(f"{what}: {type(error).__name__}: {error}{place}") from error
