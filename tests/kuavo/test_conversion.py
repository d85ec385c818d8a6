"""Folders of bags to datasets, by the call and by the command."""

import json
import shutil
import subprocess
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

pytest.importorskip("rosbags", reason="needs the data extra: run with `uv run --extra data`")

from kuavo_bags import DEPTHS, LEFT, Stream, camera_depth, joints_rad, kuavo_streams, write_bag

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.data.reader import Dataset
from tests.commands import ROBOTRIAL, run

pytestmark = pytest.mark.data

OUT = Path("out/lerobot")


@pytest.fixture(scope="module")
def short_bag(tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("bag") / "short.bag", kuavo_streams(), 0.5)


@pytest.fixture
def add_bags(config, short_bag):
    return lambda names: [Path(shutil.copy(short_bag, f"bags/{name}.bag")) for name in names]


def convert(*overrides, workers=1, **options):
    return robotrial.convert("convert.yaml", overrides, workers=workers, **options)


def sources():
    return [episode.source.removesuffix(".bag") for episode in Dataset(OUT).episodes]


def with_depth():
    def wall(time_s):
        return camera_depth(np.repeat([[0, 300 + 1000 * time_s, 1200, 5000]], 8, axis=1).repeat(24, axis=0))

    return kuavo_streams() | dict.fromkeys(DEPTHS, Stream("sensor_msgs/CompressedImage", wall, 30))


def test_no_config_at_all_is_asked_for():
    with pytest.raises(ConfigError, match="Give --config"):
        robotrial.convert()


def test_the_dataset_holds_the_bags_values_and_true_distances(config):
    write_bag(Path("bags/第一.BAG"), with_depth(), 0.5, compression="lz4")
    Path("bags/._第一.bag").write_bytes(b"macOS")
    result = convert("dataset.use_depth=true", "dataset.depth_range=[0,1500]", "dataset.resize.height=32")
    assert [(bag.name, bag.episode, bag.frames) for bag in result.bags] == [("第一.BAG", 0, 6)]
    dataset, times_s = Dataset(result.dataset), np.arange(6) / 10
    assert dataset.episodes[0].tasks == ("分拣玩具",)
    assert dataset.values(0)["observation.state"][:, 0] == pytest.approx([joints_rad(t)[12] for t in times_s])
    levels = [frame.mean() for frame in dataset.frames(0, "observation.images.wrist_cam_r")]
    assert levels == pytest.approx(60 * times_s, abs=3)
    distances_m = np.array([frame[0, ::8] for frame in dataset.frames(0, "observation.depth_l")])
    assert distances_m == pytest.approx(np.array([[0, 0.3 + t, 1.2, 1.5] for t in times_s]), abs=3e-4)


@pytest.mark.train
def test_lerobot_opens_the_dataset(config):
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    write_bag(Path("bags/a.bag"), with_depth(), 0.5)
    frame = LeRobotDataset(
        "lerobot/bags",
        convert("dataset.use_depth=true", "dataset.resize.height=32").dataset,
        video_backend="pyav",
    )[5]
    assert float(frame["observation.state"][0]) == pytest.approx(joints_rad(0.5)[12])
    assert 255 * float(frame["observation.images.head_cam_h"].mean()) == pytest.approx(30, abs=3)
    assert frame["task"] == "分拣玩具"


def test_the_command_reports_holes_and_skipped_bags_and_converts_the_rest(config, add_bags):
    _, cut = add_bags("ab")
    cut.write_bytes(cut.read_bytes()[:9000])
    streams = kuavo_streams()
    write_bag(Path("bags/c.bag"), streams | {LEFT: replace(streams[LEFT], silences_s=[(0.5, 1.5)])}, 2)
    result = run("convert", "--config", config, "dataset.which_arm=left", "--workers=2")
    assert result.returncode == 1, result.stderr
    assert f"c.bag: {LEFT} is silent from 0.50 s to 1.50 s" in result.stdout
    assert "b.bag is truncated" in result.stdout
    assert "capture time" in result.stdout
    assert "2 episodes, 27 frames, 1 hole; 1 bag skipped." in result.stdout
    assert sources() == ["a", "c"]
    a, b, c = map(json.loads, (OUT / "conversion.jsonl").read_bytes().splitlines())
    assert (a["episode"], b["episode"], c["episode"]) == (0, None, 1)
    assert "truncated" in b["skipped"]
    assert c["holes"] == [{"topic": LEFT, "start_s": 0.5, "end_s": 1.5, "is_cut": False}]

    add_bags("b")
    with (OUT / "conversion.jsonl").open("ab") as report:
        report.write('{"name":"断'.encode()[:-1])  # As a power cut may leave it.
    resumed = convert("dataset.which_arm=left")
    assert sources() == ["a", "c", "b"]
    assert [len(bag.holes) for bag in resumed.bags] == [0, 1, 0]
    assert not resumed.skipped


def test_nothing_is_overwritten_unless_asked(add_bags):
    (bag,) = add_bags("a")
    convert()
    with pytest.raises(ConfigError, match="is_binary is False there and True now"):
        convert("dataset.is_binary=true")
    bag.unlink()
    write_bag(bag, kuavo_streams(), 0.2)
    with pytest.raises(ConfigError, match=r"a different bag called a\.bag"):
        convert()
    assert Dataset(OUT).episodes[0].length == 6
    convert("dataset.is_binary=true", overwrite=True)
    assert [episode.length for episode in Dataset(OUT).episodes] == [3]


def test_a_config_that_converted_nothing_can_be_corrected(add_bags):
    add_bags("a")
    assert "eef_type=rq2f85" in convert("dataset.eef_type=qiangnao").skipped[0].skipped
    assert "Lower dataset.sample_drop" in convert("dataset.sample_drop=10").skipped[0].skipped
    assert len(convert().converted) == 1


def test_a_sample_is_kept_on_resuming_and_grows(add_bags):
    add_bags("efgh")
    convert("rosbag.num_used=2")
    first = sources()
    add_bags("abcd")
    convert("rosbag.num_used=2")
    assert sources() == first != ["e", "f"]
    assert len(convert("rosbag.num_used=3").converted) == 3


def test_a_folder_without_bags_is_refused_before_anything_is_made(config):
    with pytest.raises(ConfigError, match=r"holds no \.bag file"):
        convert()
    assert not OUT.exists()


@pytest.mark.exhaustive
def test_a_killed_conversion_resumes_and_leaves_no_worker(config, add_bags):
    names = [f"{number:02}" for number in range(30)]
    add_bags(names)
    command = [*ROBOTRIAL, "convert", f"--config={config}", "--workers=2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if "episode 2" in line)
        workers = psutil.Process(process.pid).children()
        process.kill()
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert len(workers) == 2
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert 3 <= len(sources()) < 30
    assert [bag.episode for bag in convert().bags] == list(range(30))
    assert sources() == names


@pytest.mark.exhaustive
def test_a_ten_times_longer_bag_takes_no_more_memory(config):
    peaks = []
    for duration_s in (6, 6, 60):  # The first also loads modules.
        bag = write_bag(Path("bags/a.bag"), kuavo_streams(hz=200), duration_s)
        tracemalloc.start()
        convert(overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        bag.unlink()
    assert peaks[2] < 1.2 * peaks[1]
