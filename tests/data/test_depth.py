import subprocess
import sys

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.data.depth import DepthMapping
from robotrial.data.names import KUAVO_CAMERAS, camera_of, depth_key, image_key


@pytest.mark.parametrize("seed", range(5))
def test_millimetres_survive_and_equal_metres(seed):
    near_mm, span_mm = np.random.default_rng(seed).integers(1, 4000, 2).tolist()
    mapping = DepthMapping.from_mm([near_mm, near_mm + span_mm])
    depth_mm = np.arange(9000, dtype=np.uint16).reshape(90, 100)
    codes = mapping.codes(depth_mm)
    np.testing.assert_array_equal(
        np.rint(mapping.metres(codes) * 1000), depth_mm.clip(near_mm, near_mm + span_mm)
    )
    np.testing.assert_array_equal(mapping.codes(depth_mm.astype(np.float32) / 1000), codes)
    np.testing.assert_array_equal(mapping.codes(mapping.metres(codes)), codes)


def test_a_distance_maps_alike_whatever_else_is_in_the_frame():
    mapping = DepthMapping(0.5, 1.5)
    seen = mapping.normalized(np.array([[0.7, np.nan, 0, np.inf, 9]]))
    np.testing.assert_allclose(seen, [[0.2, 0, 0, 1, 1]])
    assert mapping.normalized(np.array([[0.7, 0.8]]))[0, 0] == seen[0, 0]


@pytest.mark.parametrize("depth_range", [[1500, 0], [-1, 5], [0, np.nan], [1000], 1000, "05"])
def test_bad_ranges(depth_range):
    with pytest.raises(ConfigError, match="depth_range"):
        DepthMapping.from_mm(depth_range)


def test_a_later_mapping_is_not_mistaken_for_this_one():
    with pytest.raises(ConfigError, match="version 2"):
        DepthMapping(0, 1, version=2)


def test_names():
    assert [depth_key(camera) for camera in KUAVO_CAMERAS] == [f"observation.depth_{side}" for side in "hlr"]
    for camera in (*KUAVO_CAMERAS, "front"):
        assert camera_of(image_key(camera)) == camera_of(depth_key(camera)) == camera


def test_without_the_extra_everything_imports_and_reading_says_what_to_install():
    code = (
        "import sys; sys.modules.update(pyarrow=None, h5py=None)\n"
        "from robotrial.data import hdf5, samples, writer; samples.Dataset('.')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert ' "robotrial[data]"`' in done.stderr.splitlines()[-1]
