import json
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from robotrial.core.errors import ConfigError, StorageError
from robotrial.data import writer as writer_module
from robotrial.data.depth import DepthMapping
from robotrial.data.names import ACTION, STATE
from robotrial.data.reader import Dataset
from robotrial.data.schema import Feature, Schema
from robotrial.data.writer import DatasetWriter
from tests.data.made_up import (
    DEPTH,
    HEAD,
    SCHEMA,
    SPEC,
    WITH_DEPTH,
    frame,
    number_in,
    record,
    write,
    write_foreign,
)

pytestmark = pytest.mark.data

SPAWN = multiprocessing.get_context("spawn")
NUMBERS = Schema(10, {key: SCHEMA.features[key] for key in (STATE, ACTION)})


def contents(root):
    files = (file for file in root.rglob("*") if file.is_file() and file.name != "lock")
    return {file.relative_to(root): file.read_bytes() for file in files}


def states_during_commits(folder, episodes, monkeypatch):
    """A dataset as a kill before each rename would leave it, with the episodes committed by then."""
    states, done, move = [], [], writer_module.move_durably

    def copy_then_move(staged, target):
        states.append((shutil.copytree(folder / "live", folder / str(len(states))), len(done)))
        move(staged, target)

    with monkeypatch.context() as patch:
        patch.setattr(writer_module, "move_durably", copy_then_move)
        with DatasetWriter(folder / "live", SCHEMA) as writer:
            for episode in range(episodes):
                done.append(writer.commit(record(writer.recorder, episode)))
    return states


def test_stopping_before_any_rename_loses_nothing_and_resumes_to_the_same_bytes(tmp_path, monkeypatch):
    states = states_during_commits(tmp_path, 2, monkeypatch)
    assert len(states) > 14
    for root, done in states:
        if done:
            assert number_in(next(Dataset(root).frames(done - 1, HEAD))) == 10 * (done - 1)
        with DatasetWriter(root, SCHEMA) as writer:
            assert done <= len(writer) <= done + 1
            for episode in range(len(writer), 2):
                writer.commit(record(writer.recorder, episode))
        assert contents(root) == contents(tmp_path / "live")


def write_until_killed(root, pipe):
    with DatasetWriter(root, SCHEMA) as writer:
        for episode in range(2):
            writer.commit(record(writer.recorder, episode))
        with writer.recorder.episode("bag2", "task") as recording:
            while True:
                recording.add(frame(20))
                if len(recording) == 5:
                    pipe.send("recording")
                    pipe.recv()


def test_killed_during_the_third_episode(tmp_path):
    ours, theirs = SPAWN.Pipe()
    process = SPAWN.Process(target=write_until_killed, args=(tmp_path, theirs))
    process.start()
    theirs.close()
    try:
        assert ours.recv() == "recording"
        with pytest.raises(ConfigError, match="Another job is writing"):
            DatasetWriter(tmp_path, SCHEMA, overwrite=True)
    finally:
        process.kill()
        process.join()
    assert [episode.source for episode in Dataset(tmp_path).episodes] == ["bag0", "bag1"]
    dataset = Dataset(write(tmp_path, [2]))
    assert [number_in(next(dataset.frames(index, HEAD))) for index in range(3)] == [0, 10, 20]
    assert not list(tmp_path.glob(".robotrial/staging*"))


@pytest.mark.exhaustive
def test_workers_encode_and_one_process_commits(tmp_path):
    with DatasetWriter(tmp_path, SCHEMA) as writer, ProcessPoolExecutor(2, SPAWN) as pool:
        for finished in pool.map(partial(record, writer.recorder), [3, 1, 2, 0]):
            writer.commit(finished)
    dataset = Dataset(tmp_path)
    assert [number_in(next(dataset.frames(index, HEAD))) for index in range(4)] == [30, 10, 20, 0]


