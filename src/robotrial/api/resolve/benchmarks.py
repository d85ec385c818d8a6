"""Finding a suite that is not of the built-in world: LIBERO, Meta-World, or a user's own class."""

import re
from collections.abc import Callable
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from robotrial.benchmarks import libero
from robotrial.core.env import PhysicsName, RendererName, Suite
from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming, find_class, require_extra
from robotrial.sim.task_folders import task_files

Benchmark = Callable[[int, PhysicsName, RendererName], Suite]
"""Builds a suite from its seed, physics and renderer."""

_ENTRY_POINTS = "robotrial.suites"
_CLASS_OR_ID = r"(?!\d)\w+|[\w./-]+-v\d+"


def benchmark_names() -> list[str]:
    installed = ["metaworld"] if find_spec("metaworld") else []
    return [*libero.suite_names(), *installed, *entry_points(group=_ENTRY_POINTS).names]


def find_benchmark(name: str) -> Benchmark | None:
    """`name` may be `module:Class`."""
    if re.fullmatch(r"libero\w*", name.lower()):
        return lambda seed, physics, renderer: libero.LiberoSuite(name.lower(), seed, physics, renderer)
    if name.lower() == "metaworld":
        return _metaworld
    if source := name if names_class(name) else _entry_point(name):
        return lambda seed, physics, renderer: _own(source, seed, physics, renderer)
    return None


def names_class(text: str) -> bool:
    """Whether it is `file.py:Class`, or `module:Class` of a module that there is. Nothing is imported.

    In place of the class may stand an id that the module registers with Gymnasium.
    """
    location, _, name = text.rpartition(":")
    if not (location and re.fullmatch(_CLASS_OR_ID, name)) or location.lower() in ("metaworld", "libero"):
        return False
    if location.lower().endswith(".py"):
        return True
    if not all(part.isidentifier() for part in location.split(".")):
        return False
    if Path(location).is_dir() and name.lower() in task_files([Path(location)]):
        return False  # A folder of tasks may well be called `code` or `test`.
    package = location.partition(".")[0]
    found = find_spec(package) or PathFinder.find_spec(package, [str(Path.cwd())])
    return bool(found and (found.origin or package != location))  # Any folder passes for a package.


def _entry_point(name: str) -> str | None:
    return next((each.value for each in entry_points(group=_ENTRY_POINTS, name=name)), None)


def _metaworld(seed: int, physics: PhysicsName, renderer: RendererName) -> Suite:
    require_extra("metaworld", "metaworld")
    from robotrial.benchmarks.metaworld import MetaWorldSuite

    return MetaWorldSuite(seed=seed, renderer=renderer)


def _own(source: str, seed: int, physics: PhysicsName, renderer: RendererName) -> Suite:
    """A class with `make_env` is a suite, built from the seed. Any other makes a Gymnasium environment."""
    from robotrial.benchmarks.gym_suite import GymSuite

    location, _, name = source.rpartition(":")
    if location.lower().endswith(".py"):  # Loading a model may change the working folder.
        source = f"{Path(location).expanduser().absolute()}:{name}"
    if (single := GymSuite(source, seed, renderer)).is_registered:
        return single
    if not hasattr(kind := find_class(source, "suite or Gymnasium environment", "step"), "make_env"):
        return single
    with blaming(f"Building {source} failed"):
        suite: Suite = kind(seed=seed)
        if physics not in ("fast", suite.physics) or renderer not in ("cpu", suite.renderer):
            raise ConfigError(
                f"{source} chooses its own physics and renderer. Leave out --physics and --renderer."
            )
    return suite
