import json
import pickle
import re

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.data.names import ACTION, STATE
from robotrial.data.reader import Dataset
from tests.data.made_up import (
    DEPTH,
    HEAD,
    SIZE,
    WITH_DEPTH,
    WRIST,
    edit_info,
    frame,
    number_in,
    write_foreign,
)

pytestmark = pytest.mark.data

VIDEO = f"videos/{HEAD}/chunk-000/file-001.mp4"
DATA = "data/chunk-000/file-001.parquet"


def read_all(root):
    dataset = Dataset(root)
    for episode in dataset.episodes:
        dataset.values(episode.index)
        list(dataset.frames(episode.index, HEAD))


def test_what_was_written_reads_back(root):
    dataset = pickle.loads(pickle.dumps(Dataset(root)))
    assert dataset.schema == WITH_DEPTH
    assert [(it.source, it.tasks, it.length) for it in dataset.episodes][1] == ("bag1", ("task 1",), 4)
    written = [frame(20 + step, WITH_DEPTH) for step in range(4)]
    values = dataset.values(2)
    for key in (STATE, ACTION):
        np.testing.assert_array_equal(values[key], [it[key] for it in written], strict=True)
    assert values["index"].tolist() == [8, 9, 10, 11]
    assert [number_in(it) for it in dataset.frames(2, WRIST, 1, 3)] == [2021, 2022]
    depth_mm = np.rint(np.array(list(dataset.frames(2, DEPTH))) * 1000)
    np.testing.assert_array_equal(depth_mm, [it[DEPTH] for it in written])


@pytest.mark.parametrize(
    ("version", "options"),
    [("v2.0", {}), ("v2.1", {"dtype": "image"}), ("v3.0", {"dtype": "image"}), ("v3.0", {"drift_s": 0.002})],
)
def test_first_and_last_frames_of_fifty_episodes(tmp_path, version, options):
    lengths = np.random.default_rng(0).integers(1, 9, 50)
    dataset = Dataset(write_foreign(tmp_path, version, lengths.tolist(), **options))
    assert dataset.schema.features[ACTION].names == ("zarm_l1_link", "left_claw")
    assert dataset.schema.features[HEAD].size == SIZE
    assert dataset.tasks == {0: "抓取"}
    for index, (first, length) in enumerate(zip(lengths.cumsum() - lengths, lengths, strict=True)):
        for step in (0, length - 1):
            assert number_in(next(dataset.frames(index, HEAD, step))) == first + step
            assert dataset.values(index)[ACTION][step, 0] == first + step


@pytest.mark.parametrize("codec", ["libsvtav1", "libx265"])
def test_other_codecs_are_read_from_any_frame(tmp_path, codec, monkeypatch):
    monkeypatch.setattr("tests.data.made_up.SIZE", (64, 96))  # The least that SVT-AV1 takes.
    dataset = Dataset(write_foreign(tmp_path, "v3.0", [9, 19], codec=codec))
    assert [number_in(next(dataset.frames(1, HEAD, step))) for step in range(19)] == list(range(9, 28))


def test_a_shared_video_with_frames_of_a_dropped_episode(tmp_path):
    import pyarrow.parquet as pq

    file = write_foreign(tmp_path, "v3.0", [3, 4, 5]) / "meta/episodes/chunk-000/file-000.parquet"
    pq.write_table(pq.read_table(file).take([0, 2]), file)
    edit_info(tmp_path, lambda info: info.update(total_episodes=2))
    assert [number_in(it) for it in Dataset(tmp_path).frames(2, HEAD)] == [7, 8, 9, 10, 11]


def test_statistics_kept_by_episode_are_merged(tmp_path):
    write_foreign(tmp_path, "v2.1", [1, 3], "image")
    parts = [{"min": [x], "max": [x], "mean": [x], "std": [0], "count": [n]} for x, n in ((0, 1), (4, 3))]
    lines = [json.dumps({"episode_index": index, "stats": {ACTION: it}}) for index, it in enumerate(parts)]
    (tmp_path / "meta/episodes_stats.jsonl").write_text("\n".join(lines))
    stats = Dataset(tmp_path).stats[ACTION]
    assert (stats["mean"], stats["std"], stats["count"]) == (3, np.std([0, 4, 4, 4]), 4)


