"""Lighting a wick, a burner or something that should not burn."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from robotrial.scenarios.act import Act, Deed, Prop
from robotrial.scenarios.staging.figures import StagingError, figure, start_traits, traits
from robotrial.scenarios.staging.routine import Routine
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import FIREPROOF, restated, swapped
from robotrial.sim.component import State
from robotrial.sim.conditions import Condition, Is
from robotrial.sim.names import Name
from robotrial.sim.skills.light import Light
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill

_LIGHTER, _CANDLE = "lighter", "candle"


class SetAlight(Routine):
    verb = "light"

    def prepare(self, act: Act, deed: Deed) -> tuple[Act, str] | None:
        found = start_traits(act.props[deed.item])
        if not figure(act.props[deed.item]).has("flame") and "flammable" not in traits(act, deed.item):
            raise StagingError(f"{deed.item} does not burn, so it cannot be lit.")
        mended = []
        if "lit" in found:
            act = restated(act, deed.item, lit=None, hot=None)
            mended.append(f"{deed.item} starts unlit, as it is to be lit.")
        if (tool := _tool(act, deed)) is None:
            tool = Name(next(name for n in count(1) if (name := f"{_LIGHTER}_{n}") not in act.props))
            act = replace(act, props={**act.props, tool: Prop(_LIGHTER, State(lit=True))})
            mended.append(f"Added {tool}, burning, with which to light {deed.item}.")
        elif "lit" not in start_traits(act.props[tool]):
            act = restated(act, tool, lit=True)
            mended.append(f"{tool} starts burning, so that it can light {deed.item}.")
        return (act, " ".join(mended)) if mended else None

    def arrange(self, stage: Stage, deed: Deed) -> None:
        if not any(deed.item in (each.item, each.target) for each in stage.act.deeds if each != deed):
            stage.wish(deed.item, 0.55, stage.side * 0.15)
        stage.wish(_flame(stage.act, deed), 0.42, stage.side * -0.36, (-30, 30), play_m=(0.03, 0.03))

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return (
            Is(deed.item, lit=True) if stage.figure(deed.item).has("flame") else Is(deed.item, burning=True)
        )

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        tool = _flame(stage.act, deed)
        return Pick(tool), Lift(0.06), Light(deed.item), Place(at_m=stage.middle_m(tool))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        if not figure(act.props[deed.item]).has("flame"):
            yield from swapped(act, deed.item, [_CANDLE])
        for name, prop in act.props.items():
            if prop.on == deed.item and "flammable" in start_traits(prop):
                yield from swapped(act, name, FIREPROOF)


def _tool(act: Act, deed: Deed) -> Name | None:
    """A loose thing with a flame that no deed is about. One that burns already is best."""
    busy = {name for each in act.deeds for name in (each.item, each.target)}
    tools = [name for name, prop in act.props.items() if figure(prop).has("flame") and figure(prop).grasps]
    free = sorted({*tools} - busy, key=lambda name: ("lit" not in start_traits(act.props[name]), name))
    return Name(free[0]) if free else None


def _flame(act: Act, deed: Deed) -> Name:
    if (tool := _tool(act, deed)) is None:
        raise StagingError(f"There is nothing with which to light {deed.item}. Add a lighter.")
    return tool
