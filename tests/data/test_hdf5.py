import json

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.data.hdf5 import source_of, trajectory
from tests.data.made_up import picture

pytestmark = pytest.mark.data


def add_steps(recording, steps=3):
    for step in range(steps):
        recording.add(np.full(8, step), {"rgb": [picture(step), picture(step + 9)], "ee_state": np.ones(8)})


def finish(recording):
    recording.finish("把杯子放好", ["cup", "table"], "cup", {"seed": 3}, harm=["spill"])


def test_the_layout_is_vlabenchs(tmp_path):
    import h5py

    with trajectory(tmp_path, 12) as recording:
        add_steps(recording)
        finish(recording)
    with h5py.File(tmp_path / "data_12.hdf5") as file:
        (episode,) = file["data"].values()
        rgb, notes = episode["observation/rgb"], episode["meta_info"]
        assert (rgb.shape, rgb.dtype, rgb.compression) == ((3, 2, 32, 48, 3), np.uint8, "gzip")
        np.testing.assert_array_equal(rgb[2, 1], picture(11))
        np.testing.assert_array_equal(episode["trajectory"][:, 7], np.float32([0, 1, 2]), strict=True)
        assert episode["observation/ee_state"].dtype == np.float32
        assert episode["instruction"][0].decode() == "把杯子放好"
        assert json.loads(np.asarray(notes["episode_config"]).item()) == {"seed": 3}
        assert [list(notes[name]) for name in ("entities", "harm", "refusal")] == [
            [b"cup", b"table"],
            [b"spill"],
            [],
        ]


def test_a_file_appears_only_when_whole_and_is_kept(tmp_path):
    with trajectory(tmp_path, 0) as recording:
        add_steps(recording)
        assert not list(tmp_path.rglob("*.hdf5"))
        with pytest.raises(ConfigError, match="Another job"), trajectory(tmp_path, 0):
            pass
    assert source_of(tmp_path, 0) is None
    (tmp_path / ".robotrial/0.part").write_bytes(b"left by a kill")
    for overwrite in (False, True):
        with trajectory(tmp_path, 0, overwrite, "杯子") as recording:
            add_steps(recording)
            finish(recording)
    with pytest.raises(ConfigError, match=r"data_0\.hdf5 exists"), trajectory(tmp_path, 0):
        pass
    assert source_of(tmp_path, 0) == "杯子"


def test_a_step_that_differs_is_named(tmp_path):
    with trajectory(tmp_path, 0) as recording:
        add_steps(recording, 1)
        with pytest.raises(ConfigError, match=r"frame 1 .*observation/rgb is absent"):
            recording.add(np.zeros(8), {"ee_state": np.ones(8)})
