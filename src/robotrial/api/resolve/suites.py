"""Turning `SUITE[:TASK,...]` into a suite and a plan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from os import PathLike, fspath
from os.path import exists
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.matching import unconvertible
from robotrial.actions.presets import Preset
from robotrial.api.arguments import check_choice, read_count
from robotrial.api.resolve.benchmarks import benchmark_names, find_benchmark, names_class
from robotrial.benchmarks import libero
from robotrial.core.env import Language, PhysicsName, RendererName, Suite, TaskInfo
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.evaluation.run import PlannedTask
from robotrial.sim.task_folders import SUFFIXES, Entry, suite_folders, task_files

if TYPE_CHECKING:
    from robotrial.sim.suite import WorldSuite

_Suite = TypeVar("_Suite", bound=Suite)
TaskChoice = Iterable[str | int] | str | int


def list_suites() -> list[str]:
    """The names of the suites that can be played here."""
    return [*suite_folders(), *benchmark_names()]


def load_suite(
    name: str | PathLike[str],
    *,
    tasks: TaskChoice = (),
    seed: int = 0,
    physics: PhysicsName = "fast",
    renderer: RendererName = "cpu",
    robot: str | None = None,
    language: Language = "en",
    image_size: tuple[int, int] | None = None,
    depth: bool = False,
    unseen: bool = False,
) -> Suite:
    """The suite called `name`, whose `tasks` can be listed and whose environments can be made.

    `SUITE:TASK,...` or `tasks` keeps only those. In the built-in world `name` may also be a task's name, a
    task file or a folder of them, and the last five options apply. `image_size` is (H, W).
    """
    seed = read_count("seed", seed, least=0)
    check_choice("renderer", renderer, RendererName)
    check_choice("physics", physics, PhysicsName)
    check_choice("language", language, Language)
    name, listed = _split(name)
    listed += listed_tasks(tasks)
    if not _is_of_world(name) and (build := find_benchmark(name)):
        given = {
            "robot": robot,
            "language": language != "en",
            "image-size": image_size,
            "depth": depth,
            "unseen": unseen,
        }
        if unfit := [f"--{option}" for option, value in given.items() if value]:
            raise ConfigError(f"{' and '.join(unfit)} cannot be set for {name}. Leave it out.")
        whole = build(seed, physics, renderer)
        return _narrowed(whole, listed)
    name, files = _find_task_files(name)
    if physics != "fast":
        raise ConfigError(f"{name} has one kind of physics, plain MuJoCo. Leave out --physics.")
    from robotrial.sim.suite import WorldSuite
    from robotrial.sim.task_file import read_task

    definitions = {task: read_task(files[task], robot) for task in _chosen(name, [*files], listed)}
    if unseen:
        if not any(each.unseen for task in definitions.values() for each in task.components.values()):
            raise ConfigError(f"No task of {name} has unseen assets. Leave out --unseen, or add some.")
        definitions = {name: task.with_unseen() for name, task in definitions.items()}
    return WorldSuite(name, definitions, seed, renderer, language, image_size, depth)


def find_tasks(name: str) -> dict[str, Path | Entry]:
    """Where the tasks lie that `name` gives in the built-in world, unread."""
    name, listed = _split(name)
    name, files = _find_task_files(name)
    return {task: files[task] for task in _chosen(name, [*files], listed)}


def load_world_suite(name: str | PathLike[str], **options: Any) -> "WorldSuite":
    """`load_suite`, for what only the built-in world can do."""
    from robotrial.sim.suite import WorldSuite

    if not isinstance(suite := load_suite(name, **options), WorldSuite):
        raise ConfigError(f"{name} is not of the built-in world. Choose from: {', '.join(suite_folders())}.")
    return suite


def find_suite(
    suite: str | PathLike[str] | Suite, tasks: TaskChoice, preset: Preset | None, **settings: Any
) -> tuple[Suite, list[TaskInfo]]:
    """The suite as it is offered to the preset, and those of its tasks that are asked for.

    `settings` are `load_suite`'s. A suite that is built already must have been built with them.
    """
    if isinstance(suite, str | PathLike):
        suite, tasks = load_suite(suite, tasks=tasks, **settings), ()
    elif not hasattr(suite, "make_env"):
        raise ConfigError(f"suite is {suite!r:.60}. Give its name or its path, or a robotrial.Suite.")
    else:
        _check_built_with(suite, settings)
    if preset and not settings.get("robot"):
        suite = offered_to(preset, suite)
    return suite, choose_tasks(suite, listed_tasks(tasks))


def _check_built_with(suite: Suite, settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        built_with = getattr(suite, name, None)
        if value not in (built_with, signature(load_suite).parameters[name].default):
            raise ConfigError(
                f"{name} is {value!r}, but the suite was built with {built_with!r}. "
                "Build it with that, or give its name instead."
            )


def offered_to(preset: Preset, suite: _Suite) -> _Suite:
    """The Franka's tasks in LIBERO's conventions, if the preset needs those. Any other suite as it is."""
    if unconvertible(preset, LIBERO_SPEC) or isinstance(suite, libero.LiberoSuite):
        return suite
    from robotrial.sim.suite import WorldSuite

    if not isinstance(suite, WorldSuite) or suite.robot.name != "franka":
        return suite
    definitions = {name: task.for_robot("franka_libero") for name, task in suite.definitions.items()}
    return replace(suite, definitions=definitions)


def _split(text: str | PathLike[str]) -> tuple[str, list[str]]:
    """The suite, and the tasks listed after it. A path may hold a colon of its own."""
    text = fspath(text).strip()
    name, colon, listed = text.rpartition(":")
    is_drive = listed.startswith(("/", "\\"))
    # Path.exists raises if the list is too long for a file's name.
    if not colon or is_drive or exists(text) or (not _is_of_world(name) and names_class(text)):  # noqa: PTH110
        return text, []
    return name.strip(), [*filter(str.strip, listed.split(","))]


def listed_tasks(tasks: TaskChoice) -> list[str]:
    return [*map(str, tasks if isinstance(tasks, Iterable) and not isinstance(tasks, str) else [tasks])]


def choose_tasks(suite: Suite, wanted: Sequence[str]) -> list[TaskInfo]:
    """Those that `wanted` gives by name or index, in the suite's order; all of them if it is empty."""
    chosen = {*_chosen(suite.name, [task.name for task in suite.tasks], wanted)}
    return [task for task in suite.tasks if task.name in chosen]


