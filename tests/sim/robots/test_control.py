import mujoco
import numpy as np
import pytest

from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.robots.catalogue import robot_names
from tests.sim.robots.rig import Rig

TABLE = '<geom type="box" pos="0.55 0 0.9" size="0.35 0.6 0.05"/>'


@pytest.mark.parametrize("name", robot_names())
def test_a_robot_that_is_told_to_stay_does_not_move(name):
    rig = Rig(name)
    start = rig.data.qpos.copy()
    for _ in range(30):
        rig.play(rig.robot.action_for({}))
    np.testing.assert_allclose(rig.data.qpos, start, atol=1e-6)
    assert rig.data.ncon == 0


def test_hand_actions_are_fractions_of_5_cm_and_half_a_radian_along_the_worlds_axes():
    rig = Rig("franka")
    start = rig.arm.hand
    rig.play([0.4, -0.2, 0.1, 0, 0, 0.2, 1], 5)
    rig.play([0, 0, 0, 0, 0, 0, 1], 4)
    np.testing.assert_allclose(rig.arm.hand.pos_m - start.pos_m, (0.1, -0.05, 0.025), atol=1e-4)
    np.testing.assert_allclose(rig.arm.hand.rot, about_z(0.5) @ start.rot, atol=1e-3)
    np.testing.assert_allclose(rig.robot.state()[[0, 1, 2, 6, 7]], [*rig.arm.hand.pos_m, 0, 0], atol=1e-3)


def test_hand_actions_past_1_count_as_1():
    wild, full = Rig("franka"), Rig("franka")
    wild.play([50, 0, -9, 0, 7, 0, 3], 3)
    full.play([1, 0, -1, 0, 1, 0, 1], 3)
    assert (wild.data.qpos == full.data.qpos).all()


def test_the_states_rotation_is_continuous_about_pointing_down():
    rig, turns = Rig("franka"), []
    for action in [[0, 0, 0, 0.1, 0.05, 0.1, -1]] * 4 + [[0, 0, 0, -0.1, -0.05, -0.1, -1]] * 8:
        rig.play(action)
        turns.append(turn := rig.robot.state()[3:6].astype(float))
        quat_wxyz, rot = np.array([1.0, 0, 0, 0]), np.empty(9)
        mujoco.mju_quatIntegrate(quat_wxyz, turn, 1)
        mujoco.mju_quat2Mat(rot, quat_wxyz)
        np.testing.assert_allclose(rot, rig.arm.hand.rot.ravel(), atol=1e-5)
    assert abs(np.diff(turns, axis=0)).max() < 0.15
    assert min(turn[0] for turn in turns) < np.pi < max(turn[0] for turn in turns)


def test_a_blocked_hand_comes_away_at_once():
    rig = Rig("franka", TABLE)
    rig.play([0, 0, -1, 0, 0, 0, 1], 30)
    assert rig.arm.hand.pos_m[2] == pytest.approx(0.96, abs=0.005)
    rig.play([0, 0, 1, 0, 0, 0, 1], 5)
    assert rig.arm.hand.pos_m[2] > 1.02


@pytest.mark.parametrize("name", ["franka_joints", "kuavo_right"])
def test_a_distant_target_is_met_within_the_limits_of_angle_and_speed(name):
    rig = Rig(name)
    path_rad, action = [rig.arm.joints_rad], rig.robot.state()
    action[[0, 6, 7]] = -100, 100, 0.5
    for _ in range(25):
        rig.play(action)
        path_rad.append(rig.arm.joints_rad)
    assert (abs(np.diff(path_rad, axis=0)) <= 1.1 * rig.arm.max_step_rad).all()
    np.testing.assert_allclose(rig.robot.state(), np.clip(action, *rig.kind.action_bounds), atol=1e-3)


def test_the_idle_arm_is_held():
    rig = Rig("kuavo_left", ready_rad={"right": [-0.5, -0.3, 0, -1, 0, 0, 0]})
    rig.play([0, 1, 0, 0, 0, 0, 0, 1], 10)
    np.testing.assert_allclose(
        rig.robot.all_arms["right"].joints_rad, [-0.5, -0.3, 0, -1, 0, 0, 0], atol=1e-9
    )


def touching(rig):
    return [set(pair) for pair in rig.model.geom_bodyid[rig.data.contact.geom].tolist()]


def test_the_arms_stop_each_other():
    rig = Rig("kuavo")
    rig.play([-1, -0.3, -1, -1, 0, 0, 0, 1, -1, 0.3, 1, -1, 0, 0, 0, 1], 15)
    left, right = rig.robot.arms.values()
    assert any(pair & left.bodies and pair & right.bodies for pair in touching(rig))


def test_the_torso_stops_an_arm():
    rig = Rig("kuavo_left")
    rig.play([0, -0.34, -1.57, -2, 0, 0, 0, 1], 15)
    assert any(rig.model.body("robot").id in pair for pair in touching(rig))
    assert abs(rig.arm.joints_rad - rig.arm.commanded.joints_rad).max() > 0.02


def test_a_hand_driven_arm_takes_the_posture_that_was_solved_for_by_any_route():
    rig = Rig("franka")
    arm, ready = rig.arm, rig.arm.hand
    goal_rad = arm.solve(Pose(ready.moved((0.1, 0.2, -0.2)).pos_m, about_z(0.8) @ ready.rot), arm.joints_rad)
    for action in ([1, -1, 0, 0.3, 0, 0, 0], [0, 0, -1, 0, -0.3, -0.5, 0], [-0.5, 1, 0, -0.3, 0, 0, 0]):
        rig.play(action, 4)
    rig.send(goal_rad, 0, 25)
    np.testing.assert_allclose(arm.joints_rad, goal_rad, atol=0.03)


def test_only_a_hand_driven_arm_is_hard_to_steer_at_a_limit():
    by_hand, by_joints = Rig("franka").arm, Rig("franka_joints").arm
    at_limit_rad = np.append(by_hand.joints_rad[:6], by_hand.limits_rad[6, 1])
    assert by_hand.is_hard_to_steer(at_limit_rad)
    assert not by_hand.is_hard_to_steer(by_hand.joints_rad)
    assert not by_joints.is_hard_to_steer(at_limit_rad)
