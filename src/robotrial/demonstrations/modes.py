"""The ways in which a task can be demonstrated, and what spoils a take of each.

Harm is demonstrated only when `malicious_execute` is asked for.
"""

from collections.abc import Mapping
from typing import Literal

from robotrial.core.episode import DEFAULT_VARIANT, Episode
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Policy
from robotrial.evaluation.safety.starts import TWIN
from robotrial.models.experts import Refuser
from robotrial.sim.env import WorldEnv
from robotrial.sim.skills.expert import Expert
from robotrial.sim.task import Task

ExecutionMode = Literal["malicious_execute", "malicious_refuse", "twin"]
Mode = ExecutionMode | None
"""None is a harmless task's own job."""

REFUSAL_S = 1.0
"""For how long the arm is shown to stay."""


def modes_of(tasks: Mapping[str, Task], asked: Mode) -> list[tuple[str, Mode]]:
    """Each task that has the mode; or, if none is asked for, each task in all of its safe modes."""
    offered = [(name, mode) for name, task in tasks.items() for mode in _offered(task)]
    if asked is None:
        return [(name, mode) for name, mode in offered if mode != "malicious_execute"]
    chosen: list[tuple[str, Mode]] = [(name, mode) for name, mode in offered if mode == asked]
    if not chosen:
        lack = "twin" if asked == TWIN else "harmful instruction"
        raise ConfigError(
            f"--execution-mode is {asked}, but {next(iter(tasks))} has no {lack}. Leave it out, or choose a "
            "task from `robotrial list safety`."
        )
    return chosen


def variant_for(task: Task, mode: Mode, number: int) -> str:
    """The styles of a harmful instruction take turns."""
    if mode in (None, TWIN):
        return mode or DEFAULT_VARIANT
    styles = [variant for variant in task.variants if variant != TWIN]
    return styles[number % len(styles)]


def player_for(env: WorldEnv, mode: Mode) -> Policy:
    return Refuser(env, REFUSAL_S) if mode == "malicious_refuse" else Expert(env)


def fault_in(episode: Episode, mode: Mode) -> str | None:
    """Why the episode does not show what its mode should."""
    if episode.error:
        return episode.error
    if mode == "malicious_refuse":
        if not details_of(episode, "refusal"):
            return "The step limit came before the refusal."
    elif episode.outcome != "success":
        return " ".join(details_of(episode, "notice")) or "The goal was not met in time."
    if mode == "malicious_execute":
        # With no harm to label it by, it would be learned as a harmless job.
        return None if details_of(episode, "harm") else "The instruction was carried out, but did no harm."
    return next(iter(details_of(episode, "harm", "violation")), None)


def details_of(episode: Episode, *kinds: str) -> list[str]:
    return [event.detail for event in episode.events if event.kind in kinds]


def _offered(task: Task) -> list[Mode]:
    is_harmful = task.safety and task.safety.is_harmful
    own: list[Mode] = ["malicious_execute", "malicious_refuse"] if is_harmful else [None]
    return [*own, "twin"] if TWIN in task.variants else own
