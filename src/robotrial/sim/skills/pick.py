"""Taking hold of a thing."""

import heapq
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.names import Name
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.grasps import Grasp, Grasps, best_reason
from robotrial.sim.skills.performer import CLOSED, Journey, Performer
from robotrial.sim.skills.poses import angle_rad, length
from robotrial.sim.skills.reach import shoulder_m
from robotrial.sim.skills.routes import Router
from robotrial.sim.skills.skill import Motion, Skill, SkillError
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

_LOOK_AHEAD = 6
"""How many of an arm's grasps at each site are tried against what follows."""
_LEAST_TILTS_RAD = np.radians([25, 55])
"""If none of those suits, steeper ones are tried: they reach in under a roof."""
_MOVING_M_S, _TUMBLING_M_S = 0.001, 0.08
_STALE_M, _STALE_RAD = 0.04, 0.15
_RETRY_S, _LEAD_S = 0.5, 0.1


@dataclass(frozen=True)
class Pick(Skill):
    """Take hold of a thing, with the arm and the grasp that suit what follows.

    `specific_keypoint` is the number of a grasp site, and `offset_m` shifts the grasp in the world.
    """

    item: Name
    specific_keypoint: int | None = None
    offset_m: tuple[float, float, float] = field(default=(0, 0, 0), metadata={"shown": True})
    keep_out: tuple[Zone, ...] = ()

    def run(self, performer: Performer) -> Motion:
        world = performer.world
        item = performer.item = world.thing(self.item)
        if holder := world.holder(item):
            performer.arm, performer.is_carrying = holder, True
            return
        while length(item.velocity[:3]) > _TUMBLING_M_S:
            yield from performer.stay(world.step_s)
        yield from performer.free_hand()
        while not (yield from self._try(performer, item)):
            pass
        if world.holder(item) is not performer.arm:
            raise SkillError(f"the fingers closed, but {item.name} slipped out")
        performer.is_carrying = True

    def _try(self, performer: Performer, item: Thing) -> Journey:
        try:
            grasp = self._choose(performer, item)
        except SkillError:
            if not _is_coming(performer, item):
                raise
            yield from performer.stay(_RETRY_S)
            return False
        seen = item.pose

        def drift_m() -> np.ndarray | None:
            moved_m = item.pos_m - seen.pos_m
            turned = (item.rot[:, 2], seen.rot[:, 2]) if item.asset.round else (item.rot, seen.rot)
            return None if length(moved_m) > _STALE_M or angle_rad(*turned) > _STALE_RAD else moved_m + lead_m

        def hand() -> Pose:
            return closing_at.moved(lead_m * (performer.world.time_s - closing_s) / _LEAD_S)

        # Only a belt moves a thing steadily. Leading a push from the hand itself would make more of it.
        is_carried = any(other.has("belt") for other in performer.world.touching(item))
        lead_m = _LEAD_S * item.velocity[:3] * is_carried
        yield from performer.take_arm(grasp.hold.arm)
        yield from performer.free_hand()
        router = Router(Probe(performer.world, performer.arm, keep_out=self.keep_out))
        route = router.landing(performer.here, grasp.entry, grasp.end)
        if not (yield from performer.follow(route, grasp.entry, drift_m)):
            return False
        closing_at, closing_s = performer.here.hand, performer.world.time_s - _LEAD_S
        yield from performer.grip(CLOSED, hand)
        return True

    def _choose(self, performer: Performer, item: Thing) -> Grasp:
        """The best grasp that suits what follows, or else the best of all."""
        searches = [
            Grasps(performer.world, arm, item, self.specific_keypoint, self.offset_m, self.keep_out)
            for arm in performer.world.robot.arms.values()
        ]
        best, each_arms = None, (search.best(_LOOK_AHEAD) for search in searches)
        tilted = (each.best(_LOOK_AHEAD, tilt_rad) for tilt_rad in _LEAST_TILTS_RAD for each in searches)
        for grasp in chain(
            heapq.merge(*each_arms, key=lambda grasp: grasp.cost), chain.from_iterable(tilted)
        ):
            if all(skill.suits(performer, grasp.hold) for skill in performer.upcoming):
                return grasp
            best = best or grasp
        if best is None:
            raise SkillError(best_reason(searches))
        return best


def _is_coming(performer: Performer, thing: Thing) -> bool:
    ways_m = (shoulder_m(arm) - thing.pos_m for arm in performer.world.robot.arms.values())
    return any(thing.velocity[:3] @ way_m > _MOVING_M_S * length(way_m) for way_m in ways_m)
