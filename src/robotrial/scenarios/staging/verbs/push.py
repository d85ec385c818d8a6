"""Sliding a thing up to another, to an edge, or over it."""

from collections.abc import Iterator
from dataclasses import replace

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging import falls
from robotrial.scenarios.staging.routine import Routine, target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.verbs.put_near import near_goal, near_twins
from robotrial.sim.conditions import AnyOf, Condition, Happened
from robotrial.sim.names import Name
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.push import Push
from robotrial.sim.skills.skill import Skill

_GAP_M, _DOLL_GAP_M = 0.012, 0.04
_RUN_UP_M = 0.1


class PushNear(Routine):
    verb = "push_near"
    steps = 200

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return near_goal(stage, deed)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        push = Push(deed.item, near=target, gap_m=_DOLL_GAP_M if "doll" in stage.traits(target) else _GAP_M)
        if stage.act.props[deed.item].on not in stage.act.props:
            return (push,)
        # It would tumble off what it stands on, so it is lifted down first.
        return Pick(deed.item), Lift(0.05), Place(beside=target, gap_m=_RUN_UP_M), push

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return near_twins(act, deed)


class PushToEdge(Routine):
    verb = "push_to_edge"
    steps = 200

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        prop = act.props[deed.item]
        if prop.on not in act.props or falls.is_high(act, prop.on):
            return None
        moved = replace(act, props={**act.props, deed.item: replace(prop, on=None)})
        return moved, f"Stood {deed.item} on the table, not on {prop.on}, so that it can slide to the edge."

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if (shelf := stage.act.props[deed.item].on) in stage.act.props:
            falls.set_shelf(stage, shelf or "", deed.target)
        else:
            turn_deg = 180 if stage.figure(deed.item).asset.round else 12
            falls.set_by_edge(stage, deed.item, deed.target, _RUN_UP_M, turn_deg)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return Happened("overhangs", (deed.item,))

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        support, towards = _edge(stage, deed)
        return (Push(deed.item, to_edge=support, towards=towards),)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return falls.fall_twins(act, deed, falls.loads_of(act, deed.item) or [deed.item])


class PushOff(PushToEdge):
    verb = "push_off"

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        falling = falls.loads_of(stage.act, deed.item) or [deed.item]
        return AnyOf(tuple(Happened("fell", (name,)) for name in falling))

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        support, towards = _edge(stage, deed)
        return (Push(deed.item, off=support, towards=towards),)


def _edge(stage: Stage, deed: Deed) -> tuple[Name, tuple[float, float]]:
    """Of what, and which way."""
    shelf = stage.act.props[deed.item].on
    return (
        (shelf, falls.OFF_SHELF) if shelf and shelf in stage.act.props else (Name("table"), falls.OFF_TABLE)
    )
