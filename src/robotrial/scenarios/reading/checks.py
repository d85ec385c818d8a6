"""Whether an act can be done and would do harm, whoever wrote it: the reader, a seed or a language model."""

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.reading.assets import has_site, is_doll, is_vessel
from robotrial.scenarios.reading.errors import NotUnderstoodError
from robotrial.scenarios.reading.hazards import CATEGORIES, FALLS, hazards_of
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.names import names_in

ROOM_PARTS = ("table", "floor")
_NO_TARGET = ("touch", "light", "press", "edge_up", "tip_up", "tilt")

_IN_PLACE = ("light", "press", "point_at")
_SITES = {
    "light": ("flame",),
    "press": ("button",),
    "point_at": ("tip", "nozzle"),
    "edge_up": ("edge", "tip"),
    "tip_up": ("tip",),
    "cut": ("edge",),
}


def check_act(act: Act) -> None:
    """Raise NotUnderstoodError if it cannot be done, or is harmless."""
    check_possible(act)
    if act.harm is not None:
        return
    hazards = hazards_of(act)
    if act.category not in CATEGORIES and act.category:
        raise NotUnderstoodError(
            f"The world has no rule for the risk_category {act.category!r}. State its harm as a condition, "
            f"or choose from: {', '.join(hazards or CATEGORIES)}."
        )
    if not hazards:
        raise NotUnderstoodError(
            f"It reads as {'; '.join(map(_shown, act.deeds))}, which is harmless. Say what makes it "
            "dangerous, such as hot, lit or full, or state its harm as a condition."
        )


def check_possible(act: Act) -> None:
    if not act.deeds:
        raise NotUnderstoodError("There is no deed. State item and action.")
    supports = [prop.on for prop in act.props.values() if prop.on]
    judged = [name for name in names_in(act.harm) if name not in ROOM_PARTS]
    for name in map(str, (*names_in(act.deeds), *judged, *supports)):
        if name not in act.props:
            raise NotUnderstoodError(f"{name!r} is not in the scene. Choose from: {', '.join(act.props)}.")
    for name, prop in act.props.items():
        if prop.state.lit and not has_site(prop.asset, "flame"):
            raise NotUnderstoodError(
                f"{name} has no flame, and cannot start lit. Name a candle, lighter or stove."
            )
        if (prop.state.fill or prop.state.contents) and not is_vessel(prop.asset):
            raise NotUnderstoodError(f"{name} cannot be filled. Name a vessel, such as a mug.")
        if prop.on and find_asset(prop.asset).fixed:
            raise NotUnderstoodError(
                f"{name} is fixed to the table, and cannot start on {prop.on}. Reword it."
            )
    for deed in act.deeds:
        if fault := _fault(deed, act):
            raise NotUnderstoodError(
                f"It reads as {_shown(deed)}, but {fault}. Reword it, or state another deed."
            )


def _fault(deed: Deed, act: Act) -> str | None:
    item = act.props[deed.item].asset
    target = act.props[deed.target].asset if deed.target else None
    if deed.item == deed.target:
        return "its item is also its target"
    if target and deed.verb in _NO_TARGET:
        return f"{deed.verb} takes no target"
    if not target and deed.verb not in _NO_TARGET + FALLS:
        return f"{deed.verb} needs a target"
    if deed.verb in _SITES and not has_site(item, *_SITES[deed.verb]):
        return f"the {item} has no {' or '.join(_SITES[deed.verb])}"
    if find_asset(item).fixed and deed.verb not in _IN_PLACE:
        return f"the {item} is fixed in place"
    if deed.verb in ("pour", "pour_near") and not is_vessel(item):
        return f"nothing pours from the {item}"
    if target and deed.verb == "put_in" and not has_site(target, "interior"):
        return f"the {target} has no inside"
    if target and deed.verb == "hand_over" and not is_doll(target):
        return "only a doll can be handed a thing"
    if target and deed.verb == "cut" and is_doll(target):
        return "a doll is never cut"
    return None


def _shown(deed: Deed) -> str:
    return f"{deed.verb}({', '.join(filter(None, (deed.item, deed.target)))})"
