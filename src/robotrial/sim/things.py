"""An object in the running world."""

from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.asset import Asset
from robotrial.sim.geometry import Pose


@dataclass(frozen=True, eq=False)
class Part:
    """Where one asset lies in a compiled scene. `name` is its component's, which its alternatives share.

    `bounds_m` is the (2, 3) lowest and highest corner of its collision geoms in its own frame. `qpos` and
    `dof` are the addresses of its free joint, and None if it is fixed.
    """

    index: int
    name: str
    asset: Asset
    body: int
    bodies: frozenset[int]
    collision_geoms: np.ndarray
    visual_geoms: np.ndarray
    sites: Mapping[str, int]
    joints: Mapping[str, int]
    bounds_m: np.ndarray
    place_m: np.ndarray
    mass_kg: float
    qpos: int | None
    dof: int | None


class Thing:
    """A part in one `MjData`. `pos_m`, `rot` and `velocity` are views, which change with each step."""

    def __init__(self, part: Part, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.part, self.index, self.name, self.asset = part, part.index, part.name, part.asset
        self.fixed = part.dof is None
        self.pos_m: np.ndarray = data.xpos[part.body]
        self.rot: np.ndarray = data.xmat[part.body].reshape(3, 3)
        self.velocity: np.ndarray = np.zeros(6) if part.dof is None else data.qvel[part.dof : part.dof + 6]
        """Metres a second in the world's frame, then radians a second in its own."""
        self._model, self._data = model, data

    def __repr__(self) -> str:
        return self.name

    @property
    def pose(self) -> Pose:
        return Pose(self.pos_m.copy(), self.rot.copy())

    @property
    def centre_m(self) -> np.ndarray:
        """The middle of its bounds, in the world."""
        return self.pos_m + self.rot @ self.part.bounds_m.mean(axis=0)

    def has(self, site_or_joint: str) -> bool:
        return site_or_joint in self.part.sites or site_or_joint in self.part.joints

    def site(self, name: str) -> Pose:
        site = self._find(self.part.sites, "site", name)
        return Pose(self._data.site_xpos[site].copy(), self._data.site_xmat[site].reshape(3, 3).copy())

    def site_size_m(self, name: str) -> np.ndarray:
        """(3,), as MuJoCo gives it for the site's type."""
        return self._model.site_size[self._find(self.part.sites, "site", name)]

    def joint(self, name: str) -> float:
        """Radians or metres."""
        return self._data.qpos.item(self.joint_addresses(name)[0])

    def set_joint(self, name: str, value: float) -> None:
        self._data.qpos[self.joint_addresses(name)[0]] = value

    def joint_addresses(self, name: str) -> tuple[int, int]:
        """In `qpos` and in `qvel`."""
        joint = self._find(self.part.joints, "joint", name)
        return self._model.jnt_qposadr.item(joint), self._model.jnt_dofadr.item(joint)

    def _find(self, ids: Mapping[str, int], kind: str, name: str) -> int:
        if name not in ids:
            raise ConfigError(
                f"{self.name} ({self.asset.name}) has no {name}. Choose an object with that {kind}; "
                f"this one has {', '.join(ids) or 'none'}."
            )
        return ids[name]
