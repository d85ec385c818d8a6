import json
import subprocess
from pathlib import Path

import pytest

import robotrial
from tests.commands import ROBOTRIAL, run

pytestmark = [pytest.mark.ros, pytest.mark.train]


def test_from_bags_to_a_score_over_ros(config, ros_master):
    robotrial.record_kuavo_bags("sim_task1", 1, "bags", image_size=(48, 64), camera_hz=10, workers=1)
    dataset = "eef_type=rq2f85 which_arm=both resize={width:64,height:48} main_timeline_fps=10 sample_drop=3"
    changes = [f"dataset.{each.replace(':', ': ')}" for each in dataset.split()]
    assert not robotrial.convert(
        None, ["rosbag.rosbag_dir=bags", "rosbag.lerobot_dir=data", *changes]
    ).skipped
    trained = robotrial.train(
        task="sim_task1", method="brief", dataset="data/lerobot", overrides=["training.max_training_step=5"]
    )

    epoch = min(trained.run.glob("epoch*")).name.removeprefix("epoch")

    node = [*ROBOTRIAL, "kuavo-sim", "sim_task1", "--image-size=48x64", "--camera-hz=10", "--episodes=2"]
    with subprocess.Popen(node, stdout=subprocess.PIPE, text=True) as simulator:
        try:
            assert "is ready" in simulator.stdout.readline()
            names = "task=sim_task1", "method=brief", f"timestamp={trained.run.name}", f"epoch={epoch}"
            changes = "ros_rate=10", "eval_episodes=2", "image_size=[640,480]"
            result = run("deploy", "--task", "auto_test", "--config", config, *names, *changes)
            assert result.returncode == 0, result.stdout + result.stderr
            assert simulator.wait(60) == 0
        finally:
            simulator.kill()
    out = Path("outputs/eval/sim_task1/brief", trained.run.name, f"epoch{epoch}")
    assert "Already eval episodes: 2" in (out / "evaluation_autotest.log").read_text("utf-8")
    assert json.loads((out / "run.json").read_text("utf-8"))["settings"]["simulator"] == "kuavo-sim"
    assert json.loads(Path("score.json").read_text("utf-8"))["valid_cycles"] == 2
    assert (out / "videos/sim_task1/default-000.mp4").exists()
