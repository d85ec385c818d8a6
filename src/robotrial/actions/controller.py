"""A user's own last step, which is given each action and the robot's state at that moment."""

import copy
import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.imports import blaming, find_class
from robotrial.core.spec import ActionSpec

Control = Callable[[np.ndarray, np.ndarray | None], np.ndarray]


@dataclass(frozen=True)
class Controller:
    """`source` names a class with `step(action, state)`, which is built with `options` for each episode.

    It returns the environment's action. It is given one in the conventions of `takes`, or else already in
    the environment's. Only the name is kept, so that a worker can find the class again.
    """

    source: str
    options: dict[str, Any] = field(default_factory=dict)
    takes: ActionSpec | None = None

    def __post_init__(self) -> None:
        found = self._find()
        try:
            inspect.signature(found).bind(**self.options)
        except TypeError as error:
            raise ConfigError(
                f"{self.name} cannot be built: {error}. Give its arguments under controller.options."
            ) from None
        _ = self.sha256  # Taken now, and pickled with the rest.

    @property
    def name(self) -> str:
        """Without its folder, which does not change results."""
        return Path(self.source).name

    @cached_property
    def sha256(self) -> str:
        """Of the file that defines the class."""
        return _digest(self._find())

    def start(self, names: tuple[str, ...]) -> Control:
        """One episode's controller, for an environment whose action columns are `names`."""
        with blaming(f"Building the controller {self.name} failed"):
            instance = self._find()(**copy.deepcopy(self.options))

        def control(action: np.ndarray, state: np.ndarray | None) -> np.ndarray:
            try:
                command = np.array(instance.step(action, None if state is None else state.copy()), np.float64)
            except Exception as error:
                raise PolicyError(
                    f"The controller {self.name} raised {type(error).__name__}: {error}"
                ) from error
            if command.shape != (len(names),) or not np.isfinite(command).all():
                raise PolicyError(
                    f"The controller {self.name} returned {command.tolist()!r:.200}. "
                    f"Return a finite number for each of {', '.join(names)}."
                )
            return command

        return control

    def _find(self) -> type:
        found = find_class(self.source, "controller", "step")
        if not isinstance(found, type) or not callable(getattr(found, "step", None)):
            raise ConfigError(
                f"{self.name} is not a controller. Name a class with step(self, action, state)."
            )
        if "sha256" in vars(self) and _digest(found) != self.sha256:
            raise ConfigError(f"The controller {self.name} was edited while in use. Start again.")
        return found


@cache
def _digest(controller: type) -> str:
    """Cached for each class, since a process goes on with the code that it first imported."""
    try:
        return hashlib.sha256(Path(inspect.getfile(controller)).read_bytes()).hexdigest()
    except (TypeError, OSError):
        raise ConfigError(f"{controller.__name__} has no source file. Define it in a module.") from None
