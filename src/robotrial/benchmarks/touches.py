"""What the robot touches and grasps, from contacts alone. A thing is a tree of joints: a bowl, a drawer."""

from collections.abc import Iterator, Sequence, Set

import mujoco
import numpy as np

from robotrial.core.watching import Touch


class Touches:
    """For any copy of `model`. `fingers` are each one's geoms, and `subjects` the bodies to be handled."""

    def __init__(self, model: mujoco.MjModel, fingers: Sequence[Set[int]], subjects: Sequence[int]) -> None:
        self._trees = model.body_treeid[model.geom_bodyid]
        self._robot = self._trees[min(fingers[0])]
        self._roots = {int(tree): body for body, tree in reversed([*enumerate(model.body_treeid)])}
        self._centres_m = model.body_ipos.copy()
        self._fingers, self._subjects = fingers, [*subjects]
        self._wanted = set(model.body_treeid[self._subjects].tolist())

    def gap_m(self, hand_m: np.ndarray, data: mujoco.MjData) -> float:
        """To the nearest part of what the goal needs handled."""
        return float(np.linalg.norm(data.xpos[self._subjects] - hand_m, axis=1).min())

    def among(self, contacts: np.ndarray, data: mujoco.MjData) -> Iterator[Touch]:
        """`contacts` are (N, 2) geoms."""
        trees = self._trees[contacts]
        is_robot = trees == self._robot
        rows = (is_robot[:, 0] != is_robot[:, 1]).nonzero()[0]
        touching: dict[int, set[int]] = {}
        for row in rows.tolist():
            side = int(is_robot[row, 1])
            if (tree := trees.item(row, 1 - side)) >= 0:  # What is fixed has no tree.
                touching.setdefault(tree, set()).add(contacts.item(row, side))
        for tree, geoms in touching.items():
            body, centre_m = self._roots[tree], np.empty(3)
            mujoco.mju_rotVecQuat(centre_m, self._centres_m[body], data.xquat[body])
            is_grasped = all(geoms & finger for finger in self._fingers)
            yield Touch(tree, tree in self._wanted, is_grasped, (data.xpos[body] + centre_m)[None])
