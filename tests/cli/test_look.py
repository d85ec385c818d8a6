"""`look` and `list` on the built-in world, as a user runs them."""

import json

import av
import pytest
from PIL import Image
from typer.testing import CliRunner

import robotrial
from robotrial.cli import app
from robotrial.core.errors import ConfigError
from tests.commands import run
from tests.sim.worlds import task_text


def test_look_saves_each_cameras_picture_and_the_experts_video(tmp_path):
    done = run(
        "look",
        "--tasks",
        "pick_place",
        "kuavo:sim_task1",
        "--save-dir",
        tmp_path,
        "--image-size=96x128",
        "--workers=2",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "pick_place: 1 of 1 starts pass the checks, and the expert succeeds in 1" in done.stdout
    assert {file.name for file in (tmp_path / "sim_task1").glob("*.png")} >= {
        "head_cam_h.png",
        "wrist_cam_r.png",
    }
    assert Image.open(tmp_path / "pick_place/front.png").size == (128, 96)
    (start,) = json.loads((tmp_path / "pick_place/look.json").read_bytes())["episodes"]
    with av.open(str(tmp_path / "pick_place/expert.mp4")) as video:
        assert video.streams.video[0].frames == start["steps"] + 1

    robotrial.look("pick_place", tmp_path, skip_skills=True)
    assert not (tmp_path / "pick_place/expert.mp4").exists()


def test_look_says_what_is_wrong_and_exits_with_1(tmp_path):
    text = "components: {a: {asset: apple, x_m: 0.87, y_m: 0.55}}\ngoal: {grasped: a}\nexpert: [{pick: a}]"
    (tmp_path / "far.yaml").write_text(task_text(text), encoding="utf-8")
    done = CliRunner().invoke(app, ["look", str(tmp_path / "far.yaml"), f"--save-dir={tmp_path}"])
    assert done.exit_code == 1
    assert "episode 0, unreachable: " in done.stdout
    assert "reach" in done.stdout.partition("episode 0, expert: ")[2]


def test_look_needs_a_task(tmp_path):
    with pytest.raises(ConfigError, match="no task to look at"):
        robotrial.look([], tmp_path)


def test_look_replaces_nothing_but_an_earlier_look(tmp_path):
    (tmp_path / "pick_place").mkdir()
    (tmp_path / "pick_place/front.png").write_bytes(b"mine")
    with pytest.raises(ConfigError, match="Choose another --save-dir"):
        robotrial.look("pick_place", tmp_path)
    assert (tmp_path / "pick_place/front.png").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ([], "tabletop"),
        (["kuavo"], "sim_task3"),
        (["assets"], "苹果"),
        (["robots"], "16 absolute values at 10 Hz"),
        (["scenes"], "living_room"),
        (["skills"], "specific_keypoint"),
        (["conditions"], "pointing_at"),
    ],
)
def test_list_shows_what_tasks_are_made_of(topic, expected):
    assert expected in CliRunner().invoke(app, ["list", *topic], catch_exceptions=False).stdout


def test_list_offers_the_topic_that_was_meant():
    with pytest.raises(ConfigError, match="Did you mean 'assets'"):
        CliRunner().invoke(app, ["list", "asset"], catch_exceptions=False)


def test_a_place_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    (file := tmp_path / "file").touch()
    with pytest.raises(ConfigError, match="--save-dir is"):
        robotrial.look("pick_place", file)
    with pytest.raises(ConfigError, match="--sheet is"):
        CliRunner().invoke(app, ["list", "assets", f"--sheet={file / 'a.png'}"], catch_exceptions=False)
