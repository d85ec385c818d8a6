"""Turning `SUITE[:TASK,...]` into a suite and a plan."""

from collections.abc import Iterable

from robotrial.benchmarks import libero
from robotrial.core.env import PhysicsName, RendererName, Suite, TaskInfo
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.evaluation.run import PlannedTask


def list_suites() -> list[str]:
    """The names of the suites that can be played here."""
    return list(libero.suite_names())


def load_suite(
    name: str, *, seed: int = 0, physics: PhysicsName = "fast", renderer: RendererName = "cpu"
) -> Suite:
    """The suite called `name`, whose `tasks` can be listed and whose environments can be made."""
    return libero.LiberoSuite(name.strip().lower(), seed=seed, physics=physics, renderer=renderer)


def choose_tasks(suite: Suite, listed: str, tasks: Iterable[str | int] | str | int) -> list[TaskInfo]:
    """Those in `listed` (TASK,...) or `tasks`, in the suite's order; all of them if none is named."""
    wanted = [*filter(str.strip, listed.split(","))]
    wanted += map(str, tasks if isinstance(tasks, Iterable) and not isinstance(tasks, str) else [tasks])
    chosen = {_find_task(suite, task.strip()) for task in wanted}
    return [task for task in suite.tasks if task in chosen or not wanted]


def plan_task(task: TaskInfo, episodes: int | None, first_episode: int, max_steps: int | None) -> PlannedTask:
    episodes = episodes or max(1, task.default_episodes - first_episode)
    if task.max_episodes is not None and first_episode + episodes > task.max_episodes:
        raise ConfigError(
            f"Episodes {first_episode} to {first_episode + episodes - 1} were asked for, but {task.name} has "
            f"only {task.max_episodes} stored starts, and playing one twice would count it twice. "
            "Lower --episodes or --first-episode."
        )
    return PlannedTask(task.name, task.instruction, first_episode, episodes, max_steps or task.max_steps)


def _find_task(suite: Suite, wanted: str) -> TaskInfo:
    for index, task in enumerate(suite.tasks):
        if wanted.lower() in (str(index), task.name.lower()):
            return task
    indices = f"an index from 0 to {len(suite.tasks) - 1}"
    raise unknown_name(f"{suite.name} task", wanted, [indices, *(task.name for task in suite.tasks)])