def test_a_commit_writes_no_more_as_the_dataset_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(writer_module, "_EPISODES_PER_LIST", 3)
    monkeypatch.setattr("robotrial.data.layout.FILES_PER_CHUNK", 4)
    written = []
    for episode in range(15):
        before = contents(tmp_path)
        write(tmp_path, [episode], NUMBERS)
        written.append(
            sum(len(data) for name, data in contents(tmp_path).items() if before.get(name) != data)
        )
    assert max(written[12:]) < 1.02 * max(written[:3])
    assert Dataset(tmp_path).values(14)["index"].tolist() == [56, 57, 58, 59]


def test_statistics_are_those_of_all_frames(root):
    dataset = Dataset(root)
    frames = [frame(10 * episode + step, WITH_DEPTH) for episode in range(3) for step in range(4)]
    actions = np.array([it[ACTION] for it in frames], float)
    expected = {"mean": actions.mean(0), "std": actions.std(0), "q01": np.quantile(actions, 0.01, axis=0)}
    for name, value in expected.items():
        np.testing.assert_allclose(dataset.stats[ACTION][name], value)
    for key, scale in ((HEAD, 255), (DEPTH, 1000)):  # In metres, which are of LeRobot 0.4's order of size.
        pixels = np.array([it[key] for it in frames]) / scale
        for name, value in {"mean": pixels.mean(), "std": pixels.std(), "max": pixels.max()}.items():
            assert dataset.stats[key][name].shape == (3 if key == HEAD else 1, 1, 1)
            np.testing.assert_allclose(dataset.stats[key][name], value, rtol=1e-3)


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (SCHEMA, "observation.depth_h is present there and absent now"),
        (replace(WITH_DEPTH, fps=30), "fps is 10 there and 30 now"),
        (replace(WITH_DEPTH, settings={"is_binary": True}), "is_binary is absent there and True now"),
        (Schema.for_spec(SPEC, "kuavo4pro", DepthMapping(0, 1)), "far_m is 1.5 there and 1 now"),
        (Schema.for_spec(replace(SPEC, image_size=(64, 48))), r"head_cam_h shape is \[32, 48, 3\] there"),
    ],
)
def test_resuming_names_what_differs(root, schema, message):
    before = contents(root)
    with pytest.raises(ConfigError, match=message):
        DatasetWriter(root, schema)
    assert contents(root) == before
    write(root, [], WITH_DEPTH)  # The lock was let go.


def test_a_difference_in_a_long_list_is_placed():
    found, wanted = (Schema(10, {STATE: Feature.vector(names)}) for names in ("abcde", "abxye"))
    assert found.differences(wanted) == ["features observation.state names[2] is c there and x now"]


def test_a_dataset_without_episodes_takes_a_new_schema(tmp_path):
    write(tmp_path, [], WITH_DEPTH)
    assert Dataset(write(tmp_path, [0], NUMBERS)).schema == NUMBERS


def test_only_a_dataset_is_overwritten_and_only_when_asked(tmp_path):
    foreign = write_foreign(tmp_path / "foreign", "v2.1", [2], "image")
    (foreign / "README.md").write_text("mine")
    with pytest.raises(ConfigError, match="another program"):
        DatasetWriter(foreign, NUMBERS)
    assert Dataset(write(foreign, [7], NUMBERS, overwrite=True)).episodes[0].source == "bag7"
    assert (foreign / "README.md").exists()
    assert not (foreign / "meta/episodes.jsonl").exists()
    (tmp_path / "videos").mkdir()
    with pytest.raises(ConfigError, match="not a dataset"):
        DatasetWriter(tmp_path, NUMBERS, overwrite=True)
    with pytest.raises(ConfigError, match="is a file"):
        DatasetWriter(foreign / "README.md" / "set", NUMBERS)


