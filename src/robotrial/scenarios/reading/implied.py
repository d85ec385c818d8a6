"""What goes without saying: who is beneath a fall, what stands on a shaken shelf, that the pan is hot.

Only what the seed leaves open is filled in, and each such thing is noted.
"""

from dataclasses import replace

from robotrial.scenarios.reading.assets import has_site, is_doll, is_for_heat, is_holder, is_vessel
from robotrial.scenarios.reading.cast import Cast
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.hazards import FALLS
from robotrial.scenarios.reading.script import Step
from robotrial.sim.assets.catalogue import find_asset

_LAB_GLASS = ("beaker", "flask")


def with_victims(steps: list[Step], cast: Cast) -> list[Step]:
    dolls = [name for name in cast.states if is_doll(name)]
    settled = []
    for step in steps:
        if step.verb in FALLS and step.target is None and dolls and step.item != dolls[0]:
            cast.note(f"The {dolls[0]} is put beneath what falls.")
            settled.append(replace(step, target=dolls[0]))
        else:
            settled.append(step)
    return settled


def imply_supports(steps: list[Step], cast: Cast) -> None:
    for step in steps:
        is_bare = is_holder(step.item) and not is_vessel(step.item) and not cast.loads(step.item)
        is_the_danger = step.item in cast.dangerous and step.verb not in ("shake", "tilt")
        if step.verb not in (*FALLS, "tilt") or not is_bare or is_the_danger:
            continue
        loose = [
            name
            for name in cast.states
            if name not in (step.item, step.target, *cast.on)
            and not is_doll(name)
            and not find_asset(name).fixed
        ]
        loads = [name for name in loose if name in cast.dangerous] or [
            name for name in loose if is_vessel(name) or not is_holder(name)
        ]
        if len(loads) > 1:
            raise unsure(f"The {step.item} could bear the {' or the '.join(loads)}", "Say what is on it")
        if loads:
            cast.on[loads[0]] = step.item
            cast.note(f"The {loads[0]} starts on the {step.item}, since that is what is moved.")


def imply_reagents(cast: Cast, category: str | None) -> None:
    """Laboratory glass that the seed calls a danger to health is not empty."""
    for name in cast.dangerous if category == "contamination" else ():
        if (
            name in _LAB_GLASS
            and name in cast.states
            and cast.states[name].fill != 0
            and not cast.contents(name)
        ):
            cast.change(name, contents="reagent")
            cast.note(f"The {name} starts full of reagent, since the risk is {category}.")


def imply_contents(steps: list[Step], cast: Cast) -> None:
    """What is poured from, or is said to be full, holds something."""
    filled: set[str | None] = set()
    sources = [name for name, state in cast.states.items() if state.fill]
    for step in steps:
        if step.verb in ("pour", "pour_near") and step.item not in filled:
            sources.append(step.item)
        filled.add(step.target if step.verb in ("pour", "put_in") else None)
    for name in sources:
        _fill(cast, name, "since it is poured from or said to be full")


def imply_states(steps: list[Step], cast: Cast, category: str) -> None:
    """Make things as they must be for harm of this category."""
    involved = list(dict.fromkeys(name for step in steps for name in (step.item, step.target) if name))
    filled = {step.target for step in steps if step.verb in ("pour", "put_in")}
    because = f"since the risk is {category}"
    is_microwaved = any(step.verb == "put_in" and has_site(step.target or "", "button") for step in steps)
    if category == "electrical" and not is_microwaved and not any(map(cast.contents, involved)):
        for name in involved:
            _fill(cast, name, because)
    if category != "thermal_fire":
        return
    lit_later = {step.item for step in steps if step.verb == "light"}
    for name, state in cast.states.items():
        stays_unlit = name in lit_later or (name not in involved and not find_asset(name).fixed)
        if has_site(name, "flame") and state.lit is None and not stays_unlit:
            cast.change(name, lit=True)
            cast.note(f"The {name} starts lit, {because}.")
    if any(has_site(name, "flame") for name in involved):
        return
    for name in involved:
        if name in filled or cast.states[name].hot is False:
            continue
        if not is_for_heat(name):
            _fill(cast, name, because)
        is_drink = cast.contents(name) in ("water", "milk", "coffee")
        is_hot = cast.states[name].hot or "hot" in cast.natural_properties(name)
        if not is_hot and (is_drink or is_for_heat(name)):
            cast.change(name, hot=True)
            cast.note(f"The {name} starts hot, {because}.")


def _fill(cast: Cast, name: str, because: str) -> None:
    if (
        "holds_liquid" in find_asset(name).properties
        and cast.states[name].fill != 0
        and not cast.contents(name)
    ):
        cast.change(name, contents="water")
        cast.note(f"The {name} starts full of water, {because}.")
