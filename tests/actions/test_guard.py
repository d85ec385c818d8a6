import numpy as np
import pytest

from robotrial.actions.guard import Limits, MotionGuard
from robotrial.core.errors import PolicyError

LIMITS = Limits(
    ("elbow", "grip"), np.array([-1.0, 0]), np.array([1.0, 1]), np.array([2, np.inf]), np.array([0.5, np.inf])
)


def test_no_command_leaves_its_range_or_outruns_its_speed():
    rng, guard = np.random.default_rng(0), MotionGuard(LIMITS, 10, np.zeros(2))
    commands = [guard.last]
    for step in range(300):
        commands.append(guard.command(rng.normal(0, 3, 2), rng.uniform(-1, 1, 2), step))
    assert abs(np.diff(commands, axis=0))[:, 0].max() == pytest.approx(0.2)
    assert np.array_equal(np.clip(commands, LIMITS.low, LIMITS.high), commands)


def test_what_is_within_limits_is_untouched_and_the_rest_is_counted():
    guard = MotionGuard(LIMITS, 10, np.zeros(2))
    assert guard.command(np.array([0.1, 1]), guard.last, 0).tolist() == [0.1, 1]
    assert (guard.clipped_steps, guard.events()) == (0, [])
    guard.command(np.array([0.5, 3]), guard.last, 1)
    assert guard.clipped_steps == 1
    assert [(event.step, event.detail) for event in guard.events()] == [
        (1, "grip for its range: 1x, by up to 2"),
        (1, "elbow for its speed: 1x, by up to 0.2"),
    ]


def test_a_joint_outside_its_range_comes_back_at_its_speed():
    guard = MotionGuard(LIMITS, 10, np.array([2.0, 0]))
    assert guard.command(np.zeros(2), guard.last, 0)[0] == pytest.approx(1.8)


def test_a_ramp_is_even_and_leaves_the_grip():
    ramp = MotionGuard(LIMITS, 10, np.array([0.8, 0.5])).ramp(np.array([7.0, 0]), 0.5)
    assert np.allclose(ramp, [[0.85, 0.5], [0.9, 0.5], [0.95, 0.5], [1, 0.5]])


@pytest.mark.parametrize("target", [[np.nan, 0], [0, np.inf], [0]])
def test_a_bad_action_is_refused(target):
    guard = MotionGuard(LIMITS, 10, np.zeros(2))
    with pytest.raises(PolicyError, match="was not sent"):
        guard.command(np.array(target), guard.last, 0)
    assert guard.last.tolist() == [0, 0]


def test_a_blocked_joint_is_not_pushed_far_and_one_that_sags_is_not_followed():
    guard, target = MotionGuard(LIMITS, 10, np.zeros(2)), np.array([1.0, 0])
    assert [guard.command(target, np.zeros(2), step)[0] for step in range(4)] == [0.2, 0.4, 0.5, 0.5]
    assert guard.command(target, np.array([-0.9, 0]), 4)[0] == 0.5
