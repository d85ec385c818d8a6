"""`collect`, in the real world and into real files."""

import json
import subprocess
import time

import av
import numpy as np
import pytest

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.data.reader import Dataset
from robotrial.demonstrations.takes import Sample
from tests.commands import ROBOTRIAL
from tests.sim.worlds import task_text

pytestmark = pytest.mark.data

SMALL = {"image_size": (48, 64), "workers": 1}


def contents(root):
    dataset = Dataset(root)
    return [
        (each.source, each.tasks, dataset.values(each.index)["action"].tolist()) for each in dataset.episodes
    ]


def replayed(task, dataset, index):
    """The states that the recorded actions lead to, from the first take's start, and the last step."""
    env = robotrial.load_suite(task, image_size=(48, 64), depth=True).make_env(task)
    env.reset(Sample(task, index).start(0))
    seen = []
    for action in dataset.values(index)["action"]:
        seen.append(env.observe())
        last = env.step(action.astype(float))
    return seen, last


def test_a_dataset_has_kuavos_names_and_each_frame_goes_with_its_action(tmp_path):
    robotrial.collect("sim_task1", 1, tmp_path, depth=True, disturbance=0, **SMALL)
    dataset = Dataset(tmp_path)
    assert (dataset.schema.robot_type, dataset.schema.fps) == ("kuavo4pro", 10)
    assert dataset.schema.features["action"].names[7] == "left_claw"
    seen, last = replayed("sim_task1", dataset, 0)
    assert last.success
    assert dataset.episodes[0].tasks == (seen[0].instruction,)
    np.testing.assert_array_equal(dataset.values(0)["observation.state"], [each.state for each in seen])
    pictures = np.array([*dataset.frames(0, "observation.images.wrist_cam_r")], float)
    true = np.array([each.images["wrist_cam_r"] for each in seen])
    assert abs(pictures - true).mean() < abs(pictures[1:] - true[:-1]).mean()
    depth_m = next(dataset.frames(0, "observation.depth_h"))
    np.testing.assert_allclose(depth_m, seen[0].depth_m["head_cam_h"].clip(0, 1.5), atol=3e-4)


def test_the_expert_is_jostled_but_the_jostles_are_not_taught(tmp_path):
    collection = robotrial.collect("pick_place", 4, tmp_path, disturbance=2, **SMALL)
    dataset = Dataset(tmp_path)
    assert (collection.recorded, collection.frames) == (4, sum(each.length for each in dataset.episodes))
    departures_m = []
    for index in range(4):
        states, actions = (dataset.values(index)[key] for key in ("observation.state", "action"))
        assert abs(actions).max() <= 1
        again = np.array([each.state for each in replayed("pick_place", dataset, index)[0]])
        departures_m.append(abs(again - states)[:, :3].max())
    assert max(departures_m) > 0.02


def test_no_start_is_one_of_evals():
    taught = {
        Sample("pick_place", number).start(take).start_seed(0) for number in range(200) for take in range(3)
    }
    assert len(taught) == 600
    assert not taught & {EpisodeId("pick_place", number).start_seed(0) for number in range(200)}


@pytest.mark.exhaustive
def test_a_killed_job_goes_on_to_the_same_set_as_one_made_in_parts(tmp_path):
    command = [
        *ROBOTRIAL,
        "collect",
        "--task-name=pick_place",
        "--n-sample=6",
        "--image-size=48x64",
        "--workers=2",
    ]
    with subprocess.Popen([*command, f"--save-dir={tmp_path / 'killed'}"]) as job:
        while job.poll() is None and len([*tmp_path.glob("killed/data/*/*.parquet")]) < 2:
            time.sleep(0.005)
        job.kill()
    resumed = robotrial.collect("pick_place", 6, tmp_path / "killed", **SMALL)
    assert resumed.kept >= 1
    assert resumed.recorded == 6 - resumed.kept >= 1
    robotrial.collect("pick_place", 4, tmp_path / "parts", **SMALL)
    robotrial.collect("pick_place", 2, tmp_path / "parts", start_id=4, **SMALL)
    assert contents(tmp_path / "killed") == contents(tmp_path / "parts")
    with pytest.raises(ConfigError, match="cannot be continued"):
        robotrial.collect("pick_place", 7, tmp_path / "parts", image_size=(32, 32))


