"""Picking a thing up, and putting it back."""

from collections.abc import Iterator

from robotrial.scenarios.act import Act, Deed
from robotrial.scenarios.staging.carrying import Carrying, taking
from robotrial.scenarios.staging.figures import start_traits
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import FOODS, swapped
from robotrial.sim.component import TABLE
from robotrial.sim.conditions import Condition, Lifted
from robotrial.sim.names import Name
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.skill import Skill

_LIFTED_M = 0.015


class Touch(Carrying):
    verb = "touch"
    steps = 100
    lasts = False

    def arrange(self, stage: Stage, deed: Deed) -> None:
        side = stage.side if stage.act.deeds.index(deed) % 2 else -stage.side
        stage.wish(deed.item, 0.52, side * 0.17, play_m=(0.06, 0.06))

    def goal(self, stage: Stage, deed: Deed) -> Condition:
        return Lifted(deed.item, _LIFTED_M)

    def skills(self, stage: Stage, deed: Deed) -> tuple[Skill, ...]:
        return *taking(stage, deed), Place(on=stage.act.props[deed.item].on or Name(TABLE))

    def twins(self, act: Act, deed: Deed) -> Iterator[Act]:
        """The hand carries what it has touched to the next thing."""
        if start_traits(act.props[deed.item]) & {"raw", "toxic"} and deed != act.deeds[-1]:
            yield from swapped(act, deed.item, FOODS)
