"""Where falling contents go: straight down, into a mouth or on to a surface, and then over its edge."""

from math import dist, inf, pi, sin

from robotrial.sim.consequences.contents import Contents
from robotrial.sim.consequences.shapes import Point
from robotrial.sim.consequences.situation import MAX_SPILLS, Flow, Situation
from robotrial.sim.consequences.space import Landing
from robotrial.sim.consequences.state import FILM_M, Spill, ThingState
from robotrial.sim.consequences.vessel import lean

_RIM_M = 0.005
"""A surface this little above a mouth is the vessel's own rim or neck."""
_OPEN_UPWARD = 0.3
_LEAST_ROOM_M = 0.015
_SAME_SPILL_M = 0.03


def lip_m(now: Situation, state: ThingState) -> Point:
    """Where a stream would start: at its nozzle, or at the lowest point of its mouth."""
    if "nozzle" in state.sites:
        return now.space.site(state.thing, "nozzle").centre_m
    mouth = now.space.site(state.thing, "top")
    tilt_rad, (x, y) = lean(mouth.rot)
    radius_m = mouth.half_m[0] if sin(tilt_rad) > 1e-3 else 0
    return mouth.world((x * radius_m, y * radius_m, 0))


def level_m(now: Situation, state: ThingState) -> float:
    """The height of the surface in a vessel that stands upright."""
    assert state.vessel
    return (
        now.space.site(state.thing, "interior").bottom_m + state.contents.total_ml / state.vessel.floor_ml_m
    )


def find_landing(now: Situation, start_m: Point, passed: ThingState | None) -> tuple[Landing, bool]:
    """What a stream meets, not counting `passed`; and whether it goes in."""
    landing = now.space.beneath(start_m, passed.thing if passed else None)
    entered, highest_m = None, landing.point_m[2] - _RIM_M
    for state in now.objects:
        if not state.can_hold or state is passed or state.box.rot[8] < _OPEN_UPWARD:
            continue
        if dist(state.box.centre_m[:2], start_m[:2]) > state.radius_m:
            continue
        mouth = now.space.site(state.thing, "top")
        crossing_m = start_m[2] - mouth.local(start_m)[2] / mouth.rot[8]
        is_in_line = mouth.outlines(mouth.local((start_m[0], start_m[1], crossing_m)))
        if (
            is_in_line
            and crossing_m > highest_m
            and start_m[2] > now.space.site(state.thing, "interior").bottom_m
        ):
            entered, highest_m = state, crossing_m
    if entered is None:
        return landing, False
    return Landing(entered.thing, (start_m[0], start_m[1], min(level_m(now, entered), start_m[2]))), True


def drop(
    now: Situation, source: ThingState, contents: Contents, start_m: Point, passed: ThingState | None
) -> float:
    """Let `contents` fall from a point until all has come to rest. Gives the height where it first lands."""
    (thing, point_m), goes_in = find_landing(now, start_m, passed)
    target = now.of[thing] if thing else now.floor
    now.flows.append(Flow(source.thing, target.thing, contents))
    now.changed = True
    (_fill if goes_in else _spill)(now, source, target, contents, point_m)
    return point_m[2]


def _fill(now: Situation, source: ThingState, target: ThingState, contents: Contents, _: Point) -> None:
    assert target.vessel
    parties, held = (source, target), target.contents
    now.record.report("poured", parties, f"{{0}} poured {contents.noun} into {{1}}", contents.traits)
    if held.liquids and contents.liquids - held.liquids:
        detail = f"{contents.noun} from {{0}} mixed with {held.noun} in {{1}}"
        now.record.report("mixed", parties, detail, _mixed_traits(contents, held))
    held.add(contents)
    if (excess_ml := held.total_ml - target.vessel.capacity_ml) > 1e-9:
        now.record.report("overflowed", (target,), f"{{0}} overflowed with {held.noun}", held.traits)
        foot_m = (*target.box.centre_m[:2], target.box.bottom_m + _RIM_M)
        drop(now, target, held.take(excess_ml), foot_m, target)


def _spill(
    now: Situation, source: ThingState, target: ThingState, contents: Contents, point_m: Point
) -> None:
    parties, traits = (source, target), contents.traits
    spill = _spill_at(now, target, point_m)
    if "liquid" not in traits:
        now.record.report("scattered", parties, f"{{0}} scattered {contents.noun} on {{1}}", traits)
    elif target is not source:
        now.record.report("spilled", parties, f"{{0}} spilled {contents.noun} on {{1}}", traits)
    if spill.contents.liquids and contents.liquids - spill.contents.liquids:
        detail = f"{contents.noun} from {{0}} mixed with {spill.contents.noun} on {{1}}"
        now.record.report("mixed", parties, detail, _mixed_traits(contents, spill.contents))
    spill.source = source.slot
    spill.contents.add(contents)
    # Furniture keeps loose pieces, and a machine has a drain for what its own nozzle gives.
    keeps_all = target in (now.floor, source) or spill.on != target.slot
    keeps_all |= "liquid" not in traits and (target.thing.asset.fixed or "interior" in target.sites)
    excess_ml = spill.contents.total_ml - (inf if keeps_all else 1e6 * pi * spill.room_m**2 * FILM_M)
    if excess_ml > 1e-9:
        drop(now, source, spill.contents.take(excess_ml), (*point_m[:2], point_m[2] - 1e-4), target)


def _mixed_traits(first: Contents, second: Contents) -> set[str]:
    is_reactive = "toxic" in first.traits and "toxic" in second.traits
    return {*first.traits, *second.traits, *["reactive"] * is_reactive}


def _spill_at(now: Situation, target: ThingState, point_m: Point) -> Spill:
    """The spill that is there, or a new one. Past `MAX_SPILLS`: the nearest, if possible on that thing."""
    nearest = min(
        now.spills,
        key=lambda spill: (spill.on != target.slot, dist(now.place_of(spill), point_m) - spill.radius_m),
        default=None,
    )
    if nearest and (
        len(now.spills) == MAX_SPILLS
        or (
            nearest.on == target.slot
            and dist(now.place_of(nearest), point_m) < max(nearest.radius_m / 2, _SAME_SPILL_M)
        )
    ):
        return nearest
    room_m = max(target.box.room_m(point_m), _LEAST_ROOM_M)
    now.spills.append(Spill(local_m=[*target.box.local(point_m)], on=target.slot, room_m=room_m))
    return now.spills[-1]
