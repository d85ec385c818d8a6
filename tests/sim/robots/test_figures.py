"""The robots against their makers' figures."""

import mujoco
import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.sim.robots.catalogue import find_robot, robot_names
from tests.sim.robots.rig import Rig

PANDA_DH = [
    (0, 0.333, 0),
    (0, 0, -90),
    (0, 0.316, 90),
    (0.0825, 0, 90),
    (-0.0825, 0.384, -90),
    (0, 0, 90),
    (0.088, 0, 90),
]


def screw(axis, shift_m, angle_rad):
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix, c, s = np.eye(4), np.cos(angle_rad), np.sin(angle_rad)
    matrix[np.ix_([first, second], [first, second])] = [[c, -s], [s, c]]
    matrix[axis, 3] = shift_m
    return matrix


def test_the_franka_follows_its_denavit_hartenberg_table():
    arm = Rig("franka").arm
    for joints_rad in np.random.default_rng(0).uniform(*arm.limits_rad.T, (10, 7)):
        frame = screw(2, 0.78, 0)
        for (a_m, d_m, alpha_deg), angle_rad in zip(PANDA_DH, joints_rad, strict=True):
            frame = frame @ screw(0, a_m, np.radians(alpha_deg)) @ screw(2, d_m, angle_rad)
        frame = frame @ screw(2, 0.107 + 0.1034, -np.pi / 4)
        hand = arm.hand_at(joints_rad)
        np.testing.assert_allclose(np.column_stack([hand.rot, hand.pos_m]), frame[:3], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "side", "roll_deg", "wrist_deg"),
    [("left", 1, (-20, 120), (-75, 40)), ("right", -1, (-120, 20), (-40, 75))],
)
def test_kuavos_arms(name, side, roll_deg, wrist_deg):
    rig = Rig("kuavo", ready_rad={name: [0] * 7})
    joints = [f"zarm_{name[0]}{number}_joint" for number in range(1, 8)]
    ids = [rig.model.joint(joint).id for joint in joints]
    ranges_deg = [(-180, 90), roll_deg, (-90, 90), (-150, 0), (-90, 90), wrist_deg, (-40, 40)]
    np.testing.assert_allclose(np.degrees(rig.model.jnt_range[ids]), ranges_deg)
    assert ["xyz"[axis] for axis in rig.data.xaxis[ids].argmax(axis=1)] == [*"yxzyzxy"]
    assert rig.model.jnt_actfrcrange[ids, 1].tolist() == [100, 50, 39, 50, 12, 12, 12]
    masses_kg = rig.model.body_mass[rig.model.jnt_bodyid[ids]]
    assert masses_kg.tolist() == [0.962, 0.570, 1.650, 0.429, 0.610, 0.331, 0.641]
    offsets_m = [(-0.0175, side * 0.2927, 0.4245), (0, 0, 0), (0, 0, 0), (0.02, 0, -0.2837)]
    offsets_m += [(-0.02, 0, -0.127), (0, 0, -0.1065), (0, 0, -0.021)]
    anchors_m = np.cumsum([(0, 0, 0.82), *offsets_m], axis=0)[1:]
    np.testing.assert_allclose(rig.data.xanchor[ids], anchors_m)

    arm, camera = rig.robot.arms[name], rig.data.camera(f"wrist_cam_{name[0]}")
    np.testing.assert_allclose(arm.hand.pos_m, anchors_m[-1] + (0, 0, -0.149))
    np.testing.assert_allclose(arm.hand.rot.T[1:], [(side, 0, 0), (0, 0, -1)], atol=1e-9)
    assert arm.opening_m == 0.085
    np.testing.assert_allclose(camera.xpos, anchors_m[-1] + (0, side * 0.05, 0))
    np.testing.assert_allclose(camera.xmat.reshape(3, 3).T[1:], [(0, side, 0), (0, 0, 1)], atol=1e-9)
    assert rig.model.cam_fovy[camera.id] == 60


def test_kuavos_head_camera_looks_42_degrees_down():
    rig = Rig("kuavo")
    rig.play(rig.robot.state(), 5)
    camera = rig.model.camera("head_cam_h")
    np.testing.assert_allclose(camera.quat, (0.6124, 0.3536, -0.3536, -0.6124), atol=1e-4)
    assert (*camera.pos, *camera.fovy) == (0.1, 0, 0.12, 70)
    np.testing.assert_allclose(rig.data.joint("zhead_2_joint").xanchor, (-0.0185, 0, 0.82 + 0.6014))
    assert np.degrees(np.arcsin(rig.data.cam_xmat[camera.id, 8])) == pytest.approx(42, abs=0.05)


def test_kuavos_vectors_are_laid_out_as_its_datasets():
    both, right = find_robot("kuavo").spec, find_robot("kuavo_right").spec
    assert both.state == both.action.names
    assert both.state[6:9] == ("zarm_l7_link", "left_claw", "zarm_r1_link")
    assert [(each.column, each.open, each.closed) for each in both.action.grippers] == [(7, 0, 1), (15, 0, 1)]
    assert (both.cameras, both.image_size) == (("head_cam_h", "wrist_cam_l", "wrist_cam_r"), (480, 640))
    assert (right.state, right.cameras) == (both.state[8:], ("head_cam_h", "wrist_cam_r"))


@pytest.mark.parametrize("name", robot_names())
def test_a_robot_has_what_its_spec_promises(name):
    rig = Rig(name)
    spec, action = rig.kind.spec, rig.robot.action_for({})
    assert (rig.robot.state().shape, rig.robot.state().dtype) == ((len(spec.state),), np.float32)
    assert action.shape == (len(spec.action.names),)
    assert (np.clip(action, *rig.kind.action_bounds) == action).all()
    for camera in spec.cameras + rig.kind.spare_cameras:
        assert mujoco.mj_name2id(rig.model, mujoco.mjtObj.mjOBJ_CAMERA, camera) >= 0


def test_an_unknown_robot_is_refused_with_the_nearest():
    with pytest.raises(ConfigError, match="Did you mean 'kuavo'"):
        find_robot("Kuvao")


@pytest.mark.parametrize(
    ("ready_rad", "message"),
    [
        ({"arm": [0] * 7}, "Choose from: left, right"),
        ({"left": [0] * 6}, "6 angles. Give 7"),
        ({"right": [0, 1, 0, 0, 0, 0, 0]}, "zarm_r2_joint. Give an angle from -120 to 20"),
    ],
)
def test_an_impossible_ready_pose_is_refused(ready_rad, message):
    with pytest.raises(ConfigError, match=message):
        find_robot("kuavo_left").check_ready(ready_rad)
