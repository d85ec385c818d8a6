"""While every thing lies still, only the robot is simulated.

Most of a LIBERO step goes into the contacts of objects that nothing is near. Once they have all come to rest
they sleep: they are simulated as part of the furniture. At the first contact with one, and before it has any
effect, they all wake. So all that is lost is creep slower than `_STILL_SPEED`.

Waking only the thing that is touched would be faster. But where MuJoCo's solver stops depends on all of them,
and a tumbling object can make 1e-4 of that within a control step.

A thing is whatever can move, apart from the robot. `contacts` are (N, 2) geoms.
"""

import mujoco
import numpy as np

from robotrial.benchmarks.libero.engine import kernel

# In metres or radians, and seconds. Either would move a thing by 5e-8 in a control step.
_STILL_SPEED = 1e-6
_STILL_ACCELERATION = 4e-5
_ROBOT_TREE = 0


class Things:
    """Masks of a whole model's geoms, joints and degrees of freedom."""

    def __init__(self, model: mujoco.MjModel) -> None:
        geom_trees = model.body_treeid[model.geom_bodyid]
        self.geoms, self.robot_geoms = geom_trees > _ROBOT_TREE, geom_trees == _ROBOT_TREE
        self.joints = model.body_treeid[model.jnt_bodyid] > _ROBOT_TREE
        self._dofs = model.dof_treeid > _ROBOT_TREE

    def lull(self, data: mujoco.MjData, contacts: np.ndarray) -> bool:
        """If all are still and clear of the robot, stop them. Returns whether they were."""
        speed, acceleration = data.qvel[self._dofs], data.qacc_warmstart[self._dofs]
        are_still = (abs(speed) < _STILL_SPEED).all() and (abs(acceleration) < _STILL_ACCELERATION).all()
        if not are_still or touch(contacts, self.robot_geoms, self.geoms):
            return False
        data.qvel[self._dofs] = data.qacc_warmstart[self._dofs] = 0
        return True


@kernel
def touch(contacts: np.ndarray, in_first: np.ndarray, in_second: np.ndarray) -> bool:
    """Whether any contact is between two sets of geoms, given as masks."""
    for contact in range(len(contacts)):
        a, b = contacts[contact, 0], contacts[contact, 1]
        if (in_first[a] and in_second[b]) or (in_first[b] and in_second[a]):
            return True
    return False
