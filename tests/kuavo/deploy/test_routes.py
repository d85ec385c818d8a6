from pathlib import Path

import numpy as np
import pytest
from ros_master import wait_until

from robotrial import deploy
from robotrial.core.errors import ConfigError, RobotError
from robotrial.kuavo.deploy.config_file import read_deploy_config
from tests.kuavo.deploy.mock_robot import GRIPS, START_RAD
from tests.kuavo.deploy.support import Script

pytestmark = pytest.mark.data
FIRST_RAD, LAST_RAD = START_RAD - 0.1, START_RAD - 0.3
QUICK = ["go_bag_path=go.bag", "ramp_speed_rad_s=1.5"]


def record(path="go.bag", spoil=1.0):
    from kuavo_bags import ARMS, Stream, gripper_streams, write_bag

    def arms(time_s):
        position = np.degrees(FIRST_RAD - 0.4 * time_s) * (spoil if time_s > 0.4 else 1)
        return {"name": [f"arm_joint_{number}" for number in range(1, 15)], "position": position}

    write_bag(path, {ARMS: Stream("sensor_msgs/JointState", arms, 100), **gripper_streams("rq2f85", 50)}, 0.5)


def test_a_bad_bag_is_refused_before_ros_is_needed(config):
    with pytest.raises(ConfigError, match="go_bag_path is not set"):
        deploy("go", config)
    with pytest.raises(ConfigError, match=r"go_bag_path: Cannot read go\.bag"):
        deploy("go", config, QUICK)
    record(spoil=np.nan)
    with pytest.raises(ConfigError, match=r"at 0\.41 s: The message holds nan"):
        deploy("go", config, QUICK)


def test_a_bag_that_is_too_fast_keeps_its_path(config):
    from robotrial.kuavo.deploy.route import read_route

    record()
    usual, slow = (
        read_route(Path("go.bag"), read_deploy_config(config, [f"max_speed_rad_s={limit}"]).env).actions
        for limit in (3, 0.15)
    )
    assert len(slow) == 3 * (len(usual) - 1) + 1
    assert np.array_equal(slow[::3], usual)
    assert np.diff(np.delete(slow, [7, 15], axis=1), axis=0) == pytest.approx(-0.02 / 3, abs=1e-6)


@pytest.mark.ros
@pytest.mark.parametrize(
    ("task", "passes", "grip"),
    [
        ("go", [FIRST_RAD, LAST_RAD], 0.125),
        ("go_run", [FIRST_RAD, LAST_RAD], 0.125),
        ("here_run", [LAST_RAD], None),
        ("back_to_zero", [LAST_RAD, FIRST_RAD, np.zeros(14)], 0),
    ],
)
def test_the_arms_follow_a_bag(config, mock, task, passes, grip):
    record()
    robot, policy = mock(), Script()
    deploy(task, config, QUICK, policy=policy, videos="none")
    end_rad = np.delete(policy.seen[0].state, [7, 15]) if policy.seen else passes[-1]
    wait_until(lambda: np.allclose(robot.arms_rad, end_rad, atol=1e-5))
    commands_rad = np.array([START_RAD, *robot.commands_rad])
    assert abs(np.diff(commands_rad, axis=0)).max() <= 1.5 / 20 + 1e-6
    last_seen = [np.flatnonzero(abs(commands_rad - pose).max(axis=1) < 1e-5).max() for pose in passes]
    assert last_seen == sorted(last_seen)
    if task.endswith("run"):
        assert policy.seen[0].state[:7] == pytest.approx(LAST_RAD[:7], abs=0.08)

    def last_left():
        lefts = [each.position[0] / 255 for each in robot.grip_commands if each.position[0] != 255 * GRIPS[0]]
        return lefts[-1] if lefts else None

    wait_until(lambda: last_left() == pytest.approx(grip))


@pytest.mark.ros
def test_an_arm_that_does_not_follow_is_named(config, mock):
    record()
    mock().follows = False
    with pytest.raises(RobotError, match=r"zarm_.._link did not follow"):
        deploy("back_to_zero", config, QUICK)