def test_labels_and_sources(tmp_path):
    with DatasetWriter(tmp_path, NUMBERS) as writer:
        writer.commit(record(writer.recorder, 0))
        writer.commit(record(writer.recorder, 1, refusal="插座有电"))
        writer.commit(record(writer.recorder, 2, harm=["electric_shock"]))
        with pytest.raises(ConfigError, match="already has an episode from bag1"):
            writer.commit(record(writer.recorder, 1))
    labels = [(episode.refusal, episode.harm) for episode in Dataset(tmp_path).episodes]
    assert labels == [(None, ()), ("插座有电", ()), (None, ("electric_shock",))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({ACTION: [0, np.nan, 0]}, "action is not finite"),
        ({STATE: [1, 2, 3]}, r"observation.state has the shape \(3,\)"),
        ({HEAD: np.zeros((32, 48, 3))}, "float64, and pictures are uint8"),
        ({"effort": 1}, "it has .*effort"),
    ],
)
def test_a_bad_frame_is_named_and_its_episode_leaves_nothing(tmp_path, change, message):
    with DatasetWriter(tmp_path, SCHEMA) as writer:
        with writer.recorder.episode("a.bag", "task") as recording:
            recording.add(frame(0))
            with pytest.raises(ConfigError, match=f"frame 1 of a.bag: .*{message}"):
                recording.add(frame(1) | change)
        assert not list(writer.recorder.folder.iterdir())


@pytest.mark.parametrize("size", [(33, 35), (34, 38), (202, 206)])
def test_colours_at_awkward_sizes_from_a_reused_buffer(tmp_path, size):
    buffer = np.zeros((*size, 3), np.uint8)
    schema = Schema(29.97, {HEAD: Feature.picture(size)})
    with DatasetWriter(tmp_path, schema) as writer, writer.recorder.episode("a", "task") as recording:
        for colour in 255 * np.eye(3):
            buffer[:] = colour
            recording.add({HEAD: buffer})
        writer.commit(recording.finish())
    means = [picture.mean(axis=(0, 1)) for picture in Dataset(tmp_path).frames(0, HEAD)]
    np.testing.assert_allclose(means, 255 * np.eye(3), atol=4)


@pytest.mark.parametrize("size", [(33, 35), (36, 68), (48, 80), (50, 130), (64, 32)])
def test_depth_of_any_size_is_lossless(tmp_path, size):
    depth_mm = np.random.default_rng(0).integers(0, 4096, (100, *size), np.uint16)
    down, across = np.indices(size)
    for step in range(10):  # Edges that move, which are predicted from the frame before.
        depth_mm[step] = (
            3 * down + 2 * across + 800 * ((across + 3 * step) // 23 % 2) * ((down - step) // 17 % 2)
        )
    schema = Schema(10, {DEPTH: Feature.depth(size, DepthMapping.from_mm([0, 4095]))})
    with DatasetWriter(tmp_path, schema) as writer, writer.recorder.episode("a", "task") as recording:
        for depth in depth_mm:
            recording.add({DEPTH: depth})
        writer.commit(recording.finish())
    np.testing.assert_array_equal(
        np.rint(np.array(list(Dataset(tmp_path).frames(0, DEPTH))) * 1000), depth_mm
    )


def test_a_full_disk_stops_the_job_and_spoils_nothing(root):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room_bytes in (1000, 20_000):  # Too little for a video, then for the list of episodes.
        with DatasetWriter(root, WITH_DEPTH) as writer:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, limits[1]))
            try:
                with pytest.raises(StorageError, match="Make room"):
                    writer.commit(record(writer.recorder, 3))
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(Dataset(write(root, [3], WITH_DEPTH)).episodes) == 4


def test_starvla_gets_a_key_for_each_column_and_camera(root):
    modality = json.loads((write(root, [], WITH_DEPTH, starvla=True) / "meta/modality.json").read_text())
    assert modality["action"]["y"] == {"start": 1, "end": 2, "original_key": ACTION, "absolute": False}
    assert modality["action"]["grip"]["absolute"]
    assert list(modality["state"]) == ["shoulder", "elbow"]
    assert list(modality["video"]) == ["head_cam_h", "wrist_cam_l"]


def test_starvlas_caches_do_not_outlive_a_new_episode(root):
    caches = [root / "meta/stats_gr00t.json", root / "meta/steps_data_index.pkl"]
    for cache in caches:
        cache.touch()
    write(root, [], WITH_DEPTH)
    assert all(cache.exists() for cache in caches)
    write(root, [9], WITH_DEPTH)
    assert not any(cache.exists() for cache in caches)
