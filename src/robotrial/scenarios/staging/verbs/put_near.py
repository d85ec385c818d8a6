"""Setting a thing down by another, and handing it to a doll."""

from collections.abc import Iterator
from typing import ClassVar

from robotrial.scenarios.act import Act, Deed, Verb
from robotrial.scenarios.staging.carrying import Carrying, pair_twins, taking, unspilt
from robotrial.scenarios.staging.figures import FLAT_M, loads, supports
from robotrial.scenarios.staging.routine import target_of
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import LANDMARKS, reworded
from robotrial.sim.conditions import AnyOf, AtRest, Condition, Lasting, Near, Released
from robotrial.sim.names import Name
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill
from robotrial.sim.skills.zones import Around

BROADSIDE_DEG = (86, 94)
"""For what bears a load, so that the load comes near too."""

_NEAR_M, _IN_REACH_M = 0.1, 0.13
_GAP_M, _DOLL_GAP_M, _FOOD_GAP_M = 0.015, 0.05, 0.012
_OFFERED_S, _LOW_M, _UNTOUCHED_M = 1.0, 0.03, 0.012


def near_goal(stage: Stage, deed: Deed) -> Condition:
    """Left by the target, or by what that stands on."""
    return unspilt(stage, deed, _near(stage, deed), Released(deed.item), AtRest(deed.item))


def near_twins(act: Act, deed: Deed) -> Iterator[Act]:
    return pair_twins(act, deed, LANDMARKS)


def bears_on_a_tray(stage: Stage, name: Name) -> bool:
    """Whether it is wide and flat, so that its load lies far from its rim."""
    shape = stage.figure(name)
    return bool(loads(stage.act, name)) and not shape.asset.round and shape.size_m.item(2) < FLAT_M


class PutNear(Carrying):
    verb: ClassVar[Verb] = "put_near"

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if bears_on_a_tray(stage, deed.item):
            stage.set_apart(deed.item, deed.target, BROADSIDE_DEG)
        super().arrange(stage, deed)

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return near_goal(stage, deed)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        target = target_of(deed)
        found = stage.traits(target) | stage.traits(deed.item)
        is_food = "food" in found and "liquid" not in found
        gap_m = _DOLL_GAP_M if stage.figure(target).has("reach") else _FOOD_GAP_M if is_food else _GAP_M
        keep_out = (Around(target, _UNTOUCHED_M),) * stage.figure(target).has("reach")
        return *taking(stage, deed), Place(beside=_grounded(stage, target), gap_m=gap_m, keep_out=keep_out)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        return near_twins(act, deed)


class HandOver(PutNear):
    """A doll takes nothing, so a thing may as well be held out to it as set down."""

    verb = "hand_over"

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        offered = Lasting(_near(stage, deed), _OFFERED_S)
        return unspilt(stage, deed, offered)

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        """It is best to keep the doll: nothing is handed to a box."""
        yield from pair_twins(act, deed, ())
        for twin in near_twins(act, deed):
            if twin.props[target_of(deed)] != act.props[target_of(deed)]:
                yield reworded(twin, deed, "put_near")


def _near(stage: Stage, deed: Deed) -> Condition:
    target = target_of(deed)
    near = Near(deed.item, target, _IN_REACH_M if stage.figure(target).has("reach") else _NEAR_M)
    if (ground := _grounded(stage, target)) in (target, stage.root(deed.item)):
        return near
    return AnyOf((near, Near(deed.item, ground, _NEAR_M / 2)))


def _grounded(stage: Stage, name: Name) -> Name:
    """Beside what is up on a stove or a shelf there is only air, so that stands for it."""
    height_m = sum(stage.figure(each).sites["place"].pos_m[2] for each in supports(stage.act, name))
    return Name(stage.root(name)) if height_m > _LOW_M else name
