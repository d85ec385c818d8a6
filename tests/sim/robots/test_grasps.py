"""Things are held by friction alone, from a bead to a laptop."""

import mujoco
import numpy as np
import pytest

from robotrial.sim.geometry import Pose
from tests.sim.robots.rig import Rig

# Each one's width, and its geoms in the hand's frame.
THINGS = {
    "bead": (0.014, '<geom type="sphere" size=".007" mass=".002"/>'),
    "block": (0.035, '<geom type="box" size=".04 .0175 .02" mass=".01"/>'),
    "mug": (0.072, '<geom type="cylinder" size=".036 .045" zaxis="1 0 0" pos="-.02 0 0" mass=".6"/>'),
    "bottle": (0.064, '<geom type="cylinder" size=".032 .11" zaxis="1 0 0" pos="-.04 0 0" mass=".55"/>'),
    "knife": (
        0.016,
        '<geom type="box" size=".055 .008 .01" mass=".05"/>'
        '<geom type="box" size=".08 .001 .015" pos=".13 0 0" mass=".1"/>',
    ),
    "laptop": (0.016, '<geom type="box" size=".16 .008 .11" pos="0 0 .08" mass="1.5"/>'),
}


def in_hand(rig):
    return rig.arm.hand.inverse() @ Pose(rig.data.xpos[-1], rig.data.xmat[-1].reshape(3, 3))


def assert_near(start, end, metres, degrees):
    assert np.linalg.norm(end.pos_m - start.pos_m) < metres
    assert (np.trace(start.rot.T @ end.rot) - 1) / 2 > np.cos(np.radians(degrees))


@pytest.mark.parametrize("name", THINGS)
@pytest.mark.parametrize("robot", ["franka", "kuavo_left"])
def test_a_thing_is_gripped_swung_held_and_let_go(robot, name):
    width_m, geoms = THINGS[name]
    rig = Rig(robot, f"<body><freejoint/>{geoms}</body>", {"left": [-0.6, 0.3, 0, -1.2, 0, 0, 0]})
    arm, data, start_rad = rig.arm, rig.data, rig.arm.joints_rad
    data.qpos[-7:-4] = arm.hand.pos_m + 0.003 * arm.hand.rot[:, 1]
    mujoco.mju_mat2Quat(data.qpos[-4:], arm.hand.rot.ravel())
    weight_n = 9.81 * rig.model.body_mass[-1]
    data.xfrc_applied[-1, 2] = weight_n
    rig.send(start_rad, 1, 8)
    assert arm.opening_m == pytest.approx(width_m, abs=0.0015)
    assert arm.is_squeezing

    data.xfrc_applied[-1], gripped = 0, in_hand(rig)
    swing_rad, pace = np.array([[0.2, 0.2, 0.3, 0.3, 1.4, 0.5, 0.5], [0.2, 0.14, 0.18, 0.2, 0.07, 0.14, 0.1]])
    for step in range(40):
        rig.send(start_rad + swing_rad * np.sin(step * pace), 1)
        assert all(finger & {*rig.model.geom_bodyid[data.contact.geom].flat} for finger in arm.fingers)
    sideways_rad = start_rad + 1.4 * np.eye(7)[4]
    rig.send(sideways_rad, 1, 12)
    assert_near(gripped, swung := in_hand(rig), 0.003, 3)
    rig.send(sideways_rad, 1, 50)
    assert_near(swung, in_hand(rig), 0.001, 1)

    data.xfrc_applied[-1, 2] = weight_n
    rig.send(sideways_rad, 1, 2)
    rig.send(sideways_rad, 0, 3)
    assert np.linalg.norm(data.qvel[-6:-3]) < 0.05


@pytest.mark.parametrize("grip", [0, 0.6, 1])
def test_an_empty_hand_squeezes_nothing(grip):
    rig = Rig("franka")
    rig.send(rig.arm.joints_rad, grip, 10)
    assert not rig.arm.is_squeezing
