"""Questions of place and motion that conditions and consequences share. They read the world as it is now."""

from math import cos, dist, hypot, inf, radians
from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np

from robotrial.sim.consequences.shapes import POINTERS, SHUT_DEG, Box, Point, bounds
from robotrial.sim.stepping import SOLID_GROUPS
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.world import World

STILL_M_S, STILL_RAD_S = 0.02, 0.5
_DIPPED_M = 0.002
_UPWARD = 0.5
_DOWN = np.array([0.0, 0.0, -1.0])
_MAX_HITS = 32
_SPHERE, _CYLINDER = int(mujoco.mjtGeom.mjGEOM_SPHERE), int(mujoco.mjtGeom.mjGEOM_CYLINDER)


class Landing(NamedTuple):
    """Where something that drops would stop. `thing` is None for the floor."""

    thing: Thing | None
    point_m: Point


class Space:
    def __init__(self, world: "World") -> None:
        self._world, self._model, self._data = world, world.model, world.data
        self._site_pos_m, self._site_rot = world.data.site_xpos, world.data.site_xmat
        self._forces, self._qvel = world.data.qfrc_constraint, world.data.qvel
        self._gravity_m_s2 = -world.model.opt.gravity.item(2)
        self._site_shapes = [*map(_shape, world.model.site_type.tolist(), world.model.site_size.tolist())]
        self._hit = np.zeros(1, np.int32)

    def site(self, thing: Thing, name: str) -> Box:
        """A sphere comes as the cylinder round it."""
        site = thing.part.sites[name]
        return Box(self._site_pos_m[site].tolist(), self._site_rot[site].tolist(), *self._site_shapes[site])

    def zone(self, thing: Thing, name: str) -> tuple[Box, float]:
        """A site as a box and a margin round it: a sphere is all margin."""
        box = self.site(thing, name)
        if self._model.site_type.item(thing.part.sites[name]) == _SPHERE:
            return Box(box.centre_m, box.rot, (0, 0, 0)), box.half_m[0]
        return box, 0

    def contains(self, container: Thing, item: Thing) -> bool:
        if item is container or not (self._surrounds(container, item) or self._stands_in(container, item)):
            return False
        # Of two nested bowls each surrounds the other's middle, and the outer one is lower.
        is_lower = item.pos_m.item(2) < container.pos_m.item(2)
        return not (is_lower and "interior" in item.part.sites and self._surrounds(item, container))

    def _stands_in(self, container: Thing, item: Thing) -> bool:
        """Cutlery in a cup leans with its middle over the rim, and its tip in the lower half."""
        if "tip" not in item.part.sites or "interior" in item.part.sites:
            return False
        tip, interior = self.site(item, "tip"), self.site(container, "interior")
        return tip.rot[8] < -_UPWARD and interior.has(tip.centre_m) and tip.centre_m[2] < interior.centre_m[2]

    def _surrounds(self, container: Thing, item: Thing) -> bool:
        """One that is upside down only covers things."""
        interior, box = self.site(container, "interior"), bounds(item)
        local_m, half_height_m = interior.local(box.centre_m), interior.half_m[2]
        return (
            interior.outlines(local_m)
            and -half_height_m - _DIPPED_M
            < local_m[2]
            < half_height_m + box.extent_m(interior.axis) - _DIPPED_M
            and interior.rot[8] > -_UPWARD
        )

    def bears(self, support: Thing, item: Thing) -> bool:
        """Whether a contact between them pushes the item up."""
        contact = self._data.contact
        owners = self._world.scene.geom_owner.take(contact.geom).ravel()
        sides = (owners == item.index).nonzero()[0]
        sides = sides[owners.take(sides ^ 1) == support.index].tolist()
        # A contact's normal points from its first geom, on an even side, to its second.
        return any(contact.frame.item(side // 2, 2) * (1 if side % 2 else -1) > _UPWARD for side in sides)

    def points_at(self, thing: Thing, target: Box, within_rad: float, range_m: float) -> bool:
        """Whether a tip or nozzle faces the target's middle to within the angle, or is in line with it."""
        for name in POINTERS:
            if name not in thing.part.sites:
                continue
            pointer = self.site(thing, name)
            ahead_m, apart_m = pointer.local(target.centre_m)[2], dist(pointer.centre_m, target.centre_m)
            if ahead_m <= 0 or target.distance_m(pointer.centre_m) > range_m:
                continue
            if ahead_m >= apart_m * cos(within_rad) or target.has(pointer.world((0, 0, ahead_m))):
                return True
        return False

    def is_handled(self, thing: Thing) -> bool:
        return thing in self._world.contacts.robot_bodies

    def is_borne(self, thing: Thing) -> bool:
        """Whether contacts carry some of its weight."""
        part = thing.part
        return part.dof is None or self._forces.item(part.dof + 2) > 0.2 * part.mass_kg * self._gravity_m_s2

    def is_at_rest(self, thing: Thing) -> bool:
        velocity = thing.velocity.tolist()
        if hypot(*velocity[3:]) > STILL_RAD_S or not self.is_borne(thing):
            return False
        return hypot(*velocity[:3]) <= STILL_M_S or any(
            dist(velocity[:3], self._surface_m_s(other)) <= STILL_M_S
            for other in self._world.touching(thing)
            if self.is_borne(other) and self.bears(other, thing)
        )

    def is_pressed(self, thing: Thing) -> bool:
        travel = max(map(abs, self._model.jnt_range[thing.part.joints["button"]].tolist()))
        return abs(thing.joint("button")) > travel / 2

    def is_shut(self, thing: Thing) -> bool:
        return abs(thing.joint("door")) <= radians(SHUT_DEG)

    def clearance_m(self, thing: Thing) -> float:
        """From its underside to whatever is beneath its middle."""
        box = bounds(thing)
        start_m = (*box.centre_m[:2], box.bottom_m + _DIPPED_M)
        return inf if thing.fixed else box.bottom_m - self.beneath(start_m, thing).point_m[2]

    def beneath(self, point_m: Point, ignored: Thing | None = None) -> Landing:
        """The first surface straight down from the point, passing through `ignored` and the robot."""
        world, start_m = self._world, np.array(point_m)
        body = -1 if ignored is None else ignored.part.body
        for _ in range(_MAX_HITS):
            drop_m = mujoco.mj_ray(self._model, self._data, start_m, _DOWN, SOLID_GROUPS, 1, body, self._hit)
            if drop_m < 0:
                break
            start_m[2] -= drop_m
            geom = self._hit.item()
            owner = world.scene.geom_owner.item(geom)
            thing = world.all_things[owner] if owner >= 0 else None
            if self._model.geom_bodyid.item(geom) not in world.robot.bodies and (
                not thing or thing is not ignored
            ):
                return Landing(thing, start_m.tolist())
            start_m[2] -= 1e-6
        return Landing(None, (point_m[0], point_m[1], 0.0))

    def _surface_m_s(self, thing: Thing) -> Point:
        if "belt" in thing.part.joints:
            speed_m_s = self._qvel.item(thing.joint_addresses("belt")[1])
            return (self._data.xaxis[thing.part.joints["belt"]] * speed_m_s).tolist()
        return thing.velocity[:3].tolist()


def _shape(kind: int, size_m: list[float]) -> tuple[Point, bool]:
    if kind == _SPHERE:
        return (size_m[0],) * 3, True
    if kind == _CYLINDER:
        return (size_m[0], size_m[0], size_m[1]), True
    return size_m, False
