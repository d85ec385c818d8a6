"""The rules of one world, and what may be asked of them."""

from typing import TYPE_CHECKING

import mujoco
import numpy as np

from robotrial.core.episode import Event
from robotrial.core.errors import ConfigError
from robotrial.sim.consequences.drawing import sketch
from robotrial.sim.consequences.rules import RULES
from robotrial.sim.consequences.rules.pouring import repose_rad
from robotrial.sim.consequences.situation import Flow, Situation
from robotrial.sim.consequences.sketch import Sketch
from robotrial.sim.consequences.space import Landing, Space
from robotrial.sim.consequences.streams import find_landing, lip_m
from robotrial.sim.consequences.vessel import Vessel
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World


class Consequences:
    """Call `reset` or `restore` after the world's own, and `advance` after each of its steps."""

    situation: Situation

    def __init__(self, world: "World") -> None:
        self.space, self._world = Space(world), world
        self._qvel = world.data.qvel
        self._sketch: Sketch | None = None

    def reset(self) -> None:
        now = self.situation = Situation(self._world, self.space)
        self._choose_rules()
        now.track()
        now.left, now.changed, now.record.is_starting = now.moved, True, True
        for state in now.loose:
            state.is_left = True
        self._judge()
        now.record.is_starting = False

    def advance(self) -> list[Event]:
        self.situation.track()
        self._judge()
        return self.events

    @property
    def events(self) -> list[Event]:
        """Those of the last step."""
        return self.situation.record.events

    @property
    def flows(self) -> list[Flow]:
        """What landed at the last step."""
        return self.situation.flows

    def snapshot(self) -> np.ndarray:
        return self.situation.snapshot()

    def restore(self, snapshot: np.ndarray) -> None:
        self.situation = Situation(self._world, self.space)
        self.situation.restore(snapshot)
        self._choose_rules()
        self._sketch = None

    def draw(self, scene: mujoco.MjvScene) -> None:
        """Add liquids, flames and the like to a scene that has just been updated, and hide what is broken."""
        self._sketch = self._sketch or sketch(self.situation)
        self._sketch.draw(scene)

    def traits(self, thing: Thing) -> set[str]:
        """Its properties and states as they are now, with those of what it holds."""
        return self.situation.of[thing].traits

    def contents_ml(self, thing: Thing) -> dict[str, float]:
        return self.situation.of[thing].contents.by_name

    def capacity_ml(self, thing: Thing) -> float:
        return self._vessel(thing).capacity_ml

    def fill(self, thing: Thing, substance: str | None = None) -> float:
        """The share of a vessel that is full, of one substance or of any."""
        held_ml = self.contents_ml(thing)
        return (held_ml.get(substance, 0) if substance else sum(held_ml.values())) / self.capacity_ml(thing)

    def spill_angle_rad(self, thing: Thing, keeping_ml: float | None = None) -> float:
        """The tilt at which a vessel starts to pour; or, with `keeping_ml`, has poured all but that."""
        contents = self.situation.of[thing].contents
        ml = max(contents.total_ml if keeping_ml is None else keeping_ml, 1e-6)
        return self._vessel(thing).spill_angle_rad(ml) + (repose_rad(contents) if contents.total_ml else 0)

    def lip_m(self, thing: Thing) -> np.ndarray:
        """Where its stream would start, as it stands: at its nozzle, or at the lowest point of its mouth."""
        return np.array(lip_m(self.situation, self.situation.of[thing]))

    def landing(self, thing: Thing) -> Landing:
        """What its stream would first meet, and where."""
        now, state = self.situation, self.situation.of[thing]
        return find_landing(now, lip_m(now, state), state if state.vessel else None)[0]

    def _vessel(self, thing: Thing) -> Vessel:
        if (vessel := self.situation.of[thing].vessel) is None:
            raise ConfigError(
                f"{thing.name} ({thing.asset.name}) holds nothing. Choose a cup, bottle or bag."
            )
        return vessel

    def _choose_rules(self) -> None:
        rules = (kind(self.situation) for kind in RULES)
        self._rules = [rule.advance for rule in rules if rule.choose()]

    def _judge(self) -> None:
        for advance in self._rules:
            advance()
        self.situation.last_qvel[:] = self._qvel
        self._sketch = None
