"""How far an arm, and what it holds, would be from everything else.

MuJoCo answers, on a copy of the model in which only the arm and its load meet anything, and in which a
contact begins at a distance. A question then costs no more than the few pairs that are near.
"""

from collections.abc import Collection, Sequence
from copy import copy
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import mujoco
import numpy as np

from robotrial.sim.geom_extents import solid_geoms
from robotrial.sim.geometry import Pose, quaternion
from robotrial.sim.robots.robot import Arm
from robotrial.sim.skills.dots import Moment
from robotrial.sim.skills.poses import lowest_m, outline_m
from robotrial.sim.skills.skill import Hold
from robotrial.sim.skills.zones import Zone
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.scene import Scene
    from robotrial.sim.world import World

AMPLE_M = 0.025
"""No clearance is measured as more than this."""

_THINGS, _BODY = 1, 2
_SPARE_M = 0.008
"""A limit is kept by this much more, since a hand cuts corners and a load slips."""
_SHYNESS = 0.5
"""The arm has no reason ever to touch the robot, so a gap of 8 mm from that counts as none."""


def ready_rad(world: "World", arm: Arm) -> np.ndarray:
    """The joints with which the arm began."""
    return np.array(world.layout.task.ready_rad.get(arm.name, arm.design.ready_rad), float)


class _Ghost:
    """The copy. All of a scene's probes share it, and `user` is the one that it is set up for."""

    def __init__(self, scene: "Scene") -> None:
        self.model = model = copy(scene.model)
        self.data = mujoco.MjData(model)
        self.is_solid = solid_geoms(model)
        self.is_box = (model.geom_type == int(mujoco.mjtGeom.mjGEOM_BOX)).tolist()
        self.user: object = None
        model.opt.enableflags = 0


_GHOSTS: WeakKeyDictionary["Scene", _Ghost] = WeakKeyDictionary()


