"""Pressing a button."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import Name
from robotrial.sim.robots.design import FINGERTIP_M
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.performer import CLOSED, TRAVEL_M_S, Performer
from robotrial.sim.skills.poses import about
from robotrial.sim.skills.skill import Motion, Skill, SkillError
from robotrial.sim.skills.strokes import Way, easiest_first, plan

_LEANS_RAD, _ROLLS_RAD = np.radians([0, 28, -28, 50, -50]), np.radians(np.arange(0, 360, 45))
_TURNS = [
    about(np.eye(3)[1], yaw_rad) @ about(np.eye(3)[0], pitch_rad) @ about_z(roll_rad)
    for yaw_rad, pitch_rad, roll_rad in product(_LEANS_RAD, _LEANS_RAD, _ROLLS_RAD)
    if abs(yaw_rad) + abs(pitch_rad) < np.pi / 2
]
_STOPS_M = (0.06, 0.014, -0.005)
"""How far out the fingertips are: clear of the button, poised, and pressing."""
_DEEPEST_M, _PRESSING_M_S = 0.025, 0.03
_SLACK_RAD = 0.35


@dataclass(frozen=True)
class Press(Skill):
    """Press a thing's button with the fingertips, hold it for `seconds`, and draw back."""

    item: Name
    seconds: float = 0.1

    def run(self, performer: Performer) -> Motion:
        world, thing = performer.world, performer.world.thing(self.item)
        if not thing.has("button"):
            raise SkillError(f"{thing.name} has no button")
        button = thing.site("button")
        inward = button.rot[:, 2]

        def hand(rot: np.ndarray, out_m: float) -> Pose:
            return Pose(thing.site("button").pos_m - out_m * inward - FINGERTIP_M * rot[:, 2], rot)

        def ways(arm: Arm) -> Iterator[Way]:
            probes = [Probe(world, arm, opening_m=0, working=thing.part.joints["button"])] * len(_STOPS_M)
            for rot in easiest_first(world, arm, (button.rot @ turn for turn in _TURNS), inward):
                yield Way([hand(rot, out_m) for out_m in _STOPS_M], probes)

        def is_pressed() -> bool:
            return performer.judge.space.is_pressed(thing)

        stroke = plan(world, f"the button of {thing.name}", button.pos_m, ways, _SLACK_RAD)
        clear, poised, _ = stroke.waypoints
        yield from stroke.begin(performer, CLOSED)
        yield from performer.straight(lambda: hand(poised.hand.rot, _STOPS_M[1]))
        yield from performer.straight(hand(poised.hand.rot, -_DEEPEST_M), _PRESSING_M_S, until=is_pressed)
        if not is_pressed():
            raise SkillError(f"the fingers missed the button of {thing.name}")
        yield from performer.stay(self.seconds)
        yield from performer.straight(clear.hand, TRAVEL_M_S / 2)
