"""Settings, run folders and the choice of pretrained weights. None of it needs torch."""

from pathlib import Path

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.training import folder
from robotrial.training.history import History
from robotrial.training.lerobot_config import read_policy
from robotrial.training.pretrained import map_cameras
from robotrial.training.progress import EpochScore
from robotrial.training.settings import read_settings
from robotrial.training.statistics import column_statistics
from tests.training.made_up import KUAVO_YAML


def settings(*overrides):
    return read_settings(None, ["dataset=data/cubes", *overrides])


def test_kuavos_yaml_is_read_with_its_overrides(tmp_path):
    (file := tmp_path / "act.yaml").write_bytes(KUAVO_YAML.replace("\n", "\r\n").encode("utf-8-sig"))
    read = read_settings(file, ["task=weighing", "policy.kl_weight=2", "dataset.root=here"])
    assert read.runs_folder == Path("outputs/train/weighing/mine").absolute()
    assert (read.dataset.root, read.dataset.repo_id) == ("here", "lerobot/weighing")
    assert read.training.RGB_Augmenter.tfs["hue"].kwargs == {"hue": [-0.1, 0.1]}
    choice = read_policy(read)
    assert choice.values == {
        "kl_weight": 2,
        "optimizer_lr": 1e-5,
        "normalization_mapping": {"VISUAL": "MEAN_STD"},
    }
    assert choice.use_depth
    assert "policy.custom.depth_backbone, policy.normalization_mapping.DEPTH" in choice.notes[1]
    assert "training.ema_power has no effect" in read.without_effect()[0]


def test_lerobots_spellings_are_accepted(tmp_path):
    ours = [
        "policy=pi05",
        "policy.chunk_size=9",
        "training.max_training_step=5",
        "training.output_directory=o",
    ]
    theirs = ["--policy.chunk_size=9", "--policy.type=PI05", "--steps=5", "--output_dir=o"]
    (file := tmp_path / "own.yaml").write_text("policy: pi05\n")
    assert settings(*ours) == settings(*theirs) == read_settings(file, ["root=data/cubes", *ours[1:]])


@pytest.mark.parametrize(
    ("overrides", "names"),
    [
        ([], ("cubes", "compact", "compact")),
        (["policy=act", "task=t"], ("t", "act", "act")),
        (["method=pi05_rgb"], ("cubes", "pi05_rgb", "pi05")),
        (["method=actual"], ("cubes", "actual", "compact")),
        (["method=act_like", "policy=diffusion"], ("cubes", "act_like", "diffusion")),
    ],
)
def test_names_that_are_left_out(overrides, names):
    read = settings(*overrides)
    assert (read.task, read.method, read.policy_name) == names


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.max_epochs=3", "Did you mean 'max_epoch'"),
        ("batch_size=0", "batch_size is 0"),
        ("dataset.held_out=1", "held_out is 1"),
        ("task=../up", "cannot name a folder"),
        ("method=..", "cannot name a folder"),
        ("~dataset", "nothing to train on"),
    ],
)
def test_bad_settings_are_named(override, message):
    with pytest.raises(ConfigError, match=message):
        settings(override)


def test_pi_starts_from_scratch_only_on_request():
    assert read_policy(settings("policy=pi05")).pretrained == "lerobot/pi05_base"
    assert read_policy(settings("policy=pi0", "pretrained_path=mine")).pretrained == "mine"
    assert read_policy(settings("policy=pi0", "policy.from_scratch=true")).pretrained is None
    with pytest.raises(ConfigError, match="true or false"):
        read_policy(settings("policy=pi0", "policy.from_scratch=never"))


def test_cameras_take_the_slots_for_where_they_are_mounted():
    slots = [f"observation.images.{name}_0_rgb" for name in ("base", "left_wrist", "right_wrist")]

    def taken(*cameras, **given):
        return {key: slots.index(slot) for key, slot in map_cameras(cameras, slots, given).items()}

    assert taken("wrist_cam_r", "wrist_cam_l", "head_cam_h") == {
        "head_cam_h": 0,
        "wrist_cam_l": 1,
        "wrist_cam_r": 2,
    }
    assert taken("wrist_cam_r", "head_cam_h") == {"head_cam_h": 0, "wrist_cam_r": 2}
    assert taken("top", "side", "wrist") == {"top": 0, "wrist": 1, "side": 2}
    assert taken("top", "side", side="base_0_rgb") == {"side": 0, "top": 1}
    with pytest.raises(ConfigError, match=r"dataset\.cameras"):
        taken("a", "b", "c", "d")
    with pytest.raises(ConfigError, match="in the weights called 'head'"):
        taken("a", a="head")


def test_runs_never_share_a_folder(tmp_path):
    read = settings(f"output_dir={tmp_path}")
    with pytest.raises(ConfigError, match="no run of robotrial's to resume"):
        folder.run_to_resume(read)
    first, second = folder.make_run(read, {}), folder.make_run(read, {})
    assert first.name < second.name
    assert folder.run_to_resume(read) == second
    named = settings(f"output_dir={tmp_path}", f"training.resume_timestamp={first.name}")
    assert folder.run_to_resume(named) == first


def test_a_checkpoint_that_fails_half_way_changes_nothing(tmp_path):
    def publish(text, fails=False):
        with folder.holding(tmp_path), folder.publishing(tmp_path, "epochbest") as scratch:
            (scratch / "model").write_text(text)
            if fails:
                raise KeyboardInterrupt

    publish("first")
    with pytest.raises(KeyboardInterrupt):
        publish("second", fails=True)
    assert (tmp_path / "epochbest/model").read_text() == "first"
    publish("third")
    assert (tmp_path / "epochbest/model").read_text() == "third"


def test_rows_written_after_the_last_save_are_dropped(tmp_path):
    history = History(tmp_path)
    history.add(step=1, loss=0.5)
    size = history.save()
    history.add(step=2, loss=0.25)
    history.save()
    History(tmp_path, size).draw()
    assert (tmp_path / "metrics.csv").read_text().splitlines()[1:] == ["1,,,0.5,,,"]
    assert "nan" not in (tmp_path / "curves.svg").read_text()


def test_success_decides_before_error():
    assert EpochScore(2, 0.9, 0.5).beats(EpochScore(1, 0.1, 0.4))
    assert EpochScore(2, 0.1, 0.5).beats(EpochScore(1, 0.2, 0.5))
    assert not EpochScore(2, 0.1).beats(EpochScore(1, 0.9, 0.0))
    assert not EpochScore(2).beats(None)


def test_a_still_joint_and_a_seldom_closed_gripper_stay_bounded():
    rng = np.random.default_rng(0)
    values = np.stack([rng.normal(size=1000), rng.normal(0.3, 1e-7, 1000), np.arange(1000) < 3], axis=1)
    found = column_statistics(values)
    assert (found["std"][0], found["q99"][0]) == pytest.approx(
        (values[:, 0].std(), np.quantile(values[:, 0], 0.99))
    )
    assert (found["q01"][2], found["q99"][2]) == (0, 1)
    spreads = [found["std"], found["max"] - found["min"], found["q99"] - found["q01"]]
    assert min(spread[1] for spread in spreads) > 0.01
