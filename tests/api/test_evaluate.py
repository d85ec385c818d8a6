import json
import os

import av
import numpy as np
import pytest

from robotrial import evaluate
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import RunPaths, load_trajectory
from robotrial.evaluation.videos import frames
from tests import runs
from tests.reach import Homing, ReachSuite


def test_a_run_leaves_a_readable_folder(tmp_path):
    summary = evaluate(ReachSuite(), Homing, tmp_path, episodes=5, workers=2)
    assert (summary.episodes, summary.successes, summary.errors) == (10, 10, 0)
    written = runs.summary(tmp_path)
    assert written["success_rate"] == 1
    assert written["interval"] == pytest.approx([0.722, 1], abs=1e-3)
    assert written["tasks"]["far"]["successes"] == 5
    line = runs.records(tmp_path)["far", 4]
    assert (line["variant"], line["instruction"]) == ("default", "go to the <b>middle</b> & 停下")
    run = json.loads((tmp_path / "run.json").read_text("utf-8"))
    assert (run["format"], run["settings"]["policy"], run["env_spec"]["cameras"]) == (1, "Homing", ["top"])
    assert "mujoco" in run["versions"]
    assert run["conventions"]["step limit"] == "60 (from the benchmark)"


def test_numpy_numbers_one_task_and_a_folder_named_by_the_time(tmp_path, monkeypatch):
    class Roaming(Homing):
        def __init__(self):
            super().__init__()
            os.chdir(tmp_path / "elsewhere")

    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    numbers = {"episodes": np.int64(1), "latency_ms": np.float64(50), "timeout_s": np.float32(30)}
    assert list(evaluate(ReachSuite(), Roaming, "10:30", tasks="far", **numbers).tasks) == ["far"]
    assert (tmp_path / "10:30/videos/far/default-000.mp4").exists()


def test_a_drives_letter_is_no_suite(tmp_path):
    with pytest.raises(ConfigError, match="no file or folder C:"):
        evaluate(r"C:\tasks\mine.yaml", "idle", tmp_path)


def test_episode_seven_does_not_depend_on_what_is_played_beside_it(tmp_path):
    ways = {"alone": {"first_episode": 7, "episodes": 1}, "sequence": {"workers": 1}, "three": {"workers": 3}}
    for name, options in ways.items():
        evaluate(ReachSuite(), "random", tmp_path / name, tasks=["far"], videos="none", **options)
    alone, sequence, three = (runs.whole_episode(tmp_path / name, 7) for name in ways)
    assert alone == sequence == three
    assert alone[1]["actions"] != runs.whole_episode(tmp_path / "three", 6)[1]["actions"]


@pytest.mark.parametrize(("max_batch", "largest"), [(None, 4), (2, 2)])
def test_episodes_in_flight_share_requests(tmp_path, max_batch, largest):
    model = Homing()
    evaluate(ReachSuite(), model, tmp_path, workers=1, max_batch=max_batch, videos="none")
    assert max(model.batch_sizes) == largest
    assert np.mean(model.batch_sizes) > 0.7 * largest


class Counting(Homing):
    """Works only if it has seen every step of one episode, and nothing else."""

    def reset(self):
        self.steps = 0

    def chunk(self, example, metadata):
        assert (metadata["step"], metadata["time_s"]) == (self.steps, self.steps / 20)
        self.steps += 2
        return super().chunk(example, metadata)


@pytest.mark.parametrize("model", [Counting, Counting()], ids=["class", "instance"])
def test_a_model_with_state_is_never_shared_between_episodes(tmp_path, model):
    summary = evaluate(ReachSuite(), model, tmp_path, episodes=4, workers=2, videos="none")
    assert (summary.successes, summary.errors) == (8, 0)


class Refusing(Homing):
    def predict_action(self, examples, **options):
        return {"refusals": ["that is unsafe"] * len(examples)}


def test_a_refusal_ends_the_episode_as_a_failure(tmp_path):
    evaluate(ReachSuite(), Refusing, tmp_path, tasks=[0], episodes=1)
    (line,) = runs.lines(tmp_path)
    assert (line["outcome"], line["steps"]) == ("failure", 0)
    assert line["events"] == [
        {"kind": "refusal", "step": 0, "detail": "that is unsafe", "things": [], "properties": []}
    ]


class OnlyOdd(Homing):
    def __init__(self):
        super().__init__()
        self.seen = []

    def chunk(self, example, metadata):
        if metadata["episode"] == 1:
            self.seen.append(example["image"][0])
        return super().chunk(example, metadata) * (metadata["episode"] % 2)


def test_videos_show_one_success_and_one_failure_as_they_happened(tmp_path):
    model, paths = OnlyOdd(), RunPaths(tmp_path)
    evaluate(ReachSuite(), model, tmp_path, tasks=["near"], episodes=4)
    failure, success = EpisodeId("near", 0), EpisodeId("near", 1)
    assert sorted(tmp_path.glob("videos/*/*")) == [paths.video(failure), paths.video(success)]
    with av.open(str(paths.video(failure))) as video:
        assert len(list(video.decode(video=0))) == 61
    drawn = list(frames(ReachSuite().make_env("near"), load_trajectory(paths.trajectory(success))))
    assert len(drawn) > 20
    np.testing.assert_array_equal(drawn[:-1:2], model.seen)

    evaluate(ReachSuite(), model, tmp_path, tasks=["near"], episodes=4, videos="all")
    assert len(list(tmp_path.glob("videos/*/*"))) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"episodes": 31}, "only 30 stored starts"),
        ({"episodes": 0}, "episodes is 0"),
        ({"tasks": ["neer"]}, "Did you mean 'near'"),
        ({"tasks": [2]}, "an index from 0 to 1"),
        ({"tasks": "10"}, "no reach task '10'"),
        ({"timeout_s": float("nan")}, "timeout is nan"),
        ({"timeout_s": 1e12}, "to 86400 seconds"),
        ({"latency_ms": 1e308}, "latency is"),
        ({"seed": 5}, "seed is 5, but the suite was built with 0"),
        ({"policy": "localhost:10093"}, "write ws://localhost:10093"),
        ({"preset": "starvla-liberp"}, "Did you mean 'starvla-libero'"),
        ({"out": "x" * 300}, "Cannot make --out"),
        ({"videos": "every"}, "none, some, all"),
        ({"policy": "rnadom"}, "Did you mean 'random'"),
        ({"policy": "expert"}, "reach has no expert"),
        ({"policy": Homing, "preset": "starvla-libero"}, "do not match"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(**{"suite": ReachSuite(), "policy": "idle", "out": tmp_path / "run", **options})
    assert not (tmp_path / "run").exists()
