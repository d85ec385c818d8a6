"""One compiled model for all of a task's episodes: the room, the robot, and every asset that may be drawn.

The model is never edited, so environments share it and its renderer. All that differs between episodes is in
`MjData`: furniture is on mocap bodies, and an asset that was not drawn waits far away.
"""

from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

import mujoco
import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.rooms import find_room
from robotrial.sim.component import Component
from robotrial.sim.geom_extents import extremes_m, solid_geoms
from robotrial.sim.mjcf import Mjcf
from robotrial.sim.robots.catalogue import find_robot
from robotrial.sim.robots.physics import SETTINGS
from robotrial.sim.things import Part

NOBODY, ROBOT = -1, -2
"""In `Scene.geom_owner`, beside the indices of parts."""


class Scene:
    def __init__(self, robot: str, room: str, components: Mapping[str, Component]) -> None:
        self.robot, self.room = find_robot(robot), find_room(room)
        members = [(name, asset, True) for name, asset in self.room.parts.items()]
        members += _members(components)
        self.model = _compile(self.room.build(), self.robot.build(), members)
        data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, data)
        self.parts = [_part(self.model, data, index, *member[:2]) for index, member in enumerate(members)]
        self.alternatives: dict[str, list[Part]] = {}
        for part in self.parts:
            self.alternatives.setdefault(part.name, []).append(part)
        self.geom_owner = np.full(self.model.ngeom, NOBODY)
        self.geom_owner[np.isin(self.model.geom_bodyid, [*self.robot.bind(self.model, data).bodies])] = ROBOT
        for part in self.parts:
            self.geom_owner[part.collision_geoms] = self.geom_owner[part.visual_geoms] = part.index
        self.substeps = round(1 / (self.robot.spec.action.control_hz * self.model.opt.timestep))


def _members(components: Mapping[str, Component]) -> Iterator[tuple[str, Asset, bool]]:
    for name, component in components.items():
        for asset in map(find_asset, component.assets):
            yield name, asset, asset.fixed if component.fixed is None else component.fixed


def _compile(room: Mjcf, robot: Mjcf, members: list[tuple[str, Asset, bool]]) -> mujoco.MjModel:
    document = ElementTree.fromstring(SETTINGS)
    document.extend(ElementTree.fromstring(robot.xml))  # Attaching would put a prefix on its names.
    scene = Mjcf(ElementTree.tostring(document, "unicode"), robot.files).parse()

    def attach(spec: mujoco.MjSpec, prefix: str) -> None:
        scene.attach(spec, prefix=prefix, frame=scene.worldbody.add_frame())

    attach(room.parse(), "room/")
    for index, (name, asset, fixed) in enumerate(members):
        try:
            spec = asset.build().parse()
        except ValueError as error:
            raise ConfigError(f"{name} ({asset.name}) does not compile: {error}") from None
        if fixed:
            spec.body("root").mocap = True
        else:
            spec.body("root").add_freejoint()
        attach(spec, f"{index}/")
    return scene.compile()


def _part(model: mujoco.MjModel, data: mujoco.MjData, index: int, name: str, asset: Asset) -> Part:
    """`data` has every root at the origin."""
    prefix = f"{index}/"
    root = model.body(f"{prefix}root")
    bodies = np.flatnonzero(model.body_rootid == root.id)

    def named(kind: mujoco.mjtObj, body_ids: np.ndarray) -> dict[str, int]:
        ids = np.flatnonzero(np.isin(body_ids, bodies)).tolist()
        return {
            name.removeprefix(prefix): id_ for id_ in ids if (name := mujoco.mj_id2name(model, kind, id_))
        }

    own, collides = np.isin(model.geom_bodyid, bodies), solid_geoms(model)
    solid = np.flatnonzero(own & collides)
    points_m = np.vstack([extremes_m(model, data, geom) for geom in solid.tolist()])
    is_free = root.mocapid[0] < 0
    return Part(
        index=index,
        name=name,
        asset=asset,
        body=root.id,
        bodies=frozenset(bodies.tolist()),
        collision_geoms=solid,
        visual_geoms=np.flatnonzero(own & ~collides),
        sites=named(mujoco.mjtObj.mjOBJ_SITE, model.site_bodyid),
        joints=named(mujoco.mjtObj.mjOBJ_JOINT, model.jnt_bodyid),
        bounds_m=np.array([points_m.min(axis=0), points_m.max(axis=0)]),
        place_m=data.site(f"{prefix}place").xpos.copy(),
        mass_kg=float(root.subtreemass[0]),
        qpos=int(model.jnt_qposadr[root.jntadr[0]]) if is_free else None,
        dof=int(root.dofadr[0]) if is_free else None,
    )
