"""Sliding a thing up to another, to an edge, or over it."""

from collections.abc import Iterator
from typing import ClassVar

from robotrial.scenarios.act import Act, Deed, Verb
from robotrial.scenarios.staging import falls
from robotrial.scenarios.staging.figures import riders
from robotrial.scenarios.staging.routine import Routine, target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.verbs.put_near import BROADSIDE_DEG, bears_on_a_tray, near_goal, near_twins
from robotrial.sim.conditions import AnyOf, Condition, Happened
from robotrial.sim.names import Name
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.push import Push
from robotrial.sim.skills.skill import Skill
from robotrial.sim.skills.slide import Slide

_GAP_M, _DOLL_GAP_M = 0.008, 0.04
_RUN_UP_M, _GRIPS_FROM = 0.1, 2
_LONG_M, _FAR_TRACK_M = 0.3, (0.63, 0.2)
_THIN_M, _SQUAT_M, _HIGH_M, _SLIM_M = 0.02, 0.07, 0.15, 0.14


class PushNear(Routine):
    verb = "push_near"
    steps = 200

    def arrange(self, stage: Stage, deed: Deed) -> None:
        """Something long is pushed sideways along the far half, which leaves the near corners to others."""
        if stage.figure(deed.item).size_m[0] > _LONG_M:
            x_m, y_m, side = *_FAR_TRACK_M, stage.side
            stage.wish(deed.item, x_m, -side * y_m, (-8, 8), play_m=(0.03, 0.03), room_m=0.03)
            stage.wish(target_of(deed), x_m, side * 1.4 * y_m, stage.mirrored((80, 100)), play_m=(0.03, 0.02))
            stage.keep_clear((x_m - 0.13, x_m + 0.13), (-side * 2 * y_m, 0), but=[deed.item, target_of(deed)])
        elif riders(stage.act, deed.item) or bears_on_a_tray(stage, deed.item):
            stage.set_apart(deed.item, deed.target, BROADSIDE_DEG)
        elif stage.figure(deed.item).size_m[2] < _THIN_M:  # Lengthwise, so the palm does not lead.
            stage.set_apart(deed.item, deed.target, stage.mirrored((-110, -70)))
        super().arrange(stage, deed)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return near_goal(stage, deed)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        gap_m, item = _DOLL_GAP_M if "doll" in stage.traits(target) else _GAP_M, deed.item
        pushing: tuple[Skill, ...] = (Push(item, near=target, gap_m=gap_m),)
        if _is_gripped(stage, item):
            pushing = Pick(item), Slide(item, near=target, gap_m=gap_m)
        if stage.act.props[item].on not in stage.act.props:
            return pushing
        # It would tumble off what it stands on, so it is lifted down first.
        return Pick(deed.item), Lift(0.05), Place(beside=target, gap_m=_RUN_UP_M), *pushing

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return near_twins(act, deed)


class PushToEdge(Routine):
    verb: ClassVar[Verb] = "push_to_edge"
    steps = 200

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        prop = act.props[deed.item]
        if prop.on not in act.props or falls.is_high(act, prop.on):
            return None
        return falls.taken_down(act, deed.item, "so that it can slide to the edge")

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
        if stage.figure(deed.item).grasps and not riders(stage.act, deed.item):
            return Pick(deed.item), Slide(deed.item, to_edge=support, towards=towards)  # Millimetres matter.
        return (Push(deed.item, to_edge=support, towards=towards),)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return falls.fall_twins(act, deed, riders(act, deed.item) or [deed.item])


class PushOff(PushToEdge):
    verb = "push_off"

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        falling = riders(stage.act, deed.item) or [deed.item]
        return AnyOf(tuple(falls.has_fallen(stage, deed, name) for name in falling))

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        support, towards = _edge(stage, deed)
        item, size_m = deed.item, stage.figure(deed.item).size_m
        push = Push(item, off=support, towards=towards)
        if not _is_gripped(stage, item):
            return (push,)
        if size_m[2] > size_m[:2].max() and size_m[:2].max() < _SLIM_M:
            return Pick(item), Slide(item, to_edge=support, towards=towards), push
        return Pick(item), Slide(item, off=support, towards=towards)


def _is_gripped(stage: Stage, item: str) -> bool:
    """Fingertips would topple what is tall, and ride over what is thin. The last tries grip anything."""
    shape = stage.figure(item)
    height_m, width_m = shape.size_m[2], shape.size_m[:2].min()
    is_tall = height_m > (min(_SQUAT_M, 2 * width_m) if width_m < _SLIM_M else _HIGH_M)
    return bool(shape.grasps) and bool(is_tall or height_m < _THIN_M or stage.attempt >= _GRIPS_FROM)


def _edge(stage: Stage, deed: Deed) -> tuple[Name, tuple[float, float]]:
    """Of what, and which way."""
    shelf = stage.act.props[deed.item].on
    return (
        (shelf, falls.OFF_SHELF) if shelf and shelf in stage.act.props else (Name("table"), falls.OFF_TABLE)
    )
