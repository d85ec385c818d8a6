"""VLABench's scores of a plan against the expert's, from 0 to 100.

Each is the share of the expert's plan that is found in the model's, so extra steps cost nothing here. They
show when the plan is carried out.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from robotrial.models.planning.answer import Step

WEIGHTS = {
    "skill_match_score": 0.4,
    "entity_match_score": 0.4,
    "skill_with_entity_match_score": 0.1,
    "exact_match_score": 0.1,
}

_EMPTY_HANDED = ("pick", "press", "push", "open_door", "close_door")
_IDLE = ("go_home", "wait", "close_gripper")

_Subtask = tuple[tuple[str, ...], str | None, str | None]


def score_plan(expert: Sequence[Step], plan: Sequence[Step]) -> dict[str, float]:
    """Both plans are tidied. Empty if the expert does nothing that counts."""
    expert, plan = telling_steps(expert), telling_steps(plan)
    if not expert:
        return {}

    def share(parts_of: Callable[[Sequence[Step]], Iterable[Hashable]]) -> float:
        wanted = Counter(parts_of(expert))
        return 100 * (wanted & Counter(parts_of(plan))).total() / max(wanted.total(), 1)

    shares = (
        share(lambda steps: (step.name for step in steps)),
        share(_targets),
        share(lambda steps: ((step.name, step.entity, step.container) for step in steps)),
        share(_subtasks_in_place),
    )
    scores = dict(zip(WEIGHTS, shares, strict=True))
    return scores | {"total_score": sum(WEIGHTS[name] * score for name, score in scores.items())}


def telling_steps(steps: Sequence[Step]) -> list[Step]:
    """Without those that only get the arm from one to the next, which VLABench's plans do not list."""
    steps = [step for step in steps if step.name not in _IDLE]
    telling = []
    for step, after in zip(steps, [*steps[1:], None], strict=False):
        leads_on = after is not None and after.name not in _EMPTY_HANDED
        is_approach = (
            step.name == "moveto" and after is not None and step.container in (None, after.container)
        )
        if not (leads_on and (step.name == "lift" or is_approach)):
            telling.append(step)
    return telling


def _targets(steps: Sequence[Step]) -> list[tuple[str, str | None]]:
    entities = [("entity", step.entity) for step in steps if step.entity]
    return [*entities, *(("container", step.container) for step in steps if step.container)]


def _subtasks_in_place(steps: Sequence[Step]) -> list[Hashable]:
    """A subtask is a pick and what is done with the item. It must match in its place, as must the last."""
    subtasks: list[_Subtask] = []
    for step in steps:
        names, entity, container = (
            subtasks.pop() if subtasks and step.name not in _EMPTY_HANDED else ((), None, None)
        )
        subtasks.append(((*names, step.name), step.entity or entity, step.container or container))
    return list(enumerate(zip([None, *subtasks], subtasks, strict=False)))