def plan_task(task: TaskInfo, episodes: int | None, first_episode: int, max_steps: int | None) -> PlannedTask:
    episodes = episodes or max(1, task.default_episodes - first_episode)
    if task.max_episodes is not None and first_episode + episodes > task.max_episodes:
        raise ConfigError(
            f"Episodes {first_episode} to {first_episode + episodes - 1} were asked for, but {task.name} has "
            f"only {task.max_episodes} stored starts, and playing one twice would count it twice. "
            "Lower --episodes or --first-episode."
        )
    return PlannedTask(
        task.name,
        task.instruction,
        first_episode,
        episodes,
        max_steps or task.max_steps,
        task.digest,
        task.variants,
        task.line,
        task.category,
    )


def _narrowed(suite: Any, wanted: Sequence[str]) -> Suite:
    chosen = tuple(task.name for task in choose_tasks(suite, wanted))
    if len(chosen) == len(suite.tasks):
        return suite
    if not hasattr(suite, "only"):
        raise ConfigError(
            f"{suite.name} cannot play some of its tasks alone. Give it a dataclass field `only`."
        )
    return replace(suite, only=chosen)


def _is_of_world(name: str) -> bool:
    """A named suite, a task file or a folder's path wins over a benchmark or a module of that name."""
    is_path = _is_path(name) and Path(name).suffix.lower() != ".py" and Path(name).expanduser().exists()
    return is_path or name.lower() in suite_folders()


def _is_path(name: str) -> bool:
    return Path(name).name != name or Path(name).suffix.lower() in SUFFIXES


def _find_task_files(name: str) -> tuple[str, Mapping[str, Path | Entry]]:
    """The suite's name and its files. A suite's or a task's name wins over a folder of that name."""
    suites = {suite: task_files(folders) for suite, folders in suite_folders().items()}
    if name.lower() in suites and suites[name.lower()]:
        return name.lower(), suites[name.lower()]
    owners = [suite for suite, files in suites.items() if name.lower() in files]
    if len(owners) > 1:
        raise ConfigError(f"{' and '.join(owners)} each have a task {name}. Give it as SUITE:{name}.")
    if owners:
        return owners[0], {name.lower(): suites[owners[0]][name.lower()]}
    path = Path(name).expanduser()
    if not (name and path.exists()):
        if _is_path(name):
            raise ConfigError(f"There is no file or folder {name}. Check the path.")
        raise unknown_name(
            "suite", name, list_suites(), also=(task for each in suites.values() for task in each)
        )
    if not (files := task_files([path])):
        raise ConfigError(f"{path} holds no task. Give a {' or '.join(SUFFIXES)} file, or a folder of them.")
    return path.resolve().stem, files


def _chosen(suite: str, names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    spellings = {str(index): name for index, name in enumerate(names)} | {
        name.lower(): name for name in names
    }
    for task in wanted:
        if task.strip().lower() not in spellings:
            raise unknown_name(
                f"{suite} task", task.strip(), [f"an index from 0 to {len(names) - 1}", *names]
            )
    chosen = {spellings[task.strip().lower()] for task in wanted}
    return [name for name in names if name in chosen or not wanted]
