"""The moves that skills are made of. Each is a generator of commands for one arm, a control step apart."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from robotrial.sim.geometry import Pose
from robotrial.sim.robots.robot import Arm, ArmCommand
from robotrial.sim.skills.clearance import Probe
from robotrial.sim.skills.following import ARRIVED_M, Follower, StallWatch, overspeed
from robotrial.sim.skills.poses import angle_rad, between, length
from robotrial.sim.skills.reach import home
from robotrial.sim.skills.routes import Router, Waypoint, span_m, waypoint_at
from robotrial.sim.skills.skill import Hold, Motion, Skill, SkillError
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.conditions.judge import Judge
    from robotrial.sim.consequences import Consequences
    from robotrial.sim.world import World

TRAVEL_M_S, CAREFUL_M_S, TURN_RAD_S = 0.48, 0.15, 2.0
OPEN, CLOSED = 0.0, 1.0

Journey = Generator[ArmCommand, None, bool]
"""A motion that returns whether it arrived. If it did not, the world has changed and it needs a new plan."""

_OFF_ROUTE_M, _HOME_M = 0.05, 0.08
_STALL_M_S, _GRIP_S = 0.01, 1.5


class Performer:
    """`arm` is the one at work, `item` is what the errand is about, and `hold` is how the arm has it."""

    def __init__(self, world: "World", consequences: "Consequences", judge: "Judge") -> None:
        self.world, self.consequences, self.judge = world, consequences, judge
        self.arm = next(iter(world.robot.arms.values()))
        self.item: Thing | None = None
        self.upcoming: Sequence[Skill] = ()
        """The rest of the errand."""
        self.is_carrying = False
        self._grip = OPEN

    @property
    def hold(self) -> Hold | None:
        if self.item is None or not self.is_carrying:
            return None
        return Hold(self.arm, self.item, self.arm.hand.inverse() @ self.item.pose)

    @property
    def load(self) -> Hold:
        """`hold`, for a skill that cannot do without."""
        if (hold := self.hold) is None:
            raise SkillError("the hand is empty: pick something first")
        return hold

    @property
    def here(self) -> Waypoint:
        """Where the arm was last sent."""
        return waypoint_at(self.arm, self.arm.commanded.joints_rad)

    def toward(
        self, hand: Pose, speed_m_s: float = CAREFUL_M_S, turn_rad_s: float = TURN_RAD_S
    ) -> ArmCommand:
        """One step along the straight line to `hand`. Nothing is checked."""
        here = self.here
        time_s = max(
            length(hand.pos_m - here.hand.pos_m) / speed_m_s, angle_rad(hand.rot, here.hand.rot) / turn_rad_s
        )
        goal = between(here.hand, hand, self.world.step_s / time_s) if time_s > self.world.step_s else hand
        return self._command(self.arm.solve(goal, here.joints_rad))

    def straight(
        self,
        hand: Pose | Callable[[], Pose],
        speed_m_s: float = CAREFUL_M_S,
        turn_rad_s: float = TURN_RAD_S,
        until: Callable[[], bool] | None = None,
    ) -> Motion:
        """To `hand`, which may move, or only `until` something is so. Nothing is checked."""
        watch = StallWatch(self.world, self.arm, min(_STALL_M_S, speed_m_s / 4))
        while not (until and until()):
            goal = hand if isinstance(hand, Pose) else hand()
            if watch.has_arrived(goal):
                return
            yield self.toward(goal, speed_m_s, turn_rad_s)

    def go(self, end: Waypoint, keep_out: Sequence[Zone] = (), level: bool = True) -> Motion:
        """By a route that touches nothing. With `level`, a load that could spill is not tilted on the way."""
        while True:
            router = Router(Probe(self.world, self.arm, self.hold, keep_out=keep_out), level)
            if (yield from self.follow(router.route(self.here, end))):
                return

    def follow(
        self,
        route: Sequence[Waypoint],
        entry: Waypoint | None = None,
        drift_m: Callable[[], np.ndarray | None] | None = None,
    ) -> Journey:
        """Along a route. With `entry`, the hand lands slowly along the line from there to the end.

        `drift_m` tells how far the last two corners have moved since, or None if they no longer serve.
        """
        follower = Follower(self.arm, route, entry, TRAVEL_M_S * self.world.step_s)
        watch, sent = StallWatch(self.world, self.arm, _STALL_M_S), self.here.hand
        while True:
            here, shift_m = self.here, drift_m() if drift_m else np.zeros(3)
            if shift_m is None or span_m(here.hand, sent) > _OFF_ROUTE_M:
                yield self._command(here.joints_rad)
                return False
            end = route[-1].hand.moved(shift_m)
            if length(shift_m) > ARRIVED_M > length(sent.pos_m - end.pos_m):
                end = Pose(end.pos_m, sent.rot)  # At the edge of its reach, a hand must turn to keep up.
            if watch.has_arrived(end) and follower.is_on_last_leg:
                return True
            command = self._command(follower.step(here, shift_m))
            sent = self.arm.hand_at(command.joints_rad)
            yield command

    def grip(self, grip: float, hand: Callable[[], Pose] | None = None, by_m: float = np.inf) -> Motion:
        """Until the fingers stop, or have moved `by_m`. The arm stays, or follows `hand`."""
        arm, joints_rad = self.arm, self.arm.commanded.joints_rad
        self._grip, self.is_carrying = grip, self.is_carrying and grip > 0.5
        first_m, goal_m = arm.opening_m, (1 - grip) * arm.max_opening_m
        for _ in range(ceil(_GRIP_S / self.world.step_s)):
            before_m = arm.opening_m
            if abs(before_m - goal_m) < 0.004 and abs(arm.commanded.grip - grip) < 0.5:
                return
            yield ArmCommand(arm.solve(hand(), joints_rad) if hand else joints_rad, grip)
            # Fingers that are squeezing take a step or two to begin to open.
            has_stopped = abs(arm.opening_m - before_m) < 0.002 and (
                goal_m < before_m or before_m > first_m + 0.002
            )
            if has_stopped or abs(arm.opening_m - first_m) > by_m:
                return

    def stay(self, seconds: float) -> Motion:
        command = self._command(self.arm.commanded.joints_rad)
        for _ in range(ceil(seconds / self.world.step_s - 1e-9)):
            yield command

    def wait_for(self, is_so: Callable[[], bool], failure: str, seconds: float = 3) -> Motion:
        for command in self.stay(seconds):
            if is_so():
                return
            yield command
        if not is_so():
            raise SkillError(f"{failure} within {seconds:g} s")

    def free_hand(self) -> Motion:
        """Set down whatever the hand holds, on what is below it, and open."""
        if item := self.world.held_by(self.arm):
            errand, self.item, self.is_carrying = self.item, item, True
            borne = self.world.touching
            bottom = self.arm.hand.moved((0, 0, -1))
            with suppress(SkillError):
                yield from self.straight(bottom, until=lambda: bool(borne(item)))
            self.item = errand
        yield from self.grip(OPEN)

    def take_arm(self, arm: Arm) -> Motion:
        """Make it the arm at work, once the others are out of its way."""
        for other in self.world.robot.arms.values():
            if other is not arm and not is_home(self.world, other):
                self.arm = other
                yield from self.free_hand()
                yield from self.go(home(self.world, other))
        self.arm = arm

    def _command(self, joints_rad: np.ndarray) -> ArmCommand:
        """Shortened as a whole to what the joints can do in a step, so that the hand keeps its heading."""
        last_rad = self.arm.commanded.joints_rad
        if (excess := overspeed(self.arm, last_rad, joints_rad)) > 1:
            joints_rad = last_rad + (joints_rad - last_rad) / excess
        return ArmCommand(joints_rad, CLOSED if self.is_carrying else self._grip)


def is_home(world: "World", arm: Arm) -> bool:
    return span_m(arm.hand, home(world, arm).hand) < _HOME_M
