"""Taking a held thing through a few poses of its own: which way round suits the arm."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import Probe, ready_rad
from robotrial.sim.skills.routes import Waypoint
from robotrial.sim.skills.skill import Hold
from robotrial.sim.skills.strokes import Way, easiest_first, plan

if TYPE_CHECKING:
    from robotrial.sim.world import World

_TURNS = [about_z(turn_rad) for turn_rad in np.radians(np.arange(0, 360, 30))]


def plan_held(world: "World", hold: Hold, what: str, tracks: Iterable[Sequence[Pose]]) -> list[Waypoint]:
    """The arm's postures along the easiest of the first few `tracks` of the item that are clear."""
    probe, hands = Probe(world, hold.arm, hold), [[*map(hold.hand_for, track)] for track in tracks]

    def ways(arm: Arm) -> Iterator[Way]:
        # A grasp is chosen with the arm at home, so what was found from there must be found again.
        for near_rad, poses in product((None, ready_rad(world, arm)), hands) if arm is hold.arm else ():
            yield Way(poses, [probe] * len(poses), near_rad)

    return plan(world, what, hold.item.centre_m, ways, 0).waypoints


def every_heading(world: "World", hold: Hold, rot: np.ndarray) -> list[np.ndarray]:
    """The item's rotation, turned about the vertical. Those that the ready hand is nearest come first."""
    in_hand = hold.item_in_hand.rot
    hands = [turn @ rot @ in_hand.T for turn in _TURNS]
    return [hand @ in_hand for hand in easiest_first(world, hold.arm, hands, np.array([1.0, 0.0, 0.0]))]


def own_frame(hold: Hold, site: str) -> Pose:
    """One of the item's sites, in the item's frame."""
    return hold.item.pose.inverse() @ hold.item.site(site)