def test_metadata_saved_on_windows(tmp_path):
    for file in (write_foreign(tmp_path, "v2.1", [2, 2], "image") / "meta").iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert len(Dataset(tmp_path).episodes) == 2


def flip_a_bit_of_content(file):
    import pyarrow.parquet as pq

    data = bytearray(file.read_bytes())
    end = len(data)
    if file.suffix == ".parquet":
        column = pq.read_metadata(file).row_group(0).column(0)
        end = column.data_page_offset + column.total_compressed_size
    data[end - 3] ^= 0x10
    file.write_bytes(data)


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "empty": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-10]),
    "flipped": flip_a_bit_of_content,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("name", "part"), [(VIDEO, f"{HEAD} of episode 1"), (DATA, "values of episode 1")])
def test_damage_names_the_file_and_the_part(root, name, part, damage):
    DAMAGE[damage](root / name)
    with pytest.raises(ConfigError, match=re.escape(str(root / name))) as raised:
        read_all(root)
    assert part in str(raised.value)
    assert number_in(next(Dataset(root).frames(2, HEAD))) == 20


@pytest.mark.parametrize("damage", ["missing", "cut"])
@pytest.mark.parametrize(
    "name", ["meta/info.json", "meta/tasks.parquet", "meta/episodes/chunk-000/file-000.parquet"]
)
def test_damaged_metadata_is_named(root, name, damage):
    DAMAGE[damage](root / name)
    with pytest.raises(ConfigError, match=name.partition("/chunk")[0].replace("/", ".")):
        Dataset(root)


@pytest.mark.parametrize("field", ["data_path", "video_path"])
@pytest.mark.parametrize(
    "path", ["../other/x", "/x", "C:\\x", "a\\..\\..\\x", "{file_index.real}", "{file_index:999999d}", "{x}"]
)
def test_paths_stay_inside(root, field, path):
    edit_info(root, lambda info: info.update({field: path}))
    with pytest.raises(ConfigError, match=r"lies outside|cannot be filled in"):
        Dataset(root)


def test_a_feature_name_stays_inside(tmp_path):
    write_foreign(tmp_path, "v2.0", [1])
    edit_info(tmp_path, lambda info: info["features"].update({"../../..": info["features"][HEAD]}))
    with pytest.raises(ConfigError, match="lies outside"):
        Dataset(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda info: info.update(codebase_version="v1.6"), "v1.6. We read v2.0"),
        (lambda info: info.update(fps="ten"), r"\$.fps"),
        (lambda info: info["features"][ACTION].update(shape=[4]), r"action does not have the shape \(4,\)"),
        (lambda info: info["features"][HEAD]["info"].update({"video.height": 64}), r"says \(64, 48\)"),
        (
            lambda info: info["features"].update(effort={"dtype": "float32", "shape": [1]}),
            "no column 'effort'",
        ),
    ],
)
def test_metadata_that_is_wrong(root, change, message):
    edit_info(root, change)
    with pytest.raises(ConfigError, match=message):
        read_all(root)


def test_the_folder_above_a_dataset_points_to_it(root):
    with pytest.raises(ConfigError, match=f"Did you mean {re.escape(str(root))}"):
        Dataset(root.parent)


def test_a_video_cut_before_its_first_frame_is_said_to_be(root):
    clip = Dataset(root).episodes[0].clips[HEAD]
    whole = clip.file.read_bytes()
    clip.file.write_bytes(whole[: whole.index(b"mdat") + 8])
    with pytest.raises(ConfigError, match="cut short before its first frame"):
        next(Dataset(root).frames(0, HEAD))
