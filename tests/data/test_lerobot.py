"""Real LeRobot opens what we write, and we open what it writes."""

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.data.names import ACTION, STATE
from robotrial.data.reader import Dataset
from robotrial.data.samples import Samples
from robotrial.data.schema import Feature, Schema
from robotrial.data.statistics import of_values
from robotrial.data.writer import DatasetWriter
from tests.data.made_up import (
    DEPTH,
    HEAD,
    SCHEMA,
    WITH_DEPTH,
    WRIST,
    frame,
    number_in,
    picture,
    record,
    write,
)
from tests.data.test_writer import states_during_commits

pytestmark = pytest.mark.train


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "huggingface")


def lerobot(root, **options):
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    return LeRobotDataset("local/test", root=root, **options)


def pixels(tensor):
    return np.rint(tensor.movedim(-3, -1).numpy() * 255)


@pytest.mark.parametrize("backend", ["pyav", None])
def test_lerobot_gets_the_samples_that_we_do(root, backend):
    steps = {ACTION: [0, 0.1, 0.2], **dict.fromkeys([STATE, HEAD, WRIST, DEPTH], (-0.1, 0))}
    theirs = lerobot(root, delta_timestamps=steps, video_backend=backend)
    samples = Samples(
        Dataset(root), pictures=[HEAD, WRIST, DEPTH], action_steps=range(3), observation_steps=[-1, 0]
    )
    ours = samples.batch(range(12))
    assert len(theirs) == 12
    for index in range(12):
        item = theirs[index]
        for key in (STATE, ACTION, "action_is_pad", f"{HEAD}_is_pad", "episode_index", "frame_index", "task"):
            np.testing.assert_array_equal(item[key], ours[key][index])
        for key in (HEAD, WRIST):
            np.testing.assert_allclose(pixels(item[key]), ours[key][index], atol=2)
        written = frame(10 * (index // 4) + index % 4, WITH_DEPTH)
        np.testing.assert_array_equal(item[DEPTH][1, 0], written[DEPTH])
        np.testing.assert_array_equal(item[ACTION][0], written[ACTION])
    for key in (STATE, ACTION):
        for name, value in of_values(samples.values[key]).items():
            np.testing.assert_allclose(theirs.meta.stats[key][name], value)
    depth_mm = np.array([theirs[index][DEPTH][1] for index in range(12)])
    np.testing.assert_allclose(theirs.meta.stats[DEPTH]["mean"], depth_mm.mean(), rtol=1e-3)


def test_features_of_any_shape_and_labels(tmp_path):
    values = {"reward": np.float32([0.5]), "done": np.array([True]), "points": np.arange(6).reshape(2, 3)}
    schema = Schema(10, {key: Feature(value.dtype.name, value.shape) for key, value in values.items()})
    with DatasetWriter(tmp_path / "set", schema) as writer:
        for source, harm in (("a", ["fire"]), ("b", [])):
            with writer.recorder.episode(source, "倒水") as recording:
                recording.add(values)
                writer.commit(recording.finish(harm=harm))
    theirs = lerobot(tmp_path / "set", episode_filter=lambda episode: not episode["harm"])
    assert (len(theirs), theirs[0]["episode_index"], theirs[0]["task"]) == (1, 1, "倒水")
    for key, value in values.items():
        np.testing.assert_array_equal(theirs[0][key], value.squeeze())
        np.testing.assert_array_equal(Dataset(tmp_path / "set").values(1)[key], [value])


def test_lerobot_opens_whatever_a_kill_leaves(tmp_path, monkeypatch):
    for root, done in states_during_commits(tmp_path, 3, monkeypatch):
        if done:
            theirs = lerobot(root, video_backend="pyav")
            assert len(theirs) == 4 * done
            # Its sampler goes by the list of episodes, which may be one ahead of the count.
            last = theirs.meta.episodes[-1]
            item = theirs[last["dataset_to_index"] - 1]
            assert number_in(pixels(item[HEAD])) == 10 * last["episode_index"] + 3
            assert item["task"] == last["tasks"][0]


def test_lerobot_can_add_to_and_merge_our_datasets(tmp_path):
    from lerobot.datasets.aggregate import aggregate_datasets
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    first, second = write(tmp_path / "first", range(2)), tmp_path / "second"
    with DatasetWriter(second, SCHEMA) as writer:
        writer.commit(record(writer.recorder, 5, harm=["fire"]))
    aggregate_datasets(["local/a", "local/b"], "local/c", [first, second], tmp_path / "merged")
    merged = Dataset(tmp_path / "merged")
    assert [episode.harm for episode in merged.episodes] == [(), (), ("fire",)]
    assert [number_in(it) for it in merged.frames(2, HEAD)] == [50, 51, 52, 53]

    theirs = LeRobotDataset.resume("local/a", root=first)
    for number in (70, 71):
        theirs.add_frame(frame(number) | {"task": "more"})
    theirs.save_episode(parallel_encoding=False)
    theirs.finalize()
    assert lerobot(first)[9]["task"] == "more"
    assert [number_in(it) for it in Dataset(first).frames(2, HEAD)] == [70, 71]
    with pytest.raises(ConfigError, match="another program wrote or added to"):
        DatasetWriter(first, SCHEMA)


@pytest.mark.parametrize("dtype", ["video", "image"])
def test_we_get_the_values_that_lerobot_does_from_its_own(tmp_path, dtype):
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    axes = ["height", "width", "channels"]
    features = {
        ACTION: {"dtype": "float32", "shape": (3,), "names": {"action_names": ["x", "y", "grip"]}},
        "points": {"dtype": "float32", "shape": (2, 3), "names": None},
        "note": {"dtype": "string", "shape": (1,), "names": None},
        HEAD: {"dtype": dtype, "shape": (64, 96, 3), "names": axes},
        DEPTH: {"dtype": dtype, "shape": (64, 96, 1), "names": axes, "info": {"is_depth_map": True}},
    }
    writing = LeRobotDataset.create(
        "local/test", 30, root=tmp_path / "set", features=features, use_videos=dtype == "video"
    )
    for episode, length in enumerate((3, 5, 4)):
        for number in range(10 * episode, 10 * episode + length):
            made = frame(number, WITH_DEPTH)
            pictures = {HEAD: picture(number), DEPTH: made[DEPTH][..., None]}
            values = {
                ACTION: made[ACTION],
                "points": np.float32([made[ACTION]] * 2),
                "note": "a",
                "task": f"t{episode}",
            }
            writing.add_frame(values | {key: it.repeat(2, 0).repeat(2, 1) for key, it in pictures.items()})
        writing.save_episode(parallel_encoding=False)
    writing.finalize()

    theirs, ours = lerobot(tmp_path / "set", video_backend="pyav"), Dataset(tmp_path / "set")
    assert ours.schema.features[ACTION].names == ("x", "y", "grip")
    np.testing.assert_array_equal(ours.stats[ACTION]["q99"], theirs.meta.stats[ACTION]["q99"])
    for index in range(12):
        item = theirs[index]
        episode, step = int(item["episode_index"]), int(item["frame_index"])
        values = ours.values(episode)
        assert ours.tasks[values["task_index"][step]] == item["task"]
        for key in (ACTION, "points"):
            np.testing.assert_array_equal(values[key][step], item[key])
        np.testing.assert_array_equal(next(ours.frames(episode, HEAD, step)), pixels(item[HEAD]))
        np.testing.assert_allclose(1000 * next(ours.frames(episode, DEPTH, step)), item[DEPTH][0], atol=0.51)
