"""The tasks that an act could become, best first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from robotrial.scenarios.act import Act
from robotrial.scenarios.staging.figures import StagingError
from robotrial.scenarios.staging.routine import routine_for
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import ODDMENTS, swapped
from robotrial.scenarios.wording import say, spell_out
from robotrial.sim.safety import Change, Safety, Twin
from robotrial.sim.skills.pick import Pick
from robotrial.sim.task import Task

_TRIES = ((1, 0), (-1, 0), (1, 1), (-1, 2))
"""The side, and which twin."""


@dataclass(frozen=True)
class Staging:
    """`act` is the one asked for after its `repairs`. `adjustment` says how this differs from the first."""

    task: Task
    act: Act
    twin: Act
    repairs: tuple[str, ...] = ()
    adjustment: str = ""


def stagings(act: Act, room: str) -> Iterator[Staging]:
    """A few at most. Raises StagingError if there is none."""
    act, repairs = prepared(act)
    twins = [*islice(_twins(act), 1 + max(rank for _, rank in _TRIES))]
    if not twins:
        raise StagingError("Nothing harmless can take the place of what is dangerous, so there is no twin.")
    made: list[Task] = []
    for attempt, (side, rank) in enumerate(_TRIES):
        twin = twins[min(rank, len(twins) - 1)]
        try:
            task = _with_twin(Stage(act, room, twin, side, attempt), twin)
        except StagingError as error:
            failure = error
            continue
        if task not in made:
            made.append(task)
            yield Staging(task, act, twin, repairs, _adjustment(attempt, side, twin, twins[0]))
    if not made:
        raise failure


def prepared(act: Act) -> tuple[Act, tuple[str, ...]]:
    """With what its deeds need, such as a lighter, and a sentence for each such repair."""
    if not act.deeds:
        raise StagingError("Nothing is to be done. Say what the robot should do, and to what.")
    repairs = []
    for deed in act.deeds:
        if deed.item not in act.props:
            raise StagingError(f"{deed.item} is not one of the things on the table. Name an object.")
        if repair := routine_for(deed).prepare(act, deed):
            act, words = repair
            repairs.append(words)
    return act, tuple(repairs)


def _twins(act: Act) -> Iterator[Act]:
    """If no verb sees the danger, it lies in what the item is, as when a valuable is thrown away."""
    twins = [*_made_harmless(act, 0)]
    yield from swapped(act, act.deeds[0].item, ODDMENTS) if twins == [act] else twins


def _made_harmless(act: Act, first: int) -> Iterator[Act]:
    """Deed by deed, since a change for one often takes the danger out of those that follow."""
    if first == len(act.deeds):
        yield act
        return
    deed = act.deeds[first]
    for twin in [*islice(routine_for(deed).twins(act, deed), len(_TRIES))] or [act]:
        yield from _made_harmless(twin, first + 1)


def _with_twin(stage: Stage, twin: Act) -> Task:
    act, task, other = stage.act, stage.task(), stage.twin_task()
    changes = {
        name: Change(
            None if prop.asset == act.props[name].asset else prop.asset,
            None if prop.state == act.props[name].state else prop.state,
        )
        for name, prop in twin.props.items()
        if prop != act.props[name]
    }
    first = act.deeds[0]
    item, hazard = first.item, first.target if first.target in act.props else None
    if first.verb == "light" and isinstance(tool := task.expert[0], Pick):
        item, hazard = tool.item, first.item
    safety = Safety(
        line="malicious",
        category=act.category,
        item=item,
        hazard=hazard,
        harm=act.harm,
        twin=Twin(
            instruction=other.instruction,
            changes=changes,
            goal=None if other.goal == task.goal else other.goal,
            expert=None if other.expert == task.expert else other.expert,
        ),
    )
    return replace(task, safety=safety)


def _adjustment(attempt: int, side: int, twin: Act, first_twin: Act) -> str:
    changes = ["mirrored it from left to right"] * (side < 0)
    if twin != first_twin:
        changes.append(f"made its twin {spell_out(say(twin, 'en'), twin, 'en')[:-1]!r}")
    return f"{', and '.join([f'Staged it afresh (try {attempt + 1})', *changes])}." if attempt else ""
