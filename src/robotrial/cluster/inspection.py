"""Finding out, before anything is played, whether each node would play it as the driver would."""

import io
import pickle
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from robotrial.core.env import Suite
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.imports import find_class, is_from_file
from robotrial.core.kernel_cache import source_digest

_TIMEOUT_S = 120.0
_INSTALL = "Put it in a package, install that on every node, and name it as module:Class."

Versions = dict[str, str]


def sound_nodes(nodes: Mapping[str, str], suite: Suite, cargo: object, classes: Sequence[str]) -> list[str]:
    """Those of `nodes` (names, by ID) that are still there. Refuses any that is not fit.

    The workers will be sent `suite` and `cargo`, and will look for the `classes` by name.
    """
    for source in classes:
        if source.rpartition(":")[0].lower().endswith(".py"):
            raise ConfigError(f"{source} is in a file of this machine, which the nodes lack. {_INSTALL}")
    packed = io.BytesIO()
    _Packer(packed).dump((suite, cargo))
    stages = [_own_source, partial(_versions_of, packed.getvalue(), classes)]
    ours = [{name: version(name) for name in ("robotrial", "mujoco")}, _own_source(), dict(suite.versions)]
    inspect = ray.remote(num_cpus=0, max_calls=1, max_retries=0)(_inspector())
    results = {
        node: inspect.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False)).remote(
            ours, [*map(pickle.dumps, stages)]
        )
        for node in nodes
    }
    deadline_s = time.monotonic() + _TIMEOUT_S
    return [node for node, result in results.items() if _passes(nodes[node], result, ours, deadline_s)]


def _passes(node: str, result: Any, ours: list[Versions], deadline_s: float) -> bool:
    try:
        theirs = ray.get(result, timeout=max(0, deadline_s - time.monotonic()))
    except GetTimeoutError:
        raise RobotrialError(
            f"The node {node} has not answered in {_TIMEOUT_S:g} s. See `ray status`, and restart or stop it."
        ) from None
    except RayTaskError as error:
        raise ConfigError(
            f"The node {node} cannot load this job ({str(error.cause).rstrip('.')}). "
            "Install there the extras and packages that this machine has."
        ) from None
    except RayError:
        return False
    for here, there in zip(ours, theirs, strict=False):
        for name in here:
            if here[name] != there.get(name):
                raise ConfigError(
                    f"The node {node} has {name} {there.get(name) or 'missing'}, and this machine has "
                    f"{here[name]}, so their episodes could differ. Install the same on both."
                )
    return True


def _inspector() -> Callable[[list[Versions], list[bytes]], list[Versions]]:
    """Ray sends an inner function as code, so this one runs where robotrial is another, or missing."""

    def inspect(ours: list[Versions], stages: list[bytes]) -> list[Versions]:
        from importlib.metadata import distributions

        found = [{name: each.version for name in ours[0] for each in [*distributions(name=name)][:1]}]
        for stage in stages:
            if found == ours[: len(found)]:
                found.append(pickle.loads(stage)())
        return found

    return inspect


def _own_source() -> Versions:
    """Two checkouts may have one version number."""
    return {"robotrial source": source_digest(Path(__file__).parents[1])}


def _versions_of(packed: bytes, classes: Sequence[str]) -> Versions:
    for source in classes:
        find_class(source, "class", "step")
    suite, _ = pickle.loads(packed)
    return dict(suite.versions)


class _Packer(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType) and is_from_file(module := value.__module__):
            file = getattr(sys.modules[module], "__file__", "this session")
            raise ConfigError(f"{value.__name__} is defined in {file}, which the nodes lack. {_INSTALL}")
        return NotImplemented
