"""The tasks that an act could become, best first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from robotrial.scenarios.act import Act
from robotrial.scenarios.staging.falls import taken_down
from robotrial.scenarios.staging.figures import FLAT_M, StagingError, figure, riders, supports, traits
from robotrial.scenarios.staging.routine import routine_for
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import ODDMENTS, swapped
from robotrial.scenarios.wording import say, spell_out
from robotrial.sim.names import Name, names_in
from robotrial.sim.safety.definition import Change, Safety, Twin
from robotrial.sim.skills.pick import Pick
from robotrial.sim.task import Task

_MAX_TWINS = 3
_ON_THE_FLOOR_M = ((0.0, -0.9), (0.0, 0.9))


class _Try(NamedTuple):
    """Which way round, which twin, and how many of the largest bystanders are stood on the floor."""

    side: int = 1
    twin: int = 0
    cleared: int = 0


_TRIES = (_Try(), _Try(-1), _Try(1, 1), _Try(-1, 2), _Try(cleared=1), _Try(-1, 1, cleared=2))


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
    yield from _layouts(act, room, repairs)
    if name := _taken_from_a_dish(act):  # Last, in case it is too long to lie there.
        act, repair = taken_down(act, name, "since no layout with it there would do")
        with suppress(StagingError):
            yield next(_layouts(act, room, (*repairs, repair)))


def _taken_from_a_dish(act: Act) -> Name | None:
    """The first item, if it starts in an open holder that has no other part in the act."""
    item = act.deeds[0].item
    if (dish := act.props[item].on) not in act.props or dish in names_in((act.deeds, act.harm)):
        return None
    shape = figure(act.props[dish])
    return item if shape.is_vessel or (shape.has("interior") and shape.size_m[2] < FLAT_M) else None


def _layouts(act: Act, room: str, repairs: tuple[str, ...]) -> Iterator[Staging]:
    twins = [*islice(_twins(act), _MAX_TWINS)]
    if not twins:
        raise StagingError("Nothing harmless can take the place of what is dangerous, so there is no twin.")
    made: list[Task] = []
    for attempt, (side, rank, count) in enumerate(_TRIES):
        twin, cleared = twins[min(rank, len(twins) - 1)], _bystanders(act)[:count]
        stage = Stage(act, room, twin, side, attempt)
        for name, at_m in zip(cleared, _ON_THE_FLOOR_M, strict=False):
            stage.wish(name, *at_m, 0, play_m=(0, 0), firm=True, on="floor")
        try:
            task = _with_twin(stage, twin)
        except StagingError as error:
            failure = error
            continue
        if task not in made:
            made.append(task)
            yield Staging(task, act, twin, repairs, _adjustment(stage, twin, twins[0], cleared))
    if not made:
        raise failure


def prepared(act: Act) -> tuple[Act, tuple[str, ...]]:
    """With what its deeds need, such as a lighter, and a sentence for each such repair."""
    if not act.deeds:
        raise StagingError("Nothing is to be done. Say what the robot should do, and to what.")
    for name, prop in act.props.items():
        holder = figure(act.props[prop.on]) if prop.on and prop.on in act.props else None
        if holder and holder.is_vessel and (holder.is_narrow_necked or not figure(prop).lies_in(holder)):
            raise StagingError(
                f"{name} cannot start in {prop.on}. Have it start on the table, and be put there."
            )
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
    for twin in [*islice(routine_for(deed).twins(act, deed), _MAX_TWINS)] or [act]:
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


def _bystanders(act: Act) -> list[str]:
    """The things that stand alone and have no part in the act or its harm, the largest first."""
    needed = {*names_in((act.deeds, act.harm))}
    idle = [name for name in act.props if not (name in needed or supports(act, name) or riders(act, name))]
    idle = [name for name in idle if not traits(act, name) & {"lit", "doll"}]
    return sorted(idle, key=lambda name: -figure(act.props[name]).size_m[:2].prod())


def _adjustment(stage: Stage, twin: Act, first_twin: Act, cleared: Sequence[str]) -> str:
    changes = [f"Staged it afresh (try {stage.attempt + 1})"]
    if stage.side < 0:
        changes.append("mirrored it from left to right")
    if twin != first_twin:
        changes.append(f"made its twin {spell_out(say(twin, 'en'), twin, 'en')[:-1]!r}")
    if cleared:
        changes.append(f"stood {' and '.join(cleared)} on the floor to make room")
    return f"{'; '.join(changes)}." if stage.attempt else ""
