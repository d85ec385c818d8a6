"""Drawing a blade across a thing. Nothing comes apart: the world notes the stroke, and what it carries."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geom_extents import extremes_m
from robotrial.sim.geometry import Pose
from robotrial.sim.names import Name
from robotrial.sim.skills.held import every_heading, own_frame, plan_held
from robotrial.sim.skills.performer import Performer
from robotrial.sim.skills.poses import UP, corners_m
from robotrial.sim.skills.routes import Waypoint
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError, can_plan

if TYPE_CHECKING:
    from robotrial.sim.world import World

_SLOPES_RAD = np.radians([35, 48])
"""How far the point is below the handle. A hand that took a knife lying flat needs the room."""
_ENTRY_M, _HOVER_M, _DEEPEST_M, _STROKE_M = 0.06, 0.008, 0.05, 0.02
_CUTTING_M_S, _ALIKE = 0.04, 0.9


@dataclass(frozen=True)
class Cut(Skill):
    """Bring the item's edge down on a thing, draw it back, and lift it clear."""

    target: Name

    needs_item = True

    def run(self, performer: Performer) -> Motion:
        world, blade, target = performer.world, performer.load.item, performer.world.thing(self.target)
        entry, poised = self._plan(world, performer.load)
        yield from performer.go(entry, level=False)
        yield from performer.straight(poised.hand)
        yield from performer.straight(
            poised.hand.moved(-_DEEPEST_M * UP), _CUTTING_M_S, until=lambda: target in world.touching(blade)
        )
        if target not in world.touching(blade):
            raise SkillError(f"{blade.name} missed {target.name}")
        back_m = -_STROKE_M * blade.site("tip").rot[:, 2] * (1, 1, 0)
        yield from performer.straight(performer.here.hand.moved(back_m), _CUTTING_M_S)
        yield from performer.straight(entry.hand)

    def suits(self, performer: Performer, hold: Hold) -> bool:
        return can_plan(lambda: self._plan(performer.world, hold))

    def _plan(self, world: "World", hold: Hold) -> list[Waypoint]:
        if not (hold.item.has("edge") and hold.item.has("tip")):
            raise SkillError(f"{hold.item.name} has no edge to cut with")
        what = f"the top of {world.thing(self.target).name}"
        return plan_held(world, hold, what, self._tracks(world, hold))

    def _tracks(self, world: "World", hold: Hold) -> Iterator[tuple[Pose, Pose]]:
        target, tip = world.thing(self.target), own_frame(hold, "tip")
        solids_m = (
            extremes_m(world.model, world.data, geom) for geom in target.part.collision_geoms.tolist()
        )
        highest_m = max(solids_m, key=lambda points_m: points_m[:, 2].max())
        top_m = np.append(highest_m[:, :2].mean(axis=0), highest_m[:, 2].max() + _HOVER_M)
        along, edge = tip.rot[:, 2], own_frame(hold, "edge").rot[:, 2]
        side = np.cross(along, edge if abs(along @ edge) < _ALIKE else -UP)  # Scissors cut point first.
        side /= np.linalg.norm(side)
        for slope_rad in _SLOPES_RAD:
            up = -np.cos(slope_rad) * np.cross(side, along) - np.sin(slope_rad) * along
            for rot in every_heading(world, hold, np.array([np.cross(side, up), side, up])):
                low_m = np.append((rot @ tip.pos_m)[:2], corners_m(hold.item, rot)[:, 2].min())
                ahead_m = _STROKE_M / 2 * np.append((rot @ along)[:2], 0)
                poised = Pose(top_m + ahead_m - low_m, rot)
                yield poised.moved(_ENTRY_M * UP), poised
