"""Things that lie still are left out of the physics until something pushes them.

Most of a LIBERO step goes into the contacts of objects that nothing is near. Such an object is held by a
force that cancels its weight, and no longer collides with the table or with other sleepers. It still collides
with whatever is awake. If that gives it any force at all, it wakes, with all that it rests on or carries, and
the physics step is solved again. So all that is lost is creep below `_STILL_SPEED`.

A tree is a body that can move, with those that hang from it. `asleep` holds, for each tree, 0 if it is awake
and otherwise a number that it shares with the trees that it touches.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.benchmarks.libero.engine import compiled

# In metres or radians, and seconds. Either would move a thing by 5e-8 or less in a control step.
_STILL_SPEED = 1e-6
_STILL_ACCELERATION = 4e-5
_ROBOT_TREE = 0
_FIXED = -1


class Sleep(NamedTuple):
    asleep: np.ndarray
    dof_tree: np.ndarray
    body_tree: np.ndarray
    geom_tree: np.ndarray
    body_contype: np.ndarray
    body_conaffinity: np.ndarray
    qvel: np.ndarray
    qacc_warmstart: np.ndarray
    qfrc_bias: np.ndarray
    qfrc_passive: np.ndarray
    qfrc_applied: np.ndarray
    qfrc_constraint: np.ndarray


def prepare_sleep(model: mujoco.MjModel, data: mujoco.MjData, asleep: np.ndarray) -> Sleep:
    """Takes over the model's masks for pairs of bodies. Those for pairs of geoms still apply after them."""
    model.body_conaffinity[:] = (model.body_contype | model.body_conaffinity) != 0
    trees = (model.dof_treeid, model.body_treeid, model.body_treeid[model.geom_bodyid])
    masks = (model.body_contype, model.body_conaffinity)
    forces = (data.qfrc_bias, data.qfrc_passive, data.qfrc_applied, data.qfrc_constraint)
    return Sleep(asleep, *trees, *masks, data.qvel, data.qacc_warmstart, *forces)


@compiled
def mask_collisions(sleep: Sleep) -> None:
    """Let two bodies collide only if one of them is awake."""
    for body, tree in enumerate(sleep.body_tree):
        sleep.body_contype[body] = sleep.body_conaffinity[body] if is_awake(sleep.asleep, tree) else 0


@compiled
def hold_sleepers(sleep: Sleep) -> None:
    for dof, tree in enumerate(sleep.dof_tree):
        sleep.qfrc_applied[dof] = (
            sleep.qfrc_bias[dof] - sleep.qfrc_passive[dof] if sleep.asleep[tree] else 0.0
        )


@compiled
def wake_pushed(sleep: Sleep) -> bool:
    """After solving for the contact forces. Returns whether any tree woke."""
    woke = False
    for dof, tree in enumerate(sleep.dof_tree):
        group = sleep.asleep[tree]
        if group and sleep.qfrc_constraint[dof]:
            woke = True
            _relabel(sleep.asleep, group, 0)
    if woke:
        mask_collisions(sleep)
    return woke


@compiled
def lull_still(sleep: Sleep, contacts: np.ndarray) -> bool:
    """Put to sleep each group of touching trees that is wholly still. Returns whether there was one.

    `contacts` are the (N, 2) geoms that touched in the last physics step.
    """
    groups = np.empty_like(sleep.asleep)
    for tree, group in enumerate(sleep.asleep):
        groups[tree] = group if group else tree + 1
    for contact in range(len(contacts)):
        first, second = sleep.geom_tree[contacts[contact, 0]], sleep.geom_tree[contacts[contact, 1]]
        if first != _FIXED and second != _FIXED:
            _relabel(groups, max(groups[first], groups[second]), min(groups[first], groups[second]))
    for dof, tree in enumerate(sleep.dof_tree):
        is_still = (
            abs(sleep.qvel[dof]) < _STILL_SPEED and abs(sleep.qacc_warmstart[dof]) < _STILL_ACCELERATION
        )
        if tree == _ROBOT_TREE or not is_still:
            _relabel(groups, groups[tree], 0)
    fell_asleep = False
    for dof, tree in enumerate(sleep.dof_tree):
        if groups[tree] and not sleep.asleep[tree]:
            fell_asleep = True
            sleep.qvel[dof] = sleep.qacc_warmstart[dof] = 0.0
    for tree, group in enumerate(groups):
        sleep.asleep[tree] = group
    mask_collisions(sleep)
    return fell_asleep


@compiled
def is_awake(asleep: np.ndarray, tree: int) -> bool:
    return tree != _FIXED and not asleep[tree]


@compiled
def _relabel(groups: np.ndarray, old: float, new: float) -> None:
    for tree, group in enumerate(groups):
        if group == old:
            groups[tree] = new
