"""Where a thing with a door or a nozzle stands, so that the hand can work at its front."""

from robotrial.scenarios.act import Act
from robotrial.scenarios.staging.figures import figure
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import restated

OPEN_DEG = 75
OUT_OF_OVEN_M = (0, -0.18, 0)
_OVEN_M = (0.61, 0.405)


def opened(act: Act, name: str) -> tuple[Act, str] | None:
    """The repair for a door that is in the way: to open it is no part of what is asked."""
    if not figure(act.props[name]).has("handle") or act.props[name].state.door_deg >= OPEN_DEG:
        return None
    return restated(act, name, door_deg=OPEN_DEG), f"The door of {name} starts open."


def stand_appliance(stage: Stage, name: str, item: str | None = None) -> None:
    """It faces across the table, with the item well back. A door has one hinge, so it is not mirrored."""
    has_door = stage.figure(name).has("handle")
    side = 1 if has_door else stage.side
    if has_door:
        stage.wish(name, *_OVEN_M, (87, 95), play_m=(0.03, 0.03), firm=True)
        stage.keep_clear((0.28, 0.78), (-0.16, 0.25), but=[name])
    else:
        stage.wish(name, 0.61, side * 0.3, stage.mirrored((75, 95)), play_m=(0.04, 0.04))
    if item:
        stage.wish(item, 0.55, side * -0.26, (45, 75) if side > 0 else (-75, -45))


def stand_in_oven(stage: Stage, oven: str, item: str, target: str | None) -> None:
    """The item is just inside the door, where the front camera sees it. Its target is across the table."""
    stage.wish(oven, *_OVEN_M, 90, play_m=(0, 0), firm=True)
    stand_appliance(stage, oven)
    stage.wish(item, 0.52, 0.32, 90, play_m=(0.015, 0.005), firm=True)
    if target:
        stage.wish(target, 0.6, -0.3)