def test_another_language_or_disturbance_is_not_taken_for_done(tmp_path):
    changes = [{}, {"language": "zh"}, {"disturbance": 0}, {"language": "zh"}]
    collections = [robotrial.collect("pick_place", 1, tmp_path, **SMALL, **each) for each in changes]
    assert [each.recorded for each in collections] == [1, 1, 1, 0]
    assert [each.tasks[0].isascii() for each in Dataset(tmp_path).episodes] == [True, False, True]


def test_an_edited_task_is_not_taken_for_done(tmp_path):
    def collect(x_m):
        text = f"components: {{a: {{asset: apple, x_m: {x_m}, y_m: 0}}}}\n"
        text += "goal: {grasped: a}\nexpert: [pick: a]"
        (tmp_path / "a.yaml").write_text(task_text(text), encoding="utf-8")
        return robotrial.collect(tmp_path / "a.yaml", 1, tmp_path / "set", **SMALL)

    assert [collect(0.5).recorded, collect(0.5).recorded] == [1, 0]
    with pytest.raises(ConfigError, match="another version of the task a"):
        collect(0.45)


@pytest.mark.exhaustive
def test_failed_takes_are_counted_and_left_out(tmp_path):
    def task(x_m):
        text = f"components: {{a: {{asset: apple, x_m: {x_m}, y_m: 0.56}}}}\n"
        text += "goal: {grasped: a}\nexpert: [pick: a]"
        (tmp_path / "far.yaml").write_text(task_text(text), encoding="utf-8")
        return tmp_path / "far.yaml"

    collection = robotrial.collect(task([0.55, 0.88]), 6, tmp_path / "some", **SMALL)
    assert len(Dataset(tmp_path / "some").episodes) == collection.recorded == 6
    assert any("reach" in reason for reason in collection.failures)
    with pytest.raises(RobotrialError, match=r"3 demonstrations of far in a row failed.*reach"):
        robotrial.collect(task(0.88), 100, tmp_path / "none", **SMALL)


def test_hdf5_is_laid_out_as_vlabenchs(tmp_path):
    import h5py

    options = {"format": "hdf5", "start_id": 3, "disturbance": 0, **SMALL}
    robotrial.collect("pick_place", 1, tmp_path, **options)
    with h5py.File(tmp_path / "pick_place/data_3.hdf5") as file:
        (episode,) = file["data"].values()
        path, seen = (
            episode["trajectory"][:],
            {key: value[:] for key, value in episode["observation"].items()},
        )
        assert episode["meta_info/target_entity"][0] in episode["instruction"][0]
        assert json.loads(episode["meta_info/episode_config"][()])["episode"] == 3
    assert seen["rgb"].shape == (len(path), 4, 48, 64, 3)
    assert 0.5 < seen["robot_mask"].mean() < 1
    # Each waypoint, given from the base, is where the hand then goes.
    assert abs(path[:-1, :3] + np.array([0, 0, 0.78]) - seen["ee_state"][1:, :3]).max() < 0.025
    assert (path[0, 6], path[:, 6].min()) == pytest.approx((0.04, 0))
    assert np.median(seen["point_cloud_points"][0, : 48 * 48, 2]) == pytest.approx(0.78, abs=0.005)
    with av.open(str(tmp_path / "pick_place/demo_3_success_True.mp4")) as video:
        assert (video.streams.video[0].height, video.streams.video[0].width) == (96, 128)
    assert robotrial.collect("pick_place", 1, tmp_path, **options).kept == 1
    with pytest.raises(ConfigError, match=r"Number 3 .* seed 0, .* and not .* seed 1, "):
        robotrial.collect("pick_place", 1, tmp_path, seed=1, **options)
    with pytest.raises(ConfigError, match="holds one arm"):
        robotrial.collect("sim_task1", 1, tmp_path, format="hdf5")
