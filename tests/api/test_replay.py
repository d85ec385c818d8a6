import shutil

import av
import numpy as np
import pytest

import robotrial
from robotrial.core.errors import ConfigError
from tests import commands, runs
from tests.reach import ReachSuite
from tests.reporting.made_up import data_of, episode, plan, write_run
from tests.sim.test_variants import write_config


def pictures(path):
    with av.open(str(path)) as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode()], float)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A run of a suite that was given as a folder, by a path that holds only where the run began."""
    root = tmp_path_factory.mktemp("replay")
    (root / "my tasks").mkdir()
    write_config(root / "my tasks")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        options = {"episodes": 1, "max_steps": 22, "workers": 1, "image_size": (32, 32)}
        robotrial.evaluate("my tasks:pill", "expert", "run", **options)
    return root / "run"


def test_a_replay_shows_what_the_runs_video_does(played, caplog):
    original, twin = (pictures(played / f"videos/pill/{name}-000.mp4") for name in ("default", "twin"))
    again = pictures(robotrial.replay(played, 0, 0, variant="twin", image_size=(32, 32)))
    np.testing.assert_array_equal(again, twin)
    assert not np.array_equal(again, original)
    assert not caplog.records


def test_any_camera_at_any_size_and_the_report_finds_it(played):
    done = commands.run(
        "replay", played, "pill", "0", "--variant=implicit", "--camera=left,front", "--image-size=40x64"
    )
    assert done.returncode == 0, done.stderr
    rows = {each["variant"]: each for each in data_of(robotrial.report(played))["episodes"]}
    drawn = pictures(played / rows["implicit"]["video"])
    assert drawn.shape == (rows["implicit"]["steps"] + 1, 40, 128, 3)
    assert abs(drawn[:, :, :64] - drawn[:, :, 64:]).mean() > 10


def test_a_change_to_the_task_or_the_simulator_is_told(played, tmp_path, caplog):
    run = shutil.copytree(played, tmp_path / "run")
    settings = (run / "run.json").read_text("utf-8").replace('"mujoco": "', '"mujoco": "0.')
    (run / "run.json").write_text(settings.replace("my tasks:", "gone:"), "utf-8")
    with pytest.raises(ConfigError, match=r"no file or folder .*gone.*--suite"):
        robotrial.replay(run, "pill", 0)
    robotrial.replay(run, "pill", 0, image_size=(16, 16), suite=write_config(tmp_path, max_steps=99))
    assert "the task has been changed; the simulator has changed (mujoco was 0." in caplog.text
    with pytest.raises(ConfigError, match="saved states do not fit"):
        robotrial.replay(run, "pill", 0, suite=write_config(tmp_path, robot="kuavo_right"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": "pil"}, "Did you mean 'pill'"),
        ({"episode": 1}, "from 0 to 0"),
        ({"variant": "twins"}, "Did you mean 'twin'"),
        ({"camera": "lft"}, "Did you mean 'left'"),
        ({"image_size": (0, 5)}, "a height and a width"),
        ({"out": "episodes.jsonl"}, r"ends in \.mp4"),
    ],
)
def test_bad_input_names_the_remedy(played, change, message):
    with pytest.raises(ConfigError, match=message):
        robotrial.replay(played, **{"task": "pill", "episode": 0} | change)


def test_a_suite_that_was_an_object_is_given_again(tmp_path):
    write_run(tmp_path, [plan()], [episode()])
    assert pictures(robotrial.replay(tmp_path, "near", 0, suite=ReachSuite())).shape == (4, 32, 32, 3)
    with pytest.raises(ConfigError, match="one size only"):
        robotrial.replay(tmp_path, "near", 0, suite=ReachSuite(), image_size=(8, 8))
    with pytest.raises(ConfigError, match="not been played"):
        robotrial.replay(tmp_path, "near", 1, suite=ReachSuite())


def test_a_real_robots_episode_cannot_be_drawn_again(tmp_path):
    with pytest.raises(ConfigError, match="real time"):
        robotrial.replay(write_run(tmp_path, [plan()], [episode()], simulator="none"), "near", 0)


def test_a_deployment_in_the_built_in_world_can(tmp_path):
    overrides = ["inference.sim_task=sim_task1", "inference.eval_episodes=1", "inference.max_episode_steps=2"]
    robotrial.deploy(
        "auto_test", None, overrides, policy="idle", simulator="builtin", out=tmp_path, videos="none"
    )
    video = robotrial.replay(tmp_path, 0, 0, camera="left", image_size=(24, 32))
    assert pictures(video).shape == (3, 24, 32, 3)


@pytest.mark.libero
@pytest.mark.exhaustive
def test_libero_from_a_camera_that_no_policy_has(tmp_path):
    robotrial.evaluate("libero_object:3", "expert", tmp_path, episodes=1, max_steps=25, workers=1)
    (line,) = runs.lines(tmp_path)
    video = robotrial.replay(
        tmp_path, line["task"], 0, camera=["agentview", "sideview"], image_size=(256, 256)
    )
    again, filmed = pictures(video), pictures(next(tmp_path.glob("videos/*/*.mp4")))
    assert again.shape == filmed.shape == (26, 256, 512, 3)
    assert abs(again - filmed)[:, :, :256].mean() < 3 < abs(again - filmed)[:, :, 256:].mean()
