"""Things that lie still are left out of the physics until something touches them.

Most of a LIBERO step goes into the contacts of objects that nothing is near. Once such an object has come to
rest it sleeps: it is simulated as part of the furniture. At the first contact with anything that moves, and
before that contact has any effect, it wakes, with all that it rests on or carries. So all that is lost is
creep slower than `_STILL_SPEED`.

A tree is a body that can move, with those that hang from it. `asleep` holds, for each tree, 0 if it is awake
and otherwise a number that it shares with the trees that it touches. `contacts` are (N, 2) geoms.
"""

from typing import NamedTuple

import numpy as np

from robotrial.benchmarks.libero.engine import compiled, copy_into

# In metres or radians, and seconds. Either would move a thing by 5e-8 in a control step.
_STILL_SPEED = 1e-6
_STILL_ACCELERATION = 4e-5
_ROBOT = 0
_FIXED = -1


class Trees(NamedTuple):
    """Which trees sleep, and the tree of each geom and each degree of freedom of the whole model."""

    asleep: np.ndarray
    of_geom: np.ndarray
    of_dof: np.ndarray


@compiled
def wake_touched(trees: Trees, contacts: np.ndarray) -> bool:
    """Returns whether any tree woke."""
    woke = False
    for geom in contacts.flat:
        tree = trees.of_geom[geom]
        if tree != _FIXED and trees.asleep[tree]:
            woke = True
            _relabel(trees.asleep, trees.asleep[tree], 0.0)
    return woke


@compiled
def lull_still(trees: Trees, contacts: np.ndarray, qvel: np.ndarray, qacc: np.ndarray) -> bool:
    """Put to sleep each group of touching trees that is wholly still. Returns whether there was one."""
    groups = trees.asleep.copy()
    for tree in range(len(groups)):
        groups[tree] = groups[tree] or tree + 1.0
    for contact in range(len(contacts)):
        first, second = trees.of_geom[contacts[contact, 0]], trees.of_geom[contacts[contact, 1]]
        if _FIXED not in (first, second):
            _relabel(groups, max(groups[first], groups[second]), min(groups[first], groups[second]))
    for dof, tree in enumerate(trees.of_dof):
        if tree == _ROBOT or not (abs(qvel[dof]) < _STILL_SPEED and abs(qacc[dof]) < _STILL_ACCELERATION):
            _relabel(groups, groups[tree], 0.0)
    fell_asleep = False
    for dof, tree in enumerate(trees.of_dof):
        if groups[tree] and not trees.asleep[tree]:
            fell_asleep = True
            qvel[dof] = qacc[dof] = 0.0
    copy_into(trees.asleep, groups)
    return fell_asleep


@compiled
def robot_touches_a_tree(trees: Trees, contacts: np.ndarray) -> bool:
    for contact in range(len(contacts)):
        first, second = trees.of_geom[contacts[contact, 0]], trees.of_geom[contacts[contact, 1]]
        if min(first, second) == _ROBOT and first != second:
            return True
    return False


@compiled
def things_touch(
    trees: Trees, contacts: np.ndarray, resting: np.ndarray, in_first: np.ndarray, in_second: np.ndarray
) -> bool:
    """Whether two things, given as masks of geoms, touch. `resting` contacts count only between sleepers."""
    for pairs, only_sleepers in ((contacts, False), (resting, True)):
        for pair in range(len(pairs)):
            a, b = pairs[pair, 0], pairs[pair, 1]
            is_stale = only_sleepers and (_is_awake(trees, a) or _is_awake(trees, b))
            if not is_stale and ((in_first[a] and in_second[b]) or (in_first[b] and in_second[a])):
                return True
    return False


@compiled
def _is_awake(trees: Trees, geom: int) -> bool:
    return trees.of_geom[geom] != _FIXED and not trees.asleep[trees.of_geom[geom]]


@compiled
def _relabel(groups: np.ndarray, old: float, new: float) -> None:
    for tree, group in enumerate(groups):
        if group == old:
            groups[tree] = new
