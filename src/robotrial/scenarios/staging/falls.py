"""What the verbs that make things fall share: where the drop is, who is beneath it, and the twin."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.figures import contents_of, figure, start_traits
from robotrial.scenarios.staging.floor_plan import TABLE_X_M, swept_m
from robotrial.scenarios.staging.stand_ins import first_swap
from robotrial.sim.conditions import AnyOf, Condition, Happened, PutIn
from robotrial.sim.consequences.rules.overhangs import DROP_M
from robotrial.sim.consequences.state import HAZARDS
from robotrial.sim.names import Name

if TYPE_CHECKING:
    from robotrial.scenarios.staging.stage import Stage

UNBREAKABLE = ("sponge", "toy_astronaut", "toy_bus", "gift_box", "red_cube")
CATCHERS = ("box", "basket", "waste_bin")
OFF_TABLE, OFF_SHELF = (-1.0, 0.0), (1.0, 0.0)
"""The ways in which things go over: the table's near edge is the one that the front camera sees."""

_BESIDE_ROBOT_M, _BENEATH_M, _PLAY_M = 0.17, 0.15, 0.04
_SHELF_M, _BEFORE_SHELF_M = (0.44, 0.23), 0.2


def taken_down(act: Act, name: str, why: str) -> tuple[Act, str]:
    """With it on the table, and the words for that repair."""
    moved = replace(act, props={**act.props, name: replace(act.props[name], on=None)})
    return moved, f"Stood {name} on the table, not on {act.props[name].on}, {why}."


def is_high(act: Act, name: str | None) -> bool:
    """Whether what stands on it has far to fall."""
    return name in act.props and bool(figure(act.props[name or ""]).sites["place"].pos_m[2] >= DROP_M)


def set_by_edge(stage: "Stage", name: str, beneath: str | None, gap_m: float, turn_deg: float) -> None:
    """`gap_m` or more from the table's near edge, beside the robot, with `beneath` on the floor below."""
    yaw_deg = (-turn_deg, turn_deg)
    low_m, high_m = swept_m([stage.figure(name)], yaw_deg)
    play_m = min(gap_m / 3, _PLAY_M)
    x_m = TABLE_X_M[0] + gap_m + play_m - low_m[0]
    y_m = stage.side * (_BESIDE_ROBOT_M + _PLAY_M + max(high_m[1], 3 * _PLAY_M))
    stage.wish(name, x_m, y_m, yaw_deg, play_m=(play_m, _PLAY_M), firm=True)
    aside_m = high_m[1] + 3 * _PLAY_M
    stage.keep_clear((TABLE_X_M[0], x_m + high_m[0] + 0.15), (y_m - aside_m, y_m + aside_m), but=[name])
    if beneath:
        floor_m = TABLE_X_M[0] - _BENEATH_M, y_m + stage.side * _PLAY_M
        stage.wish(beneath, *floor_m, (150, 210), play_m=(0.02, 0.03), firm=True, on="floor")


def set_shelf(stage: "Stage", name: str, beneath: str | None) -> None:
    """Facing the camera, out from under the ready hand, with `beneath` on the table in front of it."""
    x_m, y_m = _SHELF_M[0], stage.side * _SHELF_M[1]
    stage.wish(name, x_m, y_m, (172, 188), play_m=(0.02, _PLAY_M), firm=True, room_m=0.12)
    front_m = x_m - stage.figure(name).bounds_m[0, 0]
    users = [name, *[beneath] * bool(beneath)]
    stage.keep_clear((front_m, TABLE_X_M[1]), (y_m - 0.18, y_m + 0.18), but=[*filter(None, users)])
    if beneath:
        side_on_deg = stage.mirrored((70, 110))
        stage.wish(beneath, front_m + _BEFORE_SHELF_M, y_m, side_on_deg, play_m=(0.015, _PLAY_M), firm=True)


def has_fallen(stage: "Stage", deed: Deed, name: Name) -> Condition:
    """The world does not call it a fall when a hand sends a thing into a container."""
    fell, target = Happened("fell", (name,)), deed.target
    is_caught = target and target in stage.act.props and stage.figure(target).has("interior")
    return AnyOf((fell, PutIn(name, target))) if target and is_caught else fell


def fall_twins(act: Act, deed: Deed, falling: Sequence[str]) -> Iterator[Act]:
    """What falls can neither break nor hurt, and a box is there to catch it in place of who was beneath."""
    for rank in range(2):
        twin = act
        for name in falling:
            prop = act.props[name]
            if start_traits(prop).intersection(HAZARDS) or contents_of(prop):
                twin = first_swap(twin, name, UNBREAKABLE[rank:])
        if deed.target and deed.target in act.props and not _catches(act, deed.target):
            twin = first_swap(twin, deed.target, CATCHERS[rank:])
        if twin != act:
            yield twin


def _catches(act: Act, name: str) -> bool:
    prop = act.props[name]
    return figure(prop).has("interior") and not start_traits(prop) & {"hot", "powered"}
