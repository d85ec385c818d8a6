from itertools import product

import mujoco
import numpy as np
import pytest

from robotrial.actions.columns import ColumnMap
from robotrial.actions.rotations import SUFFIXES, between, from_quaternion, to_quaternion
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.spec import ActionSpec, Spec
from tests.actions.helpers import play, player_for

DIAGONAL = np.ones(3) / np.sqrt(3)
# Thirds of a turn about (1, 1, 1) permute the axes, so every format's values can be written down.
THIRD = {
    "axis_angle": DIAGONAL * 2 * np.pi / 3,
    "euler_xyz": [np.pi / 2, 0, np.pi / 2],
    "quat_xyzw": [0.5, 0.5, 0.5, 0.5],
    "quat_wxyz": [0.5, 0.5, 0.5, 0.5],
    "6d_columns": [0, 1, 0, 0, 0, 1],
    "6d_rows": [0, 0, 1, 1, 0, 0],
}
TWO_THIRDS = {
    "axis_angle": DIAGONAL * 4 * np.pi / 3,
    "quat_xyzw": [0.5, 0.5, 0.5, -0.5],
    "quat_wxyz": [-0.5, 0.5, 0.5, 0.5],
    "6d_columns": [0, 0, 1, 1, 0, 0],
    "6d_rows": [0, 1, 0, 0, 0, 1],
}


def names(form, prefix="eef_"):
    return tuple(prefix + suffix for suffix in SUFFIXES[form])


def convert(values, source, target):
    return ColumnMap(names(source), names(target))(np.array(values, float))


def arm(form, **changes):
    columns = ("x_m", *names(form, "left_"), *names(form, "right_"))
    return Spec(
        ActionSpec(
            **{"names": columns, "rotation": form} | changes, mode="absolute", units="m", control_hz=10
        )
    )


@pytest.mark.parametrize(("source", "target"), list(product(THIRD, THIRD)))
def test_120_degrees_between_any_formats(source, target):
    np.testing.assert_allclose(convert(THIRD[source], source, target), THIRD[target], atol=1e-12)


@pytest.mark.parametrize(("source", "target"), list(product(list(TWO_THIRDS)[:3], TWO_THIRDS)))
def test_240_degrees_keeps_its_negative_scalar_part(source, target):
    np.testing.assert_allclose(convert(TWO_THIRDS[source], source, target), TWO_THIRDS[target], atol=1e-12)


def test_a_matrix_has_no_sign_so_it_takes_the_short_way():
    np.testing.assert_allclose(convert(TWO_THIRDS["6d_rows"], "6d_rows", "axis_angle"), -THIRD["axis_angle"])


@pytest.mark.parametrize("degrees", [179, 180, 181, 300])
def test_axis_angle_is_continuous_through_a_half_turn(degrees):
    axis, angle = np.array([2, -3, 6]) / 7, np.radians(degrees)
    quat_xyzw = [*axis * np.sin(angle / 2), np.cos(angle / 2)]
    np.testing.assert_allclose(convert(quat_xyzw, "quat_xyzw", "axis_angle"), axis * angle)


def test_against_mujoco_at_any_angle_and_in_gimbal_lock():
    rng, quat, matrix = np.random.default_rng(0), np.empty(4), np.empty(9)
    for number in range(200):
        euler = rng.uniform(-np.pi, np.pi, 3)
        if number % 10 == 0:
            euler[1] = np.copysign(np.pi / 2, euler[1])
        mujoco.mju_euler2Quat(quat, euler, "XYZ")
        mujoco.mju_quat2Mat(matrix, quat)
        np.testing.assert_allclose(to_quaternion(euler, "euler_xyz"), quat, atol=1e-12)
        np.testing.assert_allclose(from_quaternion(quat, "6d_rows"), matrix[:6], atol=1e-12)
        for form in SUFFIXES:
            assert abs(to_quaternion(from_quaternion(quat, form), form) @ quat) == pytest.approx(1, abs=1e-12)


def test_a_blend_takes_the_short_way_across_the_wrap():
    middle = between(np.radians([0, 0, 170]), np.radians([0, 0, -150]), 0.5, "euler_xyz")
    np.testing.assert_allclose(np.degrees(middle), [0, 0, -170], atol=1e-9)


def test_both_arms_rotations_reach_the_environment_in_its_format():
    row = [7, *THIRD["6d_columns"], *2 * np.array(TWO_THIRDS["6d_columns"])]
    actions, _ = play(player_for(arm("6d_columns"), arm("quat_xyzw")), [[row]], 1)
    np.testing.assert_allclose(actions[0], [7, 0.5, 0.5, 0.5, 0.5, -0.5, -0.5, -0.5, 0.5])


def test_zeros_are_no_rotation():
    with pytest.raises(PolicyError, match="holds no rotation"):
        play(player_for(arm("quat_wxyz"), arm("axis_angle")), [np.zeros((1, 9))], 1)


def test_names_that_belie_the_format_are_refused():
    with pytest.raises(ConfigError, match=r"action.rotation: .*quat_wxyz.*quat_xyzw"):
        player_for(arm("quat_xyzw", rotation="quat_wxyz"), arm("quat_xyzw"))