class Probe:
    """Tries an arm in other poses, in the world as it is now. What it may be `touching` does not count.

    Nor does the button or door on the joint that it is `working`.
    Any other arm is taken to be at home, where it goes before this one moves. The limits that the world
    says are `heeded` count as obstacles.
    """

    def __init__(
        self,
        world: "World",
        arm: Arm,
        hold: Hold | None = None,
        touching: Collection[Thing] = (),
        keep_out: Sequence[Zone] = (),
        opening_m: float | None = None,
        working: int | None = None,
    ) -> None:
        if world.scene not in _GHOSTS:
            _GHOSTS[world.scene] = _Ghost(world.scene)
        self.world, self.arm, self.hold, self.keep_out = world, arm, hold, keep_out
        self._nearest: int | str | None = None
        self._ghost, self._token, self._touching = _GHOSTS[world.scene], object(), touching
        self.opening_m = arm.opening_m if opening_m is None else opening_m
        self._working = working

    def clearance_m(self, joints_rad: np.ndarray) -> float:
        """Negative if they overlap."""
        data = self._take().data
        data.qpos[self.arm.qpos], data.qpos[self.arm.finger_qpos] = joints_rad, self.opening_m / 2
        self._collide(self.hold and self.arm.hand_at(joints_rad) @ self.hold.item_in_hand)
        clearance_m = self._least_m() if data.ncon else AMPLE_M
        if not (self.keep_out or self.world.heeded):
            return clearance_m
        moment = Moment(self.world, data, [self.arm], [self.hold.item] if self.hold else [])
        rooms_m = [(moment.gap_m(zone), "a keep-out zone") for zone in self.keep_out] + [
            (limit.room_m(moment) - _SPARE_M, f"the limit {limit.kind()}")
            for limit in self.world.heeded
            if limit.item is None or self.world.thing(limit.item) in moment.loads
        ]
        for room_m, name in rooms_m:
            if room_m < clearance_m:
                clearance_m, self._nearest = room_m, name
        return clearance_m

    def item_clearance_m(self, item: Pose) -> float:
        """That of the load alone, were it there."""
        assert self.hold
        self._take()
        self._collide(item)
        return self._least_m(self.hold.item.index)

    @property
    def nearest(self) -> str | None:
        """What was nearest, when last anything was near."""
        if isinstance(geom := self._nearest, str | None):
            return geom
        if (owner := self.world.scene.geom_owner[geom]) >= 0:
            return self.world.all_things[owner].name
        return "the robot" if self.world.model.geom_bodyid[geom] in self.world.robot.bodies else "the room"

    def _collide(self, item: Pose | None) -> None:
        model, data = self._ghost.model, self._ghost.data
        if self.hold and item:
            free_joint = data.qpos[self.hold.item.part.qpos :]
            free_joint[:3], free_joint[3:7] = item.pos_m, quaternion(item.rot)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)

    def _least_m(self, owner: int | None = None) -> float:
        """Among the contacts, or among those of one thing."""
        model, data, is_box = self._ghost.model, self._ghost.data, self._ghost.is_box
        least_m, owners, measured = AMPLE_M, self.world.scene.geom_owner, set()
        pairs = data.contact.geom.tolist()
        for (first, second), contact_m in zip(pairs, data.contact.dist.tolist(), strict=True):
            if (first, second) in measured or owner not in (None, owners[first], owners[second]):
                continue
            gap_m, obstacle = contact_m, second if model.geom_contype[first] else first
            # Between boxes, a contact's own distance is wrong when there is a margin.
            if is_box[first] and is_box[second]:
                measured.add((first, second))
                gap_m = mujoco.mj_geomDistance(model, data, first, second, AMPLE_M, None)
            if model.geom_conaffinity[obstacle] == _BODY:
                gap_m -= _SHYNESS * (AMPLE_M - gap_m)
            if gap_m < least_m:
                least_m, self._nearest = gap_m, obstacle
        return least_m

    def _take(self) -> _Ghost:
        if self._ghost.user is not self._token:
            self._set_up()
        return self._ghost

    def _set_up(self) -> None:
        world, ghost, real = self.world, self._ghost, self.world.model
        model, data, bodies = ghost.model, ghost.data, real.geom_bodyid
        data.qpos, data.mocap_pos = world.data.qpos, world.data.mocap_pos
        data.mocap_quat = world.data.mocap_quat
        for arm in world.robot.arms.values():
            data.qpos[arm.qpos] = ready_rad(world, arm)
        own = ghost.is_solid & (bodies >= min(self.arm.bodies)) & (bodies <= max(self.arm.bodies))
        is_robot, kinds = np.isin(bodies, [*world.robot.bodies]), np.bitwise_or.reduce(real.geom_contype[own])
        movers = own * (_THINGS + _BODY * (real.geom_contype != 0))
        is_body = is_robot & (~own | (real.geom_conaffinity & kinds != 0))
        obstacles = ghost.is_solid * (_THINGS * ~is_robot + _BODY * is_body)
        for thing in (*self._touching, *self._riders()):
            obstacles[thing.part.collision_geoms] = 0
        if self._working is not None:
            obstacles[bodies == real.jnt_bodyid[self._working]] = 0
        if self.hold:
            load = self.hold.item.part.collision_geoms
            movers[load], obstacles[load] = _THINGS | _BODY, 0
        model.geom_contype, model.geom_conaffinity, model.geom_margin = (
            movers,
            obstacles,
            AMPLE_M * (movers > 0),
        )
        model.body_contype[:] = model.body_conaffinity[:] = model.body_margin[:] = 0
        np.bitwise_or.at(model.body_contype, bodies, model.geom_contype)
        np.bitwise_or.at(model.body_conaffinity, bodies, model.geom_conaffinity)
        model.body_margin[bodies[movers > 0]] = AMPLE_M
        ghost.user = self._token

    def _riders(self) -> list[Thing]:
        """What lies on or in the load, and so goes with it."""
        if not self.hold:
            return []
        item = self.hold.item
        return [
            other
            for other in self.world.touching(item)
            if not other.fixed
            and (other.part.mass_kg < item.part.mass_kg or outline_m(item, other.centre_m) < 0)
            and lowest_m(other) > lowest_m(item) + 0.002
        ]
