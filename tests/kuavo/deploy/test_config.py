import math

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.kuavo.deploy.config import Source
from robotrial.kuavo.deploy.config_file import read_deploy_config
from robotrial.kuavo.deploy.limits import limits_of

PICTURES = {"head_cam_h", "wrist_cam_l", "wrist_cam_r", "depth_h", "depth_l", "depth_r"}
FLAT = """\
real: true
eef_type: leju_claw
image_size: [480, 848]
input_images: [head_cam_h, depth_h, wrist_cam_r]
arm_min: [-90, -90, -90, -90, -90, -90, -90, -90, -90, -90, -90, -90, -90, -90]
timestamp: 20251118_144927
"""


def test_kuavos_simulator_file(recorded_data):
    config = read_deploy_config(recorded_data / "kuavo/deploy_sim_fce8528.yaml")
    env, inference = config.env, config.inference
    assert (env.is_real, env.eef_type, env.head_init, env.ros_rate) == (False, "rq2f85", (0, 0.209), 10)
    assert (env.frame_alignment, env.ratio, env.limits.joint_q.max) == (False, 1, (3.14,) * 14)
    assert set(env.obs_key_map) == {*PICTURES, "joint_q", "rq2f85"}
    assert env.obs_key_map["depth_l"] == Source(
        "/cam_l/depth/image_rect_raw/compressedDepth", 30, (640, 480), (0, 1500)
    )
    assert (inference.epoch, inference.eval_episodes, inference.max_episode_steps) == ("best", 100, 200)


def test_kuavos_real_file(recorded_data):
    env = read_deploy_config(recorded_data / "kuavo/deploy_real_5f8cb24.yaml").env
    assert (env.is_real, env.head_init, env.image_size, env.direct_to_wbc) == (True, None, (848, 480), False)
    assert set(env.obs_key_map) == {*PICTURES, "joint_q", "leju_claw"}
    assert env.layout.arm_start == 12


def test_kuavos_flat_file(recorded_data):
    config = read_deploy_config(recorded_data / "kuavo/deploy_flat_ecd77a1.yaml")
    env, inference = config.env, config.inference
    assert (env.is_real, env.image_size, env.depth_range) == (False, (640, 480), (0, 1000))
    assert (env.limits.joint_q.min, env.limits.gripper.max) == ((-math.pi,) * 14, (1, 1))
    assert set(env.obs_key_map) == {*PICTURES, "joint_q", "rq2f85"}
    assert (inference.epoch, inference.max_episode_steps, inference.policy_type) == ("1", 500, "diffusion")


def test_a_flat_file_as_a_windows_editor_saves_it(config):
    config.write_bytes(FLAT.replace("\n", "\r\n").encode("utf-8-sig"))
    read = read_deploy_config(config, ["env.which_arm=right", "epoch=30"])
    assert (read.env.is_real, read.env.image_size) == (True, (848, 480))
    assert (read.env.cameras, read.env.depth_cameras) == (("head_cam_h", "wrist_cam_r"), ("head_cam_h",))
    assert (read.inference.timestamp, read.inference.epoch) == ("20251118_144927", "30")
    low_deg = [round(math.degrees(angle)) for angle in limits_of(read.env).low[:7]]
    assert low_deg == [-90, -90, -90, -90, -90, -40, -40]  # The narrower of the file's and the robot's.
    with pytest.raises(ConfigError, match="height and then the width"):
        read_deploy_config(config, ["env.image_size=[640,480]"])


def test_overrides_reach_the_entries_that_repeat_them(config):
    changes = ["env.image_size=[32,24]", "depth_range=[0,900]", "env.obs_key_map.wrist_cam_l.3=[8,6]"]
    sources = read_deploy_config(config, changes).env.obs_key_map
    assert (sources["depth_h"].size, sources["depth_h"].depth_range) == ((32, 24), (0, 900))
    assert sources["wrist_cam_l"].size == (8, 6)


@pytest.mark.parametrize("robot", ["platform_type=5", "platform_type=5w", "arm_start_index=4"])
def test_a_real_robot_that_is_no_4_pro_needs_ranges_of_its_own(config, robot):
    real = [robot, "env_name=Kuavo-Real"]
    with pytest.raises(ConfigError, match=r"zarm_l1_link make a whole turn.*URDF"):
        limits_of(read_deploy_config(config, real).env)
    ranges = f"limits.joint_q={{min: {[-3] * 14}, max: {[2] * 14}}}"
    limits = limits_of(read_deploy_config(config, [*real, ranges]).env)
    assert (limits.low.tolist(), limits.high.tolist()) == (([-3] * 7 + [0]) * 2, ([2] * 7 + [1]) * 2)


def test_a_4_pro_is_held_to_its_published_ranges(config):
    limits = limits_of(read_deploy_config(config).env)
    left = [(-180, 90), (-20, 120), (-90, 90), (-150, 0), (-90, 90), (-75, 40), (-40, 40)]
    right = [(-180, 90), (-120, 20), (-90, 90), (-150, 0), (-90, 90), (-40, 75), (-40, 40)]
    ranges_deg = np.degrees(np.delete(np.column_stack([limits.low, limits.high]), [7, 15], axis=0))
    assert ranges_deg == pytest.approx(np.array(left + right), abs=0.1)


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("env.ros_rat=5", "Did you mean 'ros_rate'"),
        ("ros_rate=0", "env.ros_rate: It is 0"),
        ("max_speed_rad_s=180", "Give 0.01 to 10"),
        ("max_age_s=0", "Give 0.01 to 60"),
        ("head_init=[0,12]", "in radians"),
        ("control_mode=eef", "Give joint"),
        ("epoch=last", "whole number, or best"),
        ("env.limits.gripper={min: [1, 1], max: [0, 0]}", "no lower"),
        ("env.limits.joint_q={min: [0], max: [1]}", "Give 14 lowest"),
        ("env.obs_key_map.head_cam=[/a, CompressedImage, 30]", "Did you mean 'head_cam_h'"),
        ("env.obs_key_map.joint_q=[a b, sensorsData, 500]", "not a topic's name"),
        ("env.obs_key_map.joint_q=/a", r"Give \[topic, type, Hz\]"),
    ],
)
def test_a_bad_value_is_named(config, override, words):
    with pytest.raises(ConfigError, match=words):
        read_deploy_config(config, [override])
