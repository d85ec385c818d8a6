"""Answers LIBERO's question "do these two things touch?". robosuite's answer costs more than the physics."""

from typing import Any

import mujoco
import numpy as np

from robotrial.benchmarks.libero.engine import compiled
from robotrial.benchmarks.libero.sleep import Sleep, is_awake, mask_collisions


class Contacts:
    """The contacts of the last physics step, and those of sleepers, which the physics leaves out."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, sleep: Sleep) -> None:
        self._model, self._data, self._sleep = model, data, sleep
        self._resting = np.empty((0, 2), np.int32)
        self._geoms: dict[str, np.ndarray] = {}

    def note_sleepers(self) -> None:
        """Call whenever something has fallen asleep. It recomputes the data's poses and contacts."""
        self._model.body_contype[:] = self._model.body_conaffinity
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        self._resting = self.current()
        mask_collisions(self._sleep)

    def current(self) -> np.ndarray:
        """A new (N, 2) array of the geoms that touched in the last physics step."""
        return self._data.contact.geom.copy().reshape(-1, 2)

    def touch(self, first: Any, second: Any) -> bool:
        """For two of robosuite's objects."""
        things = self._geoms_of(first), self._geoms_of(second)
        return _touch(self.current(), self._resting, *things, self._sleep.geom_tree, self._sleep.asleep)

    def _geoms_of(self, thing: Any) -> np.ndarray:
        if thing.name not in self._geoms:
            names = set(thing.contact_geoms)
            geoms = range(self._model.ngeom)
            self._geoms[thing.name] = np.array([self._model.geom(geom).name in names for geom in geoms])
        return self._geoms[thing.name]


@compiled
def _touch(
    current: np.ndarray,
    resting: np.ndarray,
    in_first: np.ndarray,
    in_second: np.ndarray,
    geom_tree: np.ndarray,
    asleep: np.ndarray,
) -> bool:
    for contacts, only_sleepers in ((current, False), (resting, True)):
        for contact in range(len(contacts)):
            a, b = contacts[contact, 0], contacts[contact, 1]
            is_stale = only_sleepers and (is_awake(asleep, geom_tree[a]) or is_awake(asleep, geom_tree[b]))
            if not is_stale and ((in_first[a] and in_second[b]) or (in_first[b] and in_second[a])):
                return True
    return False
