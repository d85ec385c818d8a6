import mujoco
import numpy as np
import pytest

from robotrial.sim.geometry import Pose, about_z
from tests.sim.robots.rig import Rig


@pytest.fixture(scope="module", params=["franka_joints", "kuavo_left", "kuavo_right"])
def rig(request):
    return Rig(request.param)


def postures(arm, count):
    return np.random.default_rng(0).uniform(*arm.limits_rad.T, (count, 7))


def test_the_hand_is_where_mujoco_puts_it(rig):
    for joints_rad in postures(rig.arm, 50):
        rig.data.qpos[rig.arm.qpos] = joints_rad
        mujoco.mj_kinematics(rig.model, rig.data)
        for ours, theirs in zip(rig.arm.hand_at(joints_rad), rig.arm.hand, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_poses_are_solved_near_the_start_even_at_the_limits(rig):
    arm, random, solved = rig.arm, np.random.default_rng(1), []
    for joints_rad in postures(arm, 200):
        joints_rad[5:] = arm.limits_rad[[5, 6], random.integers(2, size=2)]
        goal, near_rad = arm.hand_at(joints_rad), joints_rad + random.normal(0, 0.2, 7)
        found_rad = arm.solve(goal, near_rad)
        assert (arm.limits_rad[:, 0] <= found_rad).all()
        assert (found_rad <= arm.limits_rad[:, 1]).all()
        hand = arm.hand_at(found_rad)
        is_there = abs(hand.pos_m - goal.pos_m).max() < 1e-4 and abs(hand.rot - goal.rot).max() < 1e-3
        solved.append(is_there and abs(found_rad - near_rad).max() < 1)
    assert np.mean(solved) >= 0.97


def test_a_solution_is_left_as_it_is(rig):
    for joints_rad in postures(rig.arm, 10):
        assert (rig.arm.solve(rig.arm.hand_at(joints_rad), joints_rad) == joints_rad).all()


@pytest.mark.parametrize("axis", range(3))
def test_position_wins_when_the_hand_cannot_turn_so_far(rig, axis):
    arm, ready_rad = rig.arm, np.array(rig.arm.design.ready_rad)
    ready, half_turn = arm.hand_at(ready_rad), np.diag(np.where(np.arange(3) == axis, 1.0, -1.0))
    goal = Pose(ready.moved((0.05, 0, 0)).pos_m, ready.rot @ half_turn)
    found_rad = arm.solve(goal, ready_rad)
    assert np.linalg.norm(arm.hand_at(found_rad).pos_m - goal.pos_m) < 1e-3
    assert np.trace(arm.hand_at(found_rad).rot.T @ goal.rot) > -0.5


def test_firmness_frees_one_turn_and_keeps_the_others(rig):
    arm, ready_rad = rig.arm, np.array(rig.arm.design.ready_rad)
    ready = arm.hand_at(ready_rad)
    goal = Pose(ready.moved((0.03, 0, 0.03)).pos_m, about_z(2.0) @ ready.rot)
    found_rad = arm.solve(goal, ready_rad, np.diag([1.0, 1, 0]))
    np.testing.assert_allclose(arm.hand_at(found_rad).pos_m, goal.pos_m, atol=1e-4)
    np.testing.assert_allclose(arm.hand_at(found_rad).rot[2], goal.rot[2], atol=1e-3)
    assert abs(found_rad - ready_rad).max() < 0.5


def test_the_arm_stretches_towards_what_it_cannot_reach(rig):
    arm, ready_rad = rig.arm, np.array(rig.arm.design.ready_rad)
    far = Pose(np.array([3.0, 0, 1.2]), np.eye(3))
    assert arm.hand_at(arm.solve(far, ready_rad)).pos_m[0] > 0.65


def test_a_nearly_straight_arm_bends_its_elbow_the_right_way():
    arm, start_rad = Rig("kuavo_right").arm, np.radians([-50, 5, -4, -18, 87, 68, 9])
    goal = arm.hand_at(start_rad).moved((0, 0, 0.12))
    np.testing.assert_allclose(arm.hand_at(arm.solve(goal, start_rad)).pos_m, goal.pos_m, atol=1e-4)
