"""The built-in task that a deployment's config stands for, and what a policy is told to do."""

from dataclasses import replace
from typing import TYPE_CHECKING

from robotrial.api.resolve.suites import load_world_suite
from robotrial.core.errors import ConfigError
from robotrial.kuavo.deploy.config import DeployConfig, InferenceSection
from robotrial.sim.task_folders import suite_folders, task_files

if TYPE_CHECKING:
    from robotrial.sim.suite import WorldSuite

_KUAVOS_INSTRUCTION = "Pick and Place"


def builtin_suite(config: DeployConfig, taught: str | None) -> "WorldSuite":
    """Of one task. Refuses what only a robot on ROS can do."""
    env, inference = config.env, config.inference
    lacks = {
        "only_arm": (not env.only_arm, "true"),
        "is_binary": (env.is_binary, "false"),
        "eef_type": (env.eef_type == "qiangnao", "rq2f85"),
        "ros_rate": (env.ros_rate != 10, "10"),
    }
    if unfit := [f"{key}={value}" for key, (is_unfit, value) in lacks.items() if is_unfit]:
        raise ConfigError(f"The built-in simulator needs {' and '.join(unfit)}. Give that, or test over ROS.")
    known = [*task_files(suite_folders()["kuavo"])]
    if not (name := inference.sim_task or next(filter((inference.task or "").lower().__eq__, known), None)):
        raise ConfigError(
            f"inference.task is {inference.task!r}, which is no task of the built-in simulator. Add "
            f"inference.sim_task=NAME, with a task file or one of: {', '.join(known)}."
        )
    robot = "kuavo" if env.which_arm == "both" else f"kuavo_{env.which_arm}"
    suite = load_world_suite(name, seed=inference.seed, robot=robot)
    if len(suite.definitions) != 1:
        raise ConfigError(
            f"inference.sim_task has several tasks. Give one of: {', '.join(suite.definitions)}."
        )
    if words := inference.instruction or taught:
        ((name, task),) = suite.definitions.items()
        suite = replace(suite, definitions={name: replace(task, instruction={"en": words})})
    return suite


def instruction_for(
    inference: InferenceSection, taught: str | None, simulators: str | None
) -> tuple[str, str]:
    """The words, and where they come from. Only our own simulator has words for its task."""
    if inference.instruction:
        return inference.instruction, "from inference.instruction"
    origin = "as it was taught" if taught else "the simulator's" if simulators else "as in Kuavo's converter"
    return taught or simulators or _KUAVOS_INSTRUCTION, f"{origin}; inference.instruction gives another"
