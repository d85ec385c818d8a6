import re

import pytest

from robotrial.core.errors import ConfigError
from robotrial.kuavo.convert_config import DatasetSection, Resize, read_convert_config


def test_kuavos_own_file(recorded_data, tmp_path):
    file = recorded_data / "kuavo" / "convert_9623e63.yaml"
    with pytest.raises(ConfigError, match=r"line \d+, rosbag.rosbag_dir: There is no folder"):
        read_convert_config(file)
    config = read_convert_config(file, [f"rosbag.rosbag_dir={tmp_path}"])
    assert (config.rosbag.num_used, config.rosbag.chunk_size) == (None, 100)
    assert config.dataset == DatasetSection(
        "leju_claw",
        "right",
        Resize(848, 480),
        depth_range=(0, 1500),
        task_description="Pick and Place",
        sample_drop=10,
    )
    schema = config.dataset.schema()
    assert (schema.fps, schema.robot_type) == (10, "kuavo4pro")
    assert {key: feature.shape for key, feature in schema.features.items()} == {
        "observation.state": (8,),
        "action": (8,),
        "observation.images.head_cam_h": (480, 848, 3),
        "observation.images.wrist_cam_r": (480, 848, 3),
    }


def test_a_relative_output_starts_beside_the_bags(config, tmp_path):
    (tmp_path / "day" / "one").mkdir(parents=True)
    read = read_convert_config(config, ["rosbag.rosbag_dir=day/one/", "dataset.platform_type=5"])
    assert read.rosbag.dataset_folder == tmp_path / "day" / "out" / "lerobot"
    assert read.dataset.layout.arm_start == 13


def test_letter_case_changes_nothing(config):
    overrides = ["dataset.eef_type=RQ2F85", "Dataset.Which_Arm=Both", "dataset.main_timeline=Head_Cam_H"]
    assert (
        read_convert_config(config, overrides).dataset.schema()
        == read_convert_config(config).dataset.schema()
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("dataset.eef_type=claw", "dataset.eef_type: There is no choice 'claw'"),
        ("dataset.train_hertz=5", "Did you mean 'train_hz'?"),
        ("dataset.train_hz=0", "dataset.train_hz: It is 0. Give 1 or more."),
        ("dataset.train_hz=60", "up to main_timeline_fps, 30"),
        ("dataset.resize.width=9000", "Give 1 to 4096"),
        ("~dataset.resize", "Add dataset.resize"),
        ("dataset.delta_action=true", "dataset.delta_action: Actions are always absolute"),
        ("dataset.control_mode=eef", "dataset.control_mode: Only joint positions"),
        ("dataset.use_eepose_6d=true", "dataset.use_eepose_6d: Only joint positions"),
        ("dataset.which_arm=left dataset.main_timeline=wrist_cam_r", "Choose from: head_cam_h, wrist_cam_l."),
        ("dataset.use_depth=true dataset.depth_range=[900,100]", "dataset.depth_range: "),
        ("dataset.platform_type=5w dataset.arm_start_index=12", "The arms start at 4"),
        ("rosbag.num_used=-1", "rosbag.num_used: It is -1"),
    ],
)
def test_what_cannot_be_honoured_is_refused(config, overrides, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        read_convert_config(config, overrides.split())


def test_a_wrong_value_names_the_file_and_the_line(config):
    config.write_text(config.read_text("utf-8") + "  sample_drop: -2\n", "utf-8")
    with pytest.raises(ConfigError, match=r"convert\.yaml, line 7, dataset\.sample_drop: It is -2"):
        read_convert_config(config)
